//! The benchmark of the worker's one device.

use std::{ops::ControlFlow, pin::Pin, time::Duration};

use js_sys::Promise;
use warpmark_shared::{
    backend::{Backend, Platform},
    bench::{Bench, Host, Settings, Setup},
    job::Event,
    report::{Task, Update},
};
use wasm_bindgen_futures::JsFuture;
use web_time::Instant;

use super::{TAB_HIDDEN, post, scope};

/// A pause costs up to 4 ms, so one is not made before every sample.
const LISTEN_EVERY: Duration = Duration::from_millis(50);

struct Page {
    listened: Instant,
}

impl Host for Page {
    fn update(&mut self, update: Update) {
        post(&Event::Bench(update));
    }

    /// A worker hears that the tab was hidden, or that it is to end, only while it pauses.
    fn proceed(&mut self) -> Pin<Box<dyn Future<Output = ControlFlow<()>> + '_>> {
        Box::pin(async {
            if self.listened.elapsed() > LISTEN_EVERY {
                let pause = Promise::new(&mut |resume, _| drop(scope().set_timeout_with_callback(&resume)));
                let _ = JsFuture::from(pause).await;
                self.listened = Instant::now();
            }
            ControlFlow::Continue(())
        })
    }

    fn hidden(&self) -> bool {
        TAB_HIDDEN.get()
    }
}

pub async fn run(backend: &dyn Backend, settings: Settings) {
    let (mut bench, mut page) = (Bench::new(settings, None), Page { listened: Instant::now() });
    for task in Task::ALL {
        // A tab has no tuning cache, so only a full run takes the time.
        let tune = settings.sweep && backend.device().platform == Platform::WebGpu;
        let tuning = if tune { bench.tune(backend, task, &mut page).await.ok() } else { None };
        // This host never cancels.
        let _ = bench.run(backend, task, &tuning.map(Setup::from).unwrap_or_default(), &mut page).await;
    }
}
