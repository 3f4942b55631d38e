//! What a device must do to run the workloads, and the code that drives any device.
//!
//! A [`Backend`] builds [`Kernel`]s, and a kernel only runs batches. A [`Runner`] cuts a job into
//! batches, keeps them in flight and checks what comes back.

#[cfg(not(target_arch = "wasm32"))]
mod aside;
mod build;
mod cpu;
mod device;
mod error;
mod host_kernel;
mod pacer;
mod reference;
mod runner;
mod team;
mod transfer;
mod workload;

use std::{future::Future, ops::AddAssign, pin::Pin, time::Duration};

#[cfg(not(target_arch = "wasm32"))]
pub use aside::compile_aside;
pub use build::{Build, BuildOption, Flags, KernelKind};
pub use cpu::CpuBackend;
pub use device::{Absent, Device, DeviceKind, Platform};
pub use error::DeviceError;
pub use reference::ReferenceBackend;
pub use runner::Runner;
pub use team::Team;
pub use transfer::Transfer;
pub use workload::Workload;
pub(crate) use workload::check_length;

use crate::{
    lbry::{Digest, Search},
    stt::Automaton,
};

/// A result on its way from a device. It is not `Send`, because WebGPU objects are not.
pub type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T, DeviceError>> + 'a>>;

/// One device on one platform. Creating it is cheap: the device starts when a kernel is first built.
pub trait Backend {
    fn device(&self) -> &Device;

    /// The flags that a kernel takes, with this device's defaults.
    fn options(&self, _kind: KernelKind) -> Vec<BuildOption> {
        Vec::new()
    }

    /// The few builds that may be the fastest on some device, for a tuner to measure.
    fn variants(&self, _kind: KernelKind) -> Vec<Flags> {
        vec![Flags::default()]
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>>;
    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>>;
    fn automaton<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>>;
}

/// A compiled kernel with its buffers. A batch is not empty and costs at most [`Workload::MAX_BATCH`].
pub trait Kernel<W: Workload> {
    /// The value of every flag, and the PTX or WGSL text. Building from this gives the same kernel.
    fn built(&self) -> &Build;

    /// How many batches may be submitted and not yet finished.
    fn depth(&self) -> usize;

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError>;

    /// The output of the oldest submitted batch, in host memory.
    fn finish(&mut self) -> Pending<'_, &[W::Item]>;

    /// With nothing in flight: uploads `input` once, runs the kernel `repeats` times over it, and
    /// downloads the last output. [`Phases::kernel`] is the time of all the repeats together.
    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])>;
}

/// Where a batch's time went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Phases {
    pub upload: Duration,
    pub kernel: Duration,
    pub download: Duration,
    /// `kernel` was read from the GPU's own timers, not from the host's clock.
    pub gpu_timer: bool,
}

impl AddAssign for Phases {
    fn add_assign(&mut self, batch: Self) {
        self.upload += batch.upload;
        self.kernel += batch.kernel;
        self.download += batch.download;
        self.gpu_timer = batch.gpu_timer;
    }
}
