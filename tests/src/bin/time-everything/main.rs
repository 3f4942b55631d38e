//! Times each feature through each interface, on three sizes of input. `cargo xtask time` starts it.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod command_line;
mod feature;
mod inputs;
mod page;
mod row;
mod server;
mod usage;

use std::{
    env,
    hash::{BuildHasher, RandomState},
    panic::{AssertUnwindSafe, catch_unwind},
    process::ExitCode,
    time::Instant,
};

use feature::Feature;
use inputs::Inputs;
use row::Row;
use usage::Usage;
use warpmark_shared::{backend::DeviceKind, table::Table};
use warpmark_tests::Served;

/// An interface to the product. Its methods panic if the product fails.
trait Door {
    fn offers(&self, feature: Feature) -> bool;

    /// The sizes of input to try.
    fn counts(&self, feature: Feature, gpu: bool) -> Vec<u64> {
        feature.counts(gpu)
    }

    /// Comes before a feature's first run.
    fn prepare(&self, _: Feature) {}

    /// Runs `feature` on `count` headers, nonces or events, and checks that it ended well.
    fn run(&self, feature: Feature, count: u64, inputs: &Inputs) -> Usage;
}

/// Opens a door, or says that it skipped.
type Opener = fn() -> Option<Box<dyn Door>>;

// The command line is first, because a child's peak memory starts at this process's own.
const DOORS: [(&str, Opener); 5] = [
    ("cli", || Some(Box::new(command_line::CommandLine))),
    ("server", || Some(Box::new(Served::start()))),
    ("page/server", || page::open("server")),
    ("page/wasm", || page::open("wasm")),
    ("page/webgpu", || page::open("webgpu")),
];

fn main() -> ExitCode {
    let start = Instant::now();
    let Some((seed, doors, features)) = arguments() else {
        let (doors, features) = (DOORS.map(|door| door.0), Feature::ALL.map(Feature::name));
        eprintln!("usage: time-everything [--seed N] [{}].. [{}]..", doors.join("|"), features.join("|"));
        return ExitCode::from(2);
    };
    let devices = Served::start().devices().devices;
    let gpu = devices.iter().any(|device| device.kind == DeviceKind::Gpu);
    let inputs = Inputs::new(seed);
    let (mut table, mut all_well) = (Table::new(row::COLUMNS), true);
    for (name, open) in doors {
        let door = catch_unwind(open);
        let Ok(Some(door)) = door else {
            all_well &= door.is_ok();
            table.row([name.into(), if door.is_ok() { "skipped" } else { "FAILED" }.into()]);
            continue;
        };
        for &feature in features.iter().filter(|&&feature| door.offers(feature)) {
            let counts = door.counts(feature, gpu);
            let row = catch_unwind(AssertUnwindSafe(|| {
                door.prepare(feature);
                Row::measure(&counts, |count| door.run(feature, count, &inputs))
            }));
            all_well &= row.as_ref().is_ok_and(|row| row.growth().is_empty());
            let usual = counts.get(1).map(|count| format!("{count} {}", feature.unit()));
            let figures = row.map_or_else(|_| vec!["FAILED".into()], |row| row.cells());
            table.row([name.into(), feature.name().into(), usual.into()].into_iter().chain(figures));
            eprintln!(
                "{:4} s  {}",
                start.elapsed().as_secs(),
                table.text().lines().last().unwrap_or_default()
            );
        }
    }
    devices.iter().for_each(|device| println!("{}: {}", device.platform, device.name));
    println!("seed {seed}, {} s in all\n\n{}", start.elapsed().as_secs(), table.text());
    if all_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

type Arguments = (u32, Vec<(&'static str, Opener)>, Vec<Feature>);

fn arguments() -> Option<Arguments> {
    let (mut seed, mut doors, mut features) =
        (RandomState::new().hash_one(()) as u32, Vec::new(), Vec::new());
    let mut words = env::args().skip(1);
    while let Some(word) = words.next() {
        let named: Vec<_> = DOORS.into_iter().filter(|door| door.0.starts_with(&word)).collect();
        match word.as_str() {
            "--seed" => seed = words.next()?.parse().ok()?,
            _ if named.is_empty() => features.push(Feature::ALL.into_iter().find(|one| one.name() == word)?),
            _ => doors.extend(named),
        }
    }
    let doors = if doors.is_empty() { DOORS.into() } else { doors };
    Some((seed, doors, if features.is_empty() { Feature::ALL.into() } else { features }))
}
