//! The conformance suites in a browser: on WebGPU, whose compiler is stricter than naga, and on wasm SIMD.
#![cfg(target_arch = "wasm32")]

use warpmark_shared::backend::{CpuBackend, Flags, KernelKind};
use warpmark_tests::conformance;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

async fn on_webgpu(kind: KernelKind) {
    let backends = warpmark_wgsl::discover().await.expect("the test browser has a WebGPU adapter");
    for flags in backends[0].variants(kind) {
        conformance::run(&*backends[0], kind, flags).await;
    }
}

#[wasm_bindgen_test]
async fn webgpu_searches() {
    on_webgpu(KernelKind::Search).await;
}

#[wasm_bindgen_test]
async fn webgpu_digests() {
    on_webgpu(KernelKind::Digest).await;
}

#[wasm_bindgen_test]
async fn webgpu_solves_events() {
    on_webgpu(KernelKind::Automaton).await;
}

#[wasm_bindgen_test]
async fn wasm_simd_runs_every_kernel() {
    for kind in KernelKind::ALL {
        conformance::run(&CpuBackend::new("wasm", 1), kind, Flags::default()).await;
    }
}
