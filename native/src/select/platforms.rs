//! The platforms that this program carries. A new back end is one more entry here.

use std::rc::Rc;

use warpmark_shared::backend::{Absent, Backend, CpuBackend, Device, DeviceKind, Platform, ReferenceBackend};

use super::machine;

pub type Discovered = Result<Vec<Rc<dyn Backend>>, Absent>;

pub struct Provider {
    pub platform: Platform,
    pub about: &'static str,
    /// The file extension of its kernels, if they are text that a GPU's driver compiles.
    pub source: Option<&'static str>,
    /// Gives at least one back end, or the reason why there is none.
    pub discover: fn() -> Discovered,
}

/// In the order of preference, which is also that of their indices.
pub static PROVIDERS: [Provider; 4] = [
    Provider {
        platform: Platform::Cuda,
        about: "PTX on NVIDIA's driver, through cust",
        source: Some("ptx"),
        discover: warpmark_cuda::discover,
    },
    Provider {
        platform: Platform::Wgpu,
        about: "WGSL on Vulkan, Metal or Direct3D 12, through wgpu",
        source: Some("wgsl"),
        discover: || pollster::block_on(warpmark_wgsl::discover()),
    },
    Provider {
        platform: Platform::Cpu,
        about: "SIMD code on all threads",
        source: None,
        discover: || Ok(vec![Rc::new(CpuBackend::new(machine::cpu_name(), machine::threads()))]),
    },
    Provider {
        platform: Platform::Reference,
        about: "plain code on one thread, which checks the others",
        source: None,
        discover: || Ok(vec![Rc::new(ReferenceBackend::default())]),
    },
];

pub fn provider(platform: Platform) -> &'static Provider {
    PROVIDERS.iter().find(|provider| provider.platform == platform).expect("a native platform")
}

/// Every platform with its devices, in the order of their indices.
pub struct Survey(pub Vec<(&'static Provider, Discovered)>);

impl Survey {
    /// Loads every driver.
    pub fn take() -> Self {
        Self(PROVIDERS.iter().map(|provider| (provider, (provider.discover)())).collect())
    }

    /// Each back end, with its index on its platform.
    pub fn backends(&self) -> impl Iterator<Item = (usize, &Rc<dyn Backend>)> {
        self.0.iter().flat_map(|(_, found)| found.iter().flatten().enumerate())
    }

    pub fn absent(&self) -> impl Iterator<Item = (Platform, &Absent)> {
        self.0.iter().filter_map(|(provider, found)| Some((provider.platform, found.as_ref().err()?)))
    }
}

/// One card seen twice. Without both PCI addresses, equal names on two platforms count as one card.
pub fn same_card(a: &Device, b: &Device) -> bool {
    let same = match (&a.pci_address, &b.pci_address) {
        (Some(a), Some(b)) => a.eq_ignore_ascii_case(b),
        _ => a.platform != b.platform && a.name == b.name,
    };
    same && a.kind == DeviceKind::Gpu && b.kind == DeviceKind::Gpu
}
