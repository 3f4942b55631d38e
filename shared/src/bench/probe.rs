//! Single timed and checked runs of one kernel, and the search for a size that is worth timing.

use std::ops::ControlFlow;

use web_time::Instant;

use super::{
    Host,
    load::{Extent, Load},
    ready::Ready,
};
use crate::{
    backend::{DeviceError, Phases, Workload},
    report::{Sample, Scope, Times},
};

/// A sample is long against a timer's step (100 µs in Chrome), and short against a watchdog.
const SAMPLE_SECONDS: f64 = 0.03;
/// Where every answer comes late, as in Firefox, samples grow up to this long to hide the delay.
const MAX_SAMPLE_SECONDS: f64 = 0.5;
/// A job of fewer batches measures how a pipeline fills and drains.
const MIN_BATCHES: u64 = 12;
/// A GPU that mostly waits lowers its clock, so a resident sample outlasts the copies and checks around it.
const KERNEL_OVER_PAUSE: f64 = 6.0;
/// An H100 under Vulkan takes up to half a second of load to get from 400 MHz to its full clock.
const CLOCK_RAMP_SECONDS: f64 = 0.6;
const MAX_GROWTH: f64 = 8.0;
const MAX_REPEATS: u64 = 1 << 10;

/// Why a measurement ended early.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Cancelled,
    Device(DeviceError),
}

impl From<DeviceError> for Stop {
    fn from(error: DeviceError) -> Self {
        Self::Device(error)
    }
}

pub struct Probe<'a, L: Load> {
    pub ready: Ready<L::Work>,
    pub host: &'a mut dyn Host,
    load: &'a mut L,
    round: u32,
    /// The cost of the largest resident batch, lowered if the device runs out of memory.
    max_batch: u64,
}

impl<'a, L: Load> Probe<'a, L> {
    pub fn new(ready: Ready<L::Work>, load: &'a mut L, host: &'a mut dyn Host) -> Self {
        Self { ready, host, load, round: 0, max_batch: L::Work::MAX_BATCH }
    }

    /// Warms the device up on growing jobs, and returns the size that makes a good sample.
    pub async fn calibrate(&mut self, scope: Scope) -> Result<u64, Stop> {
        let (limit, wanted) = match scope {
            Scope::Resident => (self.batch_units().saturating_mul(MAX_REPEATS), SAMPLE_SECONDS),
            // Long enough for several batches.
            Scope::EndToEnd => (self.load.max_units(), 2.0 * SAMPLE_SECONDS),
        };
        let mut delay = f64::MAX;
        for _ in 0..2 {
            delay = delay.min(self.run(scope, 1, Extent::Whole).await?.seconds);
        }
        let wanted = (5.0 * delay).clamp(wanted, MAX_SAMPLE_SECONDS);
        let mut units = self.load.first_units();
        let mut long_runs = 0;
        // One long run may be a hiccup, or a buffer that had to grow.
        while long_runs < 2 {
            let sample = self.run(scope, units, Extent::Whole).await?;
            let growth = (wanted / sample.seconds).clamp(0.25, MAX_GROWTH);
            long_runs = if growth < 1.5 || units == limit { long_runs + 1 } else { 0 };
            units = ((units as f64 * growth) as u64).clamp(1, limit);
        }
        if scope == Scope::Resident && self.ready.clock_follows_load() {
            units = self.raise_clock(units, wanted, limit).await?;
        }
        Ok(units)
    }

    /// Keeps the GPU busy until its clock is up, and returns a size of sample that holds it there.
    async fn raise_clock(&mut self, mut units: u64, least_seconds: f64, limit: u64) -> Result<u64, Stop> {
        let mut busy = 0.0;
        while busy < CLOCK_RAMP_SECONDS {
            let clock = Instant::now();
            let sample = self.sample(Scope::Resident, units).await?;
            let Times { upload, download, .. } = self.ready.times;
            let pause = (clock.elapsed().as_secs_f64() - sample.seconds).max(upload + download);
            let wanted = (KERNEL_OVER_PAUSE * pause).clamp(least_seconds, MAX_SAMPLE_SECONDS);
            units = ((units as f64 * (wanted / sample.seconds).min(MAX_GROWTH)) as u64).clamp(1, limit);
            busy += sample.seconds.max(SAMPLE_SECONDS / 2.0);
        }
        Ok(units)
    }

