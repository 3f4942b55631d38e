//! Where events come from: the simulator, or a file.

use leptos::{ev, prelude::*};
use warpmark_shared::{
    job::{Fault, limits},
    stt::{
        HitEvent,
        simulate::{Options, simulate},
    },
};
use web_sys::File;

use super::{
    hit_file::{self, HitFile},
    state::Tracker,
};
use crate::app::{
    task::{Task, TaskLine},
    widgets::{DropZone, field, grouped, whole},
};

pub enum Source {
    Simulated { options: Options, events: u64 },
    File(HitFile),
    Empty,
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
            Self::File(file) => file.len(),
            Self::Empty => 0,
        }
    }

    pub fn event(&self, index: usize) -> Option<HitEvent> {
        match self {
            Self::Simulated { options, .. } => Some(simulate(options, index as u64)),
            Self::File(file) => file.event(index),
            Self::Empty => None,
        }
    }

    /// The place of the event that the user knows by `number`.
    pub fn find(&self, number: i64) -> Option<usize> {
        match self {
            Self::File(file) => file.find(number),
            _ => usize::try_from(number).ok().filter(|&index| index < self.len()),
        }
    }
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
        task.start(async move {
            hit_file::open(tracker, task, &file).await.map_err(|fault| fault.at(&file.name()))
        });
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
