//! The `warpmark` program again. Cargo builds a package's own binaries before its tests, and no
//! other package's, so this one is never stale.

#[cfg(not(target_arch = "wasm32"))]
include!("../../../native/src/main.rs");

#[cfg(target_arch = "wasm32")]
fn main() {}
