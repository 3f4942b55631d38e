//! Small controls. All of them show their content as text.

use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use web_sys::{File, HtmlInputElement};

use crate::browser;

/// `1234567` as `1,234,567`.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A whole number in decimal, or in hex after `0x`. `what` names it in the error.
pub fn whole<T: TryFrom<u64>>(what: &str, text: &str) -> Result<T, String> {
    let digits = text.trim().replace([',', '_'], "").to_lowercase();
    let number = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let number = number.map_err(|_| format!("{what} must be a whole number, in decimal or as 0x hex"))?;
    T::try_from(number).map_err(|_| format!("{what} is too large"))
}

/// Gives an input's text to `take`, and shows its objection at the input.
pub fn accept(event: &ev::Event, take: impl FnOnce(&str) -> Result<(), String>) {
    let input: HtmlInputElement = event_target(event);
    input.set_custom_validity(&take(input.value().trim()).err().unwrap_or_default());
    input.report_validity();
}

pub fn field(id: &'static str, label: &'static str, hint: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            {label}
            <input id=id placeholder=hint spellcheck="false" autocomplete="off" prop:value=text
                on:input=move |event| text.set(event_target_value(&event))/>
        </label>
    }
    .into_any()
}

pub fn toggle(id: &'static str, label: &'static str, on: RwSignal<bool>) -> AnyView {
    view! {
        <label class="toggle">
            <input id=id type="checkbox" prop:checked=on on:change=move |event| on.set(event_target_checked(&event))/>
            {label}
        </label>
    }
    .into_any()
}

/// `picked` is a place in `names`.
pub fn picker(
    id: &'static str,
    label: &'static str,
    names: &[&'static str],
    picked: RwSignal<usize>,
) -> AnyView {
    let option = |(place, &name): (usize, &&'static str)| {
        view! { <option value=place prop:selected=move || picked.get() == place>{name}</option> }
    };
    view! {
        <label class="field">
            {label}
            <select id=id on:change=move |event| picked.set(event_target_value(&event).parse().unwrap_or(0))>
                {names.iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

#[component]
pub fn DropZone(
    id: &'static str,
    title: &'static str,
    hint: &'static str,
    #[prop(into)] on_file: Callback<(File,)>,
) -> impl IntoView {
    let over = RwSignal::new(false);
    let take = move |file: Option<File>| file.map_or((), |file| on_file.run((file,)));
    let dropped = move |event: ev::DragEvent| {
        over.set(false);
        take(event.data_transfer().and_then(|transfer| transfer.files()?.get(0)));
    };
    let picked = move |event| {
        let input: HtmlInputElement = event_target(&event);
        take(input.files().and_then(|files| files.get(0)));
        // So that the same file can be picked again after it was corrected.
        input.set_value("");
    };
    view! {
        <label class="drop" class:over=over on:dragover=move |_| over.set(true) on:dragleave=move |_| over.set(false)
            on:drop=dropped>
            <input id=id type="file" on:change=picked/>
            <strong>{title}</strong>
            <span>{hint}</span>
        </label>
    }
}

#[component]
pub fn CopyButton(
    id: &'static str,
    label: &'static str,
    #[prop(into)] text: Callback<(), String>,
) -> impl IntoView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let text = text.run(());
        spawn_local(async move {
            copied.try_set(browser::copy(&text).await);
            set_timeout(move || _ = copied.try_set(false), Duration::from_secs(2));
        });
    };
    view! { <button id=id on:click=copy>{move || if copied.get() { "Copied" } else { label }}</button> }
}

/// Names and values, one pair a row.
pub fn facts<N: Into<String>>(pairs: impl IntoIterator<Item = (N, String)>) -> AnyView {
    let row = |(name, value): (N, String)| view! { <dt>{name.into()}</dt> <dd>{value}</dd> };
    view! { <dl class="facts">{pairs.into_iter().map(row).collect_view()}</dl> }.into_any()
}

/// A chart from `warpmark_shared::chart`, which escapes all of its text.
pub fn figure(name: String, svg: String) -> AnyView {
    let shown = svg.clone();
    let save =
        move |_| browser::download(&format!("{name}.svg"), &browser::blob(svg.as_bytes(), "image/svg+xml"));
    view! { <figure><div inner_html=shown></div><button title="Save as SVG" on:click=save>"SVG"</button></figure> }
        .into_any()
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
