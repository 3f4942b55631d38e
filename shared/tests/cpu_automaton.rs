#![cfg(not(target_arch = "wasm32"))]

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use warpmark_shared::stt::{
    EventBatch, HitState, TUBE_COUNT, TubeId,
    cpu::Solver,
    reference,
    simulate::{self, Options},
};

fn assert_exact(batch: &EventBatch) {
    let events = batch.events();
    let mut states = vec![HitState(u32::MAX); events.hits()];
    Solver::default().solve(events, &mut states);
    for (index, tubes) in events.iter().enumerate() {
        assert_eq!(states[events.span(index)], reference::solve(tubes), "event {index}");
    }
}

#[test]
fn exact_on_simulated_events_and_overlays() {
    for overlay in [1, 4, 10, 40] {
        assert_exact(&simulate::batch(
            &Options { overlay, ..Options::default() },
            0..800 / u64::from(overlay),
        ));
    }
}

#[test]
fn exact_on_no_tubes_all_tubes_and_every_pair_of_neighbours() {
    let pairs = TubeId::all().flat_map(|tube| tube.neighbours().iter().map(move |&near| vec![tube, near]));
    assert_exact(&[vec![], TubeId::all().collect(), vec![]].into_iter().chain(pairs).collect());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// One solver meets dense and sparse events in turn, so that stale scratch space would show.
    #[test]
    fn exact_at_any_occupancy(events in vec((0..=255_u8, vec(any::<u8>(), TUBE_COUNT)), 1..4)) {
        let fired = |(occupancy, draws): &(u8, Vec<u8>)| -> Vec<_> {
            TubeId::all().filter(|tube| draws[tube.index()] < *occupancy).collect()
        };
        assert_exact(&events.iter().map(fired).collect());
    }
}
