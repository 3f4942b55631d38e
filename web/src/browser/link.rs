//! The part of the address after `#`, as `view&name=value`. Browsers send it to no server.

use std::str::FromStr;

use leptos::prelude::window;
use wasm_bindgen::JsValue;

fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').to_owned()
}

pub fn view() -> String {
    fragment().split('&').next().unwrap_or_default().to_owned()
}

pub fn value<T: FromStr>(name: &str) -> Option<T> {
    fragment().split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

/// Rewrites the address in place, and gives all of it.
pub fn replace(fragment: &str) -> String {
    if let Ok(history) = window().history() {
        let _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&format!("#{fragment}")));
    }
    window().location().href().unwrap_or_default()
}
