//! Looks ahead of a track that no neighbouring tube continues: past a silent tube, across the target
//! pipe or the central hole, or out of the straws and back.

use super::{
    helix::{Helix, Leg, squared_distance, turned},
    wires::{WireIndex, Wires},
};
use crate::stt::{
    geometry::TUBE_RADIUS,
    physics::{Region, Z_RANGE},
};

/// How far one stride of the look ahead goes, in cm.
const STRIDE: f64 = 2.0;
/// The distance of layer 0 from the beam, and the mean step to the next layer.
const FIRST_DEPTH: f64 = 16.6;
const LAYER_STEP: f64 = 0.94;
/// Where the straws end: at this radius, and this far either side of the target pipe.
const RIM: f64 = 41.0;
const PIPE_GAP: f64 = 1.8;
/// How far a skewed wire moves sideways for each cm of z.
const SKEW_SLOPE: f64 = 0.052;

/// A place ahead of a helix.
pub struct Stride {
    pub position: [f64; 2],
    pub leg: Leg,
    /// How much of the leg lies outside the straws.
    pub outside: f64,
    pub among_straws: bool,
}

/// Walks along the helix until it leaves for good, or for ever if it does not.
pub fn strides(helix: &Helix) -> impl Iterator<Item = Stride> {
    let sin = (helix.curvature * STRIDE / 2.0).clamp(-0.9, 0.9);
    let cos = (1.0 - sin * sin).sqrt();
    let (mut position, mut chord) = (helix.position, turned(helix.direction, cos, sin));
    let (cos, sin) = (cos * cos - sin * sin, 2.0 * sin * cos);
    let (mut leg, mut outside) = (Leg::default(), 0.0);
    std::iter::from_fn(move || {
        leg.path += STRIDE;
        position = [position[0] + STRIDE * chord[0], position[1] + STRIDE * chord[1]];
        chord = turned(chord, cos, sin);
        let z = helix.z + helix.tan_dip * leg.path;
        let beyond = (Z_RANGE.start - z).max(z - Z_RANGE.end).max(0.0);
        let radius_squared = position[0] * position[0] + position[1] * position[1];
        let region =
            Region::at(radius_squared).filter(|_| beyond * beyond <= 9.0 * helix.z_variance(leg.path))?;
        let among_straws =
            depth(position) > FIRST_DEPTH - 0.8 && radius_squared < RIM * RIM && position[0].abs() > PIPE_GAP;
        if !among_straws {
            outside += STRIDE;
            leg.matter += STRIDE * region.radiation_lengths;
        }
        Some(Stride { position, leg, outside, among_straws })
    })
}

/// The wires that the helix may meet within one stride of this place.
pub fn wires_near(helix: &Helix, stride: &Stride, wires: &Wires) -> impl Iterator<Item = WireIndex> {
    let (position, depth) = (stride.position, depth(stride.position));
    let z = helix.z + helix.tan_dip * stride.leg.path;
    // Half a stride and a tube's radius, and more the further the track has gone unseen.
    let reach = STRIDE / 2.0 + TUBE_RADIUS + 0.04 * stride.outside;
    let skewed_reach = reach + 2.5 * helix.z_variance(stride.leg.path).sqrt().min(40.0) * SKEW_SLOPE;
    let layer = |depth: f64| ((depth - FIRST_DEPTH) / LAYER_STEP).max(0.0) as usize;
    wires.in_layers(layer(depth - reach)..layer(depth + reach) + 2).filter(move |&wire| {
        let reach = if wires[wire].skewed { skewed_reach } else { reach };
        squared_distance(wires[wire].at(z), position) < reach * reach
    })
}

/// The layers are hexagons, with flat sides facing along x: this is the distance of the side.
fn depth([x, y]: [f64; 2]) -> f64 {
    x.abs().max(0.5 * x.abs() + 0.75_f64.sqrt() * y.abs())
}
