//! Sizes batches by time: long ones lose a display GPU and delay a cancel, short ones waste launches.

use std::time::Duration;

const BATCH_SECONDS: f64 = 0.025;
/// Older batches fade, so the size follows a device that throttles or is shared.
const MEMORY: f64 = 0.75;
/// Small batches say little about large ones, so the size may only grow this much a step.
const MAX_GROWTH: u64 = 8;

#[derive(Debug)]
pub struct Pacer {
    size: u64,
    /// Where a device's latency alone exceeds the wanted time, smaller batches would only multiply it.
    smallest: u64,
    limit: u64,
    cost: f64,
    seconds: f64,
}

impl Pacer {
    pub fn new(first: u64, limit: u64) -> Self {
        Self { size: first.min(limit), smallest: first, limit, cost: 0.0, seconds: 0.0 }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Notes a finished batch and the time since the one before it finished.
    pub fn record(&mut self, cost: u64, elapsed: Duration) {
        let fade = MEMORY.powf((elapsed.as_secs_f64() / BATCH_SECONDS).max(1.0));
        self.cost = self.cost * fade + cost as f64;
        self.seconds = self.seconds * fade + elapsed.as_secs_f64();
        let fitting = (self.cost / self.seconds * BATCH_SECONDS) as u64;
        self.size = fitting.min(self.size.max(cost * MAX_GROWTH)).max(self.smallest).min(self.limit);
    }

    /// No later batch costs more than `limit`.
    pub fn cap(&mut self, limit: u64) {
        self.limit = limit.max(1);
        self.size = self.size.min(self.limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(pacer: &mut Pacer, per_second: f64) -> f64 {
        for _ in 0..40 {
            let cost = pacer.size();
            pacer.record(cost, Duration::from_secs_f64(1e-4 + cost as f64 / per_second));
        }
        pacer.size() as f64 / per_second
    }

    #[test]
    fn batches_settle_near_the_wanted_time_and_follow_a_slowdown() {
        let mut pacer = Pacer::new(1024, 1 << 30);
        for per_second in [2e9, 1e5] {
            let seconds = settle(&mut pacer, per_second);
            assert!((seconds / BATCH_SECONDS - 1.0).abs() < 0.1, "{seconds} s at {per_second}");
        }
    }

    #[test]
    fn a_long_latency_does_not_shrink_batches_to_nothing() {
        let mut pacer = Pacer::new(1024, 1 << 30);
        for _ in 0..20 {
            pacer.record(pacer.size(), Duration::from_millis(200));
        }
        assert_eq!(pacer.size(), 1024);
    }

    #[test]
    fn a_clock_that_stands_still_grows_the_size_by_one_step() {
        let mut pacer = Pacer::new(1024, 1 << 30);
        pacer.record(1024, Duration::ZERO);
        assert_eq!(pacer.size(), 1024 * MAX_GROWTH);
    }
}
