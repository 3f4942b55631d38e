//! Follows a track from tube to tube, keeping the few likeliest ways to read the hits so far.
//!
//! Each isochrone can be passed on either side, a cluster offers several tubes, and z is unknown
//! until the skewed layers. A beam search settles all three.

use fearless_simd::{Level, dispatch};

use super::{
    SEARCH_PT_PER_CM, gap,
    helix::{Helix, Leg, Softness},
    score,
    trail::Step,
    wires::{WireIndex, Wires},
};

const NO_STEP: u32 = u32::MAX;
/// Two hits leave four tangents and each further one two sides: this carries them until a third or
/// fourth hit decides.
const BEAM_WIDTH: usize = 8;
/// A branch this far behind the leader, 90 to 1, is given up.
const BEAM_DEPTH: f32 = 4.5;
/// The search ends when it has lost this much since its best. The first skewed hits lose a little.
const PATIENCE: f32 = 8.0;
/// With no offer better than this loss, the leader looks across a gap instead.
const POOR_OFFER: f32 = 3.0;
/// Rounds for which a wire stays open to the branches that have not taken it.
const OPEN_ROUNDS: u32 = 6;
/// Strides of a look ahead: in all, which spans the pipe gap at a slant, and among straws.
const GAP_STRIDES: usize = 10;
const SILENT_STRIDES: usize = 3;
/// A circle tighter than this, per cm, or a steeper dip, no longer passes from tube to tube.
const TIGHTEST_CURVATURE: f64 = 0.6;
const STEEPEST_DIP: f64 = 12.0;

#[derive(Clone, Copy, Default)]
struct Branch {
    helix: Helix,
    softness: Softness,
    /// How far the helix has coasted past its last hit.
    coasted: Leg,
    score: f32,
    /// Its last place in [`Follower::steps`].
    step: u32,
    /// Its last four wires and sides, 16 bits each, the latest lowest.
    recent: u64,
}

/// A hit that a branch could take next.
#[derive(Clone, Copy)]
struct Offer {
    score: f32,
    branch: u16,
    wire: WireIndex,
    side: f32,
    z: f32,
}

#[derive(Default)]
pub struct Follower {
    /// By wire: a track already holds it.
    pub claimed: Vec<bool>,
    /// By wire: the round in which a branch first took it, so that a curler does not lap itself.
    taken_in: Vec<u32>,
    first_round: u32,
    round: u32,
    /// Each step of each branch, with the place of the one before.
    steps: Vec<(Step, u32)>,
    branches: Vec<Branch>,
    grown: Vec<Branch>,
    offers: Vec<Offer>,
    /// Offers that score less than this are not worth keeping.
    floor: f32,
    best_offer: f32,
}

impl Follower {
    /// `claimed` has an entry for each wire.
    pub fn start_event(&mut self, claimed: impl Iterator<Item = bool>) {
        self.claimed.clear();
        self.claimed.extend(claimed);
        self.taken_in.clear();
        self.taken_in.resize(self.claimed.len(), 0);
        self.round = 0;
    }

    /// Forgets the last track. `held` are the wires that this one has already.
    pub fn start_track(&mut self, held: &[Step]) {
        self.first_round = self.round + 1;
        self.round = self.first_round + OPEN_ROUNDS;
        held.iter().for_each(|step| self.taken_in[usize::from(step.wire)] = self.first_round);
        self.steps.clear();
        self.branches.clear();
    }

    /// Adds a way to begin: the helix is at the last of the steps.
    pub fn add_branch(&mut self, helix: Helix, score: f32, steps: &[Step]) {
        let softness = helix.softness(SEARCH_PT_PER_CM);
        let mut branch =
            Branch { helix, softness, coasted: Leg::default(), score, step: NO_STEP, recent: u64::MAX };
        for step in steps {
            branch.recent = remembered(branch.recent, step.wire, step.side);
            branch.step = self.record(*step, branch.step);
        }
        self.branches.push(branch);
    }

    /// Grows the branches as far as they go. Appends the steps of the best, and returns its last
    /// helix and its score.
    pub fn follow(&mut self, wires: &Wires, track: &mut Vec<Step>) -> Option<(Helix, f32)> {
        // The filter's many numbers fit better in the registers of newer processors.
        dispatch!(Level::new(), _ => self.follow_inline(wires, track))
    }

    #[inline(always)]
    fn follow_inline(&mut self, wires: &Wires, track: &mut Vec<Step>) -> Option<(Helix, f32)> {
        let (mut branches, mut grown) = (std::mem::take(&mut self.branches), std::mem::take(&mut self.grown));
        let mut best = branches.first().copied();
        while let Some((leader, best)) = branches.first().zip(best.as_mut()) {
            if leader.score > best.score {
                *best = *leader;
            }
            self.round += 1;
            self.offers.clear();
            (self.floor, self.best_offer) = (best.score - PATIENCE, f32::MIN);
            for (index, branch) in branches.iter().enumerate() {
                for &wire in wires.neighbours(last_wire(branch.recent)) {
                    self.offer(wires, branch, index, wire);
                }
            }
            let sound = leader.score > (best.score - PATIENCE / 2.0).max(score::GOOD_HIT);
            if sound && self.best_offer < leader.score - POOR_OFFER {
                self.offer_across_gap(wires, &mut branches);
            }
            self.take_offers(wires, &branches, &mut grown);
            std::mem::swap(&mut branches, &mut grown);
        }
        (self.branches, self.grown) = (branches, grown);

        let best = best?;
        let (first, mut place) = (track.len(), best.step);
        while let Some(&(step, before)) = self.steps.get(place as usize) {
            track.push(step);
            place = before;
        }
        track[first..].reverse();
        Some((best.helix, best.score))
    }

