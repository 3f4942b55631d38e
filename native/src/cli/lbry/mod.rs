//! `warpmark lbry`: hashes, the nonce search and the chain verifier.

mod hash;
mod input;
mod rows;
mod search;
mod verify;

use clap::Subcommand;

use super::Global;
use crate::failure::Outcome;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Print the block hash and the proof-of-work hash of each header
    Hash(hash::Args),
    /// Find every nonce with which a header meets its target
    Search(search::Args),
    /// Check a chain of headers: proof of work, links, retarget, median time and genesis
    Verify(verify::Args),
}

pub fn run(command: Command, global: &Global) -> Outcome {
    match command {
        Command::Hash(args) => hash::run(&args, global),
        Command::Search(args) => search::run(&args, global),
        Command::Verify(args) => verify::run(&args, global),
    }
}
