//! The event as a picture: across the beam, and along it.

use std::collections::BTreeMap;

use leptos::prelude::*;
use warpmark_shared::stt::{
    geometry::{self, TUBE_RADIUS, Tube},
    tracks::Track,
};

use super::{
    palette::Palette,
    reconstruction::{Group, Reconstruction},
    state::Tracker,
};
use crate::picture::{Pen, Point, Scene, Shape};

/// Pixels a centimetre from which drift circles, and then labels, fit inside a tube.
const DRIFT_SCALE: f64 = 7.0;
const LABEL_SCALE: f64 = 34.0;
/// What is left of all else while one group is highlighted.
const DIMMED: f64 = 0.22;

fn radius(tube: &Tube) -> f64 {
    tube.centre[0].hypot(tube.centre[1])
}

fn blank(palette: &Palette, axes: [&'static str; 2]) -> Scene {
    Scene { paper: palette.paper, ink: palette.ink, axes, marks: Vec::new() }
}

pub fn across(tracker: Tracker) -> Scene {
    let palette = Palette::of(tracker.app.dark.get());
    let shown = tracker.shown.read();
    let mut scene = blank(palette, ["x", "y"]);
    let by_track = tracker.by_track();
    let centre = |tube| shown.place(tube, by_track);
    for tube in geometry::tubes() {
        let colour = if tube.skewed { palette.skewed } else { palette.axial };
        scene.add(Pen::fill(colour), Shape::Circle(shown.place(tube.id, false), 0.92 * TUBE_RADIUS));
    }
    for arm in [[[-1.0, 0.0], [1.0, 0.0]], [[0.0, -1.0], [0.0, 1.0]]] {
        scene.add(Pen::line(palette.loose, 1.0), Shape::Path(arm.into()));
    }
    if tracker.truth.get() {
        add_truth(&mut scene, &shown, palette);
    }
    add_fired(&mut scene, tracker, &shown, palette);
    if tracker.fits.get() && tracker.sweep.get().is_none() {
        for (number, track) in shown.tracks.iter().enumerate() {
            add_fit(&mut scene, track, track_pen(tracker, number, palette), shown.tracks.len());
        }
    }
    if let Some(tube) = tracker.hovered.get() {
        for &near in tube.neighbours() {
            scene.add(Pen::line(palette.ink, 1.0).faded(0.6), Shape::Circle(centre(near), TUBE_RADIUS));
        }
        scene.add(Pen::line(palette.ink, 2.0), Shape::Circle(centre(tube), TUBE_RADIUS));
    }
    scene
}

fn track_pen(tracker: Tracker, number: usize, palette: &Palette) -> Pen {
    let colour = if tracker.by_track() { palette.group(number) } else { palette.ink };
    match tracker.highlighted() {
        Some(group) if group == Group::Track(number) => Pen::line(colour, 2.5),
        Some(_) => Pen::line(colour, 1.5).faded(DIMMED),
        None => Pen::line(colour, 1.5).faded(if tracker.by_track() { 1.0 } else { 0.45 }),
    }
}

/// Plain tubes are filled, ambiguous ones are hollow, and skewed ones are diamonds.
fn add_fired(scene: &mut Scene, tracker: Tracker, shown: &Reconstruction, palette: &Palette) {
    let Some(labels) = tracker.sweep.get().and_then(|sweep| shown.sweeps.get(sweep)).or(shown.sweeps.last())
    else {
        return;
    };
    let (by_track, highlighted) = (tracker.by_track(), tracker.highlighted());
    let centre = |tube| shown.place(tube, by_track);
    let mut colours = vec![palette.loose; shown.tubes.len()];
    if by_track {
        for (number, track) in shown.tracks.iter().enumerate().rev() {
            track
                .tubes
                .iter()
                .filter_map(|&tube| shown.hit(tube))
                .for_each(|hit| colours[hit] = palette.group(number));
        }
    } else {
        let plain = (0..colours.len()).filter(|&hit| !shown.states[hit].is_ambiguous());
        plain.for_each(|hit| colours[hit] = palette.label(labels[hit]));
    }
    let strength = |hit| if highlighted.is_none_or(|group| shown.holds(group, hit)) { 1.0 } else { DIMMED };
    for (hit, &tube) in shown.tubes.iter().enumerate() {
        let [x, y] = centre(tube);
        let ambiguous = shown.states[hit].is_ambiguous();
        let size = if ambiguous { 0.85 * TUBE_RADIUS } else { TUBE_RADIUS };
        let corner = 1.2 * size;
        let shape = match tube.tube().skewed {
            true => Shape::Path(vec![
                [x - corner, y],
                [x, y + corner],
                [x + corner, y],
                [x, y - corner],
                [x - corner, y],
            ]),
            false => Shape::Circle([x, y], size),
        };
        let pen = if ambiguous { Pen::line(colours[hit], 1.6) } else { Pen::fill(colours[hit]) };
        scene.add(pen.faded(strength(hit)), shape);
        if !by_track {
            let text = Shape::Label([x, y], labels[hit].to_string());
            scene.add_detail(LABEL_SCALE, Pen::fill(palette.ink).faded(strength(hit)), text);
        }
    }
    if tracker.drift.get() {
        for (tube, isochrone) in shown.event.hits.iter().filter_map(|hit| Some((hit.tube, hit.isochrone?))) {
            let pen = Pen::line(palette.ink, 0.8).faded(0.6 * shown.hit(tube).map_or(1.0, strength));
            scene.add_detail(DRIFT_SCALE, pen, Shape::Circle(centre(tube), f64::from(isochrone).abs()));
        }
    }
}

/// The fitted arc, and faintly the rest of its circle where that does not crowd the picture.
fn add_fit(scene: &mut Scene, track: &Track, pen: Pen, tracks: usize) {
    let highlighted = pen.width > Some(1.5);
    if let (Some(centre), Some(radius), true) = (track.centre, track.radius, tracks <= 16 || highlighted) {
        let faint = Pen { width: Some(1.0), ..pen.faded(if highlighted { 0.7 } else { 0.22 }) };
        scene.add(faint, Shape::Circle(centre.map(f64::from), radius.into()));
    }
    scene.add(pen, Shape::Path(track.points().map(|(point, _)| point.map(f64::from)).collect()));
}

/// A band through each true particle's axial tubes, in the file's order, with its id.
fn add_truth(scene: &mut Scene, shown: &Reconstruction, palette: &Palette) {
    let mut particles = BTreeMap::<i64, Vec<Point>>::new();
    for hit in &shown.event.hits {
        if let Some(particle) = hit.particle.filter(|_| !hit.tube.tube().skewed) {
            particles.entry(particle).or_default().push(shown.place(hit.tube, false));
        }
    }
    for (id, points) in particles {
        let [x, y] = points[points.len() - 1];
        let outward = 1.0 + 2.0 / x.hypot(y);
        scene.add(Pen::fill(palette.ink), Shape::Label([x * outward, y * outward], id.to_string()));
        // A file need not list a particle's hits along its path.
        for run in points.chunk_by(|a, b| (a[0] - b[0]).hypot(a[1] - b[1]) < 16.0) {
            scene.add(Pen::line(palette.ink, 12.0).faded(0.16), Shape::Path(run.into()));
        }
    }
}

pub fn along(tracker: Tracker) -> Scene {
    let palette = Palette::of(tracker.app.dark.get());
    let mut scene = blank(palette, ["z", "r"]);
    for block in geometry::tubes().chunk_by(|a, b| a.skewed == b.skewed) {
        let reach = |pick: fn(f64, f64) -> f64| block.iter().map(radius).reduce(pick).unwrap_or_default();
        let (inner, outer) = (reach(f64::min), reach(f64::max));
        let half = block.iter().map(|tube| tube.half_length).fold(0.0, f64::max);
        let [back, front] = [-half, half].map(|along| geometry::tubes()[0].centre[2] + along);
        let colour = if block[0].skewed { palette.skewed } else { palette.axial };
        let corners = vec![[back, inner], [front, inner], [front, outer], [back, outer]];
        scene.add(Pen::fill(colour).faded(0.85), Shape::Path(corners));
    }
    let beam = Pen { dashed: true, ..Pen::line(palette.loose, 1.0) };
    scene.add(beam, Shape::Path(vec![[-45.0, 0.0], [115.0, 0.0]]));
    scene.add(Pen::fill(palette.loose), Shape::Circle([0.0; 2], 0.9));
    for (number, track) in tracker.shown.read().tracks.iter().enumerate() {
        let points = track.points().filter_map(|([x, y], z)| Some([z?, x.hypot(y)].map(f64::from)));
        scene.add(track_pen(tracker, number, palette), Shape::Path(points.collect()));
    }
    scene
}
