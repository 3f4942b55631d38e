//! `cargo xtask`: set-up, tests and packaging. Each verb is a file.

mod browser;
mod dist;
mod ptx;
mod run;
mod setup;
mod test;
mod time;

use std::{env, path::Path, process::ExitCode};

use anyhow::{Result, bail};
use xshell::Shell;

const USAGE: &str = "\
usage: cargo xtask VERB
  run [ARGS...]       set up, build and start warpmark; with no ARGS it opens the web app
  test [STEP...]      set up and run every check, or only the steps named
  browser [ARGS...]   run the WebGPU tests in headless Chromium, with ARGS for the test runner
  time [WORD...]      time each feature through each interface, or only the rows with these words
  ptx                 compile the CUDA source to the committed PTX
  dist                make the release archive and the static site in dist/";

fn main() -> ExitCode {
    let Err(error) = dispatch() else { return ExitCode::SUCCESS };
    eprintln!("xtask: {error:#}");
    ExitCode::FAILURE
}

fn dispatch() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(""));
    let arguments: Vec<_> = env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["run", ref rest @ ..] => run::run(&sh, rest),
        ["test", ref steps @ ..] => test::test(&sh, steps),
        ["browser", ref rest @ ..] => browser::test(&sh, rest),
        ["time", ref words @ ..] => time::time(&sh, words),
        ["ptx"] => ptx::regenerate(&sh),
        ["dist"] => dist::dist(&sh),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("{USAGE}"),
    }
}
