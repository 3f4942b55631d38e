//! The 4,542 tubes and their neighbours, generated from the detector's few design numbers.
//!
//! Lengths are in cm, and the beam runs along z. Ids are PandaRoot's: from 1, by layer, then by sector.

mod layout;
mod neighbours;

use std::{fmt, sync::LazyLock};

use bytemuck::NoUninit;
use serde::{Deserialize, Serialize};

pub const TUBE_COUNT: usize = 4542;
pub const LAYER_COUNT: usize = 26;
pub const SECTOR_COUNT: usize = 6;
pub const TUBE_RADIUS: f64 = 0.5;

static TUBES: LazyLock<Vec<Tube>> = LazyLock::new(layout::tubes);
static NEIGHBOURS: LazyLock<Vec<Vec<TubeId>>> = LazyLock::new(|| neighbours::lists(&TUBES));

/// Every tube, in id order.
pub fn tubes() -> &'static [Tube] {
    &TUBES
}

/// A tube's id, always in 1..=4542.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, NoUninit, Serialize, Deserialize)]
#[serde(try_from = "i64")]
#[repr(transparent)]
pub struct TubeId(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tube id {0} is outside 1..{TUBE_COUNT}")]
pub struct NoSuchTube(pub i64);

impl TubeId {
    #[inline]
    pub fn new(id: i64) -> Result<Self, NoSuchTube> {
        if (1..=TUBE_COUNT as i64).contains(&id) { Ok(Self(id as u16)) } else { Err(NoSuchTube(id)) }
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (1..=TUBE_COUNT as u16).map(Self)
    }

    #[inline]
    pub fn get(self) -> u16 {
        self.0
    }

    /// The tube's place in [`tubes`].
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0) - 1
    }

    #[inline]
    pub fn tube(self) -> &'static Tube {
        &TUBES[self.index()]
    }

    /// In PandaRoot's order: the tube's own layer, the next one out, then the next one in.
    #[inline]
    pub fn neighbours(self) -> &'static [TubeId] {
        &NEIGHBOURS[self.index()]
    }
}

impl TryFrom<i64> for TubeId {
    type Error = NoSuchTube;

    fn try_from(id: i64) -> Result<Self, NoSuchTube> {
        Self::new(id)
    }
}

impl fmt::Display for TubeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tube {
    pub id: TubeId,
    pub layer: u8,
    pub sector: u8,
    /// The middle of the wire.
    pub centre: [f64; 3],
    /// A unit vector along the wire, pointing downstream.
    pub direction: [f64; 3],
    pub half_length: f64,
    /// The wire is tilted by 3° against the beam.
    pub skewed: bool,
}

impl Tube {
    /// The point of the wire that lies `along` cm downstream of its middle.
    pub fn wire_point(&self, along: f64) -> [f64; 3] {
        std::array::from_fn(|axis| self.centre[axis] + along * self.direction[axis])
    }
}
