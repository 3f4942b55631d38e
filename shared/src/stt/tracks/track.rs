//! What the finder reports.

use serde::{Deserialize, Serialize};

use crate::stt::TubeId;

/// How much of a track's shape its hits determine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// A circle, with z and dip: every field is set.
    Helix,
    /// Too few skewed tubes for `z`, `tan_dip` and `pz`.
    Circle,
    /// The bend is within its error of zero: no `centre`, `radius`, `pt` or `pz`, and `charge` is 0.
    Straight,
    /// A circle only a few tubes wide, wound many times. It is estimated from the wires and not
    /// fitted: `charge`, `chi2` and `ndf` are 0, and `start` and `phi` are any place on the circle.
    Spiral,
}

impl Fit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Helix => "helix",
            Self::Circle => "circle",
            Self::Straight => "straight",
            Self::Spiral => "spiral",
        }
    }
}

/// One particle's tubes and their fit, in cm, radians and GeV/c. Every number is finite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    /// In the order of flight, without repeats. Where tracks cross, a tube can belong to both.
    pub tubes: Vec<TubeId>,
    pub fit: Fit,
    pub pt: Option<f32>,
    pub pz: Option<f32>,
    /// +1 or -1, for a particle that flies in the order of `tubes`; 0 for a straight track.
    pub charge: i8,
    pub centre: Option<[f32; 2]>,
    pub radius: Option<f32>,
    /// Where the track is at its first tube.
    pub start: [f32; 2],
    /// The direction of flight at `start`, from the x axis.
    pub phi: f32,
    /// z at `start`.
    pub z: Option<f32>,
    /// How far z advances for each cm of the path in x and y.
    pub tan_dip: Option<f32>,
    /// The path in x and y from the first tube to the last.
    pub length: f32,
    pub chi2: f32,
    /// Degrees of freedom of `chi2`.
    pub ndf: u32,
}

impl Track {
    /// x and y, and z where it is known, after `path` cm of flight in x and y.
    pub fn point(&self, path: f32) -> ([f32; 2], Option<f32>) {
        let (chord, direction) = self.radius.map_or((path, self.phi), |radius| {
            let half_turn = path / (2.0 * radius);
            (2.0 * radius * half_turn.sin(), self.phi + self.turning() * half_turn)
        });
        let across = [self.start[0] + chord * direction.cos(), self.start[1] + chord * direction.sin()];
        (across, self.z.zip(self.tan_dip).map(|(z, tan_dip)| z + tan_dip * path))
    }

    /// Points from the first tube to the last, close enough to be joined by straight lines.
    pub fn points(&self) -> impl Iterator<Item = ([f32; 2], Option<f32>)> {
        let steps = (2.0 * self.length).ceil().max(1.0) as u16;
        (0..=steps).map(move |step| self.point(self.length * f32::from(step) / f32::from(steps)))
    }

    /// +1 where the track turns anticlockwise.
    fn turning(&self) -> f32 {
        let [x, y] = self.centre.unwrap_or(self.start);
        ((y - self.start[1]) * self.phi.cos() - (x - self.start[0]) * self.phi.sin()).signum()
    }
}
