//! A worker: it takes `[job, step, use WebGPU, body]`, and answers with events as bytes.
//!
//! The job and the step are JSON. With neither, it only names its device. A lone boolean says whether the
//! tab is hidden.

mod bench;
mod blob_reader;

use std::{
    cell::{Cell, OnceCell},
    io::{self, BufRead},
    rc::Rc,
};

use futures_channel::mpsc;
use futures_util::StreamExt;
use js_sys::{Array, Uint8Array};
use warpmark_shared::{
    backend::{Backend, Build, CpuBackend, Device, Flags, KernelKind, Runner, Workload},
    bench::Settings,
    job::{Event, Executor, Fault, Host, Job, Size},
};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use self::blob_reader::BlobReader;

thread_local! {
    static TAB_HIDDEN: Cell<bool> = const { Cell::new(false) };
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(event: &Event) {
    let bytes = Uint8Array::from(&event.to_bytes()[..]);
    let _ = scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
}

pub fn serve() {
    let (sender, mut orders) = mpsc::unbounded::<Array>();
    let listener =
        Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| match message.data().as_bool() {
            Some(hidden) => TAB_HIDDEN.set(hidden),
            None => drop(sender.unbounded_send(message.data().unchecked_into())),
        });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(async move {
        let (backend, mut executor) = (OnceCell::new(), Executor::default());
        while let Some(order) = orders.next().await {
            post(&fulfil(&order, &backend, &mut executor).await.unwrap_or_else(Event::Failed));
        }
    });
}

async fn fulfil(
    order: &Array,
    kept: &OnceCell<Rc<dyn Backend>>,
    executor: &mut Executor,
) -> Result<Event, Fault> {
    let backend = match kept.get() {
        Some(backend) => backend,
        None if order.get(2).is_truthy() => {
            let mut found =
                warpmark_wgsl::discover().await.map_err(|absent| Fault::Device(absent.to_string()))?;
            kept.get_or_init(|| found.remove(0))
        }
        None => kept.get_or_init(|| Rc::new(CpuBackend::new("WebAssembly SIMD", 1))),
    };
    let body = order.get(3);
    let bytes = body.dyn_ref().map(Uint8Array::to_vec).unwrap_or_default();
    let host = Tab { backend: &**backend, file: body.dyn_into().ok(), bytes };
    Ok(match (order.get(0).as_string(), order.get(1).as_string()) {
        (Some(job), _) => executor.run(&Job::from_json(job.as_bytes())?, &host).await,
        (_, Some(step)) => {
            executor.step(&serde_json::from_slice(step.as_bytes()).map_err(Fault::input)?, &host).await
        }
        _ => {
            post(&Event::Started(backend.device().clone().into()));
            Event::Done
        }
    })
}

struct Tab<'a> {
    backend: &'a dyn Backend,
    file: Option<Blob>,
    /// The body, if it is no file.
    bytes: Vec<u8>,
}

impl Host for Tab<'_> {
    /// The page cancels a job by ending its worker, so sending never fails.
    fn send(&self, event: Event) -> Result<(), Fault> {
        post(&event);
        Ok(())
    }

    fn body(&self) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(self.file.clone().map_or(Box::new(&self.bytes[..]), |file| Box::new(BlobReader::buffered(file))))
    }

    fn body_size(&self) -> u64 {
        self.file.as_ref().map_or(self.bytes.len() as u64, |file| file.size() as u64)
    }

    async fn open<W: Workload>(&self, size: Size) -> Result<(Device, Runner<W>), Fault> {
        // The unrolled hash takes seconds to compile, which a short search would never win back.
        let quick = size == Size::Small && W::KIND != KernelKind::Automaton;
        let build = Build::from(Flags::of(if quick { "shape=compact" } else { "" }));
        Ok((self.backend.device().clone(), Runner::build(self.backend, &build).await?))
    }

    async fn bench(&self, settings: Settings) -> Result<(), Fault> {
        bench::run(self.backend, settings).await;
        Ok(())
    }
}
