//! Hit files in, result files out, as streams of batches.
//!
//! [`read()`] and [`read_text`] give a whole file as one [`HitBatch`]; [`stream`] and [`stream_text`] give
//! a file of any size batch by batch. Any thread can turn a batch of [`Records`] into [`Encoded`] bytes,
//! and a [`Writer`] joins those into a file. Parquet, ROOT and paths are native only.

mod batch;
mod in_order;
mod read;
mod seen;
mod write;

pub use batch::HitBatch;
pub use in_order::{Later, look_ahead};
pub use read::{
    Detail, Grouping, MAX_EVENT_HITS, Meter, Overrides, ReadError, ReadOptions, Summary, read_text,
    stream_text,
};
#[cfg(not(target_arch = "wasm32"))]
pub use read::{read, stream};
pub(crate) use seen::Seen;
pub use write::{Encoded, FORMAT_VERSION, FileFormat, Geometry, Hits, Records, Tracklets, Tracks, Writer};
