//! Steps one particle through field and matter: it bends, slows, scatters, and may make others.

use std::array::from_fn;

use super::{Dice, tube_grid};
use crate::stt::{
    TubeId,
    geometry::{TUBE_RADIUS, Tube},
    physics::{
        DESIGN_FIELD, GEV_PER_TESLA_CM, LOSS_PER_RADIATION_LENGTH, PION_MASS, Region, SCATTERING_GEV, STRAWS,
        Z_RANGE,
    },
};

type Vector = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    Electron,
    Muon,
    Pion,
    Proton,
}

impl Species {
    fn mass(self) -> f64 {
        match self {
            Self::Electron => 0.000_511,
            Self::Muon => 0.105_66,
            Self::Pion => PION_MASS,
            Self::Proton => 0.938_27,
        }
    }
}

/// A particle in flight, in cm and GeV/c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charged {
    pub species: Species,
    /// +1 or -1.
    pub charge: i8,
    pub position: Vector,
    pub momentum: Vector,
}

const PION_DECAY_LENGTH: f64 = 780.0;
/// Nuclear collisions, and knocked-out electrons that can leave their tube, per radiation length.
const COLLISION_RATE: f64 = 0.4;
const DELTA_RAY_RATE: f64 = 2.5;
/// Bounds the work for a particle that circles without losing energy.
const MAX_STEPS: usize = 1000;

/// Adds each tube crossed, with the distance from its wire, and each particle made on the way.
pub fn fly(
    mut particle: Charged,
    dice: &mut Dice,
    crossed: &mut Vec<(TubeId, f64)>,
    made: &mut Vec<Charged>,
) {
    let mass = particle.species.mass();
    // Each step waits for the last one's roots and quotients, so none is worked out twice.
    let mut momentum = length(particle.momentum);
    let mut energy = (momentum * momentum + mass * mass).sqrt();
    for _ in 0..MAX_STEPS {
        let [x, y, z] = particle.position;
        let Some(region) = Region::at(x * x + y * y).filter(|_| Z_RANGE.contains(&z)) else { return };
        let before = particle;
        let path = particle.bend(momentum);

        let (slowness, matter) = (energy / momentum, region.radiation_lengths * path);
        energy -= LOSS_PER_RADIATION_LENGTH * slowness * slowness * matter;
        if energy <= mass || energy.is_nan() {
            made.extend(particle.decay_at_rest(dice));
            return;
        }
        let kick = SCATTERING_GEV * slowness * matter.sqrt();
        let scattered = particle.momentum.map(|part| part + kick * dice.normal());
        momentum = (energy * energy - mass * mass).sqrt();
        let scale = momentum / length(scattered);
        particle.momentum = scattered.map(|part| part * scale);

        if region == STRAWS {
            let nearby =
                tube_grid::near(from_fn(|axis| before.position[axis].midpoint(particle.position[axis])));
            crossed.extend(nearby.filter_map(|tube| Some((tube.id, crossing(&before, &particle, tube)?))));
        }
        if particle.interact(dice, momentum, path, matter, made) {
            return;
        }
    }
}

impl Charged {
    /// Moves one step along the helix, and returns the step's length.
    fn bend(&mut self, total: f64) -> f64 {
        const GEV_PER_CM: f64 = GEV_PER_TESLA_CM * DESIGN_FIELD;
        let [px, py, pz] = self.momentum;
        // In cm for each GeV/c across the beam: at most a cell, half the radius, and 3 cm of path.
        let chord = (tube_grid::STEP / (px * px + py * py).sqrt()).min((0.5 / GEV_PER_CM).min(3.0 / total));
        // The chord points half way through the turn. A positive charge turns clockwise.
        let sin = -f64::from(self.charge) * (GEV_PER_CM / 2.0) * chord;
        let cos = (1.0 - sin * sin).sqrt();
        let half_turn = |[x, y, z]: Vector| [x * cos - y * sin, x * sin + y * cos, z];
        let arc = chord * (1.0 + sin * sin * (1.0 / 6.0));
        let [along_x, along_y, _] = half_turn(self.momentum);
        let step = [along_x * chord, along_y * chord, pz * arc];
        self.position = from_fn(|axis| self.position[axis] + step[axis]);
        self.momentum = half_turn(half_turn(self.momentum));
        arc * total
    }

    /// Lets the rare things happen in one step. Returns whether they ended the particle.
    fn interact(
        &self,
        dice: &mut Dice,
        momentum: f64,
        path: f64,
        matter: f64,
        made: &mut Vec<Charged>,
    ) -> bool {
        if momentum > 0.05 && dice.chance(DELTA_RAY_RATE * matter) {
            // The spectrum falls as the square of the energy.
            let size = 0.001 / dice.between(0.04, 1.0);
            made.push(Self {
                species: Species::Electron,
                charge: -1,
                momentum: dice.isotropic(size),
                ..*self
            });
        }
        if self.species == Species::Pion && dice.chance(path * PION_MASS / (momentum * PION_DECAY_LENGTH)) {
            made.push(self.daughter(Species::Muon, self.charge, 0.79, dice.isotropic(0.03)));
            return true;
        }
        let hadron = matches!(self.species, Species::Pion | Species::Proton);
        if hadron && momentum > 0.15 && dice.chance(COLLISION_RATE * matter) {
            made.push(self.daughter(Species::Proton, 1, 0.3, dice.isotropic(0.25)));
            made.push(self.daughter(Species::Pion, dice.sign(), 0.3, dice.isotropic(0.4 * momentum)));
            return true;
        }
        false
    }

    fn daughter(&self, species: Species, charge: i8, share: f64, kick: Vector) -> Self {
        let momentum = from_fn(|axis| self.momentum[axis] * share + kick[axis]);
        Self { species, charge, position: self.position, momentum }
    }

    /// A stopped muon, or a positive pion by way of one, leaves an electron of up to 53 MeV: a curler.
    fn decay_at_rest(&self, dice: &mut Dice) -> Option<Self> {
        let decays = self.species == Species::Muon || (self.species == Species::Pion && self.charge > 0);
        let size = 0.053 * libm::cbrt(dice.between(0.0, 1.0));
        decays.then(|| self.daughter(Species::Electron, self.charge, 0.0, dice.isotropic(size)))
    }
}

/// The least distance from the wire, if the step from `start` to `end` reaches it inside the tube.
fn crossing(start: &Charged, end: &Charged, tube: &Tube) -> Option<f64> {
    let from_wire = |point: Vector| {
        let offset: Vector = from_fn(|axis| point[axis] - tube.centre[axis]);
        let along = dot(offset, tube.direction);
        (from_fn(|axis| offset[axis] - along * tube.direction[axis]), along)
    };
    let receding = |at: &Charged| dot(from_wire(at.position).0, at.momentum);
    let (first, last) = (receding(start), receding(end));
    if first >= 0.0 || last < 0.0 {
        return None;
    }
    let share = first / (first - last);
    let chord: Vector = from_fn(|axis| end.position[axis] - start.position[axis]);
    let bulge = share * (1.0 - share) * length(chord) / 2.0;
    let (before, after) = (bulge / length(start.momentum), bulge / length(end.momentum));
    let (offset, along) = from_wire(from_fn(|axis| {
        start.position[axis] + share * chord[axis] + before * start.momentum[axis]
            - after * end.momentum[axis]
    }));
    Some(length(offset)).filter(|&distance| distance < TUBE_RADIUS && along.abs() < tube.half_length)
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}
