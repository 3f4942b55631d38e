use bytemuck::{Pod, Zeroable};

use super::{Hash256, Header, reference};
use crate::{
    backend::{Backend, Build, Kernel, KernelKind, Pending, Workload, check_length},
    parallel,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Digests {
    /// Links the chain.
    pub block_hash: Hash256,
    /// Must meet the target.
    pub pow_hash: Hash256,
}

/// The workload that gives both hashes of each header. A header costs 1.
pub struct Digest;

impl Workload for Digest {
    type Input<'a> = &'a [Header];
    type Item = Digests;

    const KIND: KernelKind = KernelKind::Digest;
    const MAX_BATCH: u64 = 1 << 20;
    const STREAM_BATCH: u64 = 1 << 16;
    const FIRST_BATCH: u64 = 1 << 10;

    fn build<'a>(backend: &'a dyn Backend, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Self>>> {
        backend.digest(build)
    }

    fn cost(headers: &[Header]) -> u64 {
        headers.len() as u64
    }

    fn split(headers: Self::Input<'_>, cost: u64) -> (Self::Input<'_>, Self::Input<'_>) {
        headers.split_at(cost.max(1).min(Self::cost(headers)) as usize)
    }

    fn reference(headers: &[Header], output: &mut Vec<Digests>) {
        output.clear();
        output.extend(headers.iter().map(reference::digests));
    }

    fn spot_check(headers: &[Header], output: &[Digests]) -> Result<(), String> {
        check_length(output, headers.len())?;
        headers.last().zip(output.last()).and_then(mismatch).map_or(Ok(()), Err)
    }

    fn verify(headers: &[Header], output: &[Digests]) -> Result<(), String> {
        check_length(output, headers.len())?;
        parallel::find(headers.len(), 1, |at| mismatch((&headers[at], &output[at]))).map_or(Ok(()), Err)
    }
}

fn mismatch((header, found): (&Header, &Digests)) -> Option<String> {
    let expected = reference::digests(header);
    (expected != *found).then(|| format!("the reference gives {expected:?}, the device {found:?}"))
}
