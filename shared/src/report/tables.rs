//! A report as people and spreadsheets read it.

use std::collections::BTreeSet;

use super::{Document, Machine, Report, Row, Skipped, Task};
use crate::{
    chart::si,
    table::{Cell, Table},
};

fn figure(value: Option<f64>, show: impl Fn(f64) -> String) -> Cell {
    value.map(|value| Cell::Number(show(value))).into()
}

fn seconds(value: Option<f64>) -> Cell {
    figure(value.filter(|&value| value > 0.0), |value| si(value, "s"))
}

pub(super) fn percent(share: Option<f64>) -> Cell {
    figure(share, |share| match share * 100.0 {
        ..0.005 => "<0.01%".into(),
        small @ ..0.095 => format!("{small:.2}%"),
        large => format!("{large:.1}%"),
    })
}

pub(super) fn rate(task: Task, per_second: Option<f64>) -> Cell {
    figure(per_second, |per_second| task.rate(per_second))
}

impl Report {
    /// All that a reader needs, ending with the answer. `sweeps` adds the rate at every job size.
    pub fn document(&self, sweeps: bool) -> Document {
        let mut document = Document::default();
        self.body(&mut document, sweeps);
        document.lines(self.summary());
        document
    }

    /// One self-contained page, with the answer and the charts first.
    pub fn html(&self) -> String {
        let mut document = Document::default();
        document.lines(self.summary());
        document.charts(self.charts());
        self.body(&mut document, true);
        document.html("warpmark benchmark")
    }

    /// A line for each row and for each thing skipped, with plain numbers in base units.
    pub fn csv(&self) -> String {
        const COLUMNS: &str = "workload platform device note scope threads verified per_second low high spread \
            samples of_best hits_per_second joules_per_unit latency compile first_run upload kernel download \
            batch flags input input_id";
        let mut table = Table::new(COLUMNS.split_whitespace());
        for row in &self.results {
            let number = |value| figure(value, |value| value.to_string());
            let (interval, times) = (row.interval, row.times);
            table.row([
                row.workload.name().into(),
                row.platform.name().into(),
                (&row.device).into(),
                row.warnings.join(". ").into(),
                row.scope.name().into(),
                row.threads.into(),
                row.verified.into(),
                number(row.per_second),
                number(interval.map(|interval| interval.low)),
                number(interval.map(|interval| interval.high)),
                number(interval.map(|interval| interval.spread)),
                row.samples.len().into(),
                number(self.standing(row).map(|standing| standing.ratio)),
                number(row.hits_per_second),
                number(row.joules_per_unit),
                number(row.latency()),
                number(times.map(|times| times.compile)),
                number(times.map(|times| times.first_run)),
                number(times.map(|times| times.upload)),
                number(times.map(|times| times.kernel)),
                number(times.map(|times| times.download)),
                times.map(|times| times.batch).into(),
                row.flags.to_string().into(),
                (&row.input.name).into(),
                (&row.input.id).into(),
            ]);
        }
        for skipped in &self.skipped {
            let Skipped { workload, platform, device, .. } = skipped;
            table.row([
                workload.map(Task::name).into(),
                platform.name().into(),
                device.as_ref().into(),
                skipped.to_string().into(),
            ]);
        }
        table.csv()
    }

    fn body(&self, document: &mut Document, sweeps: bool) {
        let Machine { os, cpu, threads, browser, .. } = self.machine.clone();
        let facts = [os, cpu, threads.map(|threads| format!("{threads} threads")), browser];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        document.heading(format!("warpmark {} on {}", self.version, facts.join(", ")));
        let drivers = self.devices.iter().filter(|device| !device.driver.is_empty());
        document.lines(
            drivers.map(|device| format!("{}: {}, driver {}", device.platform, device.name, device.driver)),
        );
        document.lines(self.skipped.iter().map(Skipped::to_string));
        document.table(self.results.iter().filter(|row| row.times.is_some()).map(phases));

        for rows in self.results.chunk_by(|a, b| a.workload == b.workload) {
            let inputs: BTreeSet<_> = rows.iter().map(|row| row.input.name.as_str()).collect();
            document.heading(format!(
                "{}, on {}",
                rows[0].workload.title(),
                Vec::from_iter(inputs).join(" and ")
            ));
            if sweeps {
                sweep_table(document, rows);
            }
            document.table(rows.iter().map(|row| self.rates(row)));
            document.lines(warnings(rows));
        }
        document.lines(self.crossovers().iter().map(ToString::to_string));
    }

    fn rates(&self, row: &Row) -> [(&'static str, Cell); 12] {
        let task = row.workload;
        [
            ("scope", row.scope.name().into()),
            ("platform", row.label().into()),
            ("device", (&row.device).into()),
            ("rate", rate(task, row.per_second)),
            ("± (95%)", percent(row.error())),
            ("spread", percent(row.interval.map(|interval| interval.spread))),
            ("samples", row.samples.len().into()),
            ("hits/s", figure(row.hits_per_second, |hits| si(hits, ""))),
            ("energy", figure(row.joules_per_unit, |joules| format!("{}/{}", si(joules, "J"), task.unit()))),
            ("latency", seconds(row.latency())),
            ("check", if row.verified { "verified" } else { "WRONG" }.into()),
            ("of best", self.standing(row).map(Cell::number).into()),
        ]
    }
}

fn phases(row: &Row) -> [(&'static str, Cell); 10] {
    let times = row.times.unwrap_or_default();
    [
        ("workload", row.workload.name().into()),
        ("platform", row.label().into()),
        ("compile", seconds(Some(times.compile))),
        ("first run", seconds(Some(times.first_run))),
        ("batch", times.batch.into()),
        ("upload", seconds(Some(times.upload))),
        ("kernel", seconds(Some(times.kernel))),
        ("download", seconds(Some(times.download))),
        ("timer", if times.gpu_timer { "GPU" } else { "host" }.into()),
        ("flags", format!("{}{}", row.flags, if row.loaded { " (loaded)" } else { "" }).into()),
    ]
}

fn sweep_table(document: &mut Document, rows: &[Row]) {
    let sizes: BTreeSet<_> = rows.iter().flat_map(|row| &row.sweep).map(|point| point.size).collect();
    document.table(sizes.into_iter().map(|size| {
        let cell = move |row: &Row| {
            let point = row.sweep.iter().find(|point| point.size == size);
            (row.label(), rate(row.workload, point.map(|point| point.per_second)))
        };
        let swept = rows.iter().filter(|row| !row.sweep.is_empty());
        [("job size".to_owned(), size.into())].into_iter().chain(swept.map(cell))
    }));
}

/// Each warning once, with the rows that it is about.
fn warnings(rows: &[Row]) -> Vec<String> {
    let distinct: BTreeSet<_> = rows.iter().flat_map(|row| &row.warnings).collect();
    let line = |warning: &String| {
        let about = rows.iter().filter(|row| row.warnings.contains(warning));
        let about: Vec<_> = about.map(|row| format!("{} {}", row.scope.name(), row.label())).collect();
        let about = if about.len() == rows.len() { "every row".into() } else { about.join("; ") };
        format!("Warning: {warning} ({about})")
    };
    distinct.into_iter().map(line).collect()
}
