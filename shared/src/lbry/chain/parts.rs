//! A wallet's file in parts that can be verified apart, by workers that share no memory.

use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use super::{
    Network, Report, Status, Unchecked, VerifyJob, check_chunk,
    checker::{Checker, Ending, MEDIAN_SPAN},
};
use crate::{
    backend::{DeviceError, Runner},
    lbry::{Digest, Header, files::is_raw},
};

const SIZE: u64 = Header::SIZE as u64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// Its place in the file.
    pub bytes: Range<u64>,
    network: Network,
    start_height: u32,
    /// Its first headers belong to the part before. They are all that the rules look back on.
    overlap: usize,
}

impl VerifyJob {
    /// Cuts a file of `size` bytes that begins with `start` into parts of `headers` headers.
    /// `None` unless the file is raw and whole.
    pub fn parts(&self, start: &[u8], size: u64, headers: u32) -> Option<Vec<Part>> {
        let count = u32::try_from(size / SIZE).ok().filter(|_| size.is_multiple_of(SIZE))?;
        let part = |first: u32| {
            let overlap = first.min(MEDIAN_SPAN as u32);
            let end = count.min(first.saturating_add(headers));
            Some(Part {
                bytes: u64::from(first - overlap) * SIZE..u64::from(end) * SIZE,
                network: self.network,
                start_height: self.start_height.unwrap_or(0).checked_add(first - overlap)?,
                overlap: overlap as usize,
            })
        };
        is_raw(start.get(..Header::SIZE)?)
            .then(|| (0..count).step_by(headers as usize).map(part).collect())?
    }
}

impl Part {
    pub async fn verify(&self, bytes: &[u8], runner: &mut Runner<Digest>) -> Result<Report, DeviceError> {
        let headers: Vec<Header> = bytemuck::pod_collect_to_vec(bytes);
        let (before, own) = headers.split_at(self.overlap);
        let mut checker = Checker::new(self.network, self.start_height);
        let carry_on = &mut |_: &Checker| ControlFlow::Continue(());
        let mut ending = check_chunk(before, &mut checker, runner, carry_on).await?;
        if ending.is_none() {
            checker.start_report();
            ending = check_chunk(own, &mut checker, runner, carry_on).await?;
        }
        Ok(checker.finish(ending.unwrap_or(Ending::Whole)))
    }
}

impl Report {
    /// Adds the report of the next part. Nothing after a fault counts.
    pub fn followed_by(mut self, later: Self) -> Self {
        if self.status == Status::Invalid {
            return self;
        }
        later.gaps.iter().for_each(|&gap| self.add_gap(gap));
        let (ours, theirs) = (self.unchecked, later.unchecked);
        let ending = if later.status == Status::Empty { &self } else { &later }.clone();
        Self {
            start_height: self.start_height,
            checked: self.checked + later.checked,
            missing: self.missing + later.missing,
            unchecked: Unchecked {
                genesis: ours.genesis && theirs.genesis,
                links: ours.links + theirs.links,
                retargets: ours.retargets + theirs.retargets,
                median_times: ours.median_times + theirs.median_times,
            },
            gaps: self.gaps,
            tip_height: later.tip_height.or(self.tip_height),
            tip_hash: later.tip_hash.or(self.tip_hash),
            ..ending
        }
    }
}
