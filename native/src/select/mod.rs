//! From the user's device options to a kernel that is ready to run.

pub mod platforms;

use clap::Args;
use warpmark_shared::backend::{Build, Flags, Runner, Workload};

use crate::{
    cli::Global,
    failure::{Failure, Outcome},
};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device options")]
pub struct DeviceOptions {
    /// auto, cuda, wgpu, cpu, reference, or an index from `devices`
    #[arg(short, long, global = true)]
    pub platform: Option<String>,
    /// Compare all output with the reference
    #[arg(short = 'e', long, global = true)]
    pub verify: bool,
    /// Time each phase
    #[arg(short, long, global = true)]
    pub timing: bool,
    /// Kernel build options, as 'name=value ...'
    #[arg(long, global = true)]
    pub flags: Option<Flags>,
}

/// Runs `job` with a runner on the device that the options name. `cost` is an estimate of the whole
/// job in the workload's unit, from which `auto` decides whether a GPU is worth starting.
pub fn with_runner<W: Workload, T>(
    global: &Global,
    _cost: u64,
    job: impl FnOnce(&mut Runner<W>) -> Outcome<T>,
) -> Outcome<T> {
    let options = &global.device;
    let name = options.platform.as_deref().filter(|&name| name != "auto").unwrap_or("cpu");
    let provider = platforms::PROVIDERS.iter().find(|provider| provider.platform.name() == name);
    let provider = provider.ok_or_else(|| Failure::Input(format!("unknown platform `{name}`")))?;
    let backends = (provider.discover)().map_err(|absent| Failure::Device(format!("{name}: {absent}")))?;
    let build = Build::from(options.flags.clone().unwrap_or_default());
    build.flags.check(&*backends[0])?;
    let mut runner = pollster::block_on(Runner::build(&*backends[0], &build))?;
    runner.verify = options.verify;
    job(&mut runner)
}
