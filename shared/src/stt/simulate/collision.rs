//! The charged particles of one antiproton annihilation: soft, forward, and mostly pions.

use super::{Charged, Dice, Species};

const TARGET: [f64; 3] = [0.0; 3];

pub fn products(dice: &mut Dice) -> Vec<Charged> {
    let mut products = Vec::new();
    // Many products leave through the forward hole and are never drawn, so charges need not balance.
    for _ in 0..6 {
        if dice.chance(0.34) {
            let species = if dice.chance(0.12) { Species::Proton } else { Species::Pion };
            let momentum = hadron_momentum(dice);
            products.push(Charged { species, charge: dice.sign(), position: TARGET, momentum });
        }
    }
    if dice.chance(0.10) {
        products.extend(photon_conversion(dice));
    }
    if dice.chance(0.08) {
        products.extend(neutral_decay(dice));
    }
    products
}

fn hadron_momentum(dice: &mut Dice) -> [f64; 3] {
    let transverse = 0.03 + (0..3).map(|_| dice.exponential(0.09)).sum::<f64>();
    let rapidity = 0.7 + 0.8 * dice.normal();
    dice.around_beam(transverse, transverse * libm::sinh(rapidity))
}

/// Where a neutral particle from the target is when it is `radius` from the beam.
fn reached(momentum: [f64; 3], radius: f64) -> [f64; 3] {
    let transverse = libm::hypot(momentum[0], momentum[1]);
    momentum.map(|part| part * radius / transverse)
}

/// An electron and a positron that start side by side, in the vertex detector or the straws.
fn photon_conversion(dice: &mut Dice) -> [Charged; 2] {
    let photon = hadron_momentum(dice);
    let radius = if dice.chance(0.85) { dice.between(2.0, 16.0) } else { dice.between(16.0, 40.0) };
    let share = dice.between(0.03, 0.97);
    [(1, share), (-1, 1.0 - share)].map(|(charge, share)| Charged {
        species: Species::Electron,
        charge,
        position: reached(photon, radius),
        momentum: photon.map(|part| part * share),
    })
}

/// Two pions from a displaced vertex, as a neutral kaon leaves them.
fn neutral_decay(dice: &mut Dice) -> [Charged; 2] {
    let parent = hadron_momentum(dice);
    let (position, kick) = (reached(parent, dice.exponential(8.0)), dice.isotropic(0.206));
    [1, -1].map(|charge| Charged {
        species: Species::Pion,
        charge,
        position,
        momentum: std::array::from_fn(|axis| parent[axis] / 2.0 + f64::from(charge) * kick[axis]),
    })
}
