use bytemuck::{Pod, Zeroable};

use super::Hash256;

const _: () = assert!(cfg!(target_endian = "little"), "headers and GPU buffers are cast, not converted");

/// A block header, laid out as its 112 bytes are stored and hashed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub version: u32,
    pub previous: Hash256,
    pub merkle_root: Hash256,
    pub claim_trie_root: Hash256,
    pub time: u32,
    pub bits: u32,
    pub nonce: u32,
}

impl Header {
    pub const SIZE: usize = size_of::<Self>();

    /// The first block of the main and test networks.
    pub fn genesis() -> Self {
        let mut claim_trie_root = Hash256::default();
        claim_trie_root.0[0] = 1;
        let merkle_root = "b8211c82c3d15bcd78bba57005b86fed515149a53a425eb592c07af99fe559cc";
        Self {
            version: 1,
            previous: Hash256::default(),
            merkle_root: merkle_root.parse().expect("64 hex digits"),
            claim_trie_root,
            time: 1_446_058_291,
            bits: 0x1f00_ffff,
            nonce: 1287,
        }
    }

    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        bytemuck::pod_read_unaligned(bytes)
    }

    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    pub(crate) fn words(self) -> [u32; super::pipeline::HEADER_WORDS] {
        bytemuck::cast(self)
    }

    pub fn with_nonce(self, nonce: u32) -> Self {
        Self { nonce, ..self }
    }
}
