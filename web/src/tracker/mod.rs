//! The Tracker view: an event display for the straw tubes, and whole files through the automaton.

mod browse;
mod hit_file;
mod inspect;
mod legend;
mod palette;
mod parts;
mod process;
mod reading;
mod reconstruction;
mod scene;
mod share;
mod source;
mod state;
mod table;

use leptos::prelude::*;

use self::state::Tracker;
use crate::{
    app::App,
    picture::{Camera, Point, Viewport, Window},
};

#[component]
pub fn TrackerView(app: App) -> impl IntoView {
    let tracker = Tracker::new(app);
    let across =
        Window::new(Memo::new(move |_| scene::across(tracker)), Camera::fitting([0.0; 2], [91.0; 2]));
    let along =
        Window::new(Memo::new(move |_| scene::along(tracker)), Camera::fitting([28.0, 19.0], [176.0, 62.0]));
    let hover =
        move |point: Option<Point>| tracker.hover(point.and_then(|point| inspect::tube_at(tracker, point)));
    let click = move |point| inspect::tube_at(tracker, point).map_or((), |tube| tracker.flip(tube));
    view! {
        <section class="card display">
            <browse::Toolbar tracker/>
            <div class="stage" class:solving=tracker.solving>
                <Viewport window=across name="event-xy" label="The straw tubes, seen along the beam"
                    on_hover=hover on_click=click/>
                <inspect::Tooltip tracker camera=across.camera/>
            </div>
            <legend::Legend/>
            <browse::Stepper tracker/>
        </section>
        <div class="column">
            <source::SourceCard tracker/>
            <table::GroupTable tracker/>
            <section class="card">
                <h2>"Side view"</h2>
                <Viewport window=along name="event-rz" label="The tracks' distance from the beam, against z"/>
            </section>
        </div>
        <process::ProcessCard tracker/>
    }
}
