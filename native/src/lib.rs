//! The `warpmark` program: the command line, and the server that carries the web app.

pub mod cli;
pub mod failure;
pub mod input;
pub mod interrupt;
pub mod output;
pub mod progress;
pub mod select;
pub mod server;
