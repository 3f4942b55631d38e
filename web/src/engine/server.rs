//! Runs jobs on the native server that this page came from.

use js_sys::{Reflect, Uint8Array};
use leptos::prelude::window;
use warpmark_shared::job::{Devices, Event, Fault, JOB_HEADER, Job, Refused, is_loopback};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, Headers, ReadableStreamDefaultReader, RequestInit, Response};

use super::{Body, replies::Replies};
use crate::browser::{link, settle};

const TOKEN: &str = "token";

/// The server's name, if it is another machine.
pub fn remote_host() -> Option<String> {
    window().location().hostname().ok().filter(|host| !is_loopback(host))
}

/// Moves the token out of the address, so that no shared link carries it.
pub fn take_token() {
    if let (Some(token), Ok(Some(storage))) = (link::value::<String>(TOKEN), window().session_storage()) {
        let _ = storage.set_item(TOKEN, &token);
        link::replace("");
    }
}

fn gone(_: JsValue) -> Fault {
    Fault::Lost("the server does not answer".into())
}

async fn fetch(path: &str, request: &RequestInit, job: Option<&Job>) -> Result<Response, Fault> {
    let headers = Headers::new().map_err(gone)?;
    if let Some(token) =
        window().session_storage().ok().flatten().and_then(|kept| kept.get_item(TOKEN).ok()?)
    {
        headers.set("authorization", &format!("Bearer {token}")).map_err(gone)?;
    }
    if let Some(job) = job {
        headers.set(JOB_HEADER, &job.to_json()).map_err(gone)?;
    }
    request.set_headers(&headers);
    let response: Response =
        settle(Ok(window().fetch_with_str_and_init(path, request))).await.map_err(gone)?;
    if response.ok() {
        return Ok(response);
    }
    Err(match serde_json::from_slice(text(&response).await?.as_bytes()) {
        Ok(Refused { error }) => Fault::Input(error),
        Err(_) => Fault::Lost(format!("the server answers with status {}", response.status())),
    })
}

async fn text(response: &Response) -> Result<String, Fault> {
    Ok(settle::<JsValue>(response.text()).await.map_err(gone)?.as_string().unwrap_or_default())
}

pub async fn devices() -> Result<Devices, String> {
    let listing = async { text(&fetch("api/devices", &RequestInit::new(), None).await?).await };
    // A static site has `null` in a file at this path.
    let listing = listing.await.map_err(|fault| fault.to_string())?;
    serde_json::from_slice(listing.as_bytes())
        .map_err(|_| "this page comes from a static host, not from the warpmark program".into())
}

/// Hangs up when dropped, which cancels the job.
struct Connection(AbortController);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn run(
    device: Option<usize>,
    job: &Job,
    body: Body<'_>,
    each: &mut dyn FnMut(Event),
) -> Result<(), Fault> {
    // A browser reports a 413 that comes during an upload as a dead server.
    warpmark_shared::job::limits::check_body(body.size())?;
    let connection = Connection(AbortController::new().map_err(gone)?);
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_signal(Some(&connection.0.signal()));
    request.set_body(&body.to_js());
    let path = device.map_or("api/jobs".into(), |index| format!("api/jobs?device={index}"));
    let stream = fetch(&path, &request, Some(job)).await?.body().ok_or(JsValue::NULL).map_err(gone)?;
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    let mut replies = Replies::default();
    let mut outcome = None;
    // Reading to the end leaves the connection open for the next job.
    loop {
        let piece: JsValue = settle(Ok(reader.read())).await.map_err(gone)?;
        match Reflect::get(&piece, &"value".into()).and_then(JsCast::dyn_into::<Uint8Array>) {
            Ok(bytes) => outcome = replies.feed(&bytes.to_vec(), each).or(outcome),
            Err(end) => return outcome.unwrap_or_else(|| Err(gone(end))),
        }
    }
}
