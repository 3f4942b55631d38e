use std::{env, process::ExitCode};

fn main() -> ExitCode {
    // Without a desktop, Mesa's device-ordering layer prints Wayland errors. We order devices ourselves.
    if cfg!(target_os = "linux") && env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    warpmark::cli::main()
}
