//! Finds the adapters and describes them.

use std::rc::Rc;

use warpmark_shared::backend::{Absent, Backend, Device, DeviceKind, Platform};

use crate::backend::WgpuBackend;

/// Every adapter that can run compute shaders, real GPUs first. A browser offers at most one.
pub async fn discover() -> Result<Vec<Rc<dyn Backend>>, Absent> {
    let adapters = platform::adapters().await?;
    Ok(adapters
        .into_iter()
        .map(|(adapter, device)| Rc::new(WgpuBackend::new(adapter, device)) as _)
        .collect())
}

fn instance() -> wgpu::Instance {
    // The default flags would turn on validation layers in a debug build, and time those.
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    wgpu::Instance::new(descriptor.with_env())
}

fn describe(adapter: &wgpu::Adapter, platform: Platform) -> Device {
    let (info, limits) = (adapter.get_info(), adapter.limits());
    let kind = if info.device_type == wgpu::DeviceType::Cpu { DeviceKind::Software } else { DeviceKind::Gpu };
    let limits = [
        ("workgroup_bytes", limits.max_compute_workgroup_storage_size.into()),
        ("threads_per_workgroup", limits.max_compute_invocations_per_workgroup.into()),
        ("workgroups_per_dimension", limits.max_compute_workgroups_per_dimension.into()),
        ("bytes_per_binding", limits.max_storage_buffer_binding_size),
        ("subgroup_size", info.subgroup_max_size.into()),
    ];
    let features = [
        ("timestamp-query", wgpu::Features::TIMESTAMP_QUERY),
        ("shader-int64", wgpu::Features::SHADER_INT64),
        ("subgroups", wgpu::Features::SUBGROUP),
    ];
    let features = features.into_iter().filter(|&(_, feature)| adapter.features().contains(feature));
    Device {
        driver: format!("{} {} ({})", info.driver, info.driver_info, info.backend).trim().to_owned(),
        pci_address: Some(info.device_pci_bus_id).filter(|address| !address.is_empty()),
        limits: limits.into_iter().map(|(name, limit)| (name.to_owned(), limit)).collect(),
        features: features.map(|(name, _)| name.to_owned()).collect(),
        ..Device::new(platform, kind, info.name)
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod platform {
    use wgpu::DeviceType;

    use super::{Absent, Device, Platform, describe, instance};

    pub async fn adapters() -> Result<Vec<(wgpu::Adapter, Device)>, Absent> {
        let mut adapters = instance().enumerate_adapters(wgpu::Backends::PRIMARY).await;
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => 1,
            DeviceType::Cpu => 2,
        });
        if adapters.is_empty() {
            return Err(Absent {
                reason: "no Vulkan, Metal or Direct3D 12 adapter was found".into(),
                remedy: "install the GPU's driver, and on Linux the Vulkan loader (libvulkan1)".into(),
            });
        }
        Ok(adapters
            .into_iter()
            .map(|adapter| (adapter.clone(), describe(&adapter, Platform::Wgpu)))
            .collect())
    }
}

#[cfg(target_arch = "wasm32")]
mod platform {
    use js_sys::{JSON, Reflect};
    use wasm_bindgen::prelude::*;

    use super::{Absent, Device, DeviceKind, Platform, describe, instance};

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(catch, js_namespace = ["navigator", "gpu"], js_name = requestAdapter)]
        async fn request_adapter(options: &JsValue) -> Result<JsValue, JsValue>;
    }

    pub async fn adapters() -> Result<Vec<(wgpu::Adapter, Device)>, Absent> {
        let absent = |reason: &str, remedy: &str| Absent { reason: reason.into(), remedy: remedy.into() };
        let no_adapter =
            || absent("the browser offers no WebGPU adapter", "turn on its hardware acceleration and WebGPU");
        // wgpu leaves out the vendor and the architecture, which are often all that a browser tells.
        let options = JSON::parse(r#"{"powerPreference": "high-performance"}"#).expect("it is JSON");
        let raw = request_adapter(&options).await.map_err(|_| {
            absent(
                "the browser has no WebGPU here",
                "use a browser with WebGPU, and open the page from localhost or HTTPS",
            )
        })?;
        let info = Reflect::get(&raw, &"info".into()).map_err(|_| no_adapter())?;
        let fact =
            |name: &str| Reflect::get(&info, &name.into()).ok()?.as_string().filter(|fact| !fact.is_empty());
        let facts: Vec<_> = ["vendor", "architecture", "description"].into_iter().filter_map(fact).collect();

        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance().request_adapter(&options).await.map_err(|_| no_adapter())?;
        let mut device = describe(&adapter, Platform::WebGpu);
        device.name = if facts.is_empty() { "unnamed adapter".into() } else { facts.join(" ") };
        device.driver = "the browser's WebGPU".into();
        // Browsers do not always mark a software adapter as a fallback.
        if ["swiftshader", "llvmpipe", "software", "warp"]
            .iter()
            .any(|name| device.name.to_lowercase().contains(name))
        {
            device.kind = DeviceKind::Software;
        }
        Ok(vec![(adapter, device)])
    }
}
