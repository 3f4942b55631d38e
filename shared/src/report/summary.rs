//! The conclusions of a report.

use std::fmt;

use super::{Report, Row, Scope, SweepPoint, Task};
use crate::backend::{DeviceKind, Platform};

/// One row's rate over another's.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    pub row: &'a Row,
    pub against: &'a Row,
    pub ratio: f64,
    /// Half of the ratio's 95% confidence interval.
    pub error: f64,
}

impl<'a> Standing<'a> {
    /// `None` unless both rows have a rate for the same work.
    pub fn of(row: &'a Row, against: &'a Row) -> Option<Self> {
        let ratio = row.rate()?.value / against.rate()?.value;
        let error = ratio * row.error()?.hypot(against.error()?);
        (row.input.id == against.input.id).then_some(Self { row, against, ratio, error })
    }

    pub fn is_best(&self) -> bool {
        std::ptr::eq(self.row, self.against)
    }
}

/// As `91.2% ± 0.4%`, or `12.0 ± 0.3 times the rate`.
impl fmt::Display for Standing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_best() {
            return f.write_str("best");
        }
        if self.ratio >= 2.0 {
            return write!(f, "{:.1} ± {:.1} times the rate", self.ratio, self.error);
        }
        // Enough decimals for the error to show.
        let decimals = 1 + [1e-3, 1e-4].into_iter().filter(|&small| self.error < small).count();
        let error = (self.error * 100.0).max(0.001);
        write!(f, "{:.decimals$}% ± {error:.decimals$}%", self.ratio * 100.0)
    }
}

/// Where a GPU overtakes the fastest CPU row, end to end.
#[derive(Clone, Copy, Debug)]
pub struct Crossover<'a> {
    pub gpu: &'a Row,
    pub cpu: &'a Row,
    /// The least measured size from which the GPU stays ahead.
    pub size: Option<u64>,
}

impl fmt::Display for Crossover<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (task, gpu, cpu) = (self.gpu.workload, self.gpu.label(), self.cpu.label());
        write!(f, "{}: {gpu} ", task.title())?;
        match self.size {
            Some(1) => write!(f, "is ahead of the CPU ({cpu}) at every job size."),
            Some(size) => write!(f, "overtakes the CPU ({cpu}) at jobs of {size} {}.", task.units()),
            None => write!(f, "does not overtake the CPU ({cpu}) at any measured job size."),
        }
    }
}

fn fastest<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<&'a Row> {
    let rated = rows.filter_map(|row| Some((row, row.rate()?.value)));
    rated.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
}

impl Report {
    /// A row of this report over the best one for the same work.
    pub fn standing<'a>(&'a self, row: &'a Row) -> Option<Standing<'a>> {
        let peers = self.rows(row.workload, row.scope).filter(|peer| peer.input.id == row.input.id);
        Standing::of(row, fastest(peers)?)
    }

    /// The answer, in a sentence for each workload and WGSL platform: against CUDA, or without CUDA
    /// against the CPU. If no WGSL ran, the runner-up stands against the best.
    pub fn summary(&self) -> Vec<String> {
        Task::ALL.into_iter().flat_map(|task| self.sentences(task)).collect()
    }

    pub fn crossovers(&self) -> Vec<Crossover<'_>> {
        let gpus = self.results.iter().filter(|row| row.kind == DeviceKind::Gpu && !row.sweep.is_empty());
        let crossover = |gpu| {
            let Row { workload, scope, input, sweep, .. }: &Row = gpu;
            let cpus = self.rows(*workload, *scope).filter(|row| row.kind == DeviceKind::Cpu);
            let cpu = fastest(cpus.filter(|row| row.input.id == input.id && !row.sweep.is_empty()))?;
            // Past the end of its sweep the CPU is at its sustained rate.
            let ahead = |point: &&SweepPoint| {
                let same_size = cpu.sweep.iter().find(|other| other.size == point.size);
                Some(point.per_second) > same_size.map(|other| other.per_second).or(cpu.per_second)
            };
            let size = sweep.iter().rev().take_while(ahead).last().map(|point| point.size);
            Some(Crossover { gpu, cpu, size })
        };
        gpus.filter_map(crossover).collect()
    }

    fn rows(&self, task: Task, scope: Scope) -> impl Iterator<Item = &Row> {
        self.results.iter().filter(move |row| row.group() == (task, scope))
    }

    fn sentences(&self, task: Task) -> Vec<String> {
        const WGSL: [Platform; 2] = [Platform::WebGpu, Platform::Wgpu];
        let rows = || self.rows(task, Scope::Resident);
        let on = |platform| fastest(rows().filter(|row| row.platform == platform));
        let yardstick =
            on(Platform::Cuda).or_else(|| fastest(rows().filter(|row| !WGSL.contains(&row.platform))));
        let mut rivals: Vec<_> = WGSL.into_iter().filter_map(on).collect();
        if rivals.is_empty() {
            rivals.extend(fastest(rows().filter(|row| yardstick.is_some_and(|best| !row.same_device(best)))));
        }
        rivals.into_iter().filter_map(|row| Some(self.sentence(&Standing::of(row, yardstick?)?))).collect()
    }

    fn sentence(&self, resident: &Standing<'_>) -> String {
        let Standing { row, against, .. } = resident;
        let streamed = |like| self.rows(row.workload, Scope::EndToEnd).find(|row| row.same_device(like));
        let end_to_end = streamed(row).zip(streamed(against)).and_then(|(row, best)| Standing::of(row, best));
        let end_to_end =
            end_to_end.map(|standing| format!(", and {standing} end to end")).unwrap_or_default();
        let checks = match row.platform {
            Platform::Wgpu if row.flags.to_string().contains("checks=off") => " with its run-time checks off",
            Platform::Wgpu => " with its run-time checks on",
            _ => "",
        };
        let (title, ours, theirs) = (row.workload.title(), spoken(row), spoken(against));
        format!("{title}: {ours}{checks} reaches {resident} of {theirs} here{end_to_end}.")
    }
}

fn spoken(row: &Row) -> String {
    let name = match row.platform {
        Platform::Cuda => "CUDA",
        Platform::Wgpu => "native wgpu",
        Platform::WebGpu => "WebGPU",
        Platform::Cpu => "the CPU",
        Platform::Wasm => "WebAssembly",
        Platform::Reference => "the reference",
    };
    match row.label().split_once(", ") {
        Some((_, detail)) => format!("{name} ({detail})"),
        None => name.into(),
    }
}
