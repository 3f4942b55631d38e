//! The one description of the hash that every fast back end runs, generic over a [`Word`].
//!
//! On SIMD lanes it is the CPU kernel. On a recording word it yields the GPU kernels' program.
//! Everything is inlined, so that it is compiled with the caller's instruction set.

mod constants;
mod ripemd160;
mod sha2;
mod word;

pub use word::{Logic, Window, Word, Word32};

/// A header as little-endian words. The nonce is the last.
pub const HEADER_WORDS: usize = 28;

/// The SHA-256 state after the header's first 64 bytes, which no nonce changes.
#[inline(always)]
pub fn midstate<W: Word32>(header: &[W; HEADER_WORDS]) -> [W; 8] {
    let first_block = swapped(std::array::from_fn(|word| header[word]));
    sha2::compress(sha2::initial_state(header[0]), first_block)
}

/// The block hash and the proof-of-work hash, as little-endian words.
#[inline(always)]
pub fn hashes<W: Word32>(midstate: [W; 8], header: &[W; HEADER_WORDS]) -> [[W; 8]; 2] {
    let tail: [W; 12] = swapped(std::array::from_fn(|word| header[16 + word]));
    let block_hash = sha2::hash(sha2::compress(midstate, sha2::last_block(tail, 16)));
    let wide = swapped(W::in_pairs(block_hash, sha2::hash));
    let halves = [0, 8].map(|start| std::array::from_fn(|word| wide[start + word]));
    let short = W::on_both(halves, ripemd160::hash);
    let joined: [W; 10] = swapped(std::array::from_fn(|word| short[word / 5][word % 5]));
    [swapped(block_hash), swapped(sha2::hash(sha2::hash(joined)))]
}

/// SHA-2 reads big-endian words; the header and RIPEMD-160 have little-endian ones.
#[inline(always)]
fn swapped<W: Word32, const N: usize>(mut words: [W; N]) -> [W; N] {
    for word in &mut words {
        *word = word.swap_bytes();
    }
    words
}
