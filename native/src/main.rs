use std::process::ExitCode;

fn main() -> ExitCode {
    warpmark::cli::main()
}
