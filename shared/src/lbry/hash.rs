use std::{fmt, str::FromStr};

use bytemuck::{Pod, Zeroable};
use serde::{Serialize, Serializer};

/// 32 bytes as digested. As text they are reversed, which is how block explorers show them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Hash256(pub [u8; 32]);

impl Hash256 {
    /// The most significant 32 bits of the hash as a little-endian number.
    pub fn top_word(&self) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[7])
    }

    /// Most significant byte first.
    pub fn display_order(&self) -> [u8; 32] {
        let mut bytes = self.0;
        bytes.reverse();
        bytes
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 64 hex digits")]
pub struct ParseHashError;

impl FromStr for Hash256 {
    type Err = ParseHashError;

    fn from_str(text: &str) -> Result<Self, ParseHashError> {
        let shown = const_hex::decode_to_array(text).map_err(|_| ParseHashError)?;
        Ok(Self(Self(shown).display_order()))
    }
}

impl fmt::Display for Hash256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(const_hex::Buffer::<32>::new().format(&self.display_order()))
    }
}

impl fmt::Debug for Hash256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Hash256 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
