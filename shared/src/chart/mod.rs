//! Bar and line charts as SVG text. They scale to their container and take its text colour.

mod axis;
mod bars;
mod lines;
mod svg;

pub use bars::{Bar, BarChart};
pub use lines::{LineChart, Series};
pub use svg::escape;

/// A figure with its error bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self { value, low: value, high: value }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    pub label: String,
    pub log: bool,
}

impl Axis {
    /// An axis that includes zero.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false }
    }

    /// An axis of whole decades. It leaves out what is not positive.
    pub fn log(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: true }
    }
}

/// One of Okabe and Ito's colours, which colour-blind readers can tell apart on white and on black.
pub fn colour(index: usize) -> &'static str {
    const COLOURS: [&str; 7] = ["#009e73", "#0072b2", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9", "#888888"];
    COLOURS[index % COLOURS.len()]
}

/// Three significant digits, then a space, an SI prefix and `unit`: `1.97 GH/s`, `15.0 µs`.
pub fn si(value: f64, unit: &str) -> String {
    const PREFIXES: [&str; 9] = ["p", "n", "µ", "m", "", "k", "M", "G", "T"];
    let (mut scaled, mut prefix) = (value, 4);
    while scaled.abs() >= 999.5 && prefix < 8 {
        (scaled, prefix) = (scaled / 1e3, prefix + 1);
    }
    while scaled.abs() < 0.9995 && scaled != 0.0 && prefix > 0 {
        (scaled, prefix) = (scaled * 1e3, prefix - 1);
    }
    let decimals = usize::from(scaled.abs() < 99.95) + usize::from(scaled.abs() < 9.995);
    format!("{scaled:.decimals$} {}{unit}", PREFIXES[prefix]).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn si_keeps_three_digits_across_a_prefix() {
        let shown = [1.974e9, 999.6e3, 99.96, 15e-6, 0.0].map(|value| si(value, "s"));
        assert_eq!(shown, ["1.97 Gs", "1.00 Ms", "100 s", "15.0 µs", "0.00 s"]);
    }

    #[test]
    fn labels_stay_text_and_unplottable_figures_are_left_out() {
        let label = "<script>\"&";
        let figures = [1.0, 0.0, -3.0, f64::NAN, f64::INFINITY, 1e300];
        for axis in [Axis::linear(label), Axis::log(label)] {
            let bar = |value: f64| Bar { label: label.into(), value: value.into(), colour: 0 };
            let bars = BarChart { title: label.into(), axis: axis.clone(), bars: figures.map(bar).into() };
            let points = figures.map(|value| (value, value.into())).into();
            let series = vec![Series { name: label.into(), colour: 1, points }];
            let lines = LineChart { title: label.into(), x: axis.clone(), y: axis, series };
            for svg in [bars.svg(), lines.svg()] {
                assert!(svg.contains("&lt;script&gt;&quot;&amp;") && !svg.contains("<script"), "{svg}");
                assert!(!svg.contains("NaN") && svg.len() < 10_000, "{svg}");
            }
        }
    }
}
