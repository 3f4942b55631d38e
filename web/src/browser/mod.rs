//! The browser's own services, as plain Rust calls.

pub mod link;

use std::{ops::Range, time::Duration};

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

/// What a thrown value says.
pub fn reason(thrown: &JsValue) -> String {
    let message = thrown.dyn_ref::<js_sys::Error>().map(|error| error.message().into());
    message.or_else(|| thrown.as_string()).unwrap_or_else(|| "unknown error".into())
}

pub async fn settle<T: JsCast>(promise: Result<Promise, JsValue>) -> Result<T, JsValue> {
    JsFuture::from(promise?).await.map(JsCast::unchecked_into)
}

pub fn blob(bytes: &[u8], mime: &str) -> Blob {
    join(&Array::of1(&Uint8Array::from(bytes)), mime)
}

/// `parts` holds byte arrays or blobs.
pub fn join(parts: &Array, mime: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(mime);
    Blob::new_with_blob_sequence_and_options(parts, &options).expect("the parts are bytes")
}

pub fn slice(blob: &Blob, bytes: Range<u64>) -> Result<Blob, JsValue> {
    blob.slice_with_f64_and_f64(bytes.start as f64, bytes.end as f64)
}

pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    Ok(Uint8Array::new(&settle(Ok(blob.array_buffer())).await?).to_vec())
}

/// Enough of a file's start to tell its format. Whoever reads the rest reports a file that cannot be read.
pub async fn start_of(file: &Blob) -> Vec<u8> {
    async { bytes_of(&slice(file, 0..256)?).await }.await.unwrap_or_default()
}

pub fn url_of(blob: &Blob) -> String {
    Url::create_object_url_with_blob(blob).expect("a page can name its own blobs")
}

pub fn download(name: &str, blob: &Blob) {
    let url = url_of(blob);
    let anchor: HtmlAnchorElement = document().create_element("a").expect("a valid tag").unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
}

/// Where the clipboard is withheld, as on plain HTTP, shows the text for copying by hand.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    let copied = !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok();
    if !copied {
        let _ = window().prompt_with_message_and_default("Copy this:", text);
    }
    copied
}

pub fn cores() -> usize {
    (window().navigator().hardware_concurrency() as usize).max(1)
}
