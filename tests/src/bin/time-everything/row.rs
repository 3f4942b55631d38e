//! One feature through one door: its runs, its cells, and whether it grows faster than its input.

use std::{
    cmp,
    time::{Duration, Instant},
};

use warpmark_shared::{chart::si, table::Cell};

use crate::Usage;

pub const COLUMNS: [&str; 12] = [
    "door",
    "feature",
    "usual input",
    "first",
    "tiny",
    "usual",
    "10x",
    "CPU 10x",
    "MB tiny",
    "MB usual",
    "MB 10x",
    "grows",
];
const MOST_RUNS: usize = 5;
/// No run of a size starts after this long.
const REPEAT_FOR: Duration = Duration::from_millis(300);
/// Ten times the input may cost this many times more.
const ALLOWED_GROWTH: f64 = 15.0;
const CONFIRMATIONS: usize = 2;
/// Differences below these are noise.
const LEAST_SECONDS: f64 = 0.02;
const LEAST_BYTES: f64 = 16e6;
/// A browser's memory wanders by about this share of itself, whatever the page does.
const MEMORY_NOISE: f64 = 0.05;

pub struct Row {
    first: Duration,
    /// The quickest run of each size.
    runs: Vec<Usage>,
}

impl Row {
    pub fn measure(counts: &[u64], run: impl Fn(u64) -> Usage) -> Self {
        let quickest = |count| {
            let start = Instant::now();
            let turns = (0..MOST_RUNS).take_while(|&turn| turn == 0 || start.elapsed() < REPEAT_FOR);
            turns.map(|_| run(count)).min_by_key(|usage| usage.time).unwrap()
        };
        let first = run(counts[0]).time;
        let mut row = Self { first, runs: counts.iter().copied().map(quickest).collect() };
        // A long run is made only once, and the system may have stalled it. Real growth shows every time.
        for _ in 0..CONFIRMATIONS {
            if row.growth().contains(&"time") {
                row.runs[2] = cmp::min_by_key(row.runs[2], run(counts[2]), |usage| usage.time);
            }
        }
        row
    }

    /// What grows faster than the input. The tiny run stands for the fixed cost.
    pub fn growth(&self) -> Vec<&'static str> {
        let [tiny, usual, large] = self.runs[..] else { return Vec::new() };
        let grows = |of: fn(Usage) -> f64, least: f64| {
            of(large) - of(tiny) > ALLOWED_GROWTH * (of(usual) - of(tiny)).max(least)
        };
        // Other work on the machine stretches the wall time alone.
        let clocks: [fn(Usage) -> f64; 2] =
            [|usage| usage.time.as_secs_f64(), |usage| usage.cpu.as_secs_f64()];
        let time = clocks.into_iter().all(|clock| grows(clock, LEAST_SECONDS)).then_some("time");
        let noise = LEAST_BYTES.max(MEMORY_NOISE * tiny.peak_bytes as f64);
        time.into_iter().chain(grows(|usage| usage.peak_bytes as f64, noise).then_some("memory")).collect()
    }

    pub fn cells(&self) -> Vec<Cell> {
        let seconds = |time: Duration| Cell::number(si(time.as_secs_f64(), "s"));
        let sizes = [0, 1, 2].map(|size| self.runs.get(size));
        let mut cells = vec![seconds(self.first)];
        cells.extend(sizes.map(|run| run.map(|run| seconds(run.time)).into()));
        cells.push(sizes[2].map(|run| seconds(run.cpu)).into());
        cells.extend(sizes.map(|run| run.map(|run| run.peak_bytes / 1_000_000).into()));
        cells.push(self.growth().join(", ").into());
        cells
    }
}

#[test]
fn only_growth_beyond_the_inputs_is_flagged() {
    let growth = |millis: fn(u64) -> u64, megabytes: fn(u64) -> u64| {
        let row = Row::measure(&[0, 10, 100], |count| {
            let time = Duration::from_millis(2000 + millis(count));
            Usage { time, cpu: time, peak_bytes: (500 + megabytes(count)) << 20 }
        });
        row.growth()
    };
    assert_eq!(growth(|count| 50 * count, |count| 9 * count), [""; 0]);
    assert_eq!(growth(|count| count * count, |_| 0), ["time"]);
    assert_eq!(growth(|_| 0, |count| count * count), ["memory"]);
}

#[test]
fn a_stall_is_not_taken_for_growth() {
    let stalls = std::cell::RefCell::new(0..MOST_RUNS);
    let row = Row::measure(&[0, 10, 100], |count| {
        let stalled = count == 100 && stalls.borrow_mut().next().is_some();
        let time = Duration::from_millis(count * if stalled { 500 } else { 50 });
        Usage { time, cpu: time, peak_bytes: 0 }
    });
    assert_eq!(row.growth(), [""; 0]);
}
