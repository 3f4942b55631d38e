use warpmark_shared::lbry::{Header, reference};

use crate::browser::{Adapter, Page};

/// Finds the genesis block's nonce, and gives the task's last line.
pub fn search_genesis(page: &Page) -> String {
    page.replace_text("#count", "5000");
    page.click("#search");
    let line = page.finish("#search-task");
    assert!(line.contains("5,000 of 5,000"), "{line}");
    assert_eq!(page.texts("#nonces td:first-child"), ["1287"]);
    line
}

#[test]
fn fields_hex_and_stages_follow_each_other() {
    let Some(page) = Page::open(Adapter::None, "hash") else { return };
    page.see("#stages", "0000fc6eb50fdb1fc4489a322b5f881740441b9a59f3290bad53c3815dc3afab");
    page.see("#meets", "meets the target");
    page.replace_text("#nonce", "0x10");
    page.see("#stages", &reference::pow_hash(&Header::genesis().with_nonce(16)).to_string());
    page.see("#meets", "above the target");
    assert!(
        page.script("return document.querySelector('#header').value", &[])
            .as_str()
            .unwrap()
            .ends_with("10000000")
    );
    page.replace_text("#header", "abcd");
    page.see("#header-error", "112");
    assert_eq!(page.text("#stages"), "");
}

#[test]
fn each_engine_searches_and_verifies() {
    let Some(page) = Page::open(Adapter::SwiftShader, "hash") else { return };
    for (engine, platform) in [("webgpu", "on webgpu"), ("wasm", "on wasm"), ("server", "on cpu")] {
        page.choose("#engine", engine);
        assert!(search_genesis(&page).contains(platform), "{engine}");
        page.upload("#headers-file", "headers", Header::genesis().as_bytes());
        page.see("#verify-task", platform);
        page.see("#verdict", "is valid");
    }
    page.upload("#headers-file", "twice", Header::genesis().as_bytes().repeat(2));
    page.see("#verdict", "broken link");
}

#[test]
fn a_long_chain_gets_the_same_verdict_in_parts() {
    let Some(page) = Page::open(Adapter::None, "hash") else { return };
    // A gap spans three parts, and the last header does not meet its target.
    let mut headers = vec![Header::default(); 40_000];
    (headers[0], headers[39_999]) = (Header::genesis(), Header::genesis().with_nonce(0));
    let bytes: Vec<u8> = headers.iter().flat_map(Header::as_bytes).copied().collect();
    let [wasm, server] = ["wasm", "server"].map(|engine| {
        page.choose("#engine", engine);
        page.upload("#headers-file", engine, &bytes);
        page.see("#verify-task", &format!("{engine}, on"));
        page.text("#verdict")
    });
    assert!(wasm.contains("proof of work"), "{wasm}");
    assert_eq!(wasm, server);
}

#[test]
fn a_search_shows_its_rate_and_can_be_cancelled() {
    let Some(page) = Page::open(Adapter::None, "hash") else { return };
    page.choose("#engine", "wasm");
    page.replace_text("#count", "");
    page.click("#search");
    page.see("#rate", "H/s");
    page.click("nav [href='#compare']");
    page.click("#run");
    page.see("#bench-task .error", "needs the machine to itself");
    page.click("nav [href='#hash']");
    page.click("#search-task .cancel");
    page.see("#search-task", "Cancelled");
    search_genesis(&page);
}
