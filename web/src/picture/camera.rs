use super::Point;

const ZOOMS: (f64, f64) = (0.25, 40.0);

/// Which part of a scene is on screen.
#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    /// The middle and the extent, in cm, of what fits at zoom 1.
    home: (Point, Point),
    centre: Point,
    zoom: f64,
    /// In CSS pixels.
    pub size: Point,
}

impl Camera {
    pub fn fitting(centre: Point, extent: Point) -> Self {
        Self { home: (centre, extent), centre, zoom: 1.0, size: [0.0; 2] }
    }

    /// Pixels a centimetre.
    pub fn scale(&self) -> f64 {
        self.zoom * (self.size[0] / self.home.1[0]).min(self.size[1] / self.home.1[1])
    }

    pub fn to_pixels(self, [x, y]: Point) -> Point {
        let scale = self.scale();
        [self.size[0] / 2.0 + (x - self.centre[0]) * scale, self.size[1] / 2.0 - (y - self.centre[1]) * scale]
    }

    pub fn to_world(self, [x, y]: Point) -> Point {
        let scale = self.scale();
        [self.centre[0] + (x - self.size[0] / 2.0) / scale, self.centre[1] - (y - self.size[1] / 2.0) / scale]
    }

    pub fn sees(&self, point: Point, radius: f64) -> bool {
        let scale = self.scale();
        (0..2).all(|axis| ((point[axis] - self.centre[axis]).abs() - radius) * scale < self.size[axis] / 2.0)
    }

    pub fn pan(&mut self, [right, down]: Point) {
        self.centre = self.to_world([self.size[0] / 2.0 - right, self.size[1] / 2.0 - down]);
    }

    /// Keeps what is under `pixel` in its place.
    pub fn zoom_at(&mut self, pixel: Point, factor: f64) {
        let held = self.to_world(pixel);
        self.zoom(factor);
        let moved = self.to_pixels(held);
        self.pan([pixel[0] - moved[0], pixel[1] - moved[1]]);
    }

    pub fn zoom(&mut self, factor: f64) {
        self.zoom = (self.zoom * factor).clamp(ZOOMS.0, ZOOMS.1);
    }

    pub fn reset(&mut self) {
        (self.centre, self.zoom) = (self.home.0, 1.0);
    }
}
