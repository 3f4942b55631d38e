//! Scores tracks against truth, by PandaRoot's rules.
//!
//! | Term | Meaning |
//! |---|---|
//! | Particle | One with more than 5 distinct tubes; others are not looked for |
//! | Found | A track has over 70% of its tubes from that particle |
//! | Whole | Found, by a track that also holds 70% of the particle's tubes |
//! | Ghost | A track that no particle fills to over 70% |
//! | Clone | Each further track of a particle already found |

mod errors;
mod plots;
mod summary;

use serde::{Deserialize, Serialize};

use self::errors::Errors;
pub use self::{
    plots::Plot,
    summary::{Bin, Counts, Score, Summary},
};
use super::{HitEvent, TubeId, tracks::Track};

const FEWEST_TUBES: usize = 6;
const SHARE: f64 = 0.7;
/// Where each bin starts. The last one has no end.
const PT_EDGES: [f64; 8] = [0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0];
const TUBE_EDGES: [f64; 8] = [0.0, 6.0, 10.0, 15.0, 20.0, 25.0, 30.0, 50.0];

/// A running score, of a fixed size however many events it has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    events: u64,
    has_truth: bool,
    overall: Tally,
    by_pt: [Tally; PT_EDGES.len()],
    by_tubes: [Tally; TUBE_EDGES.len()],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tally {
    counts: Counts,
    pt_errors: Errors,
}

/// How one particle fared.
#[derive(Default)]
struct Outcome<'a> {
    tubes: usize,
    matches: u64,
    /// The matching track with the most of its tubes, and how many that is.
    best: Option<(usize, &'a Track)>,
}

impl Quality {
    /// Scores one event. A hit with no particle counts as noise.
    pub fn add(&mut self, event: &HitEvent, tracks: &[Track]) {
        self.events += 1;
        let mut truth: Vec<_> = event.hits.iter().filter_map(|hit| Some((hit.tube, hit.particle?))).collect();
        self.has_truth |= !truth.is_empty();
        truth.sort_unstable();
        truth.dedup();
        let mut outcomes = std::collections::BTreeMap::<i64, Outcome<'_>>::new();
        truth.iter().for_each(|&(_, particle)| outcomes.entry(particle).or_default().tubes += 1);

        for track in tracks {
            let owner = main_particle(&truth, track)
                .filter(|&(common, _)| common as f64 > SHARE * track.tubes.len() as f64);
            if let Some((common, particle)) = owner {
                let outcome = outcomes.entry(particle).or_default();
                outcome.matches += 1;
                if outcome.best.is_none_or(|(most, _)| common > most) {
                    outcome.best = Some((common, track));
                }
            }
            let counts = Counts { tracks: 1, ghosts: owner.is_none().into(), ..Counts::default() };
            self.record(track.pt.map(f64::from), track.tubes.len(), counts, None);
        }

        for (id, outcome) in outcomes.into_iter().filter(|(_, outcome)| outcome.tubes >= FEWEST_TUBES) {
            let counts = Counts {
                particles: 1,
                found: outcome.best.is_some().into(),
                whole: outcome
                    .best
                    .is_some_and(|(most, _)| most as f64 >= SHARE * outcome.tubes as f64)
                    .into(),
                clones: outcome.matches.saturating_sub(1),
                ..Counts::default()
            };
            let particle = event.particles.iter().find(|particle| particle.id == id);
            let pt = particle.map(|particle| f64::from(particle.momentum[0].hypot(particle.momentum[1])));
            // A track too straight to have a pT is as wrong as can be, rather than left out.
            let error = pt.zip(outcome.best).map(|(pt, (_, track))| {
                track.pt.map_or(f64::INFINITY, |fitted| (f64::from(fitted) / pt - 1.0).abs())
            });
            self.record(pt, outcome.tubes, counts, error);
        }
    }

    /// Adds the events that another thread has scored.
    pub fn merge(&mut self, other: &Self) {
        self.events += other.events;
        self.has_truth |= other.has_truth;
        let ours = [&mut self.overall].into_iter().chain(&mut self.by_pt).chain(&mut self.by_tubes);
        for (ours, theirs) in
            ours.zip([&other.overall].into_iter().chain(&other.by_pt).chain(&other.by_tubes))
        {
            ours.counts += theirs.counts;
            ours.pt_errors.merge(&theirs.pt_errors);
        }
    }

    /// Some hit has had a particle. Without one, the score means nothing.
    pub fn has_truth(&self) -> bool {
        self.has_truth
    }

    pub fn summary(&self) -> Summary {
        let score = |tally: &Tally| Score::new(tally.counts, tally.pt_errors.median());
        let bins = |edges: &[f64], tallies: &[Tally]| -> Vec<Bin> {
            let bin = |at: usize| Bin {
                from: edges[at],
                to: edges.get(at + 1).copied(),
                score: score(&tallies[at]),
            };
            (0..edges.len()).map(bin).collect()
        };
        let has_momenta = self.by_pt.iter().any(|tally| tally.counts.particles > 0);
        Summary {
            format_version: Summary::FORMAT_VERSION,
            events: self.events,
            overall: score(&self.overall),
            by_pt: if has_momenta { bins(&PT_EDGES, &self.by_pt) } else { Vec::new() },
            by_tubes: bins(&TUBE_EDGES, &self.by_tubes),
        }
    }

    fn record(&mut self, pt: Option<f64>, tubes: usize, counts: Counts, pt_error: Option<f64>) {
        let bin = |edges: &[f64], value: f64| edges[1..].partition_point(|&edge| edge <= value);
        let by_tubes = &mut self.by_tubes[bin(&TUBE_EDGES, tubes as f64)];
        let by_pt = pt.map(|pt| &mut self.by_pt[bin(&PT_EDGES, pt)]);
        for tally in [&mut self.overall, by_tubes].into_iter().chain(by_pt) {
            tally.counts += counts;
            pt_error.into_iter().for_each(|error| tally.pt_errors.add(error));
        }
    }
}

/// How many of the track's tubes its main particle fired, and that particle. A tie goes to the higher id.
fn main_particle(truth: &[(TubeId, i64)], track: &Track) -> Option<(usize, i64)> {
    let particles_in = |&tube: &TubeId| {
        truth[truth.partition_point(|hit| hit.0 < tube)..].iter().take_while(move |hit| hit.0 == tube)
    };
    let mut particles: Vec<_> = track.tubes.iter().flat_map(particles_in).map(|hit| hit.1).collect();
    particles.sort_unstable();
    particles.chunk_by(i64::eq).map(|run| (run.len(), run[0])).max()
}
