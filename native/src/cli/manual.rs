//! `warpmark completions` and `warpmark man`: the command line's own description, for shells and for `man`.

use std::path::Path;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use crate::{failure::Outcome, output};

pub fn completions(shell: Shell) -> Outcome {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "warpmark", &mut script);
    output::print(|out| out.write_all(&script))
}

pub fn man(folder: &Path) -> Outcome {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    save_pages(&command, folder)
}

fn save_pages(command: &Command, folder: &Path) -> Outcome {
    let (page, mut text) = (Man::new(command.clone()), Vec::new());
    page.render(&mut text).expect("memory takes every write");
    output::save(&folder.join(page.get_filename()), &text)?;
    command.get_subcommands().try_for_each(|command| save_pages(command, folder))
}
