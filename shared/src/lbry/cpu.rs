//! The search and the digests on one CPU thread.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};

use super::{
    Digests, Header, Scan,
    lanes::Lanes,
    pipeline::{self, HEADER_WORDS},
};

/// The candidates among `nonces`, which is a part of the scan's range.
pub fn search(level: Level, scan: &Scan, nonces: Range<u64>) -> Vec<u32> {
    dispatch!(level, simd => search_lanes(simd, scan, nonces))
}

pub fn digest(level: Level, headers: &[Header], digests: &mut [Digests]) {
    dispatch!(level, simd => digest_lanes(simd, headers, digests));
}

#[inline(always)]
fn search_lanes<S: Simd>(simd: S, scan: &Scan, nonces: Range<u64>) -> Vec<u32> {
    let mut header = [Lanes::splat(simd, 0); HEADER_WORDS];
    for (lanes, word) in header.iter_mut().zip(scan.header().words()) {
        *lanes = Lanes::splat(simd, word);
    }
    let midstate = pipeline::midstate(&header);
    let counting = Lanes::counting(simd);
    let mut candidates = Vec::new();
    for first in nonces.clone().step_by(Lanes::<S>::LEN) {
        let nonce = |lane: usize| (first + lane as u64) as u32;
        header[HEADER_WORDS - 1] = counting + Lanes::splat(simd, nonce(0));
        let [_, [.., top_word]] = pipeline::hashes(midstate, &header);
        if top_word.any_at_most_or_among(scan.threshold(), &scan.planted_words()) {
            let wanted = Lanes::<S>::LEN.min((nonces.end - first) as usize);
            candidates.extend((0..wanted).filter(|&lane| scan.selects(top_word.lane(lane))).map(nonce));
        }
    }
    candidates
}

#[inline(always)]
fn digest_lanes<S: Simd>(simd: S, headers: &[Header], digests: &mut [Digests]) {
    let mut words = [Lanes::splat(simd, 0); HEADER_WORDS];
    for (headers, digests) in headers.chunks(Lanes::<S>::LEN).zip(digests.chunks_mut(Lanes::<S>::LEN)) {
        for (lane, header) in headers.iter().enumerate() {
            for (lanes, word) in words.iter_mut().zip(header.words()) {
                lanes.set_lane(lane, word);
            }
        }
        let hashes = pipeline::hashes(pipeline::midstate(&words), &words);
        for (lane, digests) in digests.iter_mut().enumerate() {
            let output: [u32; 16] = std::array::from_fn(|word| hashes[word / 8][word % 8].lane(lane));
            *digests = bytemuck::cast(output);
        }
    }
}
