//! warpmark's CUDA kernels and their cust host code. It needs no toolkit, and no driver until it is used.
//!
//! A program that uses this crate needs the workspace's `[patch.crates-io]` entry for `find_cuda_helper`.

mod backend;
mod driver;
mod error;
mod lbry;
mod queue;
mod stt;
#[cfg(windows)]
mod unused;

pub use backend::discover;
