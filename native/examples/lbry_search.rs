//! Finds the nonce of LBRY's genesis block, on a GPU if there is one.
//!
//! A program like this needs `warpmark-shared`, and `warpmark-cuda` or `warpmark-wgsl` for a GPU.

use std::{error::Error, ops::ControlFlow, rc::Rc};

use warpmark_shared::{
    backend::{Backend, Build, CpuBackend, Runner},
    lbry::{Header, NonceRange, SearchJob, Target, reference},
};

fn main() -> Result<(), Box<dyn Error>> {
    pollster::block_on(search())
}

async fn search() -> Result<(), Box<dyn Error>> {
    // Every platform gives the same kind of back end, so only this choice differs between them.
    let backend: Rc<dyn Backend> = match warpmark_cuda::discover() {
        Ok(mut devices) => devices.remove(0),
        Err(absent) => {
            println!("CUDA: {absent}");
            Rc::new(CpuBackend::new("CPU", 1))
        }
    };
    // The runner cuts the job into batches and checks what the device returns.
    let mut runner = Runner::build(&*backend, &Build::default()).await?;

    let header = Header::genesis().with_nonce(0);
    let target = Target::from_bits(header.bits).ok_or("the header's bits are not a target")?;
    let job = SearchJob { header, target, range: NonceRange::new(0, Some(1 << 18))? };
    let mut nonces = Vec::new();
    job.run(&mut runner, |step| {
        nonces.extend(step.matches);
        ControlFlow::Continue(())
    })
    .await?;

    for &nonce in &nonces {
        println!(
            "{}: nonce {nonce:6} gives {}",
            backend.device().name,
            reference::pow_hash(&header.with_nonce(nonce))
        );
    }
    assert!(nonces.contains(&Header::genesis().nonce));
    Ok(())
}
