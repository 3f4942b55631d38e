use web_time::Instant;

use super::load::Load;
use crate::{
    backend::{Backend, Build, Device, DeviceError, DeviceKind, KernelKind, Platform, Runner, Workload},
    report::Times,
};

/// A kernel that has not run yet.
pub struct Compiled<W: Workload> {
    runner: Runner<W>,
    seconds: f64,
    device: Device,
    build: Build,
}

impl<W: Workload> Compiled<W> {
    pub async fn new(backend: &dyn Backend, build: Build) -> Result<Self, DeviceError> {
        let clock = Instant::now();
        let runner = Runner::<W>::build(backend, &build).await?;
        Ok(Self { runner, seconds: clock.elapsed().as_secs_f64(), device: backend.device().clone(), build })
    }
}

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
    /// Compares all of the kernel's first small batch with the reference.
    pub async fn new<L: Load<Work = W>>(compiled: Compiled<W>, load: &mut L) -> Result<Self, DeviceError> {
        let Compiled { mut runner, seconds: compile, device, build } = compiled;
        load.prepare(load.first_units());
        let input = load.input(0, load.first_units());
        let clock = Instant::now();
        let (_, output) = runner.kernel().measure(input, 1).await?;
        let times = Times { compile, first_run: clock.elapsed().as_secs_f64(), ..Times::default() };
        W::spot_check(input, output)
            .and_then(|()| W::verify(input, output))
            .map_err(DeviceError::WrongResult)?;
        Ok(Self { runner, times, device, build })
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
