//! The tube under the pointer.

use leptos::prelude::*;
use warpmark_shared::stt::{TubeId, geometry::TUBE_RADIUS};

use super::{reconstruction::Reconstruction, state::Tracker};
use crate::{
    app::widgets::{facts, listed},
    picture::{Camera, Point},
};

/// Skewed tubes overlap in the picture. A fired one is drawn on top, so it is preferred.
pub fn tube_at(tracker: Tracker, [x, y]: Point) -> Option<TubeId> {
    let (shown, by_track) = (tracker.shown.read(), tracker.by_track());
    let nearest = |tubes: &mut dyn Iterator<Item = TubeId>, reach: f64| {
        let distances = tubes.map(|tube| {
            let [across, up] = shown.place(tube, by_track);
            ((across - x).powi(2) + (up - y).powi(2), tube)
        });
        let near = distances.filter(|(squared, _)| *squared < reach * reach);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tube)| tube)
    };
    // A little more than the radius, so that the gaps between tubes count too.
    nearest(&mut shown.tubes.iter().copied(), TUBE_RADIUS)
        .or_else(|| nearest(&mut TubeId::all(), 1.2 * TUBE_RADIUS))
}

fn describe(tube: TubeId, shown: &Reconstruction) -> Vec<(&'static str, String)> {
    let hit = shown.hit(tube);
    let state = hit.map_or("not fired".into(), |hit| match shown.states[hit].is_ambiguous() {
        true => format!("ambiguous, in cluster {}", shown.label(hit)),
        false => format!("plain, in tracklet {}", shown.label(hit)),
    });
    let multistate = hit.and_then(|hit| shown.solved().clusters().remove(&shown.label(hit)));
    let hits = || shown.event.hits.iter().filter(|hit| hit.tube == tube);
    let (fired, quiet): (Vec<TubeId>, Vec<_>) =
        tube.neighbours().iter().partition(|&&near| shown.hit(near).is_some());
    let kind = if tube.tube().skewed { "skewed" } else { "axial" };
    let mut rows = vec![
        ("Place", format!("layer {}, sector {}, {kind}", tube.tube().layer, tube.tube().sector)),
        ("State", state),
        ("Multistate", listed(multistate.into_iter().flatten())),
        ("Track", listed(shown.tracks_with(tube).map(|track| track + 1))),
        ("Isochrone", listed(hits().filter_map(|hit| Some(format!("{:.3} cm", hit.isochrone?))))),
        ("True particle", listed(hits().filter_map(|hit| hit.particle))),
        ("Fired neighbours", listed(fired)),
        ("Other neighbours", listed(quiet)),
    ];
    rows.retain(|row| !row.1.is_empty());
    rows
}

#[component]
pub fn Tooltip(tracker: Tracker, camera: RwSignal<Camera>) -> impl IntoView {
    move || {
        let tube = tracker.hovered.get()?;
        // The box stands in a corner away from the tube.
        let on_left = move || {
            camera.get().to_pixels(tracker.shown.read().place(tube, false))[0] > camera.get().size[0] / 2.0
        };
        Some(view! {
            <div id="tooltip" class:left=on_left>
                <b>"Tube " {tube.get()}</b>
                {facts(describe(tube, &tracker.shown.read()))}
            </div>
        })
    }
}
