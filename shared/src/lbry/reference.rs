//! The hash on the `sha2` and `ripemd` crates. It shares no code with the kernels that it checks.

use ripemd::Ripemd160;
use sha2::{Digest as _, Sha256, Sha512};

use super::{Digests, Hash256, Header};

/// The output of every stage of the hash, as digested.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    pub header_sha256: [u8; 32],
    pub block_hash: Hash256,
    pub sha512: [u8; 64],
    pub left_ripemd160: [u8; 20],
    pub right_ripemd160: [u8; 20],
    pub joined_sha256: [u8; 32],
    pub pow_hash: Hash256,
}

pub fn trace(header: &Header) -> Trace {
    let header_sha256 = Sha256::digest(header.as_bytes()).into();
    let block_hash = Hash256(Sha256::digest(header_sha256).into());
    let sha512: [u8; 64] = Sha512::digest(block_hash.0).into();
    let left_ripemd160 = Ripemd160::digest(&sha512[..32]).into();
    let right_ripemd160 = Ripemd160::digest(&sha512[32..]).into();
    let joined_sha256 =
        Sha256::new().chain_update(left_ripemd160).chain_update(right_ripemd160).finalize().into();
    let pow_hash = Hash256(Sha256::digest(joined_sha256).into());
    Trace { header_sha256, block_hash, sha512, left_ripemd160, right_ripemd160, joined_sha256, pow_hash }
}

pub fn digests(header: &Header) -> Digests {
    let Trace { block_hash, pow_hash, .. } = trace(header);
    Digests { block_hash, pow_hash }
}

pub fn pow_hash(header: &Header) -> Hash256 {
    trace(header).pow_hash
}
