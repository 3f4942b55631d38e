//! Verifies a dropped file of headers.

use futures_util::TryStreamExt;
use leptos::prelude::*;
use warpmark_shared::{
    job::{Event, Fault, Job, Progress, Step},
    lbry::{
        Header,
        chain::{Network, Part, Report, Status, VerifyJob},
    },
};
use web_sys::File;

use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::{DropZone, facts, field, grouped, picker, whole},
    },
    browser,
    engine::{self, Body, Engine, Engines},
};

/// About 15 ms for one wasm worker.
const PART_HEADERS: u32 = 1 << 14;

async fn check(engine: Engine, job: VerifyJob, file: &File, task: Task) -> Result<Report, Fault> {
    let start = browser::start_of(file).await;
    if engine == Engine::Wasm
        && let Some(parts) = job.parts(&start, file.size() as u64, PART_HEADERS)
    {
        return check_on_all_cores(&parts, file, task).await;
    }
    let mut report = Report::default();
    let job = Job::Verify { network: job.network, start_height: job.start_height };
    engine.run(&job, Body::File(file), &mut |event| follow(task, event, &mut report)).await.map(|()| report)
}

async fn check_on_all_cores(parts: &[Part], file: &File, task: Task) -> Result<Report, Fault> {
    let check_part = async |part: &Part| {
        let bytes = browser::slice(file, part.bytes.clone());
        let bytes = bytes.map_err(|thrown| Fault::Input(browser::reason(&thrown)))?;
        let (step, mut report) = (Step::Verify(part.clone()), Report::default());
        engine::step(&step, Body::File(&bytes), &mut |event| follow(task, event, &mut report)).await?;
        Ok::<_, Fault>(report)
    };
    let mut reports = engine::on_all_cores(parts.iter().map(check_part));
    let mut whole = reports.try_next().await?.unwrap_or_default();
    while whole.status != Status::Invalid
        && let Some(next) = reports.try_next().await?
    {
        whole = whole.followed_by(next);
        let done = whole.checked + whole.missing;
        let share = Some(done as f64 * Header::SIZE as f64 / file.size());
        follow(task, Event::Progress(Progress { done, share }), &mut whole);
    }
    Ok(whole)
}

fn follow(task: Task, event: Event, report: &mut Report) {
    task.observe(&event);
    match event {
        Event::Progress(progress) => task.detail.set(format!("{} headers", grouped(progress.done))),
        Event::Verdict(verdict) => *report = *verdict,
        _ => {}
    }
}

fn verdict(report: Report) -> impl IntoView {
    let (class, line) = match report.valid {
        true => ("verdict good", "✓ The chain is valid"),
        false => ("verdict bad", "✗ The chain is not valid"),
    };
    view! { <div id="verdict"><p class=class><b>{line}</b></p>{facts(report.facts())}</div> }
}

#[component]
pub fn VerifyCard(engines: Engines) -> impl IntoView {
    let task = Task::new();
    let (network, height) = (RwSignal::new(0), RwSignal::new(String::new()));
    let report = RwSignal::new(None);
    let file = StoredValue::new_local(None::<File>);

    let verify = move || {
        let Some(file) = file.get_value() else { return };
        let height = Some(height.get()).filter(|text| !text.trim().is_empty());
        let network = Network::ALL[network.get()];
        report.set(None);
        task.start(async move {
            let start_height =
                height.map(|text| whole("The first height", &text)).transpose().map_err(Fault::Input)?;
            let job = VerifyJob { network, start_height };
            let outcome =
                engines.drive(Some(&file), async |engine| check(engine, job, &file, task).await).await;
            report.set(Some(outcome.map_err(|fault| fault.at(&file.name()))?));
            task.detail.set(format!("{}, on {}.", file.name(), task.device.get_untracked()));
            Ok(())
        });
    };
    let dropped = move |dropped| {
        file.set_value(Some(dropped));
        verify();
    };
    view! {
        <section class="card">
            <h2>"Verify a chain"</h2>
            <p class="muted">"Checks every link, retarget, time and proof of work."</p>
            <div class="row" on:change=move |_| verify()>
                {picker("network", "Network", &Network::ALL.map(Network::name), network)}
                {field("height", "First height", "0, or as the file says", height)}
            </div>
            <DropZone id="headers-file" title="Drop a headers file, or choose one"
                hint="A wallet's raw file, hex lines or JSON" on_file=dropped/>
            <TaskLine task id="verify-task"/>
            {move || report.get().map(verdict)}
        </section>
    }
}
