//! Every check. Those for this machine all use the release profile, so that nothing is built twice.

use std::{env, time::Instant};

use anyhow::{Result, bail, ensure};
use xshell::{Shell, cmd};

use crate::{
    browser, ptx,
    setup::{self, WASM},
};

type Step = fn(&Shell) -> Result<()>;

const STEPS: [(&str, Step); 11] = [
    ("format", format),
    ("cuda-format", ptx::check_format),
    ("ptx", ptx::check),
    ("clippy", clippy),
    ("clippy-wasm", clippy_wasm),
    ("clippy-arm", clippy_arm),
    ("windows", windows),
    ("docs", docs),
    ("native", native),
    ("examples", examples),
    ("browser", |sh| browser::test(sh, &[])),
];

/// Runs the steps that are named, or all of them. One that fails does not stop the rest.
pub fn test(sh: &Shell, names: &[&str]) -> Result<()> {
    let known = STEPS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!("there is no step `{unknown}`; the steps are {}", known.join(", "));
    }
    if names.is_empty() {
        // What may need the user's help comes before the long builds.
        setup::browser_and_software_gpu(sh)?;
        setup::rust_target(sh, WASM)?;
    }
    let mut summary = String::new();
    let mut failed = Vec::new();
    for (name, step) in STEPS.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name)) {
        println!("\n== {name}");
        let start = Instant::now();
        let outcome = match step(sh) {
            Ok(()) => "ok".into(),
            Err(error) if error.is::<setup::Skipped>() && !setup::in_ci() => format!("skipped: {error}"),
            Err(error) => {
                failed.push(name);
                format!("FAILED: {error:#}")
            }
        };
        summary += &format!("{name:12} {:4} s  {outcome}\n", start.elapsed().as_secs());
    }
    print!("\n{summary}");
    ensure!(failed.is_empty(), "these steps failed: {}", failed.join(" "));
    Ok(())
}

fn format(sh: &Shell) -> Result<()> {
    setup::rust_component(sh, "fmt", "rustfmt")?;
    Ok(cmd!(sh, "cargo fmt --all --check").run()?)
}

fn lint(sh: &Shell, scope: &[&str]) -> Result<()> {
    setup::rust_component(sh, "clippy", "clippy")?;
    Ok(cmd!(sh, "cargo clippy --release --locked {scope...} -- --deny warnings").run()?)
}

fn clippy(sh: &Shell) -> Result<()> {
    lint(sh, &["--workspace", "--all-targets"])
}

fn clippy_wasm(sh: &Shell) -> Result<()> {
    setup::rust_target(sh, WASM)?;
    let native_only = ["warpmark", "warpmark-cuda", "xtask"].map(|name| ["--exclude", name]);
    lint(sh, &[&["--workspace", "--all-targets", "--target", WASM], native_only.as_flattened()].concat())
}

/// The NEON code, which nothing else compiles on an x86 machine.
fn clippy_arm(sh: &Shell) -> Result<()> {
    const ARM: &str = "aarch64-unknown-linux-gnu";
    // The file readers' decompressors are in C.
    if setup::on_path("aarch64-linux-gnu-gcc").is_none() {
        bail!(setup::Skipped("no aarch64-linux-gnu-gcc to build for ARM with".into()));
    }
    setup::rust_target(sh, ARM)?;
    let _quick = sh.push_env("CFLAGS_aarch64_unknown_linux_gnu", "-O0");
    lint(sh, &["--package", "warpmark-shared", "--target", ARM])
}

/// Only links the program: Windows' linkers are the strictest about the CUDA driver's functions.
fn windows(sh: &Shell) -> Result<()> {
    const WINDOWS: &str = "x86_64-pc-windows-gnu";
    if setup::on_path("x86_64-w64-mingw32-gcc").is_none() {
        bail!(setup::Skipped("no x86_64-w64-mingw32-gcc to build for Windows with".into()));
    }
    setup::rust_target(sh, WINDOWS)?;
    let quick = ["--config", "profile.dev.opt-level=0", "--config", "profile.dev.debug=false"];
    let build = cmd!(sh, "cargo build --locked --package warpmark --target {WINDOWS} {quick...}");
    Ok(build.env("WARPMARK_SITE", sh.current_dir().join("web/static")).run()?)
}

fn docs(sh: &Shell) -> Result<()> {
    let libraries =
        ["warpmark-shared", "warpmark-wgsl", "warpmark-cuda"].map(|name| format!("--package={name}"));
    let document = cmd!(sh, "cargo doc --release --locked --no-deps {libraries...}");
    Ok(document.env("RUSTDOCFLAGS", "--deny warnings").run()?)
}

/// Unit, conformance, command-line, server, page and documentation tests.
fn native(sh: &Shell) -> Result<()> {
    setup::rust_target(sh, WASM)?;
    setup::browser_and_software_gpu(sh)?;
    let assembler = ptx::find_nvcc(sh)?.map(|nvcc| ("PTXAS", nvcc.with_file_name("ptxas")));
    Ok(cmd!(sh, "cargo test --release --locked --workspace --no-fail-fast").envs(assembler).run()?)
}

fn examples(sh: &Shell) -> Result<()> {
    setup::rust_target(sh, WASM)?;
    // With the same packages as the tests, dependencies have the same features and are built already.
    cmd!(sh, "cargo build --release --locked --workspace --examples").run()?;
    let built = setup::target_dir()?.join("release/examples");
    for source in sh.read_dir("native/examples")?.iter().filter(|path| path.is_file()) {
        let example =
            built.join(source.file_name().unwrap_or_default()).with_extension(env::consts::EXE_EXTENSION);
        sh.cmd(example).run()?;
    }
    Ok(())
}
