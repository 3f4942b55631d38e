//! Floors for the finder's quality, on simulated events and on PandaRoot's.

use warpmark_shared::stt::{
    Hit, HitEvent,
    files::{self, Detail, ReadOptions},
    quality::{Quality, Score},
    simulate::{Options, simulate},
    tracks::{Finder, Fit},
};

use crate::{common::real_data, find, find_with, without_isochrones};

fn score(field: f32, events: impl IntoIterator<Item = HitEvent>) -> Score {
    let (mut quality, mut finder) =
        (Quality::default(), Finder::new(warpmark_shared::stt::tracks::Options { field }));
    events.into_iter().for_each(|event| quality.add(&event, &find_with(&mut finder, &event)));
    quality.summary().overall
}

/// The limits are on the found, whole and ghost shares, and on the clones a particle.
#[track_caller]
fn assert_rates(events: impl IntoIterator<Item = HitEvent>, [found, whole, ghosts, clones]: [f64; 4]) {
    let score = score(2.0, events);
    assert!(score.found_share.unwrap() >= found && score.whole_share.unwrap() >= whole, "{score:?}");
    assert!(
        score.ghost_share.unwrap() <= ghosts && score.clones_per_particle.unwrap() <= clones,
        "{score:?}"
    );
}

fn real_events(file: &str) -> Option<Vec<HitEvent>> {
    let options = ReadOptions { detail: Detail::Truth, ..ReadOptions::default() };
    Some(files::read(&real_data(file)?, &options).unwrap().0.events().collect())
}

#[test]
fn simulated_events() {
    let events = |options: Options| {
        (0..600 / u64::from(options.overlay)).map(move |number| simulate(&options, number))
    };
    let plain = Options::default();
    assert_rates(events(plain), [0.96, 0.92, 0.02, 0.08]);
    assert_rates(events(Options { overlay: 4, ..plain }), [0.94, 0.89, 0.03, 0.08]);
    assert_rates(events(Options { noise: 0.01, inefficiency: 0.05, ..plain }), [0.95, 0.90, 0.03, 0.09]);
    assert_rates(events(plain).map(without_isochrones), [0.90, 0.84, 0.05, 0.15]);
}

#[test]
fn pandaroot_events_alone_and_in_overlays_of_four() {
    let Some(events) = real_events("stt/events.csv") else { return };
    assert_rates(events.clone(), [0.94, 0.88, 0.03, 0.08]);
    let own_particles = |event: &HitEvent| -> Vec<_> {
        event
            .hits
            .iter()
            .map(|hit| Hit { particle: hit.particle.map(|id| 1000 * id + event.number), ..*hit })
            .collect()
    };
    let overlay = |four: &[HitEvent]| HitEvent {
        hits: four.iter().flat_map(own_particles).collect(),
        ..HitEvent::default()
    };
    assert_rates(events.windows(4).map(overlay), [0.90, 0.84, 0.04, 0.08]);
}

/// The true momenta in this sample turn as they would in 1 T.
#[test]
fn pandaroot_momenta_in_a_field_of_one_tesla() {
    let Some(events) = real_events("stt/root/evtcomplete_digi.root") else { return };
    let error = score(1.0, events).median_pt_error.unwrap();
    assert!(error < 0.1, "{error}");
}

/// The true momenta in this sample do not turn at all: it has no field.
#[test]
fn pandaroot_muons_without_a_field_come_out_straight() {
    let Some(events) = real_events("stt/root/evtmuon_z0_digi.root") else { return };
    for event in events {
        let track = find(&event).remove(0);
        assert!(track.fit == Fit::Straight || track.pt > Some(8.0), "{track:?}");
    }
}
