//! The median of any number of relative errors, in bounded space.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each error is rounded to this many bins a decade, so the median is good to 0.3% of itself.
const BINS_PER_DECADE: f64 = 400.0;
const SMALLEST: f64 = 1e-6;
const LARGEST: f64 = 100.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errors(BTreeMap<i16, u64>);

impl Errors {
    pub fn add(&mut self, error: f64) {
        let error = if error < LARGEST { error.max(SMALLEST) } else { LARGEST };
        *self.0.entry((error.log10() * BINS_PER_DECADE).round() as i16).or_default() += 1;
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&bin, count)| *self.0.entry(bin).or_default() += count);
    }

    pub fn median(&self) -> Option<f64> {
        let total: u64 = self.0.values().sum();
        Some(self.ranked(total.checked_sub(1)? / 2)?.midpoint(self.ranked(total / 2)?))
    }

    fn ranked(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        let (&bin, _) = self.0.iter().find(|&(_, count)| {
            seen += count;
            seen > rank
        })?;
        Some(10_f64.powf(f64::from(bin) / BINS_PER_DECADE))
    }
}
