use web_time::Instant;

use super::load::Load;
use crate::{
    backend::{Backend, Build, Device, DeviceError, DeviceKind, KernelKind, Platform, Runner, Workload},
    report::Times,
};

/// A kernel that is built and has passed its first run. Compiling takes seconds, so the tuner hands
/// its winner on to the measurement.
pub struct Ready<W: Workload> {
    pub runner: Runner<W>,
    /// Its phases are those of the latest resident run.
    pub times: Times,
    device: Device,
    pub build: Build,
}

impl<W: Workload> Ready<W> {
    /// Builds the kernel, and compares all of its first small batch with the reference.
    pub async fn new<L: Load<Work = W>>(
        backend: &dyn Backend,
        build: Build,
        load: &mut L,
    ) -> Result<Self, DeviceError> {
        let clock = Instant::now();
        let mut runner = Runner::<W>::build(backend, &build).await?;
        let compile = clock.elapsed().as_secs_f64();

        load.prepare(load.first_units());
        let input = load.input(0, load.first_units());
        let clock = Instant::now();
        let (_, output) = runner.kernel().measure(input, 1).await?;
        let times = Times { compile, first_run: clock.elapsed().as_secs_f64(), ..Times::default() };
        W::spot_check(input, output)
            .and_then(|()| W::verify(input, output))
            .map_err(DeviceError::WrongResult)?;
        Ok(Self { runner, times, device: backend.device().clone(), build })
    }

    /// Batches are copied to a GPU, so they have a best size and a pipeline to fill.
    pub fn copies(&self) -> bool {
        self.device.kind == DeviceKind::Gpu && W::KIND != KernelKind::Search
    }

    /// Outside CUDA, a GPU lowers its clock unless it is kept busy.
    pub fn clock_follows_load(&self) -> bool {
        self.device.kind == DeviceKind::Gpu && self.device.platform != Platform::Cuda
    }

    pub fn is(&self, backend: &dyn Backend, build: &Build) -> bool {
        self.device == *backend.device() && self.build == *build
    }
}
