//! The runner, the team, the benchmark loop and its reports, on a fake device with chosen faults.
#![cfg(not(target_arch = "wasm32"))]

mod compare;
mod fake;
mod faults;
mod measuring;
mod reports;
mod team;
