//! The platforms that this program carries. A new back end is one more entry here.

use std::rc::Rc;

use warpmark_shared::backend::{Absent, Backend, CpuBackend, Platform, ReferenceBackend};

type Discovered = Result<Vec<Rc<dyn Backend>>, Absent>;

pub struct Provider {
    pub platform: Platform,
    /// Gives at least one back end, or the reason why there is none.
    pub discover: fn() -> Discovered,
}

pub const PROVIDERS: [Provider; 4] = [
    Provider { platform: Platform::Cuda, discover: warpmark_cuda::discover },
    Provider { platform: Platform::Wgpu, discover: || pollster::block_on(warpmark_wgsl::discover()) },
    Provider { platform: Platform::Cpu, discover: cpu },
    Provider { platform: Platform::Reference, discover: || Ok(vec![Rc::new(ReferenceBackend::default())]) },
];

fn cpu() -> Discovered {
    Ok(vec![Rc::new(CpuBackend::new("CPU", std::thread::available_parallelism().map_or(1, usize::from)))])
}
