//! cust's build scripts call this crate to find and link a CUDA toolkit.

/// Emits no link flags: `warpmark-cuda` supplies the driver's symbols itself.
pub fn include_cuda() {}
