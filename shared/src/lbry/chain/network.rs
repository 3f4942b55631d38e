//! What the three networks ask of a header's `bits`.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::lbry::{Header, Target, target::scale_bits};

/// On the test network, a late child of a block at these heights gets the easiest target.
const EASY_PARENTS: Range<u64> = 277_299..1_100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Network {
    #[default]
    Main,
    Test,
    Regtest,
}

impl Network {
    pub const ALL: [Self; 3] = [Self::Main, Self::Test, Self::Regtest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Test => "test",
            Self::Regtest => "regtest",
        }
    }

    pub fn genesis(self) -> Header {
        match self {
            Self::Main | Self::Test => Header::genesis(),
            Self::Regtest => Header { bits: self.easiest_bits(), nonce: 1, ..Header::genesis() },
        }
    }

    /// The compact form of the limit on targets.
    pub fn easiest_bits(self) -> u32 {
        if self == Self::Regtest { 0x207f_ffff } else { 0x1f00_ffff }
    }

    /// The target of `bits`, if it is valid and within the limit: 2^240 - 1, or 2^255 - 1 on regtest.
    #[inline]
    pub fn target(self, bits: u32) -> Option<Target> {
        let zeros = if self == Self::Regtest { 1 } else { 16 };
        Target::from_bits(bits).filter(|target| target.0.top_word().leading_zeros() >= zeros)
    }

    /// The `bits` that follow a parent's, when the parent came `dt` seconds after its own parent.
    #[inline]
    pub fn retarget(self, parent_bits: u32, dt: i64) -> u32 {
        let bits = match self {
            // With blocks one second apart, both clamps are one second too.
            Self::Regtest => scale_bits(parent_bits, 1, 1),
            _ => scale_bits(parent_bits, (150 + (dt - 150) / 8).clamp(132, 225) as u32, 150),
        };
        bits.min(self.easiest_bits())
    }

    /// Whether a block that comes `delay` seconds after its parent gets the easiest target instead.
    pub fn resets_target(self, parent_height: u64, delay: i64) -> bool {
        self == Self::Test && EASY_PARENTS.contains(&parent_height) && delay > 300
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the networks are main, test and regtest")]
pub struct UnknownNetwork;

impl FromStr for Network {
    type Err = UnknownNetwork;

    fn from_str(text: &str) -> Result<Self, UnknownNetwork> {
        let text = text.to_ascii_lowercase();
        let name = text.strip_suffix("net").unwrap_or(&text);
        Self::ALL.into_iter().find(|network| network.name() == name).ok_or(UnknownNetwork)
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
