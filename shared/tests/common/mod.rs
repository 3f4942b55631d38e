use std::path::PathBuf;

/// A file of the real data that lies beside the repository. Without it, says that the test skipped.
pub fn real_data(relative: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(relative);
    if !path.exists() {
        // Written past the test harness's capture, so that the skip shows in a passing run.
        let _ =
            std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: no {relative}\n").as_bytes());
    }
    path.exists().then_some(path)
}
