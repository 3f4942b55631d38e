//! warpmark's WGSL kernels and their wgpu host code. A browser and the native binary run the same code.

mod adapter;
mod backend;
mod gpu;
mod lbry;
mod queue;
mod stt;

pub use adapter::discover;
pub use lbry::search_wgsl;
