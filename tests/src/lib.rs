//! What the test files have in common.

#[cfg(not(target_arch = "wasm32"))]
pub mod browser;
pub mod conformance;
#[cfg(not(target_arch = "wasm32"))]
#[path = "../../shared/tests/common/mod.rs"]
mod data;
#[cfg(not(target_arch = "wasm32"))]
mod program;
#[cfg(not(target_arch = "wasm32"))]
mod served;

#[cfg(not(target_arch = "wasm32"))]
pub use {
    data::{real_data, skipped},
    program::{binary, process, signal, warpmark},
    served::{Served, http},
};
