//! The hash's benchmark input: nonce ranges of headers that differ in their time.

use super::load::{Extent, Load};
use crate::{
    backend::DeviceError,
    lbry::{Hash256, Header, NonceRange, Scan, Search, SearchJob, Target},
    report::{Input, Task},
};

/// One nonce in a million is a candidate: some in every GPU batch, and too few to slow it.
const THRESHOLD: u32 = (1 << 12) - 1;

pub struct Nonces;

impl Load for Nonces {
    type Work = Search;

    const TASK: Task = Task::Lbry;

    fn identity(&self) -> Input {
        let id = format!("genesis-{THRESHOLD:08x}");
        Input { name: "nonces of the genesis header".into(), id, hits_per_event: None }
    }

    fn unit_cost(&self) -> f64 {
        1.0
    }

    fn max_units(&self) -> u64 {
        NonceRange::ALL.count()
    }

    fn input(&self, round: u32, units: u64) -> Scan {
        let mut header = Header::genesis();
        header.time = header.time.wrapping_add(round);
        // Planted nonces are placed by the range, so it moves too.
        let start = u64::from(round).min(self.max_units() - units);
        Scan::new(header, NonceRange::new(start, Some(units)).expect("it ends in time"), THRESHOLD)
    }

    fn units(scan: Scan) -> u64 {
        scan.range().count()
    }

    /// A real search confirms every candidate too, so this belongs on the clock.
    fn check(&self, _: u32, _: u64, scan: Scan, candidates: &[u32], _: Extent) -> Result<(), String> {
        let job =
            SearchJob { header: *scan.header(), range: scan.range(), target: Target(Hash256::default()) };
        match job.confirm(&scan, candidates) {
            Err(DeviceError::WrongResult(cause)) => Err(cause),
            confirmed => confirmed.map(drop).map_err(|error| error.to_string()),
        }
    }
}
