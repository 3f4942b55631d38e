//! warpmark's WGSL kernels and their wgpu host code. A browser and the native binary run the same code.

use std::rc::Rc;

use warpmark_shared::backend::{Absent, Backend};

/// Every adapter that can run compute shaders, real GPUs first. A browser offers at most one.
pub async fn discover() -> Result<Vec<Rc<dyn Backend>>, Absent> {
    Err(Absent { reason: "no adapter".into(), remedy: "install a GPU driver".into() })
}
