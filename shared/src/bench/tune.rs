//! Finds a kernel's fastest variant and batch size on one device.

use serde::{Deserialize, Serialize};

use super::{
    Host, Setup,
    load::Load,
    probe::{Probe, Stop},
    stats::Estimate,
};
use crate::{
    backend::{Backend, DeviceError, DeviceKind, Flags, KernelKind, Workload},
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
    /// The end-to-end rate that these gave, in cost.
    pub per_second: f64,
}

impl From<Tuning> for Setup {
    fn from(tuning: Tuning) -> Self {
        Self { build: tuning.flags.into(), batch: Some(tuning.batch) }
    }
}

pub async fn run<L: Load>(backend: &dyn Backend, load: &mut L, host: &mut dyn Host) -> Result<Tuning, Stop> {
    let device = backend.device();
    host.update(Update::Doing(format!("{} on {}: tuning", L::TASK.title(), device.platform)));
    let flags = fastest_variant(backend, load, host).await?;
    let unit_cost = load.unit_cost();
    let setup = Setup { build: flags.clone().into(), batch: None };
    let mut probe = Probe::start(backend, &setup, load, host).await?;
    let units = probe.calibrate(Scope::EndToEnd).await?;

    // Only batches that are copied to a GPU have a best size. The runner sizes all others by time.
    let usual = L::Work::STREAM_BATCH;
    let copied = device.kind == DeviceKind::Gpu && L::Work::KIND != KernelKind::Search;
    let others = [usual / 4, usual / 2, usual * 2, usual * 4].into_iter().filter(|_| copied);
    let mut best = (usual, rate(&mut probe, Scope::EndToEnd, units).await?);
    for batch in others {
        probe.runner.limit_batches(batch);
        let rate = rate(&mut probe, Scope::EndToEnd, units).await?;
        if rate > best.1 * BATCH_MARGIN {
            best = (batch, rate);
        }
    }
    Ok(Tuning { flags, batch: best.0, per_second: best.1 * unit_cost })
}

async fn fastest_variant<L: Load>(
    backend: &dyn Backend,
    load: &mut L,
    host: &mut dyn Host,
) -> Result<Flags, Stop> {
    let variants = backend.variants(L::Work::KIND);
    if let [only] = &variants[..] {
        return Ok(only.clone());
    }
    let mut best = (Flags::default(), 0.0);
    for flags in variants {
        let setup = Setup { build: flags.into(), batch: None };
        let mut probe = match Probe::start(backend, &setup, load, host).await {
            // If none builds, the caller's own build of the default says why.
            Err(Stop::Device(DeviceError::Build(_))) => continue,
            started => started?,
        };
        let units = probe.calibrate(Scope::Resident).await?;
        let rate = rate(&mut probe, Scope::Resident, units).await?;
        if rate > best.1 * VARIANT_MARGIN {
            best = (setup.build.flags, rate);
        }
    }
    Ok(best.0)
}

async fn rate<L: Load>(probe: &mut Probe<'_, L>, scope: Scope, units: u64) -> Result<f64, Stop> {
    let mut samples = Vec::new();
    for _ in 0..SAMPLES {
        samples.push(probe.sample(scope, units).await?);
    }
    Ok(Estimate::of(&samples).median)
}
