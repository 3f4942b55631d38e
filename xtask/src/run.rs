//! Builds the program, with the web app inside it, and starts it.

use std::{
    env,
    path::PathBuf,
    process::{self, Command},
};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

pub fn run(sh: &Shell, arguments: &[&str]) -> Result<()> {
    // Not through the shell: paths in the arguments are relative to the user's folder, not the root.
    let status = Command::new(build(sh)?).args(arguments).status()?;
    process::exit(status.code().unwrap_or(1))
}

/// Gives the path of the `warpmark` binary.
pub fn build(sh: &Shell) -> Result<PathBuf> {
    setup::rust_target(sh, setup::WASM)?;
    cmd!(sh, "cargo build --release --locked --package warpmark").run()?;
    Ok(setup::target_dir()?.join("release/warpmark").with_extension(env::consts::EXE_EXTENSION))
}
