use super::{Report, Row};
use crate::{
    backend::Platform,
    chart::{Axis, Bar, BarChart, LineChart, Series, Value},
};

/// A platform keeps its colour in every chart.
pub fn row_colour(row: &Row) -> usize {
    match row.platform {
        Platform::Cuda => 0,
        Platform::Wgpu => 1,
        Platform::WebGpu => 2,
        Platform::Cpu if row.threads == Some(1) => 3,
        Platform::Cpu => 4,
        Platform::Wasm => 5,
        Platform::Reference => 6,
    }
}

impl Report {
    /// The rates of each workload and scope, then each workload's size sweep, as SVG.
    pub fn charts(&self) -> Vec<String> {
        self.groups().filter_map(rates).chain(self.groups().filter_map(sweep_chart)).collect()
    }
}

fn rates(rows: &[Row]) -> Option<String> {
    let bar = |row: &Row| Some(Bar { label: row.label(), value: row.rate()?, colour: row_colour(row) });
    let bars: Vec<_> = rows.iter().filter_map(bar).collect();
    let (task, scope) = rows[0].group();
    let title = format!("{}, {}", task.title(), scope.name());
    let axis = Axis::linear(format!("{} per second", task.units()));
    (!bars.is_empty()).then(|| BarChart { title, axis, bars }.svg())
}

/// The size sweeps of one workload's rows, if they have any.
pub fn sweep_chart(rows: &[Row]) -> Option<String> {
    let line = |row: &Row| {
        let points = row.sweep.iter();
        let points =
            points.map(|at| (at.size as f64, Value { value: at.per_second, low: at.low, high: at.high }));
        Series { name: row.label(), colour: row_colour(row), points: points.collect() }
    };
    let series: Vec<_> = rows.iter().filter(|row| !row.sweep.is_empty()).map(line).collect();
    let task = rows[0].workload;
    let title = format!("{}, end to end, by job size", task.title());
    let [x, y] = ["in the job", "per second"].map(|what| Axis::log(format!("{} {what}", task.units())));
    (!series.is_empty()).then(|| LineChart { title, x, y, series }.svg())
}
