//! From figures to pixels, with round ticks.

use super::{Axis, si};

const MAX_STEPS: f64 = 6.0;

pub struct Scale {
    log: bool,
    /// The first tick and the distance to the next. On a log axis both are exponents.
    first: f64,
    step: f64,
    steps: i32,
    pixels: [i32; 2],
}

impl Scale {
    /// The smallest round range that holds `figures`, laid out between two `pixels`.
    pub fn fit(axis: &Axis, figures: &[f64], pixels: [i32; 2]) -> Self {
        let placed = figures.iter().map(|&figure| if axis.log { figure.log10() } else { figure });
        let empty = if axis.log { (f64::MAX, f64::MIN) } else { (0.0, 0.0) };
        let (low, high) =
            placed.filter(|at| at.is_finite()).fold(empty, |(low, high), at| (at.min(low), at.max(high)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let rough = if high > low { high - low } else { 1.0 } / MAX_STEPS;
        let step = if axis.log {
            rough.ceil()
        } else {
            let decade = 10f64.powf(rough.log10().floor());
            decade * [1.0, 2.0, 5.0].into_iter().find(|round| round * decade >= rough).unwrap_or(10.0)
        };
        let first = (low / step).floor() * step;
        let steps = (((high - first) / step - 1e-9).ceil() as i32).clamp(1, MAX_STEPS as i32 + 2);
        Self { log: axis.log, first, step, steps, pixels }
    }

    /// `None` for a figure that has no place on this axis.
    pub fn pixel(&self, figure: f64) -> Option<i32> {
        let at = if self.log { figure.log10() } else { figure };
        at.is_finite().then(|| self.along((at - self.first) / self.step))
    }

    pub fn ticks(&self) -> impl Iterator<Item = (i32, String)> {
        (0..=self.steps).map(|index| {
            let at = self.first + self.step * f64::from(index);
            (self.along(index.into()), tick_label(if self.log { 10f64.powf(at) } else { at }))
        })
    }

    fn along(&self, steps: f64) -> i32 {
        let [from, to] = self.pixels;
        from + (f64::from(to - from) * (steps / f64::from(self.steps)).clamp(0.0, 1.0)).round() as i32
    }
}

fn tick_label(figure: f64) -> String {
    let text = if (0.001..1.0).contains(&figure.abs()) { format!("{figure:.3}") } else { si(figure, "") };
    let (number, prefix) = text.split_once(' ').unwrap_or((&text, ""));
    let number = if number.contains('.') { number.trim_end_matches('0') } else { number };
    format!("{}{prefix}", number.trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> Vec<String> {
        scale.ticks().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_cover_the_figures() {
        let linear = Scale::fit(&Axis::linear(""), &[0.3, 0.93], [0, 100]);
        assert_eq!(labels(&linear), ["0", "0.2", "0.4", "0.6", "0.8", "1"]);
        assert_eq!(linear.pixel(0.93), Some(93));
        let log = Scale::fit(&Axis::log(""), &[150.0, 9e4], [300, 0]);
        assert_eq!(labels(&log), ["100", "1k", "10k", "100k"]);
        assert_eq!((log.pixel(1e3), log.pixel(0.0)), (Some(200), None));
    }
}
