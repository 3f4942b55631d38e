//! Runs the `warpmark` program as a user would.

use std::{env, path::PathBuf, process};

/// `WARPMARK_BIN` if that is set, as on a machine to which the tests were copied. Otherwise the
/// program that Cargo built with the tests.
pub fn binary() -> PathBuf {
    env::var_os("WARPMARK_BIN").map_or_else(
        || beside_the_tests(&format!("warpmark-under-test{}", env::consts::EXE_SUFFIX)),
        PathBuf::from,
    )
}

/// The program, ready to spawn. It leaves the user's tuning cache alone.
pub fn process() -> process::Command {
    let mut command = process::Command::new(binary());
    command.env("WARPMARK_CACHE_DIR", beside_the_tests("test-cache"));
    command
}

/// The program, ready to run to its end and assert on.
pub fn warpmark() -> assert_cmd::Command {
    assert_cmd::Command::from_std(process())
}

/// Sends a Unix signal, such as `INT`.
pub fn signal(child: &process::Child, name: &str) {
    assert_cmd::Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).assert().success();
}

/// Test executables lie in `deps`, one folder below the binaries.
fn beside_the_tests(name: &str) -> PathBuf {
    let test = env::current_exe().expect("the test knows its own path");
    let folder = test.parent().expect("an executable is in a folder");
    if folder.ends_with("deps") { folder.with_file_name(name) } else { folder.join(name) }
}
