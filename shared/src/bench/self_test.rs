//! What a kernel from outside the program must get right before it is believed.

use crate::{
    backend::{Backend, Build, DeviceError, KernelKind, Runner, Workload},
    lbry::{Digest, Header, NonceRange, Scan, Search},
    stt::{Automaton, TubeId, simulate},
};

/// Runs a kernel on small, large and odd-sized input, and compares all output with the reference.
pub async fn self_test(backend: &dyn Backend, kind: KernelKind, build: &Build) -> Result<(), DeviceError> {
    match kind {
        KernelKind::Search => {
            let range =
                NonceRange::new(NonceRange::ALL.end() - 20_011, None).expect("it ends with the last nonce");
            passes::<Search>(backend, build, Scan::new(Header::genesis(), range, u32::MAX / 8)).await
        }
        KernelKind::Digest => {
            let header = |index: u32| bytemuck::cast([index.wrapping_mul(0x9e37_79b9); Header::SIZE / 4]);
            passes::<Digest>(backend, build, &(0..1_301).map(header).collect::<Vec<_>>()).await
        }
        KernelKind::Automaton => {
            let mut events = simulate::batch(&simulate::Options::default(), 0..301);
            for stride in [1, 2, 3, 7, 5_000] {
                events.push(TubeId::all().step_by(stride));
            }
            events.push([]);
            passes::<Automaton>(backend, build, events.events()).await
        }
    }
}

async fn passes<W: Workload>(
    backend: &dyn Backend,
    build: &Build,
    input: W::Input<'_>,
) -> Result<(), DeviceError> {
    let mut runner = Runner::<W>::build(backend, build).await?;
    runner.verify = true;
    runner.collect(input).await.map(drop)
}
