//! The LBRY proof-of-work hash: headers, targets, full digests and the nonce search.

pub mod chain;
pub(crate) mod cpu;
mod digest;
pub mod files;
mod hash;
mod header;
mod lanes;
mod pipeline;
pub mod program;
pub mod reference;
mod search;
mod target;

pub use digest::{Digest, Digests};
pub use hash::{Hash256, ParseHashError};
pub use header::Header;
pub use search::{NonceRange, RangeError, Scan, Search, SearchJob, SearchStep};
pub use target::{ParseTargetError, Target};
