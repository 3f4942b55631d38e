//! Says where jobs run and why, and lets the user choose.

use leptos::prelude::*;

use crate::engine::{Engine, Engines};

fn key(engine: Engine) -> String {
    match engine {
        Engine::WebGpu => "webgpu".into(),
        Engine::Server(None) => "server".into(),
        Engine::Server(Some(index)) => format!("server-{index}"),
        Engine::Wasm => "wasm".into(),
    }
}

#[component]
pub fn EngineChooser(engines: Engines) -> impl IntoView {
    let option = move |engine| {
        let chosen = engines.wanted.get() == Some(engine);
        view! { <option value=key(engine) selected=chosen>{engines.name(engine)}</option> }
    };
    let choose = move |event| {
        engines
            .wanted
            .set(engines.offered().into_iter().find(|&engine| key(engine) == event_target_value(&event)));
    };
    view! {
        <label class="engine">
            "Run on"
            <select id="engine" on:change=choose>
                <option value="auto">"the best available"</option>
                {move || engines.offered().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
}

#[component]
pub fn Status(engines: Engines) -> impl IntoView {
    let line = move || {
        match engines.choose() {
        None => "Looking for a GPU and a server…".into_any(),
        Some(choice) => {
            view! { <strong id="where">"Running on " {engines.name(choice.engine)} "."</strong> " " {choice.why} }
                .into_any()
        }
    }
    };
    let notice = move |text| {
        view! {
            <p id="notice" class="notice" role="alert">
                {text} <button on:click=move |_| engines.look()>"Look again"</button>
            </p>
        }
    };
    view! {
        <p id="status" role="status">{line}</p>
        {move || engines.notice.get().map(notice)}
    }
}