    #[inline]
    fn record(&mut self, step: Step, before: u32) -> u32 {
        let taken_in = &mut self.taken_in[usize::from(step.wire)];
        *taken_in = if *taken_in < self.first_round { self.round } else { *taken_in };
        self.steps.push((step, before));
        self.steps.len() as u32 - 1
    }

    /// Lets a copy of the leader coast to each of the next few places among straws, and look there.
    fn offer_across_gap(&mut self, wires: &Wires, branches: &mut Vec<Branch>) {
        let from = branches[0];
        let strides = gap::strides(&from.helix).take(GAP_STRIDES);
        for stride in strides.filter(|stride| stride.among_straws).take(SILENT_STRIDES) {
            let mut near = gap::wires_near(&from.helix, &stride, wires).peekable();
            if near.peek().is_none() {
                continue;
            }
            let mut branch = from;
            branch.coasted = stride.leg;
            branch.helix.coast(stride.position, stride.leg, from.softness);
            branch.score -= score::gap_cost(stride.leg.path - stride.outside, stride.outside) as f32;
            near.for_each(|wire| self.offer(wires, &branch, branches.len(), wire));
            branches.push(branch);
        }
    }

    #[inline(always)]
    fn offer(&mut self, wires: &Wires, branch: &Branch, index: usize, place: WireIndex) {
        let (wire, helix) = (&wires[place], &branch.helix);
        let taken_in = self.taken_in[usize::from(place)];
        let lapped = (taken_in >= self.first_round) & (taken_in + OPEN_ROUNDS < self.round);
        if (0..4).fold(lapped, |shut, age| shut | (last_wire(branch.recent >> (16 * age)) == place)) {
            return;
        }
        let seen = helix.forecast(wire, branch.softness);
        // Two tubes side by side can be passed at nearly the same place.
        if !((seen.path + branch.coasted.path > -0.05) & score::within_gate(wire, &seen)) {
            return;
        }
        let gain = score::best_gain(wire, helix, &seen, self.claimed[usize::from(place)]);
        let (near_side, weight) = (wire.isochrone.copysign(seen.distance), 0.5 / seen.variance);
        for side in [near_side, -near_side].into_iter().take(1 + usize::from(wire.timed)) {
            let score = branch.score + (gain - weight * (side - seen.distance).powi(2)) as f32;
            if score > self.floor {
                self.offers.push(Offer {
                    score,
                    branch: index as u16,
                    wire: place,
                    side: side as f32,
                    z: seen.z as f32,
                });
                self.best_offer = self.best_offer.max(score);
                self.floor = self.floor.max(score - BEAM_DEPTH);
            }
        }
    }

    /// Grows a branch from each of the best offers, the likeliest first.
    #[inline(always)]
    fn take_offers(&mut self, wires: &Wires, branches: &[Branch], grown: &mut Vec<Branch>) {
        grown.clear();
        self.offers.retain(|offer| offer.score >= self.floor);
        self.offers.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        for index in 0..self.offers.len() {
            let Offer { score, branch, wire, side, z } = self.offers[index];
            let parent = &branches[usize::from(branch)];
            let recent = remembered(parent.recent, wire, side);
            // Branches that agree on their last two hits and their shape have the same future.
            if grown
                .iter()
                .any(|other| other.recent as u32 == recent as u32 && other.helix.agrees_with(&parent.helix))
            {
                continue;
            }
            let mut step = Step { wire, side, z, path: 0.0, matter: parent.coasted.matter as f32 };
            let mut helix = parent.helix;
            step.path = (parent.coasted.path
                + helix.advance(&wires[wire], &step, Leg::default(), parent.softness).0)
                as f32;
            if helix.curvature.abs() < TIGHTEST_CURVATURE && helix.tan_dip.abs() < STEEPEST_DIP {
                // Softness takes a root, and changes slowly once the first hits are in.
                let softness =
                    if self.round.is_multiple_of(4) || self.round < self.first_round + 2 * OPEN_ROUNDS {
                        helix.softness(SEARCH_PT_PER_CM)
                    } else {
                        parent.softness
                    };
                let step = self.record(step, parent.step);
                grown.push(Branch { helix, softness, coasted: Leg::default(), score, step, recent });
                if grown.len() == BEAM_WIDTH {
                    break;
                }
            }
        }
    }
}

fn remembered(recent: u64, wire: WireIndex, side: f32) -> u64 {
    recent << 16 | u64::from(wire) << 1 | u64::from(side < 0.0)
}

fn last_wire(recent: u64) -> WireIndex {
    recent as u16 >> 1
}
