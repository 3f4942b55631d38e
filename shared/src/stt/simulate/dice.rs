//! Random draws that come out the same on every platform.

use std::f64::consts::TAU;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub struct Dice(Pcg64Mcg);

impl Dice {
    pub fn new(seed: u64, event: u64) -> Self {
        // Scrambled first, or seed 1's event 2 would be seed 2's event 1.
        let run: u64 = Pcg64Mcg::seed_from_u64(seed).random();
        Self(Pcg64Mcg::seed_from_u64(run.wrapping_add(event)))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random::<f64>() < probability
    }

    pub fn sign(&mut self) -> i8 {
        if self.chance(0.5) { 1 } else { -1 }
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * libm::log(1.0 - self.0.random::<f64>())
    }

    /// Nearly normal, with unit variance: the sum of four uniform draws, which needs no logarithm.
    pub fn normal(&mut self) -> f64 {
        let bits: u64 = self.0.random();
        let sum: u64 = (0..4).map(|part| (bits >> (16 * part)) & 0xffff).sum();
        (sum as f64 / 65535.0 - 2.0) * 3_f64.sqrt()
    }

    /// A vector of the given length across the beam and the given z, at a random azimuth.
    pub fn around_beam(&mut self, transverse: f64, z: f64) -> [f64; 3] {
        let (sin, cos) = libm::sincos(self.between(0.0, TAU));
        [transverse * cos, transverse * sin, z]
    }

    pub fn isotropic(&mut self, length: f64) -> [f64; 3] {
        let cos = self.between(-1.0, 1.0);
        self.around_beam(length * (1.0 - cos * cos).sqrt(), length * cos)
    }
}
