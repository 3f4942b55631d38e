use std::cell::OnceCell;

use warpmark_shared::{
    backend::{
        Backend, Build, BuildOption, Device, DeviceError, Flags, Kernel, KernelKind, Pending, Workload,
    },
    lbry::{Digest, Search},
    stt::{Automaton, packed},
};

use crate::{
    gpu::Gpu,
    lbry::{DigestLauncher, SearchLauncher},
    queue::{Launcher, Queue},
    stt::AutomatonLauncher,
};

pub struct WgpuBackend {
    adapter: wgpu::Adapter,
    device: Device,
    /// An adapter gives one device only, so a failure is kept too.
    gpu: OnceCell<Result<Gpu, DeviceError>>,
}

impl WgpuBackend {
    pub fn new(adapter: wgpu::Adapter, device: Device) -> Self {
        Self { adapter, device, gpu: OnceCell::new() }
    }

    fn kernel<'a, W: Workload, L: Launcher<W>>(
        &'a self,
        build: &'a Build,
    ) -> Pending<'a, Box<dyn Kernel<W>>> {
        Box::pin(async move {
            let flags = build.flags.resolve(&self.options(W::KIND))?;
            let gpu = match self.gpu.get() {
                Some(gpu) => gpu,
                None => {
                    let opened = Gpu::open(&self.adapter).await;
                    self.gpu.get_or_init(|| opened)
                }
            };
            Ok(Box::new(Queue::<L>::new(gpu.clone()?, flags, build.source.as_deref()).await?) as _)
        })
    }
}

impl Backend for WgpuBackend {
    fn device(&self) -> &Device {
        &self.device
    }

    fn options(&self, kind: KernelKind) -> Vec<BuildOption> {
        let mut options = match kind {
            KernelKind::Search => SearchLauncher::options(&self.device),
            KernelKind::Digest => Vec::new(),
            KernelKind::Automaton => packed::options(),
        };
        // A browser always has them on.
        let checks: &[_] = if cfg!(target_arch = "wasm32") { &["on"] } else { &["off", "on"] };
        options.push(BuildOption::new(
            "checks",
            checks[0],
            checks,
            "bounds checks, loop counters and zeroed memory",
        ));
        options
    }

    fn variants(&self, kind: KernelKind) -> Vec<Flags> {
        let variants = match kind {
            KernelKind::Search => SearchLauncher::variants(&self.device),
            KernelKind::Digest => &[""],
            KernelKind::Automaton => &packed::VARIANTS,
        };
        variants.iter().copied().map(Flags::of).collect()
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        self.kernel::<_, SearchLauncher>(build)
    }

    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        self.kernel::<_, DigestLauncher>(build)
    }

    fn automaton<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        self.kernel::<_, AutomatonLauncher>(build)
    }
}
