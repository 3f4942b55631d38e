//! A Kalman filter that carries a helix from wire to wire.
//!
//! The state is local, so that straight tracks and curlers are nothing special. Its errors are those
//! of five numbers: the offset to the left, the direction, the curvature, z, and tan(dip).

use std::{array::from_fn, f64::consts::TAU};

use super::{trail::Step, wires::Wire};
use crate::stt::physics::{LOSS_PER_RADIATION_LENGTH, PION_MASS, SCATTERING_GEV, STRAW_RADIATION_LENGTHS};

pub const OFFSET: usize = 0;
pub const PHI: usize = 1;
pub const CURVATURE: usize = 2;
pub const Z: usize = 3;
pub const DIP: usize = 4;

/// Energy loss is steady, but its sign is unknown. It is taken for a random walk that is as large as
/// the true loss after this many cm.
const LOSS_SPAN: f64 = 20.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Helix {
    pub position: [f64; 2],
    /// A unit vector.
    pub direction: [f64; 2],
    /// Positive turns left.
    pub curvature: f64,
    pub z: f64,
    pub tan_dip: f64,
    /// Only the upper triangle is kept.
    pub covariance: [[f64; 5]; 5],
}

/// Where a helix expects a wire that is at most a few cm away.
#[derive(Clone, Copy)]
pub struct Forecast {
    /// How far ahead, in x and y.
    pub path: f64,
    /// How far to the left, and the variance of that.
    pub distance: f64,
    pub variance: f64,
    /// The likeliest z for the two to meet.
    pub z: f64,
}

/// The way from one hit to the next, in x and y.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leg {
    pub path: f64,
    /// In radiation lengths, besides the straws.
    pub matter: f64,
}

/// What matter does to one particle: variance of direction for each radiation length, and the share
/// of its momentum that it loses there.
#[derive(Clone, Copy, Default)]
pub struct Softness {
    scattering: f64,
    loss: f64,
}

impl Softness {
    /// The variance of the offset, over the cube of the path.
    fn per_cm(self) -> f64 {
        self.scattering * (STRAW_RADIATION_LENGTHS / 3.0)
    }
}

impl Helix {
    /// Takes the particle for a pion. `pt_per_cm` is the pT of a track of 1 cm radius.
    #[inline(always)]
    pub fn softness(&self, pt_per_cm: f64) -> Softness {
        let stretch = 1.0 + self.tan_dip * self.tan_dip;
        let curvature_squared = self.curvature * self.curvature + self.covariance[CURVATURE][CURVATURE];
        let per_momentum_squared = curvature_squared / (pt_per_cm * pt_per_cm * stretch);
        // A pion below β = 0.5 soon stops: what bends that tightly and goes on is an electron.
        let per_beta_squared = (1.0 + PION_MASS * PION_MASS * per_momentum_squared).min(4.0);
        let per_beta_momentum_squared = per_momentum_squared * per_beta_squared;
        Softness {
            scattering: SCATTERING_GEV
                * SCATTERING_GEV
                * per_beta_momentum_squared
                * stretch
                * stretch.sqrt(),
            loss: (LOSS_PER_RADIATION_LENGTH * per_beta_squared).powi(2)
                * per_beta_momentum_squared
                * stretch,
        }
    }

    /// Whether the two bend and climb alike, within the other's errors.
    #[inline(always)]
    pub fn agrees_with(&self, other: &Self) -> bool {
        let close = |a: f64, b: f64, of: usize| (a - b).powi(2) < 2.0 * other.covariance[of][of];
        close(self.curvature, other.curvature, CURVATURE) && close(self.tan_dip, other.tan_dip, DIP)
    }

    /// How far ahead and to the left a point lies.
    #[inline(always)]
    pub fn local(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (dx, dy) = (x - self.position[0], y - self.position[1]);
        [dx * self.direction[0] + dy * self.direction[1], dy * self.direction[0] - dx * self.direction[1]]
    }

    #[inline(always)]
    pub fn z_variance(&self, path: f64) -> f64 {
        let c = &self.covariance;
        c[Z][Z] + path * (2.0 * c[Z][DIP] + path * c[DIP][DIP])
    }

