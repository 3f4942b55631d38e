//! The plain facts of each device, and why a platform has none.

use leptos::prelude::*;
use warpmark_shared::{
    backend::{Device, DeviceKind, Platform},
    chart::si,
    report::{Report, Skipped},
};

use crate::{
    app::widgets::{CopyButton, facts, grouped, listed},
    engine::Engines,
};

fn device(device: Device) -> impl IntoView {
    let kind = match device.kind {
        DeviceKind::Gpu => "GPU",
        DeviceKind::Software => "software adapter",
        DeviceKind::Cpu => "CPU",
    };
    let known = [
        ("Driver", Some(device.driver)),
        ("Memory", device.memory_bytes.map(|bytes| si(bytes as f64, "B"))),
        ("Threads", device.threads.map(|threads| threads.to_string())),
        ("PCI address", device.pci_address),
        ("Features", Some(listed(device.features))),
    ];
    let known = known
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value.filter(|it| !it.is_empty())?)));
    let limits = device.limits.into_iter().map(|(name, value)| (name, grouped(value)));
    view! {
        <details data-platform=device.platform.name()>
            <summary><b>{device.platform.name()}</b> <span>{device.name}</span> <span class="tag">{kind}</span></summary>
            {facts(known.chain(limits))}
        </details>
    }
}

#[component]
pub fn DevicesCard(engines: Engines, report: RwSignal<Option<Report>>) -> impl IntoView {
    let listing = move || engines.server.get().and_then(Result::ok).unwrap_or_default();
    let devices = move || {
        engines.adapter.get().and_then(Result::ok).into_iter().chain(listing().devices).collect::<Vec<_>>()
    };
    let absent = move || {
        let webgpu =
            engines.adapter.get().and_then(Result::err).map(|why| Skipped::platform(Platform::WebGpu, why));
        let absent = webgpu.into_iter().chain(listing().absent).map(|it| (it.platform.name(), it.reason));
        let server = engines.server.get().and_then(Result::err).map(|why| ("native", why));
        absent
            .chain(server)
            .map(|(name, why)| view! { <p class="absent"><b>{name}</b> <span>{why}</span></p> })
            .collect_view()
    };
    let failures = move || {
        let skipped = report.read().as_ref().map(|report| report.skipped.clone()).unwrap_or_default();
        let tried = skipped.into_iter().filter(|it| it.failed || it.device.is_some());
        tried
            .map(|it| view! { <p class=if it.failed { "error" } else { "muted" }>{it.to_string()}</p> })
            .collect_view()
    };
    let as_json = move || serde_json::to_string(&devices()).unwrap_or_default();
    view! {
        <section id="devices" class="card">
            <div class="title"><h2>"Devices"</h2><CopyButton id="copy-facts" label="Copy the facts" text=as_json/></div>
            {move || devices().into_iter().map(device).collect_view()}
            <p class="absent present"><b>"wasm"</b> <span>"WebAssembly SIMD in this tab"</span></p>
            {absent}
            {failures}
        </section>
    }
}
