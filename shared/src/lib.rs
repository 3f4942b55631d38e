//! Everything in warpmark that needs no GPU, for native code and wasm32 alike.
//!
//! [`lbry`] and [`stt`] define the two workloads. [`backend`] is how a device runs them.

pub mod backend;
pub mod bench;
pub mod chart;
pub mod job;
pub mod lbry;
mod parallel;
pub mod report;
pub mod stt;
pub mod table;
mod text;
