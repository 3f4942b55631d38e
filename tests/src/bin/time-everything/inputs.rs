//! Input files, each made from the seed when it is first needed. None is held in memory.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use tempfile::TempDir;
use warpmark_shared::lbry::{Hash256, Header, chain::Network, reference};
use warpmark_tests::warpmark;

use crate::Feature;

pub struct Inputs {
    pub seed: u32,
    folder: TempDir,
}

impl Inputs {
    pub fn new(seed: u32) -> Self {
        Self { seed, folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A header to search, in hex. One nonce in 16 million meets its target.
    pub fn header(&self) -> String {
        let header = Header { time: self.seed, bits: 0x1e00_ffff, ..Header::genesis() };
        header.as_bytes().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The file that `feature` reads. Only that of `quality` and the Parquet file hold the truth.
    pub fn file(&self, feature: Feature, count: u64) -> PathBuf {
        let simulate = |path: &Path| {
            let numbers = ["--events", &count.to_string(), "--seed", &self.seed.to_string()];
            warpmark().args(["stt", "simulate"]).args(numbers).arg("-o").arg(path).assert().success();
        };
        let (name, make): (_, &dyn Fn(&Path)) = match feature {
            Feature::Hash | Feature::Verify => ("headers", &|path| self.mine(count, path)),
            Feature::Parquet => ("truth.parquet", &simulate),
            Feature::Quality => ("truth.csv", &simulate),
            _ => ("hits.csv", &|path| drop_truth(&self.file(Feature::Quality, count), path)),
        };
        let path = self.path(&format!("{count}-{name}"));
        if !path.exists() {
            make(&path);
        }
        path
    }

    /// A valid regtest chain, where every second nonce will do.
    fn mine(&self, count: u64, path: &Path) {
        let (mut file, mut random) = (create(path), Pcg64::seed_from_u64(self.seed.into()));
        let mut header = Network::Regtest.genesis();
        let target = Network::Regtest.target(header.bits).unwrap();
        for _ in 0..count {
            let tries = (header.nonce..).map(|nonce| header.with_nonce(nonce));
            let mut hashed = tries.map(|header| (header, reference::digests(&header)));
            let (mined, digests) = hashed.find(|(_, digests)| target.is_met_by(&digests.pow_hash)).unwrap();
            file.write_all(mined.as_bytes()).unwrap();
            let (previous, merkle_root) = (digests.block_hash, Hash256(random.random()));
            header = Header { previous, merkle_root, time: header.time + 1, ..header };
        }
        file.flush().unwrap();
    }
}

/// Keeps the event, the tube and the isochrone.
fn drop_truth(from: &Path, to: &Path) {
    let mut file = create(to);
    for line in BufReader::new(File::open(from).unwrap()).lines().map(Result::unwrap) {
        writeln!(file, "{}", &line[..line.match_indices(',').nth(2).unwrap().0]).unwrap();
    }
    file.flush().unwrap();
}

fn create(path: &Path) -> BufWriter<File> {
    BufWriter::new(File::create(path).unwrap())
}
