//! What is timed, and on how much input.

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Devices,
    Geometry,
    Hash,
    Search,
    Verify,
    Simulate,
    Tracklets,
    /// Tracklets again, from Parquet and not CSV.
    Parquet,
    Tracks,
    Quality,
}

use Feature::*;

impl Feature {
    pub const ALL: [Self; 10] =
        [Devices, Geometry, Hash, Search, Verify, Simulate, Tracklets, Parquet, Tracks, Quality];

    pub fn name(self) -> &'static str {
        match self {
            Devices => "devices",
            Geometry => "geometry",
            Hash => "hash",
            Search => "search",
            Verify => "verify",
            Simulate => "simulate",
            Tracklets => "tracklets",
            Parquet => "tracklets-parquet",
            Tracks => "tracks",
            Quality => "quality",
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Hash | Verify => "headers",
            Search => "nonces",
            _ => "events",
        }
    }

    /// The tiny, the usual and the large input's size; only one for a feature that takes no input.
    pub fn counts(self, on_gpu: bool) -> Vec<u64> {
        let (tiny, usual) = match self {
            Devices | Geometry => return vec![1],
            Hash | Verify => (1, 100_000),
            Search => (1000, if on_gpu { 400_000_000 } else { 2_000_000 }),
            _ => (10, 3000),
        };
        vec![tiny, usual, 10 * usual]
    }
}
