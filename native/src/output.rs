//! Results go to stdout; progress and notes go to stderr.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use clap::ValueEnum;

use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

/// Gives `write` a buffered stdout.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut stdout = BufWriter::new(io::stdout().lock());
    write(&mut stdout).and_then(|()| stdout.flush()).map_err(|cause| Failure::writing("stdout", cause))
}

/// One line on stderr. If that is closed, there is nobody left to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
