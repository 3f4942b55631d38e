//! From the automaton's tracklets to fitted tracks.
//!
//! Two neighbouring hits seed a trail, which a Kalman filter follows both ways through tracklets,
//! clusters and gaps. Trails of one particle are then joined, and each is fitted afresh.

mod curler;
mod fit;
mod follow;
mod gap;
mod helix;
mod join;
mod score;
mod seed;
mod spiral;
mod track;
mod trail;
mod wires;

use serde::{Deserialize, Serialize};

pub use self::track::{Fit, Track};
use self::{
    follow::Follower,
    trail::Trail,
    wires::{Wire, WireIndex, Wires},
};
use super::{Reading, Solved, physics};

/// The search expects the scattering of a weak field, whatever the real one. PANDA also runs at 1 T,
/// and so a wrong field scales the momenta but loses no track.
const SEARCH_PT_PER_CM: f64 = 1.2 * physics::GEV_PER_TESLA_CM;
/// A helix has five parameters.
const FEWEST_TUBES: usize = 5;
/// The scores at which a trail is kept, stops its tubes from seeding, and claims its readings: those
/// of about four, five and a dozen good hits.
const KEPT: f32 = 3.0;
const CREDIBLE: f32 = 5.0;
const CERTAIN: f32 = 30.0;
/// Of a trail's hits, this share must be in no better trail. A photon's pair starts out side by side.
const OWN_SHARE: f32 = 0.4;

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
    wires: Wires,
    follower: Follower,
    /// By fired tube: some trail or spiral has it.
    taken: Vec<bool>,
    trails: Vec<Trail>,
}

impl Finder {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// The tracks of one event, the surest first. `readings` may come in any order, with repeats, or
    /// not at all.
    pub fn find(&mut self, solved: Solved<'_>, readings: impl IntoIterator<Item = Reading>) -> Vec<Track> {
        self.wires.load(solved, readings);
        self.taken.clear();
        self.taken.resize(solved.tubes.len(), false);
        let spirals = spiral::find(&self.wires, &mut self.taken);
        self.search();
        self.drop_copies();
        join::end_to_end(&mut self.trails);
        curler::gather_turns(&mut self.trails, &self.wires);

        let Self { options: Options { field }, wires, taken, trails, .. } = self;
        // Capped so that no momentum overflows.
        let pt_per_cm = f64::from(field.abs().min(1e20)) * physics::GEV_PER_TESLA_CM;
        let fitted = trails.drain(..).filter_map(|mut trail| {
            // A filter knows most at its last hit, so it runs against the flight.
            if trail.runs_with_flight() {
                trail.reverse();
            }
            trail.refit(wires, pt_per_cm.max(SEARCH_PT_PER_CM / 4.0));
            trail.track(wires, pt_per_cm, *field)
        });
        let spirals = spirals.iter().filter(|spiral| {
            let shared = spiral.wires.iter().filter(|&&wire| taken[usize::from(wires[wire].hit)]);
            2 * shared.count() <= spiral.wires.len()
        });
        let tracks = fitted.chain(spirals.map(|spiral| spiral.track(wires, pt_per_cm)));
        tracks.filter(|track| track.tubes.len() >= FEWEST_TUBES).collect()
    }

    /// Grows a trail from every hit that no trail has passed yet.
    fn search(&mut self) {
        let Self { wires, follower, taken, trails, .. } = self;
        follower.start_event(wires.all.iter().map(|wire| taken[usize::from(wire.hit)]));
        // Tracklets make the surest seeds, and axial tubes need no z. Within a round the outer layers
        // go first, where tracks have spread apart.
        let round_of = |wire: &Wire| if wire.skewed { 2 } else { u8::from(wire.tracklet_size < 3) };
        for round in 0..3 {
            for seed in
                (0..wires.all.len() as WireIndex).rev().filter(|&seed| round_of(&wires[seed]) == round)
            {
                if std::mem::replace(&mut taken[usize::from(wires[seed].hit)], true) {
                    continue;
                }
                let Some(trail) = seed::grow(follower, wires, seed, taken).filter(|trail| trail.score > KEPT)
                else {
                    continue;
                };
                for step in &trail.steps {
                    taken[usize::from(wires[step.wire].hit)] |= trail.score > CREDIBLE;
                    follower.claimed[usize::from(step.wire)] |= trail.score > CERTAIN;
                }
                trails.push(trail);
            }
        }
    }

    /// Keeps the best trails, and of the rest those that stand on enough tubes of their own.
    fn drop_copies(&mut self) {
        let Self { wires, taken, trails, .. } = self;
        trails.sort_by(|a, b| b.score.total_cmp(&a.score));
        taken.fill(false);
        trails.retain(|trail| {
            let hits = || trail.steps.iter().map(|step| usize::from(wires[step.wire].hit));
            let own = hits().filter(|&hit| !taken[hit]).count();
            let keep = own >= seed::FEWEST_HITS && own as f32 >= OWN_SHARE * trail.steps.len() as f32;
            hits().for_each(|hit| taken[hit] |= keep);
            keep
        });
    }
}
