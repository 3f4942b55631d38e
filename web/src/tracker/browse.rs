//! Moving through events and sweeps, and choosing what is drawn.

use leptos::{ev, prelude::*};
use warpmark_shared::stt::{HitEvent, TubeId};

use super::{
    share,
    state::{COLOURINGS, Tracker},
};
use crate::app::{
    Tab,
    widgets::{CopyButton, accept, grouped, picker, toggle},
};

fn browse_by_arrow_keys(tracker: Tracker) {
    window_event_listener(ev::keydown, move |event| {
        let typing = event_target::<web_sys::Element>(&event)
            .matches("input:not([type=checkbox],[type=file]), select");
        let modified = event.shift_key() || event.alt_key() || event.ctrl_key() || event.meta_key();
        if tracker.app.tab.get_untracked() == Tab::Tracker && typing != Ok(true) && !modified {
            match event.key().as_str() {
                "ArrowLeft" => tracker.step(-1),
                "ArrowRight" => tracker.step(1),
                _ => {}
            }
        }
    });
}

#[component]
pub fn Toolbar(tracker: Tracker) -> impl IntoView {
    browse_by_arrow_keys(tracker);
    let number = move || tracker.shown.read().event.number.to_string();
    let jump = move |event| {
        accept(&event, |text| {
            let index = text.parse().ok().and_then(|number| tracker.source.read().find(number));
            index.map(|index| tracker.go_to(index)).ok_or("there is no event with this number".into())
        });
    };
    let count = move || tracker.source.read().len();
    let place = move || match *tracker.edited.read() {
        Some(_) => "edited".to_owned(),
        None => {
            format!("{} of {}", grouped(count().min(tracker.index.get() + 1) as u64), grouped(count() as u64))
        }
    };
    let first = move || tracker.index.get() == 0;
    let last = move || tracker.index.get() + 1 >= count();
    view! {
        <div class="toolbar">
            <div class="pager">
                <button aria-label="Previous event" disabled=first on:click=move |_| tracker.step(-1)>"←"</button>
                <label>"Event" <input id="event" inputmode="numeric" prop:value=number on:change=jump/></label>
                <button aria-label="Next event" disabled=last on:click=move |_| tracker.step(1)>"→"</button>
                <span id="place" class="muted">{place}</span>
            </div>
            {picker("colouring", "Colour by", &COLOURINGS, tracker.colouring)}
            {toggle("drift", "Drift circles", tracker.drift)}
            {toggle("fits", "Fits", tracker.fits)}
            {toggle("truth", "Truth", tracker.truth)}
        </div>
        {move || tracker.problem.get().map(|why| view! { <p class="error" role="alert">{why}</p> })}
    }
}

#[component]
pub fn Stepper(tracker: Tracker) -> impl IntoView {
    // One place past the last sweep stands for the result.
    let end = move || tracker.shown.read().sweeps.len();
    let slide = move |event| {
        tracker.sweep.set(event_target_value(&event).parse().ok().filter(|&sweep| sweep < end()))
    };
    let name = move || match tracker.sweep.get() {
        Some(sweep) => format!("Sweep {sweep} of {}", end().saturating_sub(1)),
        None => format!("Settled in {} sweeps", end().saturating_sub(1)),
    };
    let switch = move |event| {
        accept(&event, |text| {
            let id = text.parse().map_err(|_| "give a tube's id")?;
            let tube = TubeId::new(id).map_err(|cause| cause.to_string())?;
            tracker.flip(tube);
            tracker.hover(Some(tube));
            // Or the same id could not be entered again.
            event_target::<web_sys::HtmlInputElement>(&event).set_value("");
            Ok(())
        });
    };
    let unedited = move || tracker.edited.read().is_none() || tracker.source.read().len() == 0;
    view! {
        <div class="toolbar">
            <label class="stepper">
                <span id="sweep-name">{name}</span>
                <input id="sweep" type="range" min="0" max="9999" on:input=slide
                    prop:max=end prop:value=move || tracker.sweep.get().unwrap_or(end())/>
            </label>
            <label class="pager">"Switch tube" <input id="tube" inputmode="numeric" on:change=switch/></label>
            <button disabled=unedited on:click=move |_| tracker.edited.set(None)>"Undo edits"</button>
            <button id="clear" on:click=move |_| tracker.edited.set(Some(HitEvent::default()))>"Clear tubes"</button>
            <CopyButton id="share" label="Copy link" text=move || share::link_to(tracker)/>
        </div>
    }
}
