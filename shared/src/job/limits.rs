//! How much one job may ask for. The command line has none of these limits.

use super::Fault;
use crate::{bench::Settings, stt::simulate};

/// Of a request to the server.
pub const BODY_BYTES: u64 = 1 << 30;
pub const OVERLAY: u32 = 100;
/// Simulated events times their overlay.
pub const COLLISIONS: u64 = 10_000_000;
/// Of sampling one row of a benchmark.
pub const BENCH_SECONDS: f64 = 5.0;

fn require(met: bool, rule: String) -> Result<(), Fault> {
    if met { Ok(()) } else { Err(Fault::Input(rule)) }
}

pub fn check_body(bytes: u64) -> Result<(), Fault> {
    let rule = format!("the server takes at most {} MiB; the command line has no limit", BODY_BYTES >> 20);
    require(bytes <= BODY_BYTES, rule)
}

pub fn check_simulation(options: &simulate::Options, events: u64) -> Result<(), Fault> {
    require((1..=OVERLAY).contains(&options.overlay), format!("the overlay must be from 1 to {OVERLAY}"))?;
    let chances = [options.noise, options.inefficiency].iter().all(|chance| (0.0..=1.0).contains(chance));
    require(chances, "noise and inefficiency are chances, from 0 to 1 (100%)".into())?;
    let collisions = events.saturating_mul(options.overlay.into());
    require(
        (1..=COLLISIONS).contains(&collisions),
        format!("events times overlay must be from 1 to {COLLISIONS}"),
    )
}

pub fn check_field(tesla: f32) -> Result<(), Fault> {
    require(tesla.is_finite() && tesla != 0.0, "the field must be a number of tesla, and not zero".into())
}

pub fn check_bench(settings: &Settings) -> Result<(), Fault> {
    let sane = settings.seconds > 0.0 && settings.seconds <= BENCH_SECONDS && settings.noise >= 0.0;
    require(sane, format!("`seconds` must be over 0 and at most {BENCH_SECONDS}, and `noise` not negative"))
}
