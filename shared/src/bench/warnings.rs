//! Reasons to doubt a row, each with its remedy.

use super::stats::Estimate;
use crate::report::Row;

const MAX_ERROR: f64 = 0.05;
const MAX_OUTLIERS: f64 = 0.1;
const MAX_OTHER_LOAD: f64 = 0.2;

pub fn about(row: &Row, estimate: &Estimate) -> Vec<String> {
    let hidden = row.samples.iter().any(|sample| sample.hidden);
    let busy = row.depends_on_host() && row.other_load.is_some_and(|load| load > MAX_OTHER_LOAD);
    let doubts = [
        (hidden, "the tab was hidden during some samples; keep it in view"),
        (busy, "other programs kept the CPU busy; close them"),
        (estimate.error() > MAX_ERROR, "the rate is known to no better than 5%; sample for longer"),
        (
            estimate.outliers > MAX_OUTLIERS,
            "over a tenth of the samples are outliers; leave the machine idle",
        ),
    ];
    doubts.into_iter().filter(|doubt| doubt.0).map(|doubt| doubt.1.into()).collect()
}
