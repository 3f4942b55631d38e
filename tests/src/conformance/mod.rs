//! What every back end must do. The native and the browser tests run the same suites; each panics
//! at its first difference from the reference.

mod digest;
mod events;
mod search;

use rand::SeedableRng;
use rand_pcg::Pcg64;
use warpmark_shared::backend::{Backend, DeviceKind, Flags, KernelKind, Runner, Workload};

/// Runs the suite of one kernel, built with `flags`.
pub async fn run(backend: &dyn Backend, kind: KernelKind, flags: Flags) {
    // Only a real GPU gets through the largest cases in a test's time.
    let fast = backend.device().kind == DeviceKind::Gpu;
    let random = &mut Pcg64::seed_from_u64(0x5eed);
    match kind {
        KernelKind::Search => search::suite(&mut runner(backend, flags).await, random, fast).await,
        KernelKind::Digest => digest::suite(&mut runner(backend, flags).await, random).await,
        KernelKind::Automaton => events::suite(&mut runner(backend, flags).await, random, fast).await,
    }
}

async fn runner<W: Workload>(backend: &dyn Backend, flags: Flags) -> Runner<W> {
    Runner::build(backend, &flags.into()).await.expect("the kernel builds")
}
