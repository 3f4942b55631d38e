//! The command line: one module a command.

mod bench;
mod compare;
mod devices;
mod lbry;
mod manual;
mod serve;
mod stt;

use std::{fmt::Display, path::PathBuf, process::ExitCode};

use clap::{Args, Parser, Subcommand};

use crate::{
    failure::{Failure, Outcome},
    output::{self, Format},
    select::DeviceOptions,
};

/// Runs, checks and compares two GPU workloads on WebGPU, CUDA and the CPU
#[derive(Debug, Parser)]
#[command(name = "warpmark")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
    #[command(flatten)]
    global: Global,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Serve the web app and open it in the browser; this is the default
    Serve(serve::Args),
    /// List every platform and device, and say why any is absent
    Devices,
    /// Measure both workloads on every platform, check the results, and compare
    Bench(bench::Args),
    /// Tell which rates of two saved reports really differ
    Compare(compare::Args),
    /// Hash LBRY headers, search for a nonce, or verify a chain
    #[command(subcommand)]
    Lbry(lbry::Command),
    /// Find tracklets and tracks in hits of the PANDA straw tube tracker
    #[command(subcommand)]
    Stt(stt::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
}

/// The options that may follow any command.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// How to print results [default: table]
    #[arg(long, global = true, value_enum)]
    pub format: Option<Format>,
    /// Show no progress or notes
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print the version, and each back end with its devices and flags
    #[arg(short, long, global = true)]
    pub version: bool,
    #[command(flatten)]
    pub device: DeviceOptions,
}

impl Global {
    pub fn note(&self, line: impl Display) {
        if !self.quiet {
            output::tell(line);
        }
    }
}

pub fn main() -> ExitCode {
    let Err(failure) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    if !matches!(failure, Failure::ClosedPipe) {
        output::tell(format_args!("warpmark: {failure}"));
    }
    ExitCode::from(failure.exit_code())
}

fn run(Cli { command, serve, global }: Cli) -> Outcome {
    if global.version {
        return devices::version(&global);
    }
    global.device.check()?;
    match command {
        Some(_) if serve != serve::Args::default() => {
            Err(Failure::Input("the server's options go after `serve`, or stand without a command".into()))
        }
        Some(Command::Devices) => devices::run(&global),
        Some(Command::Bench(args)) => bench::run(&args, &global),
        Some(Command::Compare(args)) => compare::run(&args, &global),
        Some(Command::Lbry(command)) => lbry::run(command, &global),
        Some(Command::Stt(command)) => stt::run(command, &global),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man { folder }) => manual::man(&folder),
        Some(Command::Serve(args)) => serve::run(&args, &global),
        None => serve::run(&serve, &global),
    }
}
