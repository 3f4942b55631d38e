//! An electron of a few MeV winds along the tubes in a circle no wider than a few of them. No fit can
//! follow that, but it shows: a small patch of tubes that each fire again and again.

use super::{
    Fit, Track,
    wires::{Wire, WireIndex, Wires},
};

/// Tracks that cross do not fire one tube this often.
const CORE_FIRINGS: u16 = 4;
const EDGE_FIRINGS: u16 = 2;
/// In cm. A wider circle has enough tubes in a row to be followed and fitted.
const LARGEST_RADIUS: f64 = 4.5;

/// The tubes of one spiral, and the circle through their wires.
pub struct Spiral {
    pub wires: Vec<WireIndex>,
    centre: [f64; 2],
    radius: f64,
}

/// `seen` has a place for each fired tube, and ends up true for those of the spirals.
pub fn find(wires: &Wires, seen: &mut [bool]) -> Vec<Spiral> {
    let busy = |wire: WireIndex| wires[wire].firings >= CORE_FIRINGS;
    let mut patches = Vec::new();
    for first in (0..wires.all.len() as WireIndex).filter(|&wire| busy(wire)) {
        let mut patch = Vec::new();
        let mut add = |wire: WireIndex, patch: &mut Vec<_>| {
            if !std::mem::replace(&mut seen[usize::from(wires[wire].hit)], true) {
                patch.push(wire);
            }
        };
        add(first, &mut patch);
        let mut next = 0;
        while let Some(&wire) = patch.get(next) {
            let again = wires.neighbours(wire).iter().filter(|&&near| wires[near].firings >= EDGE_FIRINGS);
            again.for_each(|&near| add(near, &mut patch));
            next += 1;
        }
        patches.extend((!patch.is_empty()).then(|| Spiral::through(patch, wires)));
    }
    patches.retain(|patch| {
        let tight = patch.radius < LARGEST_RADIUS;
        patch.wires.iter().for_each(|&wire| seen[usize::from(wires[wire].hit)] = tight);
        tight
    });
    patches
}

impl Spiral {
    fn through(patch: Vec<WireIndex>, wires: &Wires) -> Self {
        let mean = |of: &dyn Fn(&Wire) -> f64| {
            patch.iter().map(|&wire| of(&wires[wire])).sum::<f64>() / patch.len() as f64
        };
        let covariance = |a: &dyn Fn(&Wire) -> [f64; 2], b: &dyn Fn(&Wire) -> [f64; 2]| -> f64 {
            let along = |axis: usize| {
                mean(&|wire| a(wire)[axis] * b(wire)[axis])
                    - mean(&|wire| a(wire)[axis]) * mean(&|wire| b(wire)[axis])
            };
            along(0) + along(1)
        };
        // Skewed wires are taken at the z where the patch is smallest, or else at their middle.
        let middle = mean(&|wire| f64::from(wire.z_range[0].midpoint(wire.z_range[1])));
        let z = middle
            - covariance(&|wire| wire.at(middle), &|wire| wire.slope)
                / (covariance(&|wire| wire.slope, &|wire| wire.slope) + 1e-5);
        let centre = [0, 1].map(|axis| mean(&|wire| wire.at(z)[axis]));
        let radius = covariance(&|wire| wire.at(z), &|wire| wire.at(z)).max(0.0).sqrt();
        Self { wires: patch, centre, radius }
    }

    pub fn track(&self, wires: &Wires, pt_per_cm: f64) -> Track {
        let mut tubes: Vec<_> = self.wires.iter().map(|&wire| wires[wire].tube).collect();
        tubes.sort_unstable();
        let (centre, radius) = (self.centre.map(|part| part as f32), self.radius.max(0.5) as f32);
        Track {
            tubes,
            fit: Fit::Spiral,
            pt: Some(radius * pt_per_cm as f32),
            pz: None,
            charge: 0,
            centre: Some(centre),
            radius: Some(radius),
            start: [centre[0], centre[1] - radius],
            phi: 0.0,
            z: None,
            tan_dip: None,
            length: std::f32::consts::TAU * radius,
            chi2: 0.0,
            ndf: 0,
        }
    }
}
