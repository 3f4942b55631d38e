use super::{
    Axis, Value,
    axis::Scale,
    colour, si,
    svg::{LINE_HEIGHT, Svg, WIDTH},
};

const LEFT: i32 = 52;
const RIGHT: i32 = WIDTH - 24;
const TOP: i32 = 52;
const BOTTOM: i32 = 300;
/// Each series has a shape as well as a colour: a dot, a square, a diamond, a triangle.
const MARKERS: [&str; 4] =
    ["m-4 0a4 4 0 0 0 8 0a4 4 0 0 0-8 0", "m-4-4h8v8h-8z", "m0-5l5 5-5 5-5-5z", "m0-5l5 9h-10z"];

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// An index for [`colour`].
    pub colour: usize,
    /// By ascending x.
    pub points: Vec<(f64, Value)>,
}

/// Lines through points with error bars, and a legend below.
#[derive(Clone, Debug, PartialEq)]
pub struct LineChart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

impl LineChart {
    pub fn svg(&self) -> String {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let xs: Vec<_> = points().map(|point| point.0).collect();
        let ys: Vec<_> = points().flat_map(|(_, y)| [y.low, y.value, y.high]).collect();
        let (across, up) = (Scale::fit(&self.x, &xs, [LEFT, RIGHT]), Scale::fit(&self.y, &ys, [BOTTOM, TOP]));

        let legend_top = BOTTOM + 3 * LINE_HEIGHT;
        let mut svg = Svg::new(&self.title, legend_top + LINE_HEIGHT * self.series.len().div_ceil(2) as i32);
        for (x, label) in across.ticks() {
            svg.grid_line(&format!("M{x} {TOP}V{BOTTOM}"));
            svg.text(x, BOTTOM + 14, "middle", &label);
        }
        for (y, label) in up.ticks() {
            svg.grid_line(&format!("M{LEFT} {y}H{RIGHT}"));
            svg.text(LEFT - 8, y, "end", &label);
        }
        svg.text(LEFT.midpoint(RIGHT), BOTTOM + 14 + LINE_HEIGHT, "middle", &self.x.label);
        svg.text(0, TOP - LINE_HEIGHT, "start", &self.y.label);

        for (index, series) in (0..).zip(&self.series) {
            let (colour, marker) = (colour(series.colour), MARKERS[index as usize % MARKERS.len()]);
            let mut line = String::new();
            for &(at, figure) in &series.points {
                let Some((x, y)) = across.pixel(at).zip(up.pixel(figure.value)) else { continue };
                line += &format!("{}{x} {y}", if line.is_empty() { 'M' } else { 'L' });
                let [low, high] = [figure.low, figure.high].map(|end| up.pixel(end).unwrap_or(y));
                svg.stroke(&format!("M{} {low}h6m-3 0V{high}m-3 0h6", x - 3), colour, 1);
                let tip = format!("{}: {} at {}", series.name, si(figure.value, ""), si(at, ""));
                svg.shape(&format!("M{x} {y}{marker}"), colour, &tip);
            }
            svg.stroke(&line, colour, 2);
            let (x, y) = (LEFT + index % 2 * (RIGHT - LEFT) / 2, legend_top + index / 2 * LINE_HEIGHT);
            svg.shape(&format!("M{x} {y}{marker}"), colour, &series.name);
            svg.text(x + 12, y, "start", &series.name);
        }
        svg.finish()
    }
}
