//! Turns a fitted trail into a [`Track`].

use super::{
    Fit, Track,
    helix::{CURVATURE, Helix},
    trail::{Trail, UNKNOWN},
    wires::Wires,
};
use crate::stt::TUBE_COUNT;

impl Trail {
    /// The track of a particle that starts at this trail's end, if the fit is sound.
    pub fn track(&self, wires: &Wires, pt_per_cm: f64, field: f32) -> Option<Track> {
        let Helix { position, direction, curvature, z, tan_dip, .. } = self.end.reversed(UNKNOWN);
        let length = self.length();
        let sound = [position[0], position[1], direction[0], curvature, z, tan_dip, self.chi2, length.into()];
        if !sound.iter().all(|&number| (number as f32).is_finite()) {
            return None;
        }
        let in_order =
            self.steps.iter().rev().map(|step| step.wire).chain(self.further_turns.iter().copied());
        let mut tubes: Vec<_> = in_order.map(|wire| wires[wire].tube).collect();
        let mut listed = [0_u64; TUBE_COUNT.div_ceil(64)];
        tubes.retain(|tube| {
            let (word, bit) = (&mut listed[tube.index() / 64], 1 << (tube.index() % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        });
        let bent = curvature * curvature > self.end.variance(CURVATURE).max(1e-12);
        let rises = self.end.has_z();
        let radius = bent.then(|| 1.0 / curvature);
        let pt = radius.map(|radius| radius.abs() * pt_per_cm);
        let (z, tan_dip) = (rises.then_some(z as f32), rises.then_some(tan_dip as f32));
        Some(Track {
            tubes,
            fit: match (bent, rises) {
                (true, true) => Fit::Helix,
                (true, false) => Fit::Circle,
                (false, _) => Fit::Straight,
            },
            pt: pt.map(|pt| pt as f32),
            pz: pt.zip(tan_dip).map(|(pt, tan_dip)| pt as f32 * tan_dip),
            // In a field along +z, a positive charge turns right.
            charge: radius.map_or(0, |radius| if (radius < 0.0) == (field > 0.0) { 1 } else { -1 }),
            centre: bent.then(|| self.end.circle().0.map(|part| part as f32)),
            radius: radius.map(|radius| radius.abs() as f32),
            start: position.map(|part| part as f32),
            phi: libm::atan2(direction[1], direction[0]) as f32,
            z,
            tan_dip,
            length: length.max(0.0),
            chi2: self.chi2 as f32,
            ndf: (self.steps.len() as u32).saturating_sub(if rises { 5 } else { 3 }),
        })
    }
}
