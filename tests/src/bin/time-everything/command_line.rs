//! Each feature as a command, with default options, from a file to a file.

use std::{
    fs::{self, File},
    time::Instant,
};

use wait4::Wait4;

use crate::{Door, Feature, Inputs, Usage};

pub struct CommandLine;

impl Door for CommandLine {
    fn offers(&self, _: Feature) -> bool {
        true
    }

    fn run(&self, feature: Feature, count: u64, inputs: &Inputs) -> Usage {
        let [printed, errors, parquet] = ["printed", "errors", "out.parquet"].map(|name| inputs.path(name));
        let (number, seed) = (count.to_string(), inputs.seed.to_string());
        let file = || inputs.file(feature, count);
        let mut command = warpmark_tests::process();
        match feature {
            Feature::Devices => command.arg("devices"),
            Feature::Geometry => command.args(["stt", "geometry"]),
            Feature::Hash => command.args(["lbry", "hash"]).arg(file()),
            Feature::Search => command.args(["lbry", "search", &inputs.header(), "--count", &number]),
            Feature::Verify => command.args(["lbry", "verify", "--network", "regtest"]).arg(file()),
            Feature::Simulate => command.args(["stt", "simulate", "--events", &number, "--seed", &seed]),
            Feature::Tracklets | Feature::Tracks => {
                command.args(["stt", feature.name(), "--format", "json"]).arg(file())
            }
            Feature::Parquet => command.args(["stt", "tracklets", "-o"]).arg(&parquet).arg(file()),
            Feature::Quality => command.args(["stt", "quality"]).arg(file()),
        };
        command.stdout(File::create(&printed).unwrap()).stderr(File::create(&errors).unwrap());
        let start = Instant::now();
        let ended = command.spawn().and_then(|mut child| child.wait4()).unwrap();
        let (time, used) = (start.elapsed(), ended.rusage);
        assert!(ended.status.success(), "{command:?}: {}", fs::read_to_string(errors).unwrap());
        // Freeing a large result is no part of the next run.
        fs::remove_file(if feature == Feature::Parquet { parquet } else { printed }).unwrap();
        Usage { time, cpu: used.utime + used.stime, peak_bytes: used.maxrss }
    }
}
