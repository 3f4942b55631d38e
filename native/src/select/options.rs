//! The options that say where and how a kernel runs.

use std::{path::PathBuf, str::FromStr};

use clap::{Args, ValueEnum};
use warpmark_shared::backend::{Device, DeviceKind, Flags, Platform};

use super::platforms::PROVIDERS;
use crate::failure::{Failure, Outcome};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Device options")]
pub struct DeviceOptions {
    /// auto (the default), cuda, wgpu, cpu, reference, or a platform's index from `devices`
    #[arg(short, long, global = true)]
    pub platform: Option<PlatformChoice>,
    /// One device of the platform, by its index from `devices`
    #[arg(short, long, global = true, value_name = "N")]
    pub device_id: Option<usize>,
    /// A class of devices
    #[arg(long = "device", global = true, value_name = "CLASS", ignore_case = true)]
    pub class: Option<DeviceClass>,
    /// Compare all output with the reference
    #[arg(short = 'e', long, global = true)]
    pub verify: bool,
    /// Time each phase
    #[arg(short, long, global = true)]
    pub timing: bool,
    /// Kernel build options, as 'name=value ...'; `warpmark -v` lists them
    #[arg(long, global = true)]
    pub flags: Option<Flags>,
    /// Save the kernels as built, PTX or WGSL, in this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub dump: Option<PathBuf>,
    /// Run the kernels that are saved in this folder, after a self-test
    #[arg(long, global = true, value_name = "DIR")]
    pub load: Option<PathBuf>,
}

impl DeviceOptions {
    /// Refuses options that exclude each other. clap misses those on either side of a command's name.
    pub fn check(&self) -> Outcome {
        let conflict = if self.load.is_some() && (self.dump.is_some() || self.flags.is_some()) {
            "--load cannot be used with --dump or --flags: a saved kernel is already built"
        } else if self.class == Some(DeviceClass::All) && self.device_id.is_some() {
            "--device all cannot be used with --device-id"
        } else {
            return Ok(());
        };
        Err(Failure::Input(conflict.into()))
    }

    /// The options do not rule out this device, which has `index` on its platform.
    pub fn admits(&self, device: &Device, index: usize) -> bool {
        self.named_platform().is_none_or(|platform| platform == device.platform)
            && self.device_id.is_none_or(|id| id == index)
            && self.admits_class(device)
    }

    pub(super) fn admits_class(&self, device: &Device) -> bool {
        match self.class {
            Some(DeviceClass::Gpu) => device.kind == DeviceKind::Gpu,
            Some(DeviceClass::Cpu) => device.kind != DeviceKind::Gpu,
            Some(DeviceClass::All) | None => true,
        }
    }

    pub fn named_platform(&self) -> Option<Platform> {
        self.platform.and_then(|choice| choice.0)
    }

    /// The user has said how to build the kernel, so tuning has no say.
    pub(super) fn sets_build(&self) -> bool {
        self.flags.is_some() || self.load.is_some()
    }

    /// Only a kernel that is PTX or WGSL will do.
    pub(super) fn needs_source(&self) -> bool {
        self.dump.is_some() || self.load.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DeviceClass {
    /// The CPU, or with `-p wgpu` a software adapter
    Cpu,
    /// A real GPU
    Gpu,
    /// Share the job among all distinct devices
    All,
}

/// `None` is `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlatformChoice(pub Option<Platform>);

impl FromStr for PlatformChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let platforms = PROVIDERS.each_ref().map(|provider| provider.platform);
        let named = platforms.iter().find(|platform| platform.name().eq_ignore_ascii_case(text));
        match named.or_else(|| platforms.get(text.parse::<usize>().ok()?)) {
            None if !text.eq_ignore_ascii_case("auto") => {
                let names = platforms.map(Platform::name).join(", ");
                Err(format!("use auto, {names}, or an index from 0 to {}", platforms.len() - 1))
            }
            platform => Ok(Self(platform.copied())),
        }
    }
}
