//! Finds a kernel's fastest variant and batch size on one device.

use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{
    Host, Setup,
    load::Load,
    probe::{Probe, Stop, proceed},
    ready::{Compiled, Ready},
    stats::Estimate,
};
use crate::{
    backend::{Backend, DeviceError, Flags, Workload},
    parallel,
    report::{Scope, Update},
};

const SAMPLES: usize = 3;
/// A later candidate must win by this factor, so that noise does not decide between equals.
const VARIANT_MARGIN: f64 = 1.01;
const BATCH_MARGIN: f64 = 1.03;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    /// One of [`Backend::variants`].
    pub flags: Flags,
    /// The cost of the largest streamed batch.
    pub batch: u64,
    /// The rate that a long job can expect, in cost.
    pub per_second: f64,
}

impl From<Tuning> for Setup {
    fn from(tuning: Tuning) -> Self {
        Self { build: tuning.flags.into(), batch: Some(tuning.batch) }
    }
}

/// The builds that a tuner chooses from. All are done before any is timed, so that no compiler takes its CPU.
pub struct Variants<W: Workload>(Vec<Result<Compiled<W>, DeviceError>>);

impl<W: Workload> Variants<W> {
    /// Each may take seconds, so they compile side by side.
    pub async fn compile(backend: &dyn Backend) -> Self {
        let builds =
            stream::iter(backend.variants(W::KIND)).map(|flags| Compiled::new(backend, flags.into()));
        Self(builds.buffered(parallel::threads()).collect().await)
    }
}

pub async fn run<L: Load>(
    backend: &dyn Backend,
    compiled: Option<Variants<L::Work>>,
    load: &mut L,
    host: &mut dyn Host,
) -> Result<(Tuning, Ready<L::Work>), Stop> {
    let device = backend.device();
    host.update(Update::Doing(format!("{} on {}: tuning", L::TASK.title(), device.platform)));
    proceed(host).await?;
    let variants = match compiled {
        Some(variants) => variants,
        None => Variants::compile(backend).await,
    };
    let (ready, resident) = fastest_variant(variants, load, host).await?;
    let unit_cost = load.unit_cost();
    let mut probe = Probe::new(ready, load, host);
    // Without copies the runner sizes batches by time, and the two rates are nearly the same.
    let (batch, rate) = if probe.ready.copies() {
        fastest_batch(&mut probe).await?
    } else {
        (L::Work::STREAM_BATCH, resident)
    };
    let flags = probe.ready.build.flags.clone();
    Ok((Tuning { flags, batch, per_second: rate * unit_cost }, probe.ready))
}

async fn fastest_batch<L: Load>(probe: &mut Probe<'_, L>) -> Result<(u64, f64), Stop> {
    let (usual, largest) = (L::Work::STREAM_BATCH, L::Work::MAX_BATCH / 2);
    let units = probe.calibrate(Scope::EndToEnd).await?;
    let units = probe.fill_pipeline(units, largest);
    let mut best = (usual, rate(probe, Scope::EndToEnd, units).await?);
    // Walks down from the usual size for as long as that gains, and then up.
    for sizes in [[usual / 2, usual / 4, usual / 8], [usual * 2, usual * 4, usual * 8]] {
        for batch in sizes.into_iter().filter(|&batch| batch <= largest) {
            probe.ready.runner.limit_batches(batch);
            let rate = rate(probe, Scope::EndToEnd, units).await?;
            if rate <= best.1 * BATCH_MARGIN {
                break;
            }
            best = (batch, rate);
        }
    }
    Ok(best)
}

/// With its resident rate.
async fn fastest_variant<L: Load>(
    Variants(variants): Variants<L::Work>,
    load: &mut L,
    host: &mut dyn Host,
) -> Result<(Ready<L::Work>, f64), Stop> {
    let (mut best, mut best_rate) = (Err(DeviceError::Build("it has no variant".into())), 0.0);
    for compiled in variants {
        let mut probe = match compiled {
            Err(error @ DeviceError::Build(_)) => {
                best = best.or(Err(error));
                continue;
            }
            compiled => Probe::new(Ready::new(compiled?, load).await?, load, host),
        };
        let units = probe.calibrate(Scope::Resident).await?;
        let rate = rate(&mut probe, Scope::Resident, units).await?;
        if rate > best_rate * VARIANT_MARGIN {
            (best, best_rate) = (Ok(probe.ready), rate);
        }
    }
    Ok((best?, best_rate))
}

async fn rate<L: Load>(probe: &mut Probe<'_, L>, scope: Scope, units: u64) -> Result<f64, Stop> {
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        samples.push(probe.sample(scope, units).await?);
    }
    Ok(Estimate::of(&samples).median)
}
