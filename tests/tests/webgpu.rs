//! The conformance suites in a browser: on WebGPU, whose compiler is stricter than naga, and on wasm SIMD.
#![cfg(target_arch = "wasm32")]

use warpmark_shared::{
    backend::{CpuBackend, Flags, KernelKind},
    lbry::program::{Shape, Style},
};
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

/// SwiftShader cannot run the long shapes, but the browser's compiler can still judge their text.
#[wasm_bindgen_test]
async fn the_browser_accepts_the_long_search_shaders() {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await.unwrap();
    let (device, _queue) = adapter.request_device(&Default::default()).await.unwrap();
    let complaints = async |source: String| {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let _module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        scope.pop().await.map(|error| error.to_string())
    };
    assert!(complaints("fn f(a: u32) -> u32 { return a << 1 | a; }".into()).await.is_some());
    for shape in [Shape::Looped, Shape::Unrolled] {
        for multiply_bits in [0, 64] {
            let style = Style { shape, fuse: true, multiply_bits };
            assert_eq!(complaints(warpmark_wgsl::search_wgsl(style, 256)).await, None, "{style:?}");
        }
    }
}
