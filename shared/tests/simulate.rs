#![cfg(not(target_arch = "wasm32"))]

use warpmark_shared::stt::{
    HitEvent, TUBE_COUNT, reference,
    simulate::{self, Charged, Options, Species, simulate},
};

#[test]
fn default_events_are_as_full_and_as_ambiguous_as_pandaroots() {
    for (overlay, tubes, ambiguous) in [(1, 75.0, 0.28), (4, 302.0, 0.43), (10, 682.0, 0.60)] {
        let batch = simulate::batch(&Options { overlay, ..Options::default() }, 0..2000 / u64::from(overlay));
        let events = batch.events();
        let in_clusters =
            events.iter().flat_map(reference::solve).filter(|state| state.is_ambiguous()).count();
        let found = (events.hits() as f64 / events.len() as f64, in_clusters as f64 / events.hits() as f64);
        assert!((found.0 / tubes - 1.0).abs() < 0.2, "{found:?} on overlays of {overlay}");
        assert!((found.1 / ambiguous - 1.0).abs() < 0.2, "{found:?} on overlays of {overlay}");
    }
}

#[test]
fn an_event_depends_on_its_seed_and_number_alone() {
    let hits = |seed, number| simulate(&Options { seed, ..Options::default() }, number).hits;
    assert_eq!(hits(1, 2), hits(1, 2));
    assert_ne!(hits(1, 2), hits(2, 1));
    assert_ne!(hits(1, 2), hits(1, 3));
}

#[test]
fn noise_and_inefficiency_come_at_the_rates_asked_for() {
    let count = |options: Options, from_particle: bool| {
        let hits = (0..300).flat_map(|number| simulate(&options, number).hits);
        hits.filter(|hit| hit.particle.is_some() == from_particle).count() as f64
    };
    let clean = Options::default();
    assert_eq!(count(clean, false), 0.0);
    assert!((count(Options { inefficiency: 0.25, ..clean }, true) / count(clean, true) - 0.75).abs() < 0.02);
    assert_eq!(count(Options { inefficiency: 1.0, ..clean }, true), 0.0);
    let tubes = 300.0 * TUBE_COUNT as f64;
    assert!((count(Options { noise: 0.01, ..clean }, false) / tubes - 0.01).abs() < 0.001);
    assert_eq!(count(Options { noise: 1.0, ..clean }, false), tubes);
}

#[test]
fn isochrones_touch_the_circle_that_the_field_dictates() {
    let momentum = [10.0, 0.0, 0.0];
    let muon = Charged { species: Species::Muon, charge: 1, position: [0.0, 3.0, 0.0], momentum };
    let HitEvent { hits, particles, .. } = simulate::shoot(&Options::default(), 0, &[muon]);
    let radius = 10.0 / (0.003 * 2.0);
    let axial: Vec<_> =
        hits.iter().filter(|hit| hit.particle == Some(particles[0].id) && !hit.tube.tube().skewed).collect();
    assert!(axial.len() >= 15);
    for hit in axial {
        let [x, y, _] = hit.tube.tube().centre;
        let distance = (x.hypot(y - 3.0 + radius) - radius).abs();
        assert!((distance - f64::from(hit.isochrone.unwrap())).abs() < 0.07, "{hit:?} is {distance} away");
    }
}
