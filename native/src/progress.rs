//! A progress bar on stderr, with the rate and the time left.

use std::fmt::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::cli::Global;

/// It shows only on a terminal and without `--quiet`, and it goes away when the last clone is dropped.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// Counts up to `total`, if that is known. `unit` follows a metric prefix: "B", "H" or " events".
    pub fn new(global: &Global, total: Option<u64>, unit: &'static str) -> Self {
        if global.quiet {
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{spinner} {done}  {rate}  {elapsed}  {msg}")
            .expect("the template is valid")
            .with_key("done", move |state: &ProgressState, out: &mut dyn Write| {
                let _ = write!(out, "{}", metric(state.pos() as f64, unit));
            })
            .with_key("rate", move |state: &ProgressState, out: &mut dyn Write| {
                let _ = write!(out, "{}/s", metric(state.per_sec(), unit));
            });
        let progress = Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
        total.inspect(|&total| progress.expect(total));
        progress
    }

    /// Sets the total, or a better estimate of it.
    pub fn expect(&self, total: u64) {
        if self.0.length().is_none() {
            let style = self.0.style().template("{bar:30} {percent:>3}%  {rate}  {eta} left  {msg}");
            self.0.set_style(style.expect("the template is valid"));
        }
        self.0.set_length(total);
    }

    pub fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }

    pub fn set(&self, position: u64) {
        self.0.set_position(position);
    }

    /// A few words at the end of the bar.
    pub fn say(&self, message: String) {
        self.0.set_message(message);
    }

    /// Takes the bar off the screen while `print` writes to the terminal.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}

fn metric(value: f64, unit: &str) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, prefix) = prefixes.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1.0, ""));
    format!("{:.1} {}", value / scale, [prefix, unit].concat().trim_start())
}