    /// Lengthens a calibrated end-to-end job, within reason, to many batches that each cost `batch`.
    pub fn fill_pipeline(&self, units: u64, batch: u64) -> u64 {
        let wanted = if self.ready.copies() {
            ((MIN_BATCHES * batch) as f64 / self.load.unit_cost()) as u64
        } else {
            0
        };
        wanted.clamp(units, 3 * units).min(self.load.max_units())
    }

    /// A run that the checks did not slow.
    pub async fn sample(&mut self, scope: Scope, units: u64) -> Result<Sample, Stop> {
        self.run(scope, units, Extent::Glance).await
    }

    /// Streams jobs of `units`, one after the other, until they have taken `seconds` together.
    pub async fn repeat(&mut self, units: u64, seconds: f64) -> Result<Sample, Stop> {
        proceed(self.host).await?;
        let mut total = Sample { units: 0, seconds: 0.0, hidden: self.host.hidden() };
        while total.seconds < seconds {
            total.seconds += self.stream(units, Extent::Glance).await?;
            total.units += units;
        }
        Ok(total)
    }

    async fn run(&mut self, scope: Scope, units: u64, extent: Extent) -> Result<Sample, Stop> {
        proceed(self.host).await?;
        let was_hidden = self.host.hidden();
        let (units, seconds) = match scope {
            Scope::EndToEnd => (units, self.stream(units, extent).await?),
            Scope::Resident => self.resident(units).await?,
        };
        Ok(Sample { units, seconds: seconds.max(1e-9), hidden: was_hidden || self.host.hidden() })
    }

    /// Runs about `units` as repeats of one batch. Returns how many ran, and the kernel's time.
    async fn resident(&mut self, units: u64) -> Result<(u64, f64), DeviceError> {
        loop {
            let batch_units = units.min(self.batch_units());
            let repeats = (units / batch_units).min(MAX_REPEATS);
            let round = self.next_round(batch_units);
            let (batch, _) = L::Work::split(self.load.input(round, batch_units), self.max_batch);
            let clock = Instant::now();
            let (phases, output) = match self.ready.runner.kernel().measure(batch, repeats as u32).await {
                Err(DeviceError::OutOfMemory(_)) if L::Work::cost(batch) > L::Work::FIRST_BATCH => {
                    self.max_batch = L::Work::cost(batch) / 2;
                    continue;
                }
                measured => measured?,
            };
            let wall = clock.elapsed();
            L::Work::spot_check(batch, output)
                .and_then(|()| self.load.check(round, 0, batch, output, Extent::Whole))
                .map_err(DeviceError::WrongResult)?;
            let Phases { upload, kernel, download, gpu_timer } = phases;
            // A timer that stands still must not make batches grow until a watchdog fires.
            let stalled = kernel.is_zero() && wall.as_secs_f64() > SAMPLE_SECONDS;
            let seconds = if stalled { wall } else { kernel }.as_secs_f64();
            self.ready.times = Times {
                upload: upload.as_secs_f64(),
                kernel: seconds / repeats as f64,
                download: download.as_secs_f64(),
                batch: L::units(batch),
                gpu_timer: gpu_timer && !stalled,
                ..self.ready.times
            };
            return Ok((L::units(batch) * repeats, seconds));
        }
    }

    /// The wall time of one job. The clock stops at its last batch, which is then compared whole.
    async fn stream(&mut self, units: u64, extent: Extent) -> Result<f64, DeviceError> {
        let round = self.next_round(units);
        let load = &*self.load;
        let input = load.input(round, units);
        let (mut done, mut seconds, mut checked) = (0, 0.0, Ok(()));
        let clock = Instant::now();
        let each = |batch, output: &_| {
            seconds = clock.elapsed().as_secs_f64();
            let is_last = done + L::units(batch) == units;
            checked = load.check(round, done, batch, output, if is_last { Extent::Whole } else { extent });
            done += L::units(batch);
            if checked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.ready.runner.stream(input, each).await?;
        checked.map(|()| seconds).map_err(DeviceError::WrongResult)
    }

    fn next_round(&mut self, units: u64) -> u32 {
        self.load.prepare(units);
        self.round += 1;
        self.round
    }

    fn batch_units(&self) -> u64 {
        ((self.max_batch as f64 / self.load.unit_cost()) as u64).clamp(1, self.load.max_units())
    }
}

pub async fn proceed(host: &mut dyn Host) -> Result<(), Stop> {
    host.proceed().await.continue_value().ok_or(Stop::Cancelled)
}
