//! Which engine serves, and why, in words.

use leptos::prelude::*;
use warpmark_shared::backend::DeviceKind;

use super::{Engine, Engines, remote_host};

pub struct Choice {
    pub engine: Engine,
    pub why: String,
}

impl Engines {
    /// `None` until the probes that matter have answered.
    pub fn choose(self) -> Option<Choice> {
        let choice = |engine, why: String| Some(Choice { engine, why });
        let server =
            || self.server.with(|probe| Some(probe.as_ref()?.as_ref().map(drop).map_err(Clone::clone)));
        let wanted_but = match self.wanted.get() {
            Some(engine) => {
                let usable = match engine {
                    Engine::WebGpu => self.adapter.get()?.is_ok(),
                    Engine::Server(_) => server()?.is_ok(),
                    Engine::Wasm => true,
                };
                if usable {
                    return choice(engine, "You chose it.".into());
                }
                "Your choice is not available. "
            }
            None => "",
        };
        let no_gpu = match self.adapter.get()? {
            Ok(adapter) if adapter.kind == DeviceKind::Gpu => {
                return choice(Engine::WebGpu, format!("{wanted_but}This browser offers a real GPU."));
            }
            Ok(_) => format!("{wanted_but}WebGPU here is only a software adapter."),
            Err(why) => format!("{wanted_but}No WebGPU: {why}."),
        };
        match server()? {
            Ok(()) => choice(Engine::Server(None), no_gpu),
            Err(why) => choice(Engine::Wasm, format!("{no_gpu} No server: {why}.")),
        }
    }

    /// Every engine that is there now.
    pub fn offered(self) -> Vec<Engine> {
        let webgpu = matches!(*self.adapter.read(), Some(Ok(_))).then_some(Engine::WebGpu);
        let server = self
            .server
            .get()
            .and_then(Result::ok)
            .map(|listing| (0..listing.devices.len()).map(Some).chain([None]).map(Engine::Server));
        webgpu.into_iter().chain([Engine::Wasm]).chain(server.into_iter().flatten()).collect()
    }

    pub fn name(self, engine: Engine) -> String {
        let server = remote_host().map_or("the native server".into(), |host| format!("the server on {host}"));
        match (engine, self.adapter.get(), self.server.get()) {
            (Engine::WebGpu, Some(Ok(adapter)), _) => format!("WebGPU: {}", adapter.name),
            (Engine::WebGpu, ..) => "WebGPU".into(),
            (Engine::Server(Some(index)), _, Some(Ok(listing))) if index < listing.devices.len() => {
                format!("{server}, {}: {}", listing.devices[index].platform, listing.devices[index].name)
            }
            (Engine::Server(_), ..) => server,
            (Engine::Wasm, ..) => "wasm SIMD in this tab".into(),
        }
    }
}
