//! Seeded events: particles stepped through a 2 T field and the real tubes, with isochrones and truth.
//!
//! An event depends only on the options and its number, so events can be made in any order, on any
//! thread. All maths goes through `libm`, so a browser makes the same events as a native build.

mod collision;
mod dice;
mod flight;
mod tube_grid;

use serde::{Deserialize, Serialize};

use self::dice::Dice;
pub use self::flight::{Charged, Species};
use super::{
    EventBatch, Hit, HitEvent, Particle, TUBE_COUNT, TubeId, geometry::TUBE_RADIUS, physics::isochrone_error,
};
use crate::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub seed: u64,
    /// How many collisions an event holds.
    pub overlay: u32,
    /// The chance that a tube fires in an event with no particle in it, from 0 to 1.
    pub noise: f64,
    /// The chance that a crossed tube stays silent, from 0 to 1.
    pub inefficiency: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, overlay: 1, noise: 0.0, inefficiency: 0.0 }
    }
}

impl Options {
    /// How many events make a batch: about 65,000 hits, noise and all, and at least one event.
    pub fn batch_events(&self) -> u64 {
        const HITS_IN_A_COLLISION: f64 = 80.0;
        let hits = HITS_IN_A_COLLISION * f64::from(self.overlay) + self.noise * TUBE_COUNT as f64;
        (65_536.0 / hits).ceil() as u64
    }
}

/// Event `number` of the run that `options` describe. Particles count from 1, and noise has no particle.
pub fn simulate(options: &Options, number: u64) -> HitEvent {
    let mut recorder = Recorder::new(options, number);
    for _ in 0..options.overlay {
        // As in PandaRoot's files, a collision that misses every tube is left out.
        let before = recorder.event.particles.len();
        while recorder.event.particles.len() == before {
            let products = collision::products(&mut recorder.dice);
            recorder.follow(products);
        }
    }
    recorder.finish()
}

/// A particle gun: an event of just these particles, and whatever they knock loose or decay into.
pub fn shoot(options: &Options, number: u64, particles: &[Charged]) -> HitEvent {
    let mut recorder = Recorder::new(options, number);
    recorder.follow(particles.to_vec());
    recorder.finish()
}

/// The fired tubes of the given events.
pub fn batch(options: &Options, numbers: std::ops::Range<u64>) -> EventBatch {
    let fired = |at| simulate(options, numbers.start + at as u64).hits.iter().map(|hit| hit.tube).collect();
    parallel::map::<Vec<_>>(numbers.clone().count(), 1, fired).into_iter().collect()
}

struct Recorder<'a> {
    options: &'a Options,
    dice: Dice,
    event: HitEvent,
}

impl<'a> Recorder<'a> {
    fn new(options: &'a Options, number: u64) -> Self {
        let event = HitEvent { number: number as i64, ..HitEvent::default() };
        Self { options, dice: Dice::new(options.seed, number), event }
    }

    fn follow(&mut self, mut waiting: Vec<Charged>) {
        let mut crossings = Vec::new();
        while let Some(particle) = waiting.pop() {
            flight::fly(particle, &mut self.dice, &mut crossings, &mut waiting);
            if crossings.is_empty() {
                continue;
            }
            let id = self.event.particles.len() as i64 + 1;
            self.event.particles.push(Particle { id, momentum: particle.momentum.map(|part| part as f32) });
            for (tube, distance) in crossings.drain(..) {
                let smeared = distance + f64::from(isochrone_error(distance as f32)) * self.dice.normal();
                let isochrone = Some(smeared.abs().min(TUBE_RADIUS) as f32);
                self.event.hits.push(Hit { tube, isochrone, particle: Some(id) });
            }
        }
    }

    /// The electronics come last, so that a seed gives the same particles whatever their faults.
    fn finish(self) -> HitEvent {
        let Self { options, mut dice, mut event } = self;
        if options.inefficiency > 0.0 {
            event.hits.retain(|_| !dice.chance(options.inefficiency));
        }
        if options.noise > 0.0 {
            // Jumps from one noisy tube to the next, which costs nothing for the quiet ones.
            let mean_gap = -1.0 / libm::log1p(-options.noise.min(1.0));
            let mut id = 0.0;
            while id < TUBE_COUNT as f64 {
                id += dice.exponential(mean_gap).floor() + 1.0;
                let isochrone = Some(dice.between(0.0, TUBE_RADIUS) as f32);
                event.hits.extend(TubeId::new(id as i64).map(|tube| Hit { tube, isochrone, particle: None }));
            }
        }
        event
    }
}
