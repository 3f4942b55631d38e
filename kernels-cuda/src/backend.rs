use std::{cell::OnceCell, rc::Rc, sync::Arc};

use cust::{
    CudaApiVersion, CudaFlags,
    context::{Context, CurrentContext},
    device::DeviceAttribute as Attribute,
    error::CudaResult,
};
use warpmark_shared::{
    backend::{
        Absent, Backend, Build, BuildOption, Device, DeviceError, DeviceKind, Flags, Kernel, KernelKind,
        Pending, Platform, Workload,
    },
    lbry::{Digest, Search},
    stt::{Automaton, packed},
};

use crate::{
    driver,
    error::During,
    lbry::{DigestLauncher, SearchLauncher},
    queue::{Launcher, Queue},
    stt::AutomatonLauncher,
};

/// Every CUDA device, in the driver's order.
pub fn discover() -> Result<Vec<Rc<dyn Backend>>, Absent> {
    let absent = |reason: String, remedy: &str| Absent { reason, remedy: remedy.into() };
    if !driver::is_installed() {
        let remedy = "with an NVIDIA GPU, install its driver (450 or newer); no toolkit is needed";
        return Err(absent(format!("{} was not found", driver::FILE_NAME), remedy));
    }
    let remedy = "check that `nvidia-smi` lists the GPU and that CUDA_VISIBLE_DEVICES does not hide it";
    let backends = cust::init(CudaFlags::empty()).and_then(|()| {
        let backend = |handle: CudaResult<_>| {
            let handle = handle?;
            Ok(Rc::new(CudaBackend { handle, device: describe(handle)?, context: OnceCell::new() })
                as Rc<dyn Backend>)
        };
        cust::device::Device::devices()?.map(backend).collect::<CudaResult<Vec<_>>>()
    });
    match backends.during("listing devices") {
        Ok(backends) if backends.is_empty() => Err(absent("the driver lists no device".into(), remedy)),
        listed => listed.map_err(|error| absent(error.to_string(), remedy)),
    }
}

fn describe(handle: cust::device::Device) -> CudaResult<Device> {
    let get = |attribute| handle.get_attribute(attribute);
    let version = CudaApiVersion::get()?;
    let limits = [
        ("multiprocessors", Attribute::MultiprocessorCount),
        ("clock_khz", Attribute::ClockRate),
        ("singles_per_double", Attribute::SingleToDoublePrecisionPerfRatio),
        ("threads_per_block", Attribute::MaxThreadsPerBlock),
        ("shared_bytes_per_block", Attribute::MaxSharedMemoryPerBlock),
    ];
    let limits = limits.map(|(name, attribute)| Ok((name.to_owned(), get(attribute)? as u64)));
    let pci = [get(Attribute::PciDomainId)?, get(Attribute::PciBusId)?, get(Attribute::PciDeviceId)?];
    let capability = [get(Attribute::ComputeCapabilityMajor)?, get(Attribute::ComputeCapabilityMinor)?];
    Ok(Device {
        driver: format!("CUDA {}.{}", version.major(), version.minor()),
        memory_bytes: Some(handle.total_memory()? as u64),
        pci_address: Some(format!("{:04x}:{:02x}:{:02x}.0", pci[0], pci[1], pci[2])),
        limits: limits.into_iter().collect::<CudaResult<_>>()?,
        features: vec![format!("sm_{}{}", capability[0], capability[1])],
        ..Device::new(Platform::Cuda, DeviceKind::Gpu, handle.name()?)
    })
}

struct CudaBackend {
    handle: cust::device::Device,
    device: Device,
    context: OnceCell<Arc<Context>>,
}

impl CudaBackend {
    async fn kernel<W: Workload, L: Launcher<W>>(
        &self,
        build: &Build,
    ) -> Result<Box<dyn Kernel<W>>, DeviceError> {
        let flags = build.flags.resolve(&self.options(W::KIND))?;
        let context = match self.context.get() {
            Some(context) => context,
            None => {
                let context = Context::new(self.handle).during("starting the device")?;
                self.context.get_or_init(|| Arc::new(context))
            }
        };
        CurrentContext::set_current(&**context).during("selecting the device")?;
        let (launcher, ptx) = L::new(&flags)?;
        Ok(Box::new(Queue::new(context.clone(), launcher, flags, build.source.clone().unwrap_or(ptx)).await?))
    }
}

impl Backend for CudaBackend {
    fn device(&self) -> &Device {
        &self.device
    }

    fn options(&self, kind: KernelKind) -> Vec<BuildOption> {
        match kind {
            KernelKind::Search => SearchLauncher::options(&self.device),
            KernelKind::Digest => Vec::new(),
            KernelKind::Automaton => packed::options(),
        }
    }

    fn variants(&self, kind: KernelKind) -> Vec<Flags> {
        let variants: &[_] = match kind {
            KernelKind::Search => &SearchLauncher::VARIANTS,
            KernelKind::Digest => &[""],
            KernelKind::Automaton => &packed::VARIANTS,
        };
        variants.iter().copied().map(Flags::of).collect()
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        Box::pin(self.kernel::<_, SearchLauncher>(build))
    }

    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        Box::pin(self.kernel::<_, DigestLauncher>(build))
    }

    fn automaton<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        Box::pin(self.kernel::<_, AutomatonLauncher>(build))
    }
}
