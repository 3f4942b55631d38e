//! Benchmarks the tab's devices and then the server's, into one report.

use leptos::prelude::*;
use warpmark_shared::{
    backend::Platform,
    bench::Settings,
    job::{Event, Fault, Job},
    report::{self, Machine, Report, Skipped, Update},
};

use crate::{
    app::task::Task,
    browser,
    engine::{Body, Engine, Engines, remote_host},
};

/// Each workload gives a resident and an end-to-end row.
const ROWS_A_DEVICE: usize = 2 * report::Task::ALL.len();

pub async fn everything(
    engines: Engines,
    settings: Settings,
    report: RwSignal<Option<Report>>,
    task: Task,
) -> Result<(), Fault> {
    let (adapter, server) = engines.until(|| engines.adapter.get().zip(engines.server.get())).await;
    let tab = Machine {
        threads: Some(browser::cores()),
        browser: window().navigator().user_agent().ok(),
        ..Machine::default()
    };
    let mut fresh = Report::new(tab, settings);
    let mut plan = Vec::new();
    match adapter {
        Ok(_) => plan.push((Engine::WebGpu, Platform::WebGpu)),
        Err(why) => fresh.skipped.push(Skipped::platform(Platform::WebGpu, why)),
    }
    plan.push((Engine::Wasm, Platform::Wasm));
    let mut devices = plan.len();
    match server {
        Ok(listing) => {
            // The CPU is measured twice: on one thread and on all.
            devices += listing.devices.len() + 1;
            fresh.merge(Report::new(listing.machine, settings));
            plan.push((Engine::Server(None), Platform::Cpu));
        }
        Err(why) => fresh
            .skipped
            .extend([Platform::Cuda, Platform::Wgpu, Platform::Cpu].map(|at| Skipped::platform(at, &why))),
    }
    report.set(Some(fresh));

    let apply = |update| {
        if let Some(report) = &mut *report.write() {
            report.apply(update);
            task.share.set(Some(report.results.len() as f64 / (devices * ROWS_A_DEVICE) as f64));
        }
    };
    for (engine, platform) in plan {
        let mut follow = |event| match event {
            Event::Bench(Update::Doing(what)) => task.detail.set(what),
            Event::Bench(update) => apply(update),
            other => task.observe(&other),
        };
        if let Err(fault) = engine.run(&Job::Bench(settings), Body::None, &mut follow).await {
            engines.retire(engine, &fault);
            apply(Update::Skipped(Skipped { failed: true, ..Skipped::platform(platform, fault) }));
        }
    }
    let apart =
        |host| format!("The native rates were measured on {host}, which may not be this browser's machine.");
    task.detail.set(remote_host().map(apart).unwrap_or_default());
    Ok(())
}
