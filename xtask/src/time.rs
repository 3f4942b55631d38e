//! Builds and starts the program that times every feature.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

pub fn time(sh: &Shell, arguments: &[&str]) -> Result<()> {
    setup::rust_target(sh, setup::WASM)?;
    // The package's other binary is warpmark itself.
    cmd!(sh, "cargo build --release --locked --package warpmark-tests --bins").run()?;
    Ok(sh.cmd(setup::target_dir()?.join("release/time-everything")).args(arguments).run()?)
}
