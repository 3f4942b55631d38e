//! `warpmark completions` and `warpmark man`: the command line's own description, for shells and for `man`.

use std::{fs, path::Path};

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::{
    failure::{Failure, Outcome},
    output,
};

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "warpmark", &mut script);
    output::print(|out| out.write_all(&script))
}

pub fn man(folder: &Path) -> Outcome {
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|cause| Failure::writing(folder.display(), cause))
}
