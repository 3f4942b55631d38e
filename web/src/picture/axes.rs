//! The scale: ticks along the bottom and the left edge.

use super::{Camera, Pen, Scene, Surface};

const LEAST_TICK_PIXELS: f64 = 44.0;
const STEPS: [f64; 10] = [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0];

pub fn paint(scene: &Scene, camera: &Camera, surface: &mut dyn Surface) {
    let (line, text) = (Pen::line(scene.ink, 1.0).faded(0.5), Pen::fill(scene.ink).faded(0.75));
    let [width, height] = camera.size;
    let step = STEPS.into_iter().find(|step| step * camera.scale() >= LEAST_TICK_PIXELS).unwrap_or(500.0);
    // The corners are left to the axes' names.
    let (low, high) = (camera.to_world([36.0, height - 26.0]), camera.to_world([width - 66.0, 30.0]));
    for axis in 0..2 {
        for tick in (low[axis] / step).ceil() as i32..=(high[axis] / step).floor() as i32 {
            let value = f64::from(tick) * step;
            let [x, y] = camera.to_pixels([value; 2]);
            let (ends, at) = match axis {
                0 => ([[x, height], [x, height - 5.0]], [x, height - 13.0]),
                _ => ([[0.0, y], [5.0, y]], [19.0, y]),
            };
            surface.path(line, &ends);
            surface.text(text, at, &format!("{value:.*}", usize::from(step < 1.0)).replace('-', "−"));
        }
    }
    surface.text(text, [width - 26.0, height - 13.0], &format!("{} / cm", scene.axes[0]));
    surface.text(text, [26.0, 13.0], &format!("{} / cm", scene.axes[1]));
}
