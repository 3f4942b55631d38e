//! Runs jobs in this tab's workers. A worker has one job at a time, and keeps its kernels for the next.

use std::cell::{OnceCell, RefCell};

use futures_channel::mpsc;
use futures_util::StreamExt;
use js_sys::{Array, Uint8Array};
use leptos::prelude::{WindowListenerHandle, document, window, window_event_listener_untyped};
use warpmark_shared::job::{Event, Fault, Job, Step};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Response, Worker, WorkerOptions, WorkerType};

use super::{Body, replies::Replies};
use crate::browser::{self, settle};

thread_local! {
    static SCRIPT_URL: OnceCell<String> = const { OnceCell::new() };
    /// Workers without a job: those for wasm, then those that hold a WebGPU device.
    static IDLE: RefCell<[Vec<Hand>; 2]> = RefCell::default();
}

/// Keeps the workers' script in memory, so that they can start after the server has gone.
pub async fn prepare() -> Result<(), JsValue> {
    let response: Response = settle(Ok(window().fetch_with_str("warpmark.js"))).await?;
    let bindings =
        browser::url_of(&browser::join(&Array::of1(&settle(response.blob()).await?), "text/javascript"));
    let script = format!(
        "import {{ initSync }} from '{bindings}'; onmessage = (e) => initSync({{ module: e.data }});"
    );
    let _ =
        SCRIPT_URL.with(|url| url.set(browser::url_of(&browser::blob(script.as_bytes(), "text/javascript"))));
    Ok(())
}

/// A worker. Dropping it ends it, which is how a job is cancelled.
struct Hand {
    worker: Worker,
    /// Bytes, or `None` if the worker crashed.
    messages: mpsc::UnboundedReceiver<Option<Vec<u8>>>,
    _listener: Closure<dyn Fn(web_sys::Event)>,
}

impl Hand {
    fn start() -> Result<Self, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let script = SCRIPT_URL.with(|url| url.get().cloned()).ok_or("its script did not load")?;
        let worker = Worker::new_with_options(&script, &options)?;
        let (sender, messages) = mpsc::unbounded();
        let listener = Closure::new(move |event: web_sys::Event| {
            let bytes = event.dyn_ref::<MessageEvent>().and_then(|message| message.data().dyn_into().ok());
            let _ = sender.unbounded_send(bytes.as_ref().map(Uint8Array::to_vec));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        worker.post_message(&wasm_bindgen::module())?;
        Ok(Self { worker, messages, _listener: listener })
    }
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

/// Tells a worker whether the tab is hidden, for as long as it lives.
struct Visibility(Option<WindowListenerHandle>);

impl Visibility {
    fn tell(worker: Worker) -> Self {
        let tell = move || drop(worker.post_message(&document().hidden().into()));
        tell();
        Self(Some(window_event_listener_untyped("visibilitychange", move |_| tell())))
    }
}

impl Drop for Visibility {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(WindowListenerHandle::remove);
    }
}

#[derive(Clone, Copy)]
pub enum Order<'a> {
    NameDevice,
    Job(&'a Job),
    Step(&'a Step),
}

pub async fn run(
    webgpu: bool,
    order: Order<'_>,
    body: Body<'_>,
    each: &mut dyn FnMut(Event),
) -> Result<(), Fault> {
    let broken = |thrown| Fault::Device(format!("a worker could not start: {}", browser::reason(&thrown)));
    let pool = usize::from(webgpu);
    // A benchmark starts from a device that cannot have been lost, and its large buffers end with it.
    let reuse = !matches!(order, Order::Job(Job::Bench(_)));
    let idle = IDLE.with_borrow_mut(|idle| idle[pool].pop_if(|_| reuse));
    let mut hand = idle.map_or_else(Hand::start, Ok).map_err(broken)?;
    let _visibility = Visibility::tell(hand.worker.clone());
    let (job, step) = match order {
        Order::NameDevice => (None, None),
        Order::Job(job) => (Some(job.to_json()), None),
        Order::Step(step) => (None, serde_json::to_string(step).ok()),
    };
    let body = body.to_js();
    let moved = body.dyn_ref::<Uint8Array>().map_or_else(Array::new, |bytes| Array::of1(&bytes.buffer()));
    let message = Array::of4(&job.into(), &step.into(), &webgpu.into(), &body);
    hand.worker.post_message_with_transfer(&message, &moved).map_err(broken)?;
    let mut replies = Replies::default();
    while let Some(Some(bytes)) = hand.messages.next().await {
        let Some(outcome) = replies.feed(&bytes, each) else { continue };
        match outcome {
            Ok(()) | Err(Fault::Input(_)) => {
                IDLE.with_borrow_mut(|idle| idle[pool].extend(reuse.then_some(hand)))
            }
            // The other workers' devices went the same way.
            Err(_) => IDLE.with_borrow_mut(|idle| idle[pool].clear()),
        }
        return outcome;
    }
    Err(Fault::Device("the worker crashed, perhaps for lack of memory".into()))
}
