//! Where the page runs its jobs when something is missing or goes away.

use std::{fs, path::PathBuf};

use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    routing::get,
};
use serde_json::json;
use warpmark_tests::warpmark;

use crate::{
    browser::{Adapter, Page},
    hash::search_genesis,
};

/// Serves `routes` on loopback for as long as the page lives, and gives the port.
fn host(page: &Page, routes: Router) -> u16 {
    let listener = page.runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    page.runtime.spawn(axum::serve(listener, routes).into_future());
    port
}

/// The static site under `/some/path/`, and the folder that it is in.
fn static_site(page: &Page) -> (Router, PathBuf) {
    let site = page.folder.path().join("site");
    warpmark().args(["serve", "--write-site"]).arg(&site).assert().success();
    let folder = site.clone();
    let file = async move |Path(name): Path<String>| {
        let types = [
            (".html", "text/html"),
            (".js", "text/javascript"),
            (".css", "text/css"),
            (".wasm", "application/wasm"),
        ];
        let mime =
            types.iter().find(|(ending, _)| name.ends_with(ending)).map_or("image/svg+xml", |known| known.1);
        let bytes = fs::read(folder.join(name)).map_err(|_| StatusCode::NOT_FOUND);
        bytes.map(|bytes| ([(header::CONTENT_TYPE, mime)], bytes))
    };
    (Router::new().route("/some/path/{*name}", get(file)), site)
}

#[test]
fn without_an_adapter_the_server_serves_and_when_it_goes_wasm_does() {
    let Some(mut page) = Page::open(Adapter::None, "hash") else { return };
    page.see("#where", "the native server");
    page.see("#status", "No WebGPU");
    assert!(search_genesis(&page).contains("on cpu"));

    page.replace_text("#count", "");
    page.click("#search");
    page.see("#search-task", "of 4,294,967,296");
    (page.server, page.expected_error) = (None, Some("api/jobs"));
    page.see("#notice", "the server does not answer");
    page.see("#where", "wasm");
    page.see("#search-task", "nonces on wasm");
    assert_eq!(page.texts("#nonces td:first-child").iter().filter(|nonce| *nonce == "1287").count(), 1);
}

#[test]
fn on_a_static_host_with_no_adapter_wasm_serves() {
    let Some(mut page) = Page::open(Adapter::None, "hash") else { return };
    let port = host(&page, static_site(&page).0);
    page.go(&format!("http://127.0.0.1:{port}/some/path/index.html#hash"));
    page.server = None;
    page.see("#where", "wasm");
    page.see("#status", "static host");
    assert!(search_genesis(&page).contains("on wasm"));
    page.click("nav [href='#tracker']");
    page.see("#summary", "on wasm");
    page.upload("#hit-file", "hits.parquet", "PAR1");
    page.see("#read-task .error", "there is no server");
}

#[test]
fn a_lost_device_is_replaced() {
    let Some(page) = Page::open(Adapter::SwiftShader, "hash") else { return };
    page.see("#status", "only a software adapter");
    page.choose("#engine", "webgpu");
    assert!(search_genesis(&page).contains("on webgpu"));
    page.command("goog/cdp/execute", json!({"cmd": "Browser.crashGpuProcess", "params": {}}));
    let line = search_genesis(&page);
    page.see("#notice", "WebGPU was restarted");
    assert!(line.contains("on webgpu"), "{line}");
}

#[test]
fn a_file_goes_to_another_machine_only_after_a_yes() {
    let Some(mut page) = Page::open(Adapter::None, "hash") else { return };
    // A mock of a server: it lists no device, and refuses each job by name, which shows that one came.
    let (site, folder) = static_site(&page);
    fs::write(folder.join("api/devices"), json!({"machine": {}, "devices": [], "absent": []}).to_string())
        .unwrap();
    let refuse = async |headers: HeaderMap| {
        let error = format!("the mock was sent a job with {:?}", headers.get(header::AUTHORIZATION));
        (StatusCode::BAD_REQUEST, json!({"error": error}).to_string())
    };
    let port = host(&page, site.route("/some/path/api/jobs", axum::routing::post(refuse)));
    page.expected_error = Some("api/jobs");
    page.go(&format!("http://gpu-box.test:{port}/some/path/index.html#&token=abc"));
    assert_eq!(page.script("return location.hash", &[]), "");
    page.click("nav [href='#hash']");
    page.see("#where", "the server on gpu-box.test");

    page.upload("#headers-file", "headers", [0; 112]);
    assert!(page.answer(false).contains("gpu-box.test"));
    assert!(page.finish("#verify-task").contains("on wasm"));
    page.upload("#headers-file", "headers", [0; 112]);
    page.answer(true);
    page.see("#verify-task", "the mock was sent a job");
    page.see("#verify-task", "Bearer abc");
}
