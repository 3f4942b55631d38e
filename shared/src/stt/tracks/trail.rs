//! A chain of hits that may become a track.

use fearless_simd::{Level, dispatch};

use super::{
    helix::{CURVATURE, Helix, Leg},
    wires::{WireIndex, Wires},
};

/// Errors so wide that the helix a fit starts from only tells it where to look.
pub const UNKNOWN: [f64; 5] = [1.0, 0.3, 0.05, 30.0, 1.5];

/// A hit that misses by this much marks a kink: the fit then forgets most of what lay before it.
const KINK_CHI2: f64 = 25.0;

/// One hit of a trail.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    pub wire: WireIndex,
    /// How far the wire lies to the left of the track.
    pub side: f32,
    /// About where along the wire.
    pub z: f32,
    /// The [`Leg`] from the hit before.
    pub path: f32,
    pub matter: f32,
}

#[derive(Default)]
pub struct Trail {
    pub steps: Vec<Step>,
    /// The helix at the first hit and at the last, each heading away from the others.
    pub start: Helix,
    pub end: Helix,
    pub score: f32,
    /// Of the latest fit.
    pub chi2: f64,
    /// Hits of a curler that the fit does not reach.
    pub further_turns: Vec<WireIndex>,
}

impl Trail {
    /// The start stays unknown until the trail is reversed and fitted.
    pub fn new(steps: Vec<Step>, end: Helix, score: f32) -> Self {
        Self { steps, end, score, ..Self::default() }
    }

    pub fn length(&self) -> f32 {
        self.steps.iter().map(|step| step.path).sum()
    }

    /// The angle that it turns through.
    pub fn turn(&self) -> f64 {
        f64::from(self.length()) * self.start.curvature.abs().midpoint(self.end.curvature.abs())
    }

    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.start, &mut self.end);
        self.steps.reverse();
        let mut before = Step::default();
        for step in &mut self.steps {
            before = std::mem::replace(
                step,
                Step { side: -step.side, path: before.path, matter: before.matter, ..*step },
            );
        }
    }

    /// Fits every hit afresh, which gives the helix at the end.
    pub fn refit(&mut self, wires: &Wires, pt_per_cm: f64) {
        dispatch!(Level::new(), _ => self.refit_inline(wires, pt_per_cm));
    }

    #[inline(always)]
    fn refit_inline(&mut self, wires: &Wires, pt_per_cm: f64) {
        let (mut helix, mut softness) = (self.start.reversed(UNKNOWN), self.start.softness(pt_per_cm));
        self.chi2 = 0.0;
        for (index, step) in self.steps.iter_mut().enumerate() {
            let leg = Leg { path: step.path.into(), matter: step.matter.into() };
            // The search placed the hit on its wire with less to go on, unless z is still unknown.
            if index == 0 || helix.z_variance(leg.path) < 5.0 * 5.0 {
                step.z = (helix.z + helix.tan_dip * leg.path) as f32;
            }
            let (path, chi2) = helix.advance(&wires[step.wire], step, leg, softness);
            (step.path, self.chi2) = (if index == 0 { 0.0 } else { path as f32 }, self.chi2 + chi2);
            if chi2 > KINK_CHI2 {
                for (of, error) in UNKNOWN.into_iter().enumerate() {
                    helix.covariance[of][of] += 0.04 * error * error;
                }
            }
            if index % 8 == 7 {
                softness = helix.softness(pt_per_cm);
            }
        }
        self.end = helix;
    }

    /// Whether the particle flew from the start to the end. Hits have no times, so this is inferred:
    /// a particle slows down, and most fly away from the target.
    pub fn runs_with_flight(&self) -> bool {
        let ends = [&self.start, &self.end];
        let [first, last] = ends.map(|end| end.curvature.abs());
        let variance: f64 = ends.iter().map(|end| end.variance(CURVATURE)).sum();
        if (first - last).powi(2) > 16.0 * variance {
            return first < last;
        }
        let has_z = ends.iter().all(|end| end.has_z());
        let [first, last] = ends.map(|end| {
            end.position[0].powi(2) + end.position[1].powi(2) + if has_z { end.z * end.z } else { 0.0 }
        });
        first <= last
    }
}
