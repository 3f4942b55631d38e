//! What the tracker shows, and how it follows the user.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use warpmark_shared::stt::{Hit, HitEvent, TubeId, tracks};

use super::{
    reconstruction::{Group, Reconstruction},
    share,
    source::Source,
};
use crate::app::App;

pub const COLOURINGS: [&str; 2] = ["track", "tracklet"];

#[derive(Clone, Copy)]
pub struct Tracker {
    pub app: App,
    pub source: RwSignal<Source, LocalStorage>,
    /// Fires when the source is replaced, but not while a file's events come in.
    pub opened: Trigger,
    /// The place of the current event in the source.
    pub index: RwSignal<usize>,
    /// The current event, if the user has changed it.
    pub edited: RwSignal<Option<HitEvent>>,
    pub shown: RwSignal<Arc<Reconstruction>>,
    pub finder: RwSignal<tracks::Options>,
    /// What is shown is about to be replaced.
    pub solving: RwSignal<bool>,
    pub problem: RwSignal<Option<String>>,
    /// A place in [`COLOURINGS`].
    pub colouring: RwSignal<usize>,
    /// The sweep on show, or `None` for the final result.
    pub sweep: RwSignal<Option<usize>>,
    pub drift: RwSignal<bool>,
    pub fits: RwSignal<bool>,
    pub truth: RwSignal<bool>,
    pub hovered: RwSignal<Option<TubeId>>,
    pub selected: RwSignal<Option<Group>>,
    /// The row that the pointer is on.
    pub previewed: RwSignal<Option<Group>>,
}

impl Tracker {
    pub fn new(app: App) -> Self {
        let tracker = Self {
            app,
            source: RwSignal::new_local(Source::sample()),
            opened: Trigger::new(),
            index: RwSignal::default(),
            edited: RwSignal::default(),
            shown: RwSignal::default(),
            finder: RwSignal::default(),
            solving: RwSignal::default(),
            problem: RwSignal::default(),
            colouring: RwSignal::default(),
            sweep: RwSignal::default(),
            drift: RwSignal::new(true),
            fits: RwSignal::new(true),
            truth: RwSignal::default(),
            hovered: RwSignal::default(),
            selected: RwSignal::default(),
            previewed: RwSignal::default(),
        };
        share::follow_links(tracker);
        tracker.keep_solved();
        tracker
    }

    /// One job runs at a time, on the latest event, so a held arrow key builds no queue.
    fn keep_solved(self) {
        let wanted =
            Memo::new(move |_| self.edited.get().or_else(|| self.source.read().event(self.index.get())));
        let stale = StoredValue::new(false);
        let work = move || async move {
            while std::mem::take(&mut *stale.write_value()) {
                let event = wanted.get_untracked().unwrap_or_default();
                let file = self.source.read_untracked().file();
                let solve =
                    async |engine| Reconstruction::of(&event, self.finder.get_untracked(), engine).await;
                let outcome = self.app.engines.drive(file.as_ref(), solve).await;
                if let Err(fault) = &outcome {
                    self.problem.set(Some(fault.to_string()));
                }
                self.shown.set(Arc::new(outcome.unwrap_or_default()));
                self.sweep.set(None);
                self.selected.set(None);
                self.previewed.set(None);
            }
            self.solving.set(false);
        };
        Effect::new(move || {
            wanted.read();
            self.app.engines.wanted.track();
            self.finder.track();
            stale.set_value(true);
            if !std::mem::replace(&mut *self.solving.write(), true) {
                spawn_local(work());
            }
        });
    }

    pub fn open(self, source: Source, index: usize) {
        if matches!(source, Source::Simulated { .. }) {
            // The simulator has only the design field.
            self.finder.set(tracks::Options::default());
        }
        self.source.set(source);
        self.opened.notify();
        self.go_to(index);
    }

    pub fn go_to(self, index: usize) {
        self.index.set(index.min(self.source.read_untracked().len().saturating_sub(1)));
        self.edited.set(None);
        self.problem.set(None);
    }

    pub fn step(self, by: isize) {
        self.go_to(self.index.get_untracked().saturating_add_signed(by));
    }

    pub fn hover(self, tube: Option<TubeId>) {
        if self.hovered.get_untracked() != tube {
            self.hovered.set(tube);
        }
    }

    /// Turns a tube on or off.
    pub fn flip(self, tube: TubeId) {
        let mut event =
            self.edited.get_untracked().unwrap_or_else(|| self.shown.read_untracked().event.clone());
        if event.hits.extract_if(.., |hit| hit.tube == tube).count() == 0 {
            event.hits.push(Hit { tube, isochrone: None, particle: None });
        }
        self.edited.set(Some(event));
        self.problem.set(None);
    }

    /// Sweeps are about tracklets, so they take over the colours.
    pub fn by_track(self) -> bool {
        self.colouring.get() == 0 && self.sweep.get().is_none()
    }

    pub fn highlighted(self) -> Option<Group> {
        self.previewed.get().or(self.selected.get())
    }
}
