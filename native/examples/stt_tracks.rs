//! Groups the fired tubes of a simulated event into tracklets through wgpu, then fits its tracks.
//!
//! A program like this needs `warpmark-shared`, and `warpmark-wgsl` or `warpmark-cuda` for a GPU.
//! In a browser the same `async` code runs on WebGPU.

use std::{collections::BTreeSet, error::Error, rc::Rc};

use warpmark_shared::{
    backend::{Backend, Build, CpuBackend, Runner},
    stt::{Automaton, EventBatch, Solved, simulate, tracks::Finder},
};

fn main() -> Result<(), Box<dyn Error>> {
    pollster::block_on(reconstruct())
}

async fn reconstruct() -> Result<(), Box<dyn Error>> {
    let backend: Rc<dyn Backend> = match warpmark_wgsl::discover().await {
        Ok(mut adapters) => adapters.remove(0),
        Err(absent) => {
            println!("wgpu: {absent}");
            Rc::new(CpuBackend::new("CPU", 1))
        }
    };
    let mut runner = Runner::<Automaton>::build(&*backend, &Build::default()).await?;
    // Compare all output with the reference; a difference is an error.
    runner.verify = true;

    // A batch holds the fired tubes of many events. A GPU wants thousands.
    let events: Vec<_> = (0..3).map(|number| simulate::simulate(&Default::default(), number)).collect();
    let mut batch = EventBatch::default();
    for event in &events {
        batch.push(event.hits.iter().map(|hit| hit.tube));
    }
    let states = runner.collect(batch.events()).await?;

    println!("solved on {}", backend.device().name);
    let mut finder = Finder::new(Default::default());
    for (event, solved) in events.iter().zip(Solved::each(batch.events(), &states)) {
        let groups: BTreeSet<_> = solved.labels().collect();
        println!("{} tubes in {} tracklets and clusters", solved.tubes.len(), groups.len());
        for track in finder.find(solved, event.readings()) {
            println!("  a track of {} tubes, pt {:.2?} GeV/c", track.tubes.len(), track.pt);
        }
    }
    Ok(())
}
