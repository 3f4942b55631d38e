//! A score's bins as SVG plots.

use serde::{Deserialize, Serialize};

use super::{Bin, Counts, Summary};
use crate::chart::{Axis, LineChart, Series, Value};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plot {
    /// Fit for a file's stem.
    pub name: String,
    pub svg: String,
}

/// A curve's name, and its figure for a bin.
type Curve = (&'static str, fn(&Bin) -> Option<Value>);

/// A plot's name, title, y axis and curves.
const KINDS: [(&str, &str, &str, &[Curve]); 3] = [
    (
        "efficiency",
        "Particles found",
        "%",
        &[
            ("Found", |bin| percent(bin, |counts| (counts.found, counts.particles))),
            ("Whole", |bin| percent(bin, |counts| (counts.whole, counts.particles))),
        ],
    ),
    (
        "ghosts-and-clones",
        "Ghosts and clones",
        "Count",
        &[
            ("Ghosts in 100 tracks", |bin| percent(bin, |counts| (counts.ghosts, counts.tracks))),
            ("Clones for 100 particles", |bin| {
                bin.score.clones_per_particle.map(|clones| (100.0 * clones).into())
            }),
        ],
    ),
    (
        "pt-error",
        "pT error",
        "%",
        &[("Median", |bin| bin.score.median_pt_error.map(|error| (100.0 * error).into()))],
    ),
];

impl Summary {
    /// Every plot that has something to show.
    pub fn plots(&self) -> Vec<Plot> {
        let axes =
            [("pt", "pT", "pT (GeV/c)", &self.by_pt), ("tubes", "tube count", "Tubes", &self.by_tubes)];
        let plots = axes.into_iter().flat_map(|axis| KINDS.map(|kind| (axis, kind)));
        let plots = plots.filter_map(|((by, against, x_label, bins), (name, title, y_label, curves))| {
            let series = curves.iter().enumerate().map(|(colour, &(name, figure))| Series {
                name: name.into(),
                colour,
                points: bins.iter().filter_map(|bin| Some((middle(bin), figure(bin)?))).collect(),
            });
            let series: Vec<_> = series.filter(|series| !series.points.is_empty()).collect();
            let title = format!("{title} against {against}");
            let chart = LineChart { title, x: Axis::linear(x_label), y: Axis::linear(y_label), series };
            (!chart.series.is_empty()).then(|| Plot { name: format!("{name}-by-{by}"), svg: chart.svg() })
        });
        plots.collect()
    }
}

/// The last bin has no end, and is drawn a little past its start.
fn middle(bin: &Bin) -> f64 {
    bin.to.map_or(1.2 * bin.from, |to| bin.from.midpoint(to))
}

/// A share with Wilson's 68% interval, which stays honest at 0 and 100%.
fn percent(bin: &Bin, part_and_all: fn(Counts) -> (u64, u64)) -> Option<Value> {
    let (part, all) = Some(part_and_all(bin.score.counts)).filter(|&(_, all)| all > 0)?;
    let (part, all) = (part as f64, all as f64);
    let spread = (part * (all - part) / all + 0.25).sqrt();
    let [low, high] = [-spread, spread].map(|spread| 100.0 * (part + 0.5 + spread) / (all + 1.0));
    Some(Value { value: 100.0 * part / all, low, high })
}
