//! Statistics that a few wild samples do not move, and the rule for when there are enough.

use super::Settings;
use crate::report::{Interval, Sample};

/// Makes the median absolute deviation a standard deviation, for normal data.
const MAD_TO_SIGMA: f64 = 1.4826;
/// The fewest samples whose range is a 95% confidence interval of the median.
pub const MIN_SAMPLES: usize = 6;
const MAX_SAMPLES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub median: f64,
    pub interval: Interval,
    /// The share of samples over 5 standard deviations and 5% away from the median.
    pub outliers: f64,
}

impl Estimate {
    /// Of at least one sample.
    pub fn of(samples: &[Sample]) -> Self {
        let mut rates = usable_rates(samples);
        let median = median(&mut rates);
        let mut deviations: Vec<_> = rates.iter().map(|rate| (rate / median - 1.0).abs()).collect();
        let spread = self::median(&mut deviations) * MAD_TO_SIGMA;
        let outliers = deviations.iter().filter(|&&away| away > (5.0 * spread).max(0.05)).count();
        // The count of samples below the true median is binomial, whatever their distribution.
        let count = rates.len() as f64;
        let outside = (count / 2.0 - 0.98 * count.sqrt() - 0.5).max(0.0) as usize;
        let interval = Interval { low: rates[outside], high: rates[rates.len() - 1 - outside], spread };
        Self { median, interval, outliers: outliers as f64 / count }
    }

    pub fn error(&self) -> f64 {
        (self.interval.high - self.interval.low) / 2.0 / self.median
    }
}

/// Leaves out the samples from a hidden tab, if enough others remain.
fn usable_rates(samples: &[Sample]) -> Vec<f64> {
    let keep_hidden = samples.iter().filter(|sample| !sample.hidden).count() < MIN_SAMPLES;
    samples.iter().filter(|sample| keep_hidden || !sample.hidden).map(Sample::per_second).collect()
}

/// Sorts `values`, of which there is at least one.
pub fn median(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Stops when the median is known well enough or time is out. Half of the time is always used, since
/// a few samples in a row can agree by chance.
pub fn enough(samples: &[Sample], elapsed: f64, settings: &Settings) -> bool {
    let settled = || elapsed >= settings.seconds / 2.0 && Estimate::of(samples).error() <= settings.noise;
    samples.len() >= MIN_SAMPLES && (elapsed >= settings.seconds || samples.len() >= MAX_SAMPLES || settled())
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn samples(rates: impl IntoIterator<Item = f64>) -> Vec<Sample> {
        rates.into_iter().map(|rate| Sample { units: 1, seconds: 1.0 / rate, hidden: false }).collect()
    }

    #[test]
    fn the_interval_holds_the_true_median_19_times_in_20() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
        for count in [MIN_SAMPLES, 9, 14, 40] {
            let covers = |_: &u32| {
                let skewed = samples((0..count).map(|_| 1.0 + rng.random::<f64>().powi(3)));
                let Interval { low, high, .. } = Estimate::of(&skewed).interval;
                (low..=high).contains(&1.125)
            };
            let covered = (0..2000).filter(covers).count();
            assert!((1880..1999).contains(&covered), "{covered} of 2000 with {count} samples");
        }
    }

    #[test]
    fn outliers_are_counted_and_do_not_move_the_median() {
        let estimate = Estimate::of(&samples([128.0; 8].into_iter().chain([1.0, 2.0])));
        assert_eq!((estimate.median, estimate.outliers), (128.0, 0.2));
    }

    #[test]
    fn hidden_samples_count_only_for_want_of_others() {
        let mut all = samples([1.0; 9].into_iter().chain([8.0; MIN_SAMPLES]));
        all[..9].iter_mut().for_each(|sample| sample.hidden = true);
        assert_eq!(Estimate::of(&all).median, 8.0);
        assert_eq!(Estimate::of(&all[..10]).median, 1.0);
    }

    #[test]
    fn steady_samples_stop_early_and_noisy_ones_at_the_deadline() {
        let settings = Settings { seconds: 1.0, ..Settings::default() };
        let (steady, noisy) = (samples([5.0; 10]), samples((1..=10).map(f64::from)));
        assert!(!enough(&steady, 0.4, &settings) && enough(&steady, 0.5, &settings));
        assert!(!enough(&noisy, 0.9, &settings) && enough(&noisy, 1.0, &settings));
        assert!(!enough(&steady[..MIN_SAMPLES - 1], 9.0, &settings));
    }
}
