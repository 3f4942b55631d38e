//! Saves, opens and compares reports, in the command line's format.

use leptos::prelude::*;
use warpmark_shared::{
    job::Fault,
    report::{Change, Comparison, Report},
};
use wasm_bindgen::JsValue;
use web_sys::File;

use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::DropZone,
    },
    browser,
};

const MOST_MEBIBYTES: u32 = 64;
const FORMATS: [Format; 3] = [("JSON", Report::to_json), ("CSV", Report::csv), ("HTML", Report::html)];

type Format = (&'static str, fn(&Report) -> String);

async fn read(file: &File) -> Result<Report, Fault> {
    if file.size() > f64::from(MOST_MEBIBYTES << 20) {
        return Err(Fault::Input(format!("a report has at most {MOST_MEBIBYTES} MiB")));
    }
    let text: JsValue =
        browser::settle(Ok(file.text())).await.map_err(|thrown| Fault::Input(browser::reason(&thrown)))?;
    Report::from_json(&text.as_string().unwrap_or_default()).map_err(Fault::input)
}

fn change(change: Change) -> impl IntoView {
    let rate = |rate: Option<f64>| rate.map(|rate| change.workload.rate(rate));
    view! {
        <tr title=change.note.clone()>
            <td>{format!("{} {}, {}", change.workload.name(), change.scope.name(), change.label)}</td>
            <td>{rate(change.old)}</td>
            <td>{rate(change.new)}</td>
            <td>{change.change.map(|share| format!("{:+.1}%", 100.0 * share))}</td>
            <td class:bad=change.verdict.is_regression()>{change.verdict.name()}</td>
        </tr>
    }
}

#[component]
pub fn ReportsCard(report: RwSignal<Option<Report>>, bench: Task) -> impl IntoView {
    let task = Task::new();
    let baseline = RwSignal::new(None::<Report>);
    let load = move |slot: RwSignal<Option<Report>>, role: &'static str| {
        move |file: File| {
            task.start(async move {
                let loaded = read(&file).await.map_err(|fault| fault.at(&file.name()))?;
                if slot == report {
                    bench.reset();
                }
                slot.set(Some(loaded));
                task.detail.set(format!("{} {role}", file.name()));
                Ok(())
            });
        }
    };
    let save = |(extension, render): Format| {
        let save = move |_| {
            let text = report.read().as_ref().map(render).unwrap_or_default();
            let name = format!("warpmark-report.{}", extension.to_lowercase());
            browser::download(&name, &browser::blob(text.as_bytes(), "application/octet-stream"));
        };
        let unready = move || bench.running() || report.read().is_none();
        view! { <button id=format!("save-{}", extension.to_lowercase()) disabled=unready on:click=save>"Save " {extension}</button> }
    };
    let comparison = move || {
        let changes = Comparison::new(baseline.read().as_ref()?, report.read().as_ref()?, 0.0).changes;
        Some(view! {
            <div class="scroll">
                <table id="comparison">
                    <thead><tr>{["Row", "Baseline", "This report", "Change", "Verdict"].map(|name| view! { <th>{name}</th> })}</tr></thead>
                    <tbody>{changes.into_iter().map(change).collect_view()}</tbody>
                </table>
            </div>
        })
    };
    view! {
        <section class="card">
            <div class="title"><h2>"Reports"</h2><div class="row">{FORMATS.map(save)}</div></div>
            <div class="row">
                <DropZone id="open-report" title="Open a report" hint="Saved here, or by warpmark bench"
                    on_file=load(report, "is shown above.")/>
                <DropZone id="open-baseline" title="Compare with a baseline" hint="Faster, slower or no difference"
                    on_file=load(baseline, "is the baseline.")/>
            </div>
            <TaskLine task id="report-task"/>
            {comparison}
        </section>
    }
}
