//! Whether two reports differ by more than two runs of one build would.
//!
//! Samples of one run share its clocks, its memory layout and its neighbours, so a test on them alone
//! finds a difference between almost any two runs. Each log rate is therefore given a drift on top of
//! its samples' whole spread, and the z-test is corrected for the number of rows.

use std::f64::consts::SQRT_2;

use serde::Serialize;
use statrs::function::erf::erfc_inv;

use super::{Report, Row, Scope, Task, tables};
use crate::{
    backend::{DeviceKind, Platform},
    table::{Cell, Table},
};

/// The chance that any row of an unchanged build is called faster or slower.
const SIGNIFICANCE: f64 = 0.05;
/// The least drift, as a standard deviation, of a GPU's own timers.
const GPU_DRIFT: f64 = 0.005;
/// The same for one host thread. Runs on a shared server spread by about this times the root of the threads.
const THREAD_DRIFT: f64 = 0.04;
const MOST_DRIFTING_THREADS: usize = 16;
/// Copying events to a GPU drifts as this many threads do.
const COPYING_THREADS: usize = 3;
/// Other programs slow a run to about the share of the CPU that they leave. This much of that is drift.
const LOAD_DRIFT: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Faster,
    Slower,
    NoDifference,
    /// The inputs differ, so the rates say nothing about each other.
    DifferentWork,
    /// The new run gave a wrong result, or its device failed.
    Broken,
    OnlyOld,
    OnlyNew,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::NoDifference => "no difference",
            Self::DifferentWork => "different work",
            Self::Broken => "broken",
            Self::OnlyOld => "only in old",
            Self::OnlyNew => "only in new",
        }
    }

    pub fn is_regression(self) -> bool {
        matches!(self, Self::Slower | Self::Broken)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub workload: Task,
    pub scope: Scope,
    pub platform: Platform,
    pub label: String,
    pub old: Option<f64>,
    pub new: Option<f64>,
    /// The new rate over the old, less 1.
    pub change: Option<f64>,
    /// The least slowdown that would have counted.
    pub detectable: Option<f64>,
    pub verdict: Verdict,
    /// What else differs between the two rows.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub changes: Vec<Change>,
}

impl Comparison {
    /// A change under the share `threshold` is no difference, however certain.
    pub fn new(old: &Report, new: &Report, threshold: f64) -> Self {
        let mut unpaired: Vec<_> = new.results.iter().collect();
        let mut pairs: Vec<_> = old.results.iter().map(|row| (row, None)).collect();
        for matches in [Row::same_device, same_role] {
            for (row, partner) in pairs.iter_mut().filter(|pair| pair.1.is_none()) {
                let found =
                    unpaired.iter().position(|other| other.group() == row.group() && matches(row, other));
                *partner = found.map(|index| unpaired.remove(index));
            }
        }
        let tests = pairs.iter().filter(|pair| pair.1.is_some()).count().max(1);
        let critical = SQRT_2 * erfc_inv(SIGNIFICANCE / tests as f64);

        let change = |(row, partner): (&Row, Option<&Row>)| match partner {
            Some(partner) => judge(row, partner, critical, threshold),
            None => {
                let mut failures = new.skipped.iter().filter(|skipped| skipped.failed);
                let broken =
                    failures.any(|it| (it.platform, it.workload) == (row.platform, Some(row.workload)));
                Change {
                    old: row.per_second,
                    ..blank(row, if broken { Verdict::Broken } else { Verdict::OnlyOld })
                }
            }
        };
        let added =
            unpaired.into_iter().map(|row| Change { new: row.per_second, ..blank(row, Verdict::OnlyNew) });
        Self { changes: pairs.into_iter().map(change).chain(added).collect() }
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "workload",
            "scope",
            "platform",
            "old",
            "new",
            "change",
            "detectable",
            "verdict",
            "note",
        ]);
        for change in &self.changes {
            table.row([
                change.workload.name().into(),
                change.scope.name().into(),
                (&change.label).into(),
                tables::rate(change.workload, change.old),
                tables::rate(change.workload, change.new),
                change.change.map(|share| Cell::Number(format!("{:+.1}%", share * 100.0))).into(),
                tables::percent(change.detectable),
                change.verdict.name().into(),
                (&change.note).into(),
            ]);
        }
        table
    }
}

/// Rows of two machines that stand in the same place of their tables.
fn same_role(old: &Row, new: &Row) -> bool {
    let role = |row: &Row| (row.platform, row.kind, row.kind == DeviceKind::Cpu && row.threads == Some(1));
    role(old) == role(new)
}

fn blank(row: &Row, verdict: Verdict) -> Change {
    let (workload, scope, platform, label) = (row.workload, row.scope, row.platform, row.label());
    let note = String::new();
    Change {
        workload,
        scope,
        platform,
        label,
        old: None,
        new: None,
        change: None,
        detectable: None,
        verdict,
        note,
    }
}

fn judge(old: &Row, new: &Row, critical: f64, threshold: f64) -> Change {
    let unranked = |verdict| Change {
        old: old.per_second,
        new: new.per_second,
        note: note(old, new),
        ..blank(new, verdict)
    };
    let (before, after) = match (old.rate(), new.rate()) {
        (_, None) => return unranked(Verdict::Broken),
        (None, _) => return unranked(Verdict::OnlyNew),
        _ if old.input.id != new.input.id => return unranked(Verdict::DifferentWork),
        (Some(before), Some(after)) => (before.value, after.value),
    };
    let bound = critical * uncertainty(old).hypot(uncertainty(new));
    let (ratio, detectable) = (after / before, (1.0 - (-bound).exp()).max(threshold));
    let verdict = if ratio < 1.0 - detectable {
        Verdict::Slower
    } else if ratio > bound.exp().max(1.0 + threshold) {
        Verdict::Faster
    } else {
        Verdict::NoDifference
    };
    Change { change: Some(ratio - 1.0), detectable: Some(detectable), ..unranked(verdict) }
}

/// The standard deviation of a row's log rate from run to run.
fn uncertainty(row: &Row) -> f64 {
    // What moves samples within a second may stay for a whole run the next time.
    let spread = row.interval.map_or(0.0, |interval| interval.spread);
    let threads = row.threads.unwrap_or(if row.workload == Task::Stt { COPYING_THREADS } else { 1 });
    let least = THREAD_DRIFT * (threads.min(MOST_DRIFTING_THREADS) as f64).sqrt();
    let drift = match row.depends_on_host() {
        true => least.max(-LOAD_DRIFT * (1.0 - row.other_load.unwrap_or(0.0)).max(0.01).ln()),
        false => GPU_DRIFT,
    };
    spread.hypot(drift)
}

fn note(old: &Row, new: &Row) -> String {
    let describe = |row: &Row| {
        let input = format!("{} ({})", row.input.name, row.input.id);
        [
            if old.input.id == new.input.id { String::new() } else { input },
            row.device.clone(),
            row.label(),
            row.flags.to_string(),
        ]
    };
    let differences = describe(old).into_iter().zip(describe(new)).filter(|(old, new)| old != new);
    differences.map(|(old, new)| format!("{old} → {new}")).collect::<Vec<_>>().join("; ")
}
