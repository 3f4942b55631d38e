//! The nonce search. Kernels compare only a hash's top word; the reference settles each candidate.

use std::ops::ControlFlow;

use super::{Header, Target, reference};
use crate::{
    backend::{Backend, Build, DeviceError, Kernel, KernelKind, Pending, Runner, Workload},
    parallel,
};

const ALL_NONCES: u64 = 1 << 32;

/// Consecutive nonces that end at 2^32 at the latest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NonceRange {
    start: u64,
    count: u64,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} nonces from {start} run past the last nonce, 4294967295")]
pub struct RangeError {
    start: u64,
    count: u64,
}

impl NonceRange {
    pub const ALL: Self = Self { start: 0, count: ALL_NONCES };

    /// Without a `count`, the range runs to the last nonce.
    pub fn new(start: u64, count: Option<u64>) -> Result<Self, RangeError> {
        let count = count.unwrap_or(ALL_NONCES.saturating_sub(start));
        match start.checked_add(count) {
            Some(..=ALL_NONCES) => Ok(Self { start, count }),
            _ => Err(RangeError { start, count }),
        }
    }

    pub fn start(self) -> u64 {
        self.start
    }

    pub fn count(self) -> u64 {
        self.count
    }

    /// One past the last nonce.
    pub fn end(self) -> u64 {
        self.start + self.count
    }

    pub fn contains(self, nonce: u32) -> bool {
        (self.start..self.end()).contains(&nonce.into())
    }
}

/// A batch of the search. A kernel lists, in any order, the nonces whose top word it [`Self::selects`].
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    header: Header,
    range: NonceRange,
    threshold: u32,
    planted: [u32; Self::PLANTED],
}

impl Scan {
    /// How many nonces of each batch have their hash worked out beforehand. The kernel is given the
    /// top words and must name the nonces, which it can only do by covering the range.
    pub const PLANTED: usize = 4;
    /// A kernel's list holds this many nonces. A full list may have lost some.
    pub const CAPACITY: usize = 1 << 14;

    /// The size of the output that [`Self::listed`] reads.
    pub const OUTPUT_BYTES: usize = (1 + Self::CAPACITY) * size_of::<u32>();

