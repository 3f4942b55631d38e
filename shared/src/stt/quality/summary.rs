//! A finished score, as JSON and as a table.

use serde::{Deserialize, Serialize};

use crate::table::{Cell, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub particles: u64,
    pub tracks: u64,
    pub found: u64,
    pub whole: u64,
    pub ghosts: u64,
    pub clones: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.particles += other.particles;
        self.tracks += other.tracks;
        self.found += other.found;
        self.whole += other.whole;
        self.ghosts += other.ghosts;
        self.clones += other.clones;
    }
}

/// Counts and their ratios. A ratio is absent where there was nothing to count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    #[serde(flatten)]
    pub counts: Counts,
    pub found_share: Option<f64>,
    pub whole_share: Option<f64>,
    /// Of all tracks.
    pub ghost_share: Option<f64>,
    pub clones_per_particle: Option<f64>,
    /// Of |fitted pT / true pT - 1|, over the found particles whose momentum is known.
    pub median_pt_error: Option<f64>,
}

impl Score {
    pub(super) fn new(counts: Counts, median_pt_error: Option<f64>) -> Self {
        let ratio = |part: u64, all: u64| (all > 0).then(|| part as f64 / all as f64);
        Self {
            counts,
            found_share: ratio(counts.found, counts.particles),
            whole_share: ratio(counts.whole, counts.particles),
            ghost_share: ratio(counts.ghosts, counts.tracks),
            clones_per_particle: ratio(counts.clones, counts.particles),
            median_pt_error,
        }
    }
}

/// Particles fall in a bin by their true pT or tube count, tracks and ghosts by their own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bin {
    pub from: f64,
    /// Where the next bin starts.
    pub to: Option<f64>,
    #[serde(flatten)]
    pub score: Score,
}

impl Bin {
    fn pt_label(&self) -> String {
        self.to.map_or(format!("{}+", self.from), |to| format!("{}-{to}", self.from))
    }

    fn tubes_label(&self) -> String {
        self.to.map_or(format!("{}+", self.from), |to| format!("{}-{}", self.from, to - 1.0))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format_version: u32,
    pub events: u64,
    #[serde(flatten)]
    pub overall: Score,
    /// In GeV/c. Empty where the truth has no momenta.
    pub by_pt: Vec<Bin>,
    pub by_tubes: Vec<Bin>,
}

impl Summary {
    pub const FORMAT_VERSION: u32 = 1;

    /// The overall score, then every bin that holds anything.
    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "Selection",
            "Particles",
            "Found %",
            "Whole %",
            "Clones each",
            "pT error %",
            "Tracks",
            "Ghosts %",
        ]);
        let by_pt = self.by_pt.iter().map(|bin| (format!("pT {} GeV/c", bin.pt_label()), bin.score));
        let by_tubes = self.by_tubes.iter().map(|bin| (format!("{} tubes", bin.tubes_label()), bin.score));
        let filled = by_pt.chain(by_tubes).filter(|(_, score)| score.counts != Counts::default());
        let percent = |share: Option<f64>| {
            Cell::number(share.map_or(String::new(), |share| format!("{:.1}", 100.0 * share)))
        };
        for (selection, score) in [("All".to_owned(), self.overall)].into_iter().chain(filled) {
            table.row([
                Cell::from(selection),
                Cell::from(score.counts.particles),
                percent(score.found_share),
                percent(score.whole_share),
                Cell::number(
                    score.clones_per_particle.map_or(String::new(), |clones| format!("{clones:.3}")),
                ),
                percent(score.median_pt_error),
                Cell::from(score.counts.tracks),
                percent(score.ghost_share),
            ]);
        }
        table
    }
}
