//! One workload on one back end: from samples to rows.

use std::ops::ControlFlow;

use web_time::Instant;

use super::{
    Host, Settings, Setup,
    load::Load,
    probe::{Probe, Stop, proceed},
    ready::{Compiled, Ready},
    stats::{self, Estimate, MIN_SAMPLES},
    warnings,
};
use crate::{
    backend::{Backend, Device, DeviceError, Workload},
    report::{Interval, Row, Scope, Skipped, SweepPoint, Times, Update},
};

/// Each job size of a sweep is this many times the one before.
const SWEEP_STEP: u64 = 4;
const SWEEP_SAMPLE_SECONDS: f64 = 0.001;
/// NVML's energy counter moves in steps of up to 100 ms.
const MIN_ENERGY_SECONDS: f64 = 0.4;

pub async fn run<L: Load>(
    backend: &dyn Backend,
    setup: &Setup,
    tuned: Option<Ready<L::Work>>,
    load: &mut L,
    settings: &Settings,
    host: &mut dyn Host,
) -> ControlFlow<()> {
    let device = backend.device();
    host.update(Update::Device(device.clone().into()));
    let mut blank = Row::new(L::TASK, Scope::Resident, device, load.identity());
    blank.loaded = setup.build.source.is_some();
    // Rows wait until both are done: one wrong result discredits all rates of the kernel.
    match rows(backend, setup, tuned, load, settings, host, &mut blank).await {
        Ok(rows) => rows.into_iter().for_each(|row| host.update(Update::Row(row.into()))),
        Err(stop) => stopped(stop, blank, host)?,
    }
    ControlFlow::Continue(())
}

pub fn stopped(stop: Stop, blank: Row, host: &mut dyn Host) -> ControlFlow<()> {
    match stop {
        Stop::Cancelled => return ControlFlow::Break(()),
        Stop::Device(error @ DeviceError::WrongResult(_)) => {
            for scope in [Scope::Resident, Scope::EndToEnd] {
                host.update(Update::Row(
                    Row { scope, warnings: vec![error.to_string()], ..blank.clone() }.into(),
                ));
            }
        }
        Stop::Device(error) => host.update(Update::Skipped(Skipped {
            workload: Some(blank.workload),
            device: Some(blank.device),
            failed: true,
            ..Skipped::platform(blank.platform, error)
        })),
    }
    ControlFlow::Continue(())
}

async fn rows<L: Load>(
    backend: &dyn Backend,
    setup: &Setup,
    tuned: Option<Ready<L::Work>>,
    load: &mut L,
    settings: &Settings,
    host: &mut dyn Host,
    blank: &mut Row,
) -> Result<[Row; 2], Stop> {
    let subject = format!("{} on {}", L::TASK.title(), blank.label());
    let doing = |step| Update::Doing(format!("{subject}: {step}"));
    host.update(doing("compiling"));
    proceed(host).await?;
    let mut ready = match tuned.filter(|ready| ready.is(backend, &setup.build)) {
        Some(ready) => ready,
        None => Ready::new(Compiled::new(backend, setup.build.clone()).await?, load).await?,
    };
    let batch = setup.batch.unwrap_or(L::Work::STREAM_BATCH);
    ready.runner.limit_batches(batch);
    let mut probe = Probe::new(ready, load, host);
    probe.host.built(probe.ready.runner.kernel().built());
    blank.flags = probe.ready.runner.kernel().built().flags.clone();

    let mut rows = [Scope::Resident, Scope::EndToEnd].map(|scope| Row { scope, ..blank.clone() });
    for row in &mut rows {
        probe.host.update(doing(row.scope.name()));
        let units = probe.calibrate(row.scope).await?;
        let units = if row.scope == Scope::EndToEnd { probe.fill_pipeline(units, batch) } else { units };
        fill(row, units, &mut probe, backend.device(), settings).await?;
    }
    probe.host.update(doing("job sizes"));
    let largest = if settings.sweep { rows[1].samples[0].units } else { 1 };
    rows[1].sweep = sweep(&mut probe, largest).await?;
    Ok(rows)
}

async fn fill<L: Load>(
    row: &mut Row,
    units: u64,
    probe: &mut Probe<'_, L>,
    device: &Device,
    settings: &Settings,
) -> Result<(), Stop> {
    let (mut phases, mut throttling) = (Vec::new(), None);
    let before = probe.host.reading(device);
    let clock = Instant::now();
    let least = if before.joules.is_some() { MIN_ENERGY_SECONDS.min(settings.seconds) } else { 0.0 };
    let is_done = |samples: &[_], elapsed| elapsed >= least && stats::enough(samples, elapsed, settings);
    while !is_done(&row.samples, clock.elapsed().as_secs_f64()) {
        row.samples.push(probe.sample(row.scope, units).await?);
        phases.push(probe.ready.times);
        throttling = throttling.or_else(|| probe.host.throttling(device));
    }
    let elapsed = clock.elapsed().as_secs_f64();
    let after = probe.host.reading(device);

    let estimate = Estimate::of(&row.samples);
    let done = row.samples.iter().map(|sample| sample.units).sum::<u64>() as f64;
    let joules = after.joules.zip(before.joules).map(|(after, before)| after - before);
    let others = after.other_seconds.zip(before.other_seconds).map(|(after, before)| after - before);
    row.verified = true;
    row.per_second = Some(estimate.median);
    row.hits_per_second = row.input.hits_per_event.map(|hits| hits * estimate.median);
    row.interval = Some(estimate.interval);
    row.joules_per_unit =
        joules.filter(|&used| used > 0.0 && elapsed >= MIN_ENERGY_SECONDS).map(|used| used / done);
    row.other_load = others.map(|seconds| (seconds / elapsed).clamp(0.0, 1.0));
    row.times = (row.scope == Scope::Resident).then(|| typical(&phases));
    row.warnings = throttling.into_iter().chain(warnings::about(row, &estimate)).collect();
    Ok(())
}

fn typical(all: &[Times]) -> Times {
    let median = |phase: fn(&Times) -> f64| stats::median(&mut all.iter().map(phase).collect::<Vec<_>>());
    Times {
        upload: median(|times| times.upload),
        kernel: median(|times| times.kernel),
        download: median(|times| times.download),
        ..all[all.len() - 1]
    }
}

async fn sweep<L: Load>(probe: &mut Probe<'_, L>, largest: u64) -> Result<Vec<SweepPoint>, Stop> {
    let mut points = Vec::new();
    let mut size = 1;
    while size == 1 || size * 2 <= largest {
        let mut samples = Vec::new();
        for _ in 0..=MIN_SAMPLES {
            samples.push(probe.repeat(size, SWEEP_SAMPLE_SECONDS).await?);
        }
        // The first sample lets the runner find its pace for this size.
        let Estimate { median, interval: Interval { low, high, .. }, .. } = Estimate::of(&samples[1..]);
        points.push(SweepPoint { size, per_second: median, low, high });
        size *= SWEEP_STEP;
    }
    Ok(points)
}
