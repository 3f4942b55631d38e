use leptos::prelude::*;

const KEYS: [(&str, &str); 5] = [
    ("plain", "plain"),
    ("ambiguous", "ambiguous"),
    ("skewed", "skewed"),
    ("fit", "fitted circle"),
    ("truth", "true particle"),
];

#[component]
pub fn Legend() -> impl IntoView {
    view! {
        <p class="legend">
            {KEYS.map(|(class, name)| view! { <span><i class=class></i>{name}</span> })}
            <span class="hint">"Drag to pan, scroll to zoom, click a tube to switch it."</span>
        </p>
    }
}