    /// Series stand in for roots and angles here, since most wires are looked at only to be refused.
    #[inline(always)]
    pub fn forecast(&self, wire: &Wire, softness: Softness) -> Forecast {
        let (k, c) = (self.curvature, &self.covariance);
        let across = |ahead: f64, left: f64| {
            let power = left - 0.5 * k * (ahead * ahead + left * left);
            let path = ahead * (1.0 + k * left);
            let sag = 0.5 * path * path;
            let variance = c[0][0]
                + path * (2.0 * c[0][1] + path * (c[1][1] + c[0][2] + path * (c[1][2] + softness.per_cm())))
                + sag * sag * c[2][2];
            (path, power * (1.0 + 0.5 * k * power), variance + wire.variance)
        };
        let [mut ahead, mut left] = self.local(wire.at(self.z));
        if !wire.skewed {
            let (path, distance, variance) = across(ahead, left);
            return Forecast { path, distance, variance, z: self.z + self.tan_dip * path };
        }
        let [lean, tilt] = turned(wire.slope, self.direction[0], -self.direction[1]);
        let (climb, z_variance) = (self.tan_dip * ahead, self.z_variance(ahead));
        // Where z is poorly known, the wire meets the track far from the z expected: look there.
        let mut rise = climb;
        if z_variance > 4.0 {
            rise -= z_variance * tilt * (left + tilt * climb) / (z_variance * tilt * tilt + 0.1);
        }
        (ahead, left) = (ahead + lean * rise, left + tilt * rise);
        let (path, distance, variance) = across(ahead, left);
        let tilt = tilt - k * path * lean;
        let with_z =
            c[0][Z] + path * (c[0][DIP] + c[1][Z] + path * (c[1][DIP] + 0.5 * (c[2][Z] + path * c[2][DIP])));
        Forecast {
            path,
            distance: distance + tilt * (self.tan_dip * path - rise),
            variance: variance + tilt * (tilt * self.z_variance(path) - 2.0 * with_z),
            z: self.z + rise,
        }
    }

    /// Moves to where the helix passes closest to the point, which is about `leg` ahead.
    /// Returns the exact path, and how far to the left the point then lies.
    #[inline(always)]
    pub fn coast(&mut self, point: [f64; 2], leg: Leg, softness: Softness) -> (f64, f64) {
        let (k, [ahead, left]) = (self.curvature, self.local(point));
        // The point is `scale` radii from the centre, which is nearly 1 for a wire beside the track.
        let power = left - 0.5 * k * (ahead * ahead + left * left);
        let inside = k * power;
        let (per_scale, distance) = if inside.abs() < 0.03 {
            let squared = inside * inside;
            ((1.0 + inside) + squared * (1.5 + 2.5 * inside), power * (1.0 + 0.5 * (inside + squared)))
        } else {
            let scale = (1.0 - 2.0 * inside).max(1e-12).sqrt();
            (1.0 / scale, 2.0 * power / (1.0 + scale))
        };
        let (sin, cos, straight) = (k * ahead * per_scale, (1.0 - k * left) * per_scale, ahead * per_scale);
        let (path, sag) = if cos > 0.9 && (leg.path * k).abs() < 3.0 {
            let sin_squared = sin * sin;
            (
                straight * (1.0 + sin_squared * (1.0 / 6.0 + 0.09 * sin_squared)),
                straight * straight * (0.5 + 0.14 * sin_squared),
            )
        } else {
            let turn = libm::atan2(sin, cos);
            let laps = ((leg.path * k - turn) / TAU).round();
            ((turn + laps * TAU) / k, (1.0 - cos) / (k * k))
        };
        let straws = STRAW_RADIATION_LENGTHS * path.abs();

        let lost_squared = straws * STRAW_RADIATION_LENGTHS * LOSS_SPAN + leg.matter * leg.matter;
        let blur = [softness.scattering * (straws + leg.matter), softness.loss * lost_squared * k * k];
        self.covariance = self.carried_covariance([cos, straight, sag], path, blur);
        self.direction = turned(self.direction, cos, sin);
        self.position = [point[0] + distance * self.direction[1], point[1] - distance * self.direction[0]];
        self.z += self.tan_dip * path;
        (path, distance)
    }

