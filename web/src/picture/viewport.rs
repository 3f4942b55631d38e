//! A canvas that shows a scene, with pan and zoom by mouse, touch and keyboard.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MouseEvent, ResizeObserver};

use super::{Camera, Point, Scene, canvas, svg};
use crate::browser;

/// A press that moves fewer pixels than this is a click.
const CLICK_SLACK: f64 = 4.0;
const KEY_PAN: f64 = 40.0;
const ZOOM_STEP: f64 = 1.5;

/// A scene and the view on it.
#[derive(Clone, Copy)]
pub struct Window {
    scene: Memo<Scene>,
    pub camera: RwSignal<Camera>,
    canvas: NodeRef<html::Canvas>,
}

impl Window {
    pub fn new(scene: Memo<Scene>, camera: Camera) -> Self {
        Self { scene, camera: RwSignal::new(camera), canvas: NodeRef::new() }
    }

    fn save_svg(self, name: &str) {
        let text = svg::render(&self.scene.read(), &self.camera.get());
        browser::download(&format!("{name}.svg"), &browser::blob(text.as_bytes(), "image/svg+xml"));
    }

    fn save_png(self, name: &'static str) {
        let save = Closure::once_into_js(move |png: Blob| browser::download(&format!("{name}.png"), &png));
        let _ = self.canvas.get().map(|canvas| canvas.to_blob(save.unchecked_ref()));
    }

    /// Paints at most once a frame, and follows the canvas's size.
    fn keep_painted(self) {
        let due = StoredValue::new(false);
        Effect::new(move || {
            self.scene.read();
            if self.camera.read().scale() > 0.0 && !due.get_value() {
                due.set_value(true);
                request_animation_frame(move || {
                    due.set_value(false);
                    if let Some(element) = self.canvas.get_untracked() {
                        canvas::paint(&self.scene.read_untracked(), &self.camera.get_untracked(), &element);
                    }
                });
            }
        });
        self.canvas.on_load(move |element| {
            let measured = element.clone();
            let resize = Closure::<dyn Fn()>::new(move || {
                self.camera.write().size = [measured.client_width(), measured.client_height()].map(f64::from);
            });
            let _ =
                ResizeObserver::new(resize.into_js_value().unchecked_ref()).map(|it| it.observe(&element));
        });
    }

    fn on_key(self, event: &ev::KeyboardEvent) {
        let mut camera = self.camera.get();
        match (event.key().as_str(), event.shift_key()) {
            _ if event.ctrl_key() || event.meta_key() => return,
            ("+" | "=", _) => camera.zoom(ZOOM_STEP),
            ("-", _) => camera.zoom(1.0 / ZOOM_STEP),
            ("0", _) => camera.reset(),
            ("ArrowLeft", true) => camera.pan([KEY_PAN, 0.0]),
            ("ArrowRight", true) => camera.pan([-KEY_PAN, 0.0]),
            ("ArrowUp", true) => camera.pan([0.0, KEY_PAN]),
            ("ArrowDown", true) => camera.pan([0.0, -KEY_PAN]),
            _ => return,
        }
        event.prevent_default();
        self.camera.set(camera);
    }
}

fn pixel(event: &MouseEvent) -> Point {
    [event.offset_x(), event.offset_y()].map(f64::from)
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[component]
pub fn Viewport(
    window: Window,
    /// Names the element and its exported files.
    name: &'static str,
    label: &'static str,
    #[prop(optional, into)] on_hover: Option<Callback<(Option<Point>,)>>,
    #[prop(optional, into)] on_click: Option<Callback<(Point,)>>,
) -> impl IntoView {
    window.keep_painted();
    let camera = window.camera;
    // Each finger or mouse that is down, and how far they have moved.
    let pressed = StoredValue::new(Vec::<(i32, Point)>::new());
    let travelled = StoredValue::new(0.0);
    let hover = move |point| on_hover.map_or((), |tell| tell.run((point,)));

    let press = move |event: ev::PointerEvent| {
        if event.button() == 0 {
            let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            pressed.write_value().push((event.pointer_id(), pixel(&event)));
            travelled.set_value(if event.is_primary() { 0.0 } else { CLICK_SLACK });
        }
    };
    let drag = move |event: ev::PointerEvent| {
        let (now, mut pressed) = (pixel(&event), pressed.write_value());
        let Some(own) = pressed.iter().position(|(id, _)| *id == event.pointer_id()) else {
            return hover(Some(camera.get().to_world(now)));
        };
        let before = std::mem::replace(&mut pressed[own].1, now);
        *travelled.write_value() += distance(before, now);
        match pressed.iter().find(|(id, _)| *id != event.pointer_id()) {
            Some(&(_, other)) => {
                camera.write().zoom_at(other, distance(now, other) / distance(before, other).max(1.0))
            }
            None => camera.write().pan([now[0] - before[0], now[1] - before[1]]),
        }
    };
    let release =
        move |event: ev::PointerEvent| pressed.write_value().retain(|(id, _)| *id != event.pointer_id());
    let click = move |event: MouseEvent| {
        if let Some(tell) = on_click.filter(|_| travelled.get_value() < CLICK_SLACK) {
            tell.run((camera.get().to_world(pixel(&event)),));
        }
    };
    let wheel = move |event: ev::WheelEvent| {
        event.prevent_default();
        camera.write().zoom_at(pixel(&event), (-event.delta_y() / 400.0).exp());
    };
    view! {
        <div class="viewport" id=name>
            <canvas node_ref=window.canvas tabindex="0" role="img" aria-label=label
                on:pointerdown=press on:pointermove=drag on:pointerup=release on:pointercancel=release
                on:pointerleave=move |_| hover(None) on:click=click on:wheel=wheel
                on:keydown=move |event| window.on_key(&event)></canvas>
            <div class="tools">
                <button aria-label="Zoom in" on:click=move |_| camera.write().zoom(ZOOM_STEP)>"+"</button>
                <button aria-label="Zoom out" on:click=move |_| camera.write().zoom(1.0 / ZOOM_STEP)>"−"</button>
                <button on:click=move |_| camera.write().reset()>"Fit"</button>
                <button title="Save as SVG" on:click=move |_| window.save_svg(name)>"SVG"</button>
                <button title="Save as PNG" on:click=move |_| window.save_png(name)>"PNG"</button>
            </div>
        </div>
    }
}
