use std::future::ready;

use super::{
    Backend, Build, Device, DeviceKind, Flags, Kernel, Pending, Platform, Workload, host_kernel::HostKernel,
};
use crate::{
    lbry::{Digest, Search},
    stt::Automaton,
};

/// The plain one-thread code that every other back end is checked against.
pub struct ReferenceBackend(Device);

impl Default for ReferenceBackend {
    fn default() -> Self {
        Self(Device {
            threads: Some(1),
            ..Device::new(Platform::Reference, DeviceKind::Cpu, "CPU reference")
        })
    }
}

fn kernel<'a, W: Workload>() -> Pending<'a, Box<dyn Kernel<W>>> {
    Box::pin(ready(Ok(HostKernel::<W>::boxed(Flags::default(), |input, output| W::reference(input, output)))))
}

impl Backend for ReferenceBackend {
    fn device(&self) -> &Device {
        &self.0
    }

    fn search<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        kernel()
    }

    fn digest<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        kernel()
    }

    fn automaton<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        kernel()
    }
}
