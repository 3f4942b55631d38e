use std::future::ready;

use super::{
    Backend, Build, Device, DeviceKind, Flags, Kernel, Pending, Platform, Workload, host_kernel::HostKernel,
};
use crate::{
    lbry::{Digest, Search},
    stt::{self, Automaton},
};

/// The fast CPU back end: SIMD lanes on a number of threads.
pub struct CpuBackend {
    device: Device,
}

impl CpuBackend {
    /// `name` is the processor's, where the caller knows it. A browser has one thread.
    pub fn new(name: &str, threads: usize) -> Self {
        let platform = if cfg!(target_arch = "wasm32") { Platform::Wasm } else { Platform::Cpu };
        Self { device: Device { threads: Some(threads), ..Device::new(platform, DeviceKind::Cpu, name) } }
    }
}

impl Backend for CpuBackend {
    fn device(&self) -> &Device {
        &self.device
    }

    fn search<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        Box::pin(ready(Ok(HostKernel::<Search>::boxed(Flags::default(), Search::reference))))
    }

    fn digest<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        Box::pin(ready(Ok(HostKernel::<Digest>::boxed(Flags::default(), |i, o| Digest::reference(i, o)))))
    }

    fn automaton<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        Box::pin(ready(Ok(HostKernel::<Automaton>::boxed(Flags::default(), |events, states| {
            states.resize(events.hits(), Default::default());
            stt::cpu::Solver::default().solve(events, states);
        }))))
    }
}
