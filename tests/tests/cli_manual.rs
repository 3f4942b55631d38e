//! Shell completions and man pages.
#![cfg(not(target_arch = "wasm32"))]

use warpmark_tests::warpmark;

#[test]
fn completions_know_the_options_of_nested_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = String::from_utf8(warpmark().args(["completions", shell]).unwrap().stdout).unwrap();
        assert!(script.contains("start-height"), "{shell}");
    }
}

#[test]
fn each_command_has_a_man_page() {
    let folder = tempfile::tempdir().unwrap();
    warpmark().arg("man").arg(folder.path().join("man1")).assert().success();
    let page = |name: &str| std::fs::read_to_string(folder.path().join("man1").join(name)).unwrap();
    assert!(page("warpmark.1").contains("platform"));
    assert!(page("warpmark-lbry-verify.1").contains("network"));
}
