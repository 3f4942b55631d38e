//! What the finder may depend on, and what it must survive.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use warpmark_shared::stt::{
    Hit, HitEvent, TubeId,
    simulate::{Options, simulate},
    tracks::{Finder, Track},
};

use crate::{find, find_in, find_with, without_isochrones};

fn assert_sound(event: &HitEvent, tracks: &[Track]) {
    // JSON writes a number that is not finite as null, which would not come back the same.
    assert_eq!(serde_json::from_str::<Vec<Track>>(&serde_json::to_string(tracks).unwrap()).unwrap(), tracks);
    let fired: std::collections::BTreeSet<_> = event.hits.iter().map(|hit| hit.tube).collect();
    for track in tracks {
        let distinct = fired.intersection(&track.tubes.iter().copied().collect()).count();
        assert!(distinct == track.tubes.len() && distinct >= 5, "{track:?}");
        assert!(
            track.chi2 >= 0.0 && track.points().all(|([x, y], _)| x.is_finite() && y.is_finite()),
            "{track:?}"
        );
    }
}

#[test]
fn truth_hit_order_repeats_and_earlier_events_change_nothing() {
    let mut used = Finder::default();
    for event in (0..100).map(|number| simulate(&Options::default(), number)) {
        let hits = event.hits.iter().rev().chain(&event.hits).map(|hit| Hit { particle: None, ..*hit });
        let blind = HitEvent { hits: hits.collect(), ..HitEvent::default() };
        assert_eq!(find_with(&mut used, &blind), find(&event));
    }
}

#[test]
fn under_five_tubes_make_no_track() {
    let mut event = simulate(&Options::default(), 0);
    let first = find(&event).remove(0);
    for count in (0..5).rev() {
        event.hits.retain(|hit| first.tubes[..count].contains(&hit.tube));
        assert_eq!(find(&event), []);
    }
}

#[test]
fn crowded_events_give_sound_tracks() {
    let overlay = simulate(&Options { overlay: 40, ..Options::default() }, 0);
    let every_tube = simulate(&Options { noise: 1.0, ..Options::default() }, 0);
    for event in
        [without_isochrones(overlay.clone()), overlay, without_isochrones(every_tube.clone()), every_tube]
    {
        let tracks = find(&event);
        assert!(!tracks.is_empty());
        assert_sound(&event, &tracks);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_isochrones_and_field_give_sound_tracks(
        number in 0..1000_u64,
        field in prop_oneof![proptest::num::f32::NORMAL, -3.0..-0.1_f32],
        spoilt in vec((1..=4542_i64, proptest::option::of(prop_oneof![proptest::num::f32::ANY, 0.0..0.5_f32])), 0..60),
    ) {
        let mut event = simulate(&Options::default(), number);
        for (id, isochrone) in spoilt {
            let place = id as usize % event.hits.len();
            event.hits[place].isochrone = isochrone;
            event.hits.push(Hit { tube: TubeId::new(id).unwrap(), isochrone, particle: None });
        }
        assert_sound(&event, &find_in(field, &event));
    }
}