    pub fn new(header: Header, range: NonceRange, threshold: u32) -> Self {
        let mut scan = Self { header, range, threshold, planted: [0; Self::PLANTED] };
        if range.count > 0 {
            scan.planted = scan.planted_nonces().map(|nonce| scan.top_word(nonce));
        }
        scan
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn range(&self) -> NonceRange {
        self.range
    }

    pub fn threshold(&self) -> u32 {
        self.threshold
    }

    pub fn planted_words(&self) -> [u32; Self::PLANTED] {
        self.planted
    }

    #[inline]
    pub fn selects(&self, top_word: u32) -> bool {
        top_word <= self.threshold || self.planted.contains(&top_word)
    }

    /// The candidates in a GPU kernel's output, which is their count followed by as many as fit.
    pub fn listed(output: &[u32]) -> &[u32] {
        &output[1..=(output[0] as usize).min(Self::CAPACITY)]
    }

    /// Both ends, and one nonce in each half whose place changes from batch to batch.
    pub(crate) fn planted_nonces(&self) -> [u32; Self::PLANTED] {
        let NonceRange { start, count } = self.range;
        let scatter = ((start + count).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % count.div_ceil(2);
        [0, scatter, count / 2 + scatter, count - 1].map(|offset| (start + offset) as u32)
    }

    fn top_word(&self, nonce: u32) -> u32 {
        reference::pow_hash(&self.header.with_nonce(nonce)).top_word()
    }

    fn nonce(&self, offset: usize) -> u32 {
        (self.range.start + offset as u64) as u32
    }
}

/// The workload that scans nonces for candidates. A nonce costs 1.
pub struct Search;

impl Workload for Search {
    type Input<'a> = Scan;
    type Item = u32;

    const KIND: KernelKind = KernelKind::Search;
    const MAX_BATCH: u64 = 1 << 30;
    const STREAM_BATCH: u64 = Self::MAX_BATCH;
    const FIRST_BATCH: u64 = 1 << 10;

    fn build<'a>(backend: &'a dyn Backend, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Self>>> {
        backend.search(build)
    }

    fn cost(scan: Scan) -> u64 {
        scan.range.count
    }

    fn split(scan: Self::Input<'_>, cost: u64) -> (Self::Input<'_>, Self::Input<'_>) {
        let NonceRange { start, count } = scan.range;
        // Expecting half of the capacity puts an overflow 90 standard deviations away.
        let fitting = (Scan::CAPACITY as u64 / 2) * ALL_NONCES / (u64::from(scan.threshold) + 1);
        let head = cost.clamp(1, fitting).min(count);
        let part = |start, count| Scan::new(scan.header, NonceRange { start, count }, scan.threshold);
        (part(start, head), part(start + head, count - head))
    }

    fn reference(scan: Scan, output: &mut Vec<u32>) {
        let nonces = (0..scan.range.count as usize).map(|offset| scan.nonce(offset));
        output.clear();
        output.extend(nonces.filter(|&nonce| scan.selects(scan.top_word(nonce))).take(Scan::CAPACITY));
    }

    fn overflowed(candidates: &[u32]) -> bool {
        candidates.len() >= Scan::CAPACITY
    }

    fn spot_check(scan: Scan, candidates: &[u32]) -> Result<(), String> {
        if let Some(stray) = candidates.iter().find(|&&nonce| !scan.range.contains(nonce)) {
            return Err(format!("nonce {stray} is outside the batch"));
        }
        match scan.planted_nonces().iter().find(|nonce| !candidates.contains(nonce)) {
            Some(missed) => Err(format!("it missed the planted nonce {missed}")),
            None => Ok(()),
        }
    }

    fn verify(scan: Scan, candidates: &[u32]) -> Result<(), String> {
        let listed: std::collections::HashSet<_> = candidates.iter().collect();
        // A nonce that shares a planted word by chance may be left out, as it is when devices share a batch.
        let is_wrong = |nonce: &u32| {
            let word = scan.top_word(*nonce);
            if listed.contains(nonce) { !scan.selects(word) } else { word <= scan.threshold }
        };
        let wrong_at = |offset| Some(scan.nonce(offset)).filter(is_wrong);
        match parallel::find(scan.range.count as usize, 1, wrong_at) {
            Some(nonce) => Err(format!("the reference disagrees about nonce {nonce}")),
            None => Ok(()),
        }
    }
}

/// Finds every nonce of a range whose hash meets the target.
#[derive(Clone, Copy, Debug)]
pub struct SearchJob {
    pub header: Header,
    pub range: NonceRange,
    pub target: Target,
}

/// What one more batch of a search found.
#[derive(Debug)]
pub struct SearchStep<'a> {
    /// Ascending, and each confirmed by the reference.
    pub matches: &'a [u32],
    /// Every nonce of the range below this one is done.
    pub next: u64,
}

impl SearchJob {
    /// Reports each batch to `each`, in nonce order, until it breaks. Returns where to resume.
    pub async fn run(
        &self,
        runner: &mut Runner<Search>,
        mut each: impl FnMut(SearchStep<'_>) -> ControlFlow<()>,
    ) -> Result<u64, DeviceError> {
        let mut reached = Ok(self.range.start);
        let scan = Scan::new(self.header, self.range, self.target.0.top_word());
        let settle = |batch: Scan, candidates: &[u32]| match self.confirm(&batch, candidates) {
            Ok(matches) => {
                reached = Ok(batch.range.end());
                each(SearchStep { matches: &matches, next: batch.range.end() })
            }
            Err(error) => {
                reached = Err(error);
                ControlFlow::Break(())
            }
        };
        runner.stream(scan, settle).await?;
        reached
    }

    /// The candidates that meet the whole target. One that the reference rejects is the device's fault.
    pub fn confirm(&self, batch: &Scan, candidates: &[u32]) -> Result<Vec<u32>, DeviceError> {
        let mut candidates = candidates.to_vec();
        candidates.sort_unstable();
        candidates.dedup();
        let settled = parallel::map(candidates.len(), 256, |at| {
            let nonce = candidates[at];
            let hash = reference::pow_hash(&self.header.with_nonce(nonce));
            if batch.selects(hash.top_word()) {
                self.target.is_met_by(&hash).then_some(Ok(nonce))
            } else {
                Some(Err(DeviceError::WrongResult(format!(
                    "it reported nonce {nonce}, whose hash is {hash}"
                ))))
            }
        });
        settled.into_iter().flatten().collect()
    }
}
