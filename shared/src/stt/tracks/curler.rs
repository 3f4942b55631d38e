//! A slow particle circles many times through the same tubes, which breaks it into several trails.

use std::f64::consts::FRAC_PI_2;

use super::{helix::squared_distance, trail::Trail, wires::Wires};

/// A trail that turns through a third of a circle is a curler's.
const CURLER_TURN: f64 = 2.2;
/// How far from the curler's ring, in cm, a scrap may lie, and a trail that itself curls.
const SCRAP_BAND: f64 = 1.2;
const CURLING_BAND: f64 = 4.0;
/// A skewed wire is placed less well.
const SKEWED_SLACK: f64 = 1.0;
const SHARE_ON_RING: f64 = 0.8;

/// Gives each curler the lesser trails that lie on its ring. Trails come best first.
pub fn gather_turns(trails: &mut Vec<Trail>, wires: &Wires) {
    let mut index = 0;
    while let Some(curler) = trails.get(index) {
        if curler.turn() > CURLER_TURN {
            let ring = [&curler.start, &curler.end].map(|end| (end.circle().0, end.circle().1.abs()));
            let turns = trails.extract_if(index + 1.., |trail| lies_on(ring, trail, wires));
            trails[index].further_turns = turns.flat_map(|trail| trail.steps).map(|step| step.wire).collect();
        }
        index += 1;
    }
}

/// The ring is what lies between two circles, since the curler shrinks.
fn lies_on(ring: [([f64; 2], f64); 2], trail: &Trail, wires: &Wires) -> bool {
    let bend = trail.start.curvature.abs().max(trail.end.curvature.abs());
    let passing_by = trail.score > 15.0 && bend * ring[0].1.max(ring[1].1) < 0.7;
    let band = if trail.turn() > FRAC_PI_2 { CURLING_BAND } else { SCRAP_BAND };
    let near = trail.steps.iter().filter(|step| {
        let wire = &wires[step.wire];
        let off =
            ring.map(|(centre, radius)| squared_distance(wire.at(step.z.into()), centre).sqrt() - radius);
        let band = band + if wire.skewed { SKEWED_SLACK } else { 0.0 };
        off[0].min(off[1]) < band && off[0].max(off[1]) > -band
    });
    !passing_by && near.count() as f64 >= SHARE_ON_RING * trail.steps.len() as f64
}
