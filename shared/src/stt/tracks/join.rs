//! Joins trails that continue each other: across the central hole, or after a hard scatter.

use super::{
    SEARCH_PT_PER_CM, gap,
    helix::{CURVATURE, DIP, Helix, Leg, OFFSET, PHI, Z, squared_distance, turned},
    score::rough_ln,
    trail::Trail,
};

/// What may change at a break beyond the errors of the two ends: cm, radians, and shares.
const OFFSET_SLACK: f64 = 0.2;
const PHI_SLACK: f64 = 0.03;
const Z_SLACK: f64 = 4.0;
const CURVATURE_SLACK: f64 = 0.15;
const DIP_SLACK: f64 = 0.1;
/// Radiation lengths put at every join, so that the fit may bend there.
const KINK_MATTER: f64 = 0.02;
/// Ends this close, in cm, may overlap or lie side by side.
const NEAR: f64 = 6.0;
/// A join spans at most this many strides, which is once across the hole on a curve, and this many
/// cm of straws, each at a cost.
const MOST_STRIDES: usize = 40;
const MOST_SILENCE: f64 = 14.0;
const SILENCE_COST: f64 = 0.3;

/// A way to continue one trail with another.
struct Join {
    cost: f64,
    leg: Leg,
    other: usize,
    /// Which of the two have to be reversed first.
    reversed: [bool; 2],
}

pub fn end_to_end(trails: &mut Vec<Trail>) {
    // The more trails there are, the likelier two of them line up by chance.
    let crowding = 4.0 * rough_ln(trails.len().max(4) as f64 / 4.0);
    let mut index = 0;
    while index < trails.len() {
        let Some(Join { leg, other, reversed, .. }) = best_join(trails, index, crowding) else {
            index += 1;
            continue;
        };
        let (mut other, own) = (trails.remove(other), &mut trails[index]);
        for (trail, _) in [&mut *own, &mut other].into_iter().zip(reversed).filter(|&(_, reversed)| reversed)
        {
            trail.reverse();
        }
        (other.steps[0].path, other.steps[0].matter) = (leg.path as f32, leg.matter.max(KINK_MATTER) as f32);
        own.steps.append(&mut other.steps);
        (own.end, own.score) = (other.end, own.score + other.score);
    }
}

fn best_join(trails: &[Trail], own: usize, crowding: f64) -> Option<Join> {
    let pairings = [[false, false], [false, true], [true, false], [true, true]];
    let joins = (own + 1..trails.len()).flat_map(|other| pairings.map(|reversed| (other, reversed)));
    let joins = joins.filter_map(|(other, reversed)| {
        let (first, second) = (&trails[own], &trails[other]);
        let from = if reversed[0] { &first.start } else { &first.end };
        let to = if reversed[1] { &second.end } else { &second.start };
        // A short trail points almost anywhere, so it has to match better.
        let limit = 6.0 + 0.3 * f64::from(first.score.min(second.score).min(60.0)) - crowding;
        link(from, to, limit).map(|(cost, leg)| Join { cost, leg, other, reversed })
    });
    joins.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// The way from one end to the other and its cost, a χ² with a charge for vagueness, if that is under
/// the limit. Each helix heads out of its trail.
fn link(a: &Helix, b: &Helix, limit: f64) -> Option<(f64, Leg)> {
    let unlike =
        |miss: f64, of: usize, slack: f64| miss * miss / (a.variance(of) + b.variance(of) + slack * slack);
    let curvature_slack = CURVATURE_SLACK * a.curvature.abs().midpoint(b.curvature.abs());
    let shape = unlike(a.curvature + b.curvature, CURVATURE, curvature_slack)
        + unlike(a.tan_dip + b.tan_dip, DIP, DIP_SLACK * (1.0 + a.tan_dip * a.tan_dip).sqrt());
    if shape > limit {
        return None;
    }
    let (from, to) = if a.variance(CURVATURE) < b.variance(CURVATURE) { (a, b) } else { (b, a) };
    let (leg, outside) = way_to(from, to.position)?;
    let mut arrived = *from;
    let (path, offset) = arrived.coast(to.position, leg, from.softness(SEARCH_PT_PER_CM));
    let facing = turned(to.direction, -arrived.direction[0], arrived.direction[1]);
    let apart = |miss_squared: f64, of: usize, slack: f64| {
        let variance = arrived.variance(of) + to.variance(of) + slack * slack;
        miss_squared / variance + rough_ln(variance / (slack * slack))
    };
    let cost = shape
        + apart(offset * offset, OFFSET, OFFSET_SLACK)
        + apart(squared_distance(facing, [1.0, 0.0]), PHI, PHI_SLACK)
        + apart((arrived.z - to.z).powi(2), Z, Z_SLACK)
        + SILENCE_COST * (path.abs() - outside).max(0.0);
    (cost < limit).then_some((cost, Leg { path, ..leg }))
}

/// The leg that takes the helix near the point, and how much of it lies outside the straws.
fn way_to(from: &Helix, point: [f64; 2]) -> Option<(Leg, f64)> {
    let ([ahead, left], mut nearest) = (from.local(point), squared_distance(from.position, point));
    if (left - 0.5 * from.curvature * nearest).powi(2) > 2.0 + 0.1 * nearest {
        return None;
    }
    let mut way = (Leg::default(), 0.0);
    if nearest > NEAR * NEAR || ahead > 2.0 {
        let strides = gap::strides(from).take(MOST_STRIDES);
        for stride in strides.take_while(|stride| stride.leg.path - stride.outside < MOST_SILENCE) {
            let apart = squared_distance(stride.position, point);
            if apart < nearest {
                (nearest, way) = (apart, (stride.leg, stride.outside));
            }
        }
    }
    (nearest <= NEAR * NEAR).then_some(way)
}
