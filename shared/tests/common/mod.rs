use std::{
    env,
    io::{self, Write},
    path::PathBuf,
};

/// A file of the real data, which lies in `WARPMARK_DATA` or else beside the repository. Without it,
/// says that the test skipped.
pub fn real_data(relative: &str) -> Option<PathBuf> {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let path = env::var_os("WARPMARK_DATA").map_or_else(beside, PathBuf::from).join(relative);
    if !path.exists() {
        skipped(&format!("no {relative}"));
    }
    path.exists().then_some(path)
}

/// Writes past the test harness's capture, so that the skip shows in a passing run.
pub fn skipped(reason: &str) {
    let _ = io::stderr().write_all(format!("skipped: {reason}\n").as_bytes());
}
