use std::f64::consts::TAU;

use js_sys::Array;
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::{Camera, Pen, Point, Scene, Surface};

struct Canvas {
    context: CanvasRenderingContext2d,
    size: Point,
    pen: Option<Pen>,
}

pub fn paint(scene: &Scene, camera: &Camera, element: &HtmlCanvasElement) {
    let Ok(Some(context)) = element.get_context("2d") else { return };
    let context: CanvasRenderingContext2d = context.unchecked_into();
    let density = window().device_pixel_ratio();
    let [width, height] = camera.size.map(|length| (length * density).round() as u32);
    if (element.width(), element.height()) != (width, height) {
        element.set_width(width);
        element.set_height(height);
    }
    let _ = context.set_transform(density, 0.0, 0.0, density, 0.0, 0.0);
    context.set_font("11px system-ui, sans-serif");
    context.set_text_align("center");
    context.set_text_baseline("middle");
    context.set_line_join("round");
    scene.paint(camera, &mut Canvas { context, size: camera.size, pen: None });
}

impl Canvas {
    /// Calls into the browser cost more than the drawing, so only what changed is set.
    fn take(&mut self, pen: Pen) {
        let old = self.pen.replace(pen);
        if old.is_none_or(|old| old.colour != pen.colour) {
            self.context.set_fill_style_str(pen.colour);
            self.context.set_stroke_style_str(pen.colour);
        }
        if old.is_none_or(|old| (old.opacity, old.width) != (pen.opacity, pen.width)) {
            self.context.set_global_alpha(pen.opacity);
            self.context.set_line_width(pen.width.unwrap_or(1.0));
        }
        if old.is_none_or(|old| old.dashed != pen.dashed) {
            let dashes = if pen.dashed { Array::of2(&4.into(), &3.into()) } else { Array::new() };
            let _ = self.context.set_line_dash(&dashes);
        }
    }

    fn finish(&mut self, pen: Pen) {
        self.take(pen);
        if pen.width.is_some() { self.context.stroke() } else { self.context.fill() }
    }
}

impl Surface for Canvas {
    fn clear(&mut self, colour: &str) {
        self.context.set_global_alpha(1.0);
        self.context.set_fill_style_str(colour);
        self.context.fill_rect(0.0, 0.0, self.size[0] + 1.0, self.size[1] + 1.0);
    }

    fn circle(&mut self, pen: Pen, [x, y]: Point, radius: f64) {
        self.context.begin_path();
        let _ = self.context.arc(x, y, radius, 0.0, TAU);
        self.finish(pen);
    }

    fn path(&mut self, pen: Pen, points: &[Point]) {
        self.context.begin_path();
        points.iter().for_each(|&[x, y]| self.context.line_to(x, y));
        self.finish(pen);
    }

    fn text(&mut self, pen: Pen, [x, y]: Point, text: &str) {
        self.take(pen);
        let _ = self.context.fill_text(text, x, y);
    }
}
