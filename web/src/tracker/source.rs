//! Where events come from: the simulator, or a file.

use std::sync::Arc;

use leptos::{ev, prelude::*};
use warpmark_shared::{
    job::{Event, Fault, Job, limits, packed},
    stt::{
        HitEvent,
        simulate::{Options, simulate},
    },
};
use wasm_bindgen::JsValue;
use web_sys::File;

use super::state::Tracker;
use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::{DropZone, field, grouped, whole},
    },
    browser,
    engine::{Engine, Engines},
};

/// How much of a file is kept for browsing. Processing covers all of it.
const BROWSED_HITS: u64 = 4_000_000;

pub enum Source {
    Simulated { options: Options, events: u64 },
    File(HitFile),
    Empty,
}

pub struct HitFile {
    pub file: File,
    /// Each event's number, and the event packed.
    events: Vec<(i64, Arc<[u8]>)>,
}

impl Source {
    pub const SAMPLE_EVENTS: u64 = 2000;

    pub fn sample() -> Self {
        Self::Simulated {
            options: Options { seed: 3, overlay: 3, ..Options::default() },
            events: Self::SAMPLE_EVENTS,
        }
    }

    pub fn simulated(options: Options, events: u64) -> Result<Self, String> {
        limits::check_simulation(&options, events).map_err(|fault| fault.to_string())?;
        Ok(Self::Simulated { options, events })
    }

    pub fn file(&self) -> Option<File> {
        if let Self::File(open) = self { Some(open.file.clone()) } else { None }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Simulated { events, .. } => *events as usize,
            Self::File(file) => file.events.len(),
            Self::Empty => 0,
        }
    }

    pub fn event(&self, index: usize) -> Option<HitEvent> {
        match self {
            Self::Simulated { options, .. } => Some(simulate(options, index as u64)),
            Self::File(file) => packed::read(&mut &*file.events.get(index)?.1).ok()?,
            Self::Empty => None,
        }
    }

    /// The place of the event that the user knows by `number`.
    pub fn find(&self, number: i64) -> Option<usize> {
        match self {
            Self::File(file) => file.events.iter().position(|event| event.0 == number),
            _ => usize::try_from(number).ok().filter(|&index| index < self.len()),
        }
    }
}

/// The server, if the file is Parquet or ROOT, which the tab cannot read.
pub async fn required_engine(engines: Engines, file: &File) -> Result<Option<Engine>, Fault> {
    let start = browser::settle(file.slice_with_i32_and_i32(0, 5).map(|start| start.text())).await;
    let start = start.ok().and_then(|text: JsValue| text.as_string()).unwrap_or_default();
    match start.starts_with("PAR1") || start == "root\0" {
        true => engines.server_for(file).await.map(Some),
        false => Ok(None),
    }
}

async fn read(tracker: Tracker, task: Task, file: &File) -> Result<(), Fault> {
    let engine = required_engine(tracker.app.engines, file).await?.unwrap_or(Engine::Wasm);
    let (mut opened, mut count, mut notes) = (false, 0, String::new());
    let mut take = |event| {
        task.observe(&event);
        match event {
            Event::Data(bytes) => {
                // The event on show stays until the new file has one to give.
                if !std::mem::replace(&mut opened, true) {
                    tracker.open(Source::File(HitFile { file: file.clone(), events: Vec::new() }), 0);
                }
                if let Source::File(open) = &mut *tracker.source.write() {
                    open.events.truncate(count);
                    open.events.extend(packed::split(&bytes).map(|(number, event)| (number, event.into())));
                    count = open.events.len();
                }
                task.detail.set(format!("Reading {}…", file.name()));
            }
            Event::Restart => count = 0,
            Event::Note(note) => notes += &format!(" Note: {note}."),
            _ => {}
        }
    };
    let outcome = engine.run(&Job::Read { most_hits: Some(BROWSED_HITS) }, Some(file), &mut take).await;
    if outcome.is_err() && opened {
        // The start of a bad file must not pass for all of it.
        tracker.open(Source::Empty, 0);
    }
    outcome?;
    if count == 0 {
        return Err(Fault::input("there are no events in it"));
    }
    task.detail.set(format!("{}: {} events.{notes}", file.name(), grouped(count as u64)));
    Ok(())
}

#[component]
pub fn SourceCard(tracker: Tracker) -> impl IntoView {
    let task = Task::new();
    let [events, overlay, noise, seed] = std::array::from_fn(|_| RwSignal::new(String::new()));
    Effect::new(move || {
        if let Source::Simulated { options, events: count } = &*tracker.source.read() {
            events.set(grouped(*count));
            overlay.set(options.overlay.to_string());
            noise.set(((options.noise * 1e8).round() / 1e6).to_string());
            seed.set(options.seed.to_string());
        }
    });
    let settings = move || {
        let percent: f64 = noise.read().trim().parse().map_err(|_| "The noise must be a number")?;
        let (seed, overlay) = (whole("The seed", &seed.read())?, whole("The overlay", &overlay.read())?);
        let options = Options { seed, overlay, noise: percent / 100.0, ..Options::default() };
        Source::simulated(options, whole("The number of events", &events.read())?)
    };
    let simulate = move |event: ev::SubmitEvent| {
        event.prevent_default();
        task.reset();
        match settings() {
            Ok(source) => tracker.open(source, 0),
            Err(why) => task.start(std::future::ready(Err(Fault::Input(why)))),
        }
    };
    let dropped = move |file: File| {
        task.start(async move { read(tracker, task, &file).await.map_err(|fault| fault.at(&file.name())) });
    };
    view! {
        <section class="card">
            <h2>"Events"</h2>
            <DropZone id="hit-file" title="Drop a hit file, or choose one"
                hint="CSV in the tab; Parquet and ROOT via the server" on_file=dropped/>
            <form class="row" on:submit=simulate>
                {field("events", "Events", "", events)}
                {field("overlay", "Overlay", "", overlay)}
                {field("noise", "Noise %", "", noise)}
                {field("seed", "Seed", "", seed)}
                <button id="simulate">"Simulate"</button>
            </form>
            <TaskLine task id="read-task"/>
        </section>
    }
}