    /// Moves to the step's wire and takes in its measurement. Returns the exact path, and the hit's χ².
    #[inline(always)]
    pub fn advance(&mut self, wire: &Wire, step: &Step, leg: Leg, softness: Softness) -> (f64, f64) {
        let z = f64::from(step.z);
        let (path, distance) = self.coast(wire.at(z), leg, softness);
        let tilt = wire.tilt(self.direction);
        let miss = f64::from(step.side) - distance - tilt * (self.z - z);

        let c = &mut self.covariance;
        let with_distance: [f64; 5] = from_fn(|row| tilt * c[row.min(Z)][row.max(Z)] - c[OFFSET][row]);
        let per_variance = 1.0 / (tilt * with_distance[Z] - with_distance[OFFSET] + wire.variance);
        let gain = with_distance.map(|shared| shared * per_variance);
        for row in 0..5 {
            for column in row..5 {
                c[row][column] -= gain[row] * with_distance[column];
            }
        }
        let change = gain.map(|gain| gain * miss);
        self.position[0] -= change[OFFSET] * self.direction[1];
        self.position[1] += change[OFFSET] * self.direction[0];
        // A small rotation, with one of Newton's steps to keep the direction a unit vector.
        let sin = change[PHI].clamp(-0.6, 0.6);
        let (squared, norm) = (sin * sin, 1.5 - 0.5 * squared_distance(self.direction, [0.0; 2]));
        self.direction =
            turned(self.direction.map(|part| part * norm), 1.0 - squared * (0.5 + 0.15 * squared), sin);
        self.curvature += change[CURVATURE];
        self.z += change[Z];
        self.tan_dip += change[DIP];
        (path, miss * miss * per_variance)
    }

    /// The first three numbers say how the new offset depends on the old offset, direction and curvature.
    /// The last two are the variance that matter adds to the direction and to the curvature.
    #[inline(always)]
    fn carried_covariance(
        &self,
        [cos, straight, sag]: [f64; 3],
        path: f64,
        [scatter, loss]: [f64; 2],
    ) -> [[f64; 5]; 5] {
        let focus = -self.curvature * self.curvature * straight;
        let carry = |v: [f64; 5]| {
            [
                cos * v[0] + straight * v[1] + sag * v[2],
                focus * v[0] + cos * v[1] + straight * v[2],
                v[CURVATURE],
                v[Z] + path * v[DIP],
                v[DIP],
            ]
        };
        let old = &self.covariance;
        let mut half = [[0.0; 5]; 5];
        for row in 0..5 {
            let entry = |column: usize| old[row.min(column)][row.max(column)];
            half[row] = carry([entry(0), entry(1), entry(2), entry(3), entry(4)]);
        }
        let mut c = [[0.0; 5]; 5];
        for row in 0..5 {
            let carried = carry([half[0][row], half[1][row], half[2][row], half[3][row], half[4][row]]);
            c[row] = from_fn(|column| if column < row { 0.0 } else { carried[column] });
        }
        c[OFFSET][OFFSET] += (scatter * path * path + loss * sag * sag) * (1.0 / 3.0);
        c[OFFSET][PHI] += scatter * path / 2.0 + loss * sag * straight * (1.0 / 3.0);
        c[OFFSET][CURVATURE] += loss * sag / 2.0;
        c[PHI][PHI] += scatter + loss * straight * straight * (1.0 / 3.0);
        c[PHI][CURVATURE] += loss * straight / 2.0;
        c[CURVATURE][CURVATURE] += loss;
        let dip_scatter = scatter * (1.0 + self.tan_dip * self.tan_dip);
        c[Z][Z] += dip_scatter * path * path * (1.0 / 3.0);
        c[Z][DIP] += dip_scatter * path / 2.0;
        c[DIP][DIP] += dip_scatter;
        c
    }

    /// The centre and radius of the circle in x and y. The radius is negative where it turns right.
    pub fn circle(&self) -> ([f64; 2], f64) {
        let (radius, [x, y]) = (1.0 / self.curvature, self.position);
        ([x - radius * self.direction[1], y + radius * self.direction[0]], radius)
    }

    pub fn variance(&self, of: usize) -> f64 {
        self.covariance[of][of]
    }

    /// Whether skewed wires have measured z and the dip. A seed's guesses are far wider.
    pub fn has_z(&self) -> bool {
        self.variance(DIP) < 0.5 * 0.5 && self.variance(Z) < 15.0 * 15.0
    }

    /// The same path flown the other way, with independent errors of the given sizes.
    pub fn reversed(&self, errors: [f64; 5]) -> Self {
        Self {
            direction: self.direction.map(|part| -part),
            curvature: -self.curvature,
            tan_dip: -self.tan_dip,
            covariance: diagonal(errors),
            ..*self
        }
    }
}

pub fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

pub fn diagonal(errors: [f64; 5]) -> [[f64; 5]; 5] {
    from_fn(|row| from_fn(|column| if row == column { errors[row] * errors[row] } else { 0.0 }))
}

#[inline(always)]
pub fn turned([x, y]: [f64; 2], cos: f64, sin: f64) -> [f64; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}
