//! The whole file or simulation: results to download, and the tracks' quality.

use js_sys::Array;
use leptos::prelude::*;
use warpmark_shared::{
    chart::si,
    job::{self, Event, Fault, Job, Process, Product, ResultFormat},
    stt::quality::Summary,
};
use web_sys::Blob;
use web_time::Instant;

use super::{
    hit_file::{Packed, required_engine},
    parts,
    source::Source,
    state::Tracker,
};
use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::{figure, grouped, picker},
    },
    browser,
    engine::{Body, Engine},
};

const PRODUCTS: [(&str, Product); 2] = [("tracks", Product::Tracks), ("tracklets", Product::Tracklets)];
const FORMATS: [(&str, &str, ResultFormat); 2] =
    [("JSON Lines", "jsonl", ResultFormat::Json), ("CSV", "csv", ResultFormat::Csv)];

/// Gives the result file, and the quality if the events have truth.
async fn attempt(
    engine: Engine,
    job: Process,
    file: Option<&Blob>,
    kept: Option<&[Packed]>,
    task: Task,
) -> Result<(Blob, Option<Summary>), Fault> {
    let (pieces, start) = (Array::new(), Instant::now());
    let (mut events, mut quality, mut notes) = (0, None, String::new());
    let mut take = |event| {
        task.observe(&event);
        match event {
            // As blobs, the browser may keep them on disk.
            Event::Data(bytes) => drop(pieces.push(&browser::blob(&bytes, ""))),
            Event::Restart => pieces.set_length(0),
            Event::Progress(progress) => {
                events = progress.done;
                task.detail.set(if events == 0 {
                    "Reading…".into()
                } else {
                    format!("{} events", grouped(events))
                });
            }
            Event::Quality(summary) => quality = Some(*summary),
            Event::Note(note) => notes += &format!(" Note: {note}."),
            _ => {}
        }
    };
    match engine {
        Engine::Server(_) => {
            engine.run(&Job::Process(job), file.map_or(Body::None, Body::File), &mut take).await?
        }
        _ => parts::process(engine, job, file, kept, &mut take).await?,
    }
    if job.product == Product::Tracks && quality.is_none() {
        notes += " The file has no truth, so the tracks are not scored.";
    }
    let (time, device) = (si(start.elapsed().as_secs_f64(), "s"), task.device.get_untracked());
    task.detail.set(format!("{} events in {time} on {device}.{notes}", grouped(events)));
    Ok((browser::join(&pieces, "application/octet-stream"), quality))
}

fn scores(summary: Summary) -> impl IntoView {
    let percent = |share: Option<f64>| share.map(|share| format!("{:.1}%", 100.0 * share));
    let score = summary.overall;
    let figures = [
        ("particles", Some(grouped(score.counts.particles))),
        ("found", percent(score.found_share)),
        ("found whole", percent(score.whole_share)),
        ("ghost tracks", percent(score.ghost_share)),
        ("clones a particle", score.clones_per_particle.map(|clones| format!("{clones:.3}"))),
        ("median pT error", percent(score.median_pt_error)),
    ];
    let plots = summary.plots().into_iter().map(|plot| figure(plot.name, plot.svg));
    let readout = |(name, figure): (&'static str, Option<String>)| {
        figure.map(|figure| view! { <p><b>{figure}</b>{name}</p> })
    };
    view! {
        <div id="quality" class="readouts">{figures.map(readout)}</div>
        <div class="figures">{plots.collect_view()}</div>
    }
}

#[component]
pub fn ProcessCard(tracker: Tracker) -> impl IntoView {
    let (task, engines) = (Task::new(), tracker.app.engines);
    let (product, format) = (RwSignal::new(0), RwSignal::new(0));
    let result = RwSignal::new_local(None::<(String, Blob)>);
    let quality = RwSignal::new(None);
    let clear = move || {
        task.reset();
        result.set(None);
        quality.set(None);
    };
    // Results must never stand under another file's events.
    Effect::watch(move || (tracker.opened.track(), tracker.finder.track()), move |_, _, _| clear(), false);

    let process = move |_| {
        let (source, file, kept) = match &*tracker.source.read() {
            Source::File(open) => (job::Source::Body, Some(open.file.clone()), open.all_parts()),
            &Source::Simulated { options, events } => {
                (job::Source::Simulated { events, options }, None, None)
            }
            Source::Empty => return,
        };
        let ((product_name, product), (_, extension, format)) =
            (PRODUCTS[product.get()], FORMATS[format.get()]);
        let input = file.as_ref().map_or("simulated".into(), |file| file.name());
        let name = format!(
            "{}-{product_name}.{extension}",
            input.rsplit_once('.').map_or(&*input, |(stem, _)| stem)
        );
        let job = Process { source, product, format, tracks: tracker.finder.get() };
        clear();
        task.start(async move {
            let run = async |engine| attempt(engine, job, file.as_deref(), kept.as_deref(), task).await;
            let required = match &file {
                Some(file) => required_engine(engines, file).await?,
                None => None,
            };
            let outcome = match required {
                Some(engine) => run(engine).await,
                None => engines.drive(file.as_ref(), run).await,
            };
            let (blob, summary) = outcome.map_err(|fault| fault.at(&input))?;
            result.set(Some((name, blob)));
            quality.set(summary);
            Ok(())
        });
    };
    let download = move |(name, blob): (String, Blob)| {
        let label = format!("Download {name} ({})", si(blob.size(), "B"));
        view! { <button id="download" on:click=move |_| browser::download(&name, &blob)>{label}</button> }
    };
    view! {
        <section class="card wide">
            <h2>"All events"</h2>
            <div class="row">
                {picker("product", "Find", &PRODUCTS.map(|choice| choice.0), product)}
                {picker("result-format", "Save as", &FORMATS.map(|choice| choice.0), format)}
                <button id="process" class="primary" on:click=process
                    disabled=move || matches!(*tracker.source.read(), Source::Empty)>"Process all events"</button>
                {move || result.get().map(download)}
            </div>
            <TaskLine task id="process-task"/>
            {move || quality.get().map(scores)}
        </section>
    }
}
