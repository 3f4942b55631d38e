//! Runs the wasm-bindgen tests in headless Chromium, on its software WebGPU adapter.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::setup::{self, WASM};

const CHROMIUM_FLAGS: [&str; 9] = [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--disable-gpu",
    // The tests need no network, and must not wait for one.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

pub fn test(sh: &Shell, arguments: &[&str]) -> Result<()> {
    setup::rust_target(sh, WASM)?;
    setup::browser_and_software_gpu(sh)?;
    let runner = test_runner(sh)?;

    // The runner adds its own flags: headless, and no sandbox, without which root cannot start Chromium.
    let capabilities = setup::target_dir()?.join("tools/webdriver.json");
    sh.write_file(&capabilities, format!(r#"{{"goog:chromeOptions": {{"args": {CHROMIUM_FLAGS:?}}}}}"#))?;

    cmd!(sh, "cargo test --release --locked --package warpmark-tests --test webgpu --target {WASM} -- {arguments...}")
        .env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", runner)
        .env("CHROMEDRIVER", setup::on_path("chromedriver").context("no chromedriver")?)
        .env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", capabilities)
        .env("WASM_BINDGEN_TEST_TIMEOUT", "600")
        .run()?;
    Ok(())
}

/// The runner must be of exactly the version of wasm-bindgen that the tests are built with.
fn test_runner(sh: &Shell) -> Result<PathBuf> {
    let package = cmd!(sh, "cargo pkgid --locked wasm-bindgen").read()?;
    let (_, version) = package.rsplit_once('@').context("Cargo.lock has no wasm-bindgen")?;
    let root = setup::target_dir()?.join(format!("tools/wasm-bindgen-{version}"));
    let runner = root.join("bin/wasm-bindgen-test-runner").with_extension(env::consts::EXE_EXTENSION);
    if !runner.is_file() {
        // It does little work and talks only to this machine, so it needs no optimiser and no TLS.
        cmd!(sh, "cargo install wasm-bindgen-cli --version {version} --locked --debug --no-default-features")
            .args(["--bin", "wasm-bindgen-test-runner", "--root"])
            .arg(root)
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .run()?;
    }
    Ok(runner)
}
