//! From the automaton's tracklets to fitted tracks.

mod track;

use serde::{Deserialize, Serialize};

pub use self::track::{Fit, Track};
use super::{Reading, Solved, TubeId, physics};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The field along +z, in tesla: finite and not zero.
    pub field: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { field: physics::DESIGN_FIELD as f32 }
    }
}

/// Finds and fits tracks. It holds scratch space, so keep one for each thread.
#[derive(Default)]
pub struct Finder {
    options: Options,
}

impl Finder {
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// The tracks of one event. `readings` may come in any order, with repeats, or not at all.
    pub fn find(&mut self, solved: Solved<'_>, _readings: impl IntoIterator<Item = Reading>) -> Vec<Track> {
        let mut plain: Vec<_> = solved
            .labels()
            .zip(solved.tubes)
            .zip(solved.states)
            .filter(|hit| !hit.1.is_ambiguous())
            .collect();
        plain.sort_by_key(|hit| hit.0);
        let tracklets = plain.chunk_by(|a, b| a.0.0 == b.0.0).filter(|tracklet| tracklet.len() >= 3);
        tracklets.map(|tracklet| self.through_target(tracklet.iter().map(|hit| *hit.0.1).collect())).collect()
    }

    /// The circle through the target and the first and last tubes' centres.
    fn through_target(&self, tubes: Vec<TubeId>) -> Track {
        let at = |tube: &TubeId| [0, 1].map(|axis| tube.tube().centre[axis] as f32);
        let ([ax, ay], [bx, by]) = (at(&tubes[0]), at(&tubes[tubes.len() - 1]));
        let (cross, a, b) = (2.0 * (ax * by - ay * bx), ax * ax + ay * ay, bx * bx + by * by);
        let centre = (cross.abs() > 1.0).then(|| [(a * by - b * ay) / cross, (b * ax - a * bx) / cross]);
        let radius = centre.map(|[x, y]| x.hypot(y));
        let miss =
            |tube| centre.zip(radius).map_or(0.0, |([x, y], r)| (at(tube)[0] - x).hypot(at(tube)[1] - y) - r);
        Track {
            fit: if centre.is_some() { Fit::Circle } else { Fit::Straight },
            pt: radius.map(|radius| radius * self.options.field.abs() * physics::GEV_PER_TESLA_CM as f32),
            pz: None,
            charge: centre.map_or(0, |_| -(cross * self.options.field).signum() as i8),
            centre,
            radius,
            start: [ax, ay],
            phi: ay.atan2(ax)
                + radius.map_or(0.0, |r| (a.sqrt() / (2.0 * r)).min(1.0).asin() * cross.signum()),
            z: None,
            tan_dip: None,
            length: (bx - ax).hypot(by - ay),
            chi2: tubes.iter().map(|tube| 12.0 * miss(tube).powi(2)).sum(),
            ndf: tubes.len() as u32 - 2,
            tubes,
        }
    }
}
