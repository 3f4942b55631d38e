//! The few shapes that charts are made of.

pub const WIDTH: i32 = 640;
pub const LINE_HEIGHT: i32 = 18;
/// A generous guess, since no font is at hand to measure with.
pub const CHARACTER_WIDTH: i32 = 7;

/// Makes any text safe inside an HTML or SVG element or a double-quoted attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub struct Svg(String);

impl Svg {
    pub fn new(title: &str, height: i32) -> Self {
        let title = escape(title);
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" viewBox=\"0 0 {WIDTH} {height}\" \
             role=\"img\" aria-label=\"{title}\" font-family=\"system-ui,sans-serif\" font-size=\"13\" \
             fill=\"currentColor\"><text y=\"15\" font-size=\"15\" font-weight=\"600\">{title}</text>"
        ))
    }

    /// `anchor` is `start`, `middle` or `end`; `y` is the middle of the line.
    pub fn text(&mut self, x: i32, y: i32, anchor: &str, text: &str) {
        self.0 +=
            &format!("<text x=\"{x}\" y=\"{}\" text-anchor=\"{anchor}\">{}</text>", y + 4, escape(text));
    }

    pub fn stroke(&mut self, path: &str, colour: &str, width: i32) {
        self.0 += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>");
    }

    pub fn grid_line(&mut self, path: &str) {
        self.0 += &format!("<path d=\"{path}\" stroke=\"currentColor\" opacity=\".18\"/>");
    }

    /// A filled shape that shows `tip` under the pointer.
    pub fn shape(&mut self, path: &str, colour: &str, tip: &str) {
        self.0 += &format!("<path d=\"{path}\" fill=\"{colour}\"><title>{}</title></path>", escape(tip));
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>"
    }
}
