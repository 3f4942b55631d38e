//! The frame around the three views, and the parts that they share.

mod status;
pub mod task;
pub mod widgets;

use leptos::{ev, prelude::*};

use crate::{
    browser::link,
    compare::CompareView,
    engine::{self, Engines},
    hash::HashView,
    tracker::TrackerView,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Compare,
    Tracker,
    Hash,
}

const TABS: [(Tab, &str, &str); 3] =
    [(Tab::Compare, "compare", "Compare"), (Tab::Tracker, "tracker", "Tracker"), (Tab::Hash, "hash", "Hash")];

#[derive(Clone, Copy)]
pub struct App {
    pub engines: Engines,
    pub tab: RwSignal<Tab>,
    pub dark: RwSignal<bool>,
}

pub async fn start() {
    engine::take_token();
    Engines::prepare().await;
    leptos::mount::mount_to_body(frame);
}

fn linked_tab() -> Tab {
    TABS.iter().find(|tab| tab.1 == link::view()).map_or(Tab::Compare, |tab| tab.0)
}

fn frame() -> impl IntoView {
    let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let dark = RwSignal::new(system.is_some_and(|query| query.matches()));
    let app = App { engines: Engines::new(), tab: RwSignal::new(linked_tab()), dark };
    window_event_listener(ev::hashchange, move |_| app.tab.set(linked_tab()));
    // A file dropped beside its target would otherwise replace the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, |event| event.prevent_default());
    Effect::new(move || {
        if let Some(root) = document().document_element() {
            root.set_class_name(if dark.get() { "dark" } else { "light" });
        }
    });

    let links = TABS.map(|(tab, id, name)| {
        let current = move || (app.tab.get() == tab).then_some("page");
        view! { <a href=format!("#{id}") aria-current=current>{name}</a> }
    });
    // A view is built when it is first opened, and then kept, so that its jobs go on.
    let views = TABS.map(|(tab, id, _)| {
        let opened = Memo::new(move |before| before == Some(&true) || app.tab.get() == tab);
        let build = move || match tab {
            Tab::Compare => view! { <CompareView app/> }.into_any(),
            Tab::Tracker => view! { <TrackerView app/> }.into_any(),
            Tab::Hash => view! { <HashView app/> }.into_any(),
        };
        view! { <div class=format!("view {id}") hidden=move || app.tab.get() != tab>{move || opened.get().then(build)}</div> }
    });
    view! {
        <header>
            <h1><img src="icon.svg" alt=""/>"warpmark"</h1>
            <nav aria-label="Views">{links}</nav>
            <status::EngineChooser engines=app.engines/>
            <button id="theme" on:click=move |_| dark.update(|dark| *dark = !*dark)>
                {move || if dark.get() { "Light" } else { "Dark" }}
            </button>
        </header>
        <status::Status engines=app.engines/>
        <main>{views}</main>
    }
}
