//! Pictures in detector coordinates: described once as a [`Scene`], and painted to a canvas or to SVG.

mod axes;
mod camera;
mod canvas;
mod svg;
mod viewport;

pub use camera::Camera;
pub use viewport::{Viewport, Window};

pub type Point = [f64; 2];

#[derive(Clone, Copy, PartialEq)]
pub struct Pen {
    pub colour: &'static str,
    /// The line's width in pixels, or `None` to fill.
    pub width: Option<f64>,
    pub opacity: f64,
    pub dashed: bool,
}

impl Pen {
    pub fn fill(colour: &'static str) -> Self {
        Self { colour, width: None, opacity: 1.0, dashed: false }
    }

    pub fn line(colour: &'static str, width: f64) -> Self {
        Self { width: Some(width), ..Self::fill(colour) }
    }

    pub fn faded(self, opacity: f64) -> Self {
        Self { opacity: self.opacity * opacity, ..self }
    }
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Circle(Point, f64),
    Path(Vec<Point>),
    Label(Point, String),
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub pen: Pen,
    pub shape: Shape,
    /// Hidden below this many pixels a centimetre.
    pub from_scale: f64,
}

#[derive(Clone, PartialEq)]
pub struct Scene {
    pub paper: &'static str,
    pub ink: &'static str,
    /// What runs across, and what runs up.
    pub axes: [&'static str; 2],
    pub marks: Vec<Mark>,
}

/// Something to paint on, in pixels from the top left.
trait Surface {
    fn clear(&mut self, colour: &str);
    fn circle(&mut self, pen: Pen, centre: Point, radius: f64);
    fn path(&mut self, pen: Pen, points: &[Point]);
    /// Centred on `at`.
    fn text(&mut self, pen: Pen, at: Point, text: &str);
}

impl Scene {
    pub fn add(&mut self, pen: Pen, shape: Shape) {
        self.add_detail(0.0, pen, shape);
    }

    pub fn add_detail(&mut self, from_scale: f64, pen: Pen, shape: Shape) {
        self.marks.push(Mark { pen, shape, from_scale });
    }

    fn paint(&self, camera: &Camera, surface: &mut dyn Surface) {
        surface.clear(self.paper);
        let scale = camera.scale();
        for Mark { pen, shape, .. } in self.marks.iter().filter(|mark| mark.from_scale <= scale) {
            match shape {
                Shape::Circle(centre, radius) if camera.sees(*centre, *radius) => {
                    surface.circle(*pen, camera.to_pixels(*centre), radius * scale);
                }
                Shape::Label(at, text) if camera.sees(*at, 1.0) => {
                    surface.text(*pen, camera.to_pixels(*at), text)
                }
                Shape::Path(points) => {
                    surface
                        .path(*pen, &points.iter().map(|&point| camera.to_pixels(point)).collect::<Vec<_>>());
                }
                _ => {}
            }
        }
        axes::paint(self, camera, surface);
    }
}
