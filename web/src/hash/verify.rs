//! Verifies a dropped file of headers.

use leptos::prelude::*;
use warpmark_shared::{
    job::{Event, Fault, Job},
    lbry::chain::{Network, Report},
};
use web_sys::File;

use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::{DropZone, facts, field, grouped, picker, whole},
    },
    engine::Engines,
};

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
            let job = Job::Verify { network, start_height };
            let mut follow = |event| {
                task.observe(&event);
                match event {
                    Event::Progress(progress) => {
                        task.detail.set(format!("{} headers", grouped(progress.done)))
                    }
                    Event::Verdict(verdict) => report.set(Some(*verdict)),
                    _ => {}
                }
            };
            let outcome =
                engines.drive(Some(&file), async |engine| engine.run(&job, Some(&file), &mut follow).await);
            outcome.await.map_err(|fault| fault.at(&file.name()))?;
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
