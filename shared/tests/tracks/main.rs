//! The track finder and its scoring.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../common/mod.rs"]
mod common;
mod gun;
mod input;
mod rates;
mod scoring;

use warpmark_shared::stt::{
    EventBatch, HitEvent, Solved, reference,
    tracks::{Finder, Options, Track},
};

fn find_with(finder: &mut Finder, event: &HitEvent) -> Vec<Track> {
    let batch: EventBatch = [event.hits.iter().map(|hit| hit.tube)].into_iter().collect();
    let tubes = batch.events().tubes();
    finder.find(Solved { tubes, states: &reference::solve(tubes) }, event.readings())
}

fn find_in(field: f32, event: &HitEvent) -> Vec<Track> {
    find_with(&mut Finder::new(Options { field }), event)
}

fn find(event: &HitEvent) -> Vec<Track> {
    find_with(&mut Finder::default(), event)
}

fn without_isochrones(mut event: HitEvent) -> HitEvent {
    event.hits.iter_mut().for_each(|hit| hit.isochrone = None);
    event
}
