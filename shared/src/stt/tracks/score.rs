//! How likely hits are to be one track: the log of the odds against their lining up by chance.
//!
//! Chance puts about one isochrone's edge in each cm, so a hit that is expected to within 300 µm
//! and found there gains about 3, and one that could have been anywhere gains nothing.

use super::{
    helix::{Forecast, Helix},
    wires::Wire,
};

/// A little under what a hit gains when it fits well.
pub const GOOD_HIT: f32 = 2.0;
/// The largest χ² of one hit: 3.7 standard errors.
const GATE: f64 = 14.0;
/// A tube that is known only to have fired would gain nothing, though it is evidence: few tubes fire.
const UNTIMED_GAIN: f64 = 1.3;
/// Close-packed tubes are met this often, in cm. Each further cm without a hit has a cost.
const HIT_SPACING: f64 = 1.1;
const SILENCE_COST: f64 = 1.5;
/// For each cm outside the straws, where a particle may stop or scatter hard.
const OUTSIDE_COST: f64 = 0.1;
/// A reading that another track explains costs this, and gains at most half as much.
const SHARING_COST: f64 = 2.0;

#[inline]
pub fn within_gate(wire: &Wire, seen: &Forecast) -> bool {
    (seen.distance.abs() - wire.isochrone).powi(2) < GATE * seen.variance
}

/// What a hit gains before half its χ² is taken off.
#[inline]
pub fn best_gain(wire: &Wire, helix: &Helix, seen: &Forecast, shared: bool) -> f64 {
    let mut gain = if wire.timed { 0.0 } else { UNTIMED_GAIN } - 0.5 * rough_ln(seen.variance);
    gain -= SILENCE_COST * (seen.path - HIT_SPACING).max(0.0);
    let past_end = (f64::from(wire.z_range[0]) - seen.z).max(seen.z - f64::from(wire.z_range[1]));
    if past_end > 0.0 && wire.skewed {
        // The wire itself places the hit to a few cm, however little the helix knew.
        gain -= past_end * past_end / (2.0 * (helix.z_variance(seen.path).min(10.0) + 4.0));
    }
    if shared { (gain - SHARING_COST).min(SHARING_COST / 2.0) } else { gain }
}

/// What it costs to go these many cm without a hit.
pub fn gap_cost(among_straws: f64, outside: f64) -> f64 {
    SILENCE_COST * (among_straws - HIT_SPACING) + OUTSIDE_COST * outside
}

/// The logarithm to within 0.03, read from the float's bits.
pub fn rough_ln(value: f64) -> f64 {
    (f64::from((value.to_bits() >> 32) as i32) / f64::from(1 << 20) - 1022.957) * std::f64::consts::LN_2
}
