use super::{
    Axis, Value,
    axis::Scale,
    colour, si,
    svg::{CHARACTER_WIDTH, LINE_HEIGHT, Svg, WIDTH},
};

const TOP: i32 = 28;
const PITCH: i32 = 28;

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    pub value: Value,
    /// An index for [`colour`].
    pub colour: usize,
}

/// Horizontal bars, each with its error bar and its figure.
#[derive(Clone, Debug, PartialEq)]
pub struct BarChart {
    pub title: String,
    pub axis: Axis,
    pub bars: Vec<Bar>,
}

impl BarChart {
    pub fn svg(&self) -> String {
        let longest = self.bars.iter().map(|bar| bar.label.chars().count().min(40)).max().unwrap_or(0);
        let (left, right) = (longest as i32 * CHARACTER_WIDTH + 16, WIDTH - 64);
        let bottom = TOP + PITCH * self.bars.len() as i32;
        // On a log axis, starting below the least figure leaves its bar a length.
        let figures: Vec<_> =
            self.bars.iter().flat_map(|bar| [bar.value.low / 2.0, bar.value.high]).collect();
        let scale = Scale::fit(&self.axis, &figures, [left, right]);

        let mut svg = Svg::new(&self.title, bottom + 2 * LINE_HEIGHT + 6);
        for (x, label) in scale.ticks() {
            svg.grid_line(&format!("M{x} {TOP}V{bottom}"));
            svg.text(x, bottom + 12, "middle", &label);
        }
        svg.text(left.midpoint(right), bottom + 12 + LINE_HEIGHT, "middle", &self.axis.label);
        for (index, bar) in (0..).zip(&self.bars) {
            let y = TOP + PITCH * index + PITCH / 2;
            svg.text(left - 8, y, "end", &bar.label);
            let Some(end) = scale.pixel(bar.value.value) else { continue };
            let figure = si(bar.value.value, "");
            svg.shape(&format!("M{left} {}H{end}v18H{left}z", y - 9), colour(bar.colour), &figure);
            let [low, high] = [bar.value.low, bar.value.high].map(|at| scale.pixel(at).unwrap_or(end));
            if bar.value.low < bar.value.high {
                svg.stroke(&format!("M{low} {}v8m0-4H{high}m0-4v8", y - 4), "currentColor", 1);
            }
            svg.text(high.max(end) + 6, y, "start", &figure);
        }
        svg.finish()
    }
}
