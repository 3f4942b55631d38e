//! The Compare view: one click measures all that this machine offers.

mod bars;
mod devices;
mod reports;
mod run;

use leptos::prelude::*;
use warpmark_shared::{
    bench::Settings,
    report::{Report, Scope},
};

use crate::app::{
    App,
    task::{Task, TaskLine},
    widgets::{figure, picker},
};

#[component]
pub fn CompareView(app: App) -> impl IntoView {
    let task = Task::alone();
    let report = RwSignal::new(None::<Report>);
    let depth = RwSignal::new(0);
    let start = move |_| {
        let settings = [Settings::default(), Settings::QUICK][depth.get()];
        task.start(run::everything(app.engines, settings, report, task));
    };
    let lines = |class: &'static str, lines: Vec<String>| {
        lines.into_iter().map(|line| view! { <p class=class>{line}</p> }).collect_view()
    };
    let answer =
        move || report.read().as_ref().filter(|_| !task.running()).map(|report| lines("", report.summary()));
    let sweeps = move || {
        let report = report.read();
        let report = report.as_ref().filter(|report| report.results.iter().any(|row| row.sweep.len() > 1))?;
        let charts = report.groups().filter(|rows| rows[0].scope == Scope::EndToEnd).filter_map(|rows| {
            Some(figure(
                format!("sweep-{}", rows[0].workload.name()),
                warpmark_shared::report::sweep_chart(rows)?,
            ))
        });
        Some(view! {
            <section id="sweeps" class="card wide">
                <h2>"Rate by job size"</h2>
                <div class="figures">{charts.collect_view()}</div>
                {lines("muted", report.crossovers().iter().map(ToString::to_string).collect())}
            </section>
        })
    };
    view! {
        <section class="card wide hero">
            <div class="title">
                <div>
                    <h2>"How close is WebGPU to CUDA on this machine?"</h2>
                    <p class="muted">
                        "Two real workloads run on every device here, one device at a time. "
                        "A rate counts only if the timed output matches the CPU reference."
                    </p>
                </div>
                <div class="row">
                    {picker("depth", "Depth", &["full, with size sweeps", "quick"], depth)}
                    <button id="run" class="primary" disabled=move || task.running() on:click=start>
                        "Run the benchmark"
                    </button>
                </div>
            </div>
            <TaskLine task id="bench-task"/>
            <div id="answer" role="status">{answer}</div>
        </section>
        {move || warpmark_shared::report::Task::ALL.map(|workload| bars::card(workload, report.read().as_ref()))}
        {sweeps}
        <devices::DevicesCard engines=app.engines report/>
        <reports::ReportsCard report bench=task/>
    }
}
