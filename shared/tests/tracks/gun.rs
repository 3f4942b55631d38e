//! Single muons of known momentum, fired where each test needs them.

use std::f64::consts::TAU;

use warpmark_shared::stt::{
    HitEvent,
    simulate::{self, Charged, Species},
    tracks::{Fit, Track},
};

use crate::{find, find_in, without_isochrones};

const SHOTS: u64 = 100;

/// Muons spread evenly over the azimuths, without the electrons that they knock loose.
fn muons(position: [f64; 3], charge: i8, [pt, pz]: [f64; 2], azimuths: [f64; 2]) -> Vec<HitEvent> {
    let shoot = |shot: u64| {
        let phi = azimuths[0] + (azimuths[1] - azimuths[0]) * shot as f64 / SHOTS as f64;
        let muon = Charged {
            species: Species::Muon,
            charge,
            position,
            momentum: [pt * phi.cos(), pt * phi.sin(), pz],
        };
        let mut event = simulate::shoot(&simulate::Options::default(), shot, &[muon]);
        event.hits.retain(|hit| hit.particle == Some(1));
        event
    };
    (0..SHOTS).map(shoot).filter(|event| event.hits.len() >= 12).collect()
}

/// The track of each event that gives just one, with 80% of its tubes. Nine in ten events must.
fn whole_tracks(events: &[HitEvent]) -> Vec<Track> {
    let whole = |event: &HitEvent| {
        let [track] = find(event).try_into().ok()?;
        let held = event.hits.iter().filter(|hit| track.tubes.contains(&hit.tube)).count();
        (held as f64 >= 0.8 * event.hits.len() as f64).then_some(track)
    };
    let tracks: Vec<_> = events.iter().filter_map(whole).collect();
    assert!(
        events.len() >= 20 && 10 * tracks.len() >= 9 * events.len(),
        "{} of {}",
        tracks.len(),
        events.len()
    );
    tracks
}

fn median(tracks: &[Track], figure: impl Fn(&Track) -> Option<f32>) -> f32 {
    let mut figures: Vec<_> =
        tracks.iter().map(|track| figure(track).map_or(f32::INFINITY, f32::abs)).collect();
    figures.sort_by(f32::total_cmp);
    figures[figures.len() / 2]
}

#[test]
fn a_muon_from_the_target_gives_its_momentum_charge_and_z() {
    for charge in [1, -1] {
        let tracks = whole_tracks(&muons([0.0; 3], charge, [1.0, 0.5], [0.0, TAU]));
        assert!(median(&tracks, |track| Some(track.pt? - 1.0)) < 0.04);
        assert!(median(&tracks, |track| Some(track.pz? - 0.5)) < 0.05);
        assert!(median(&tracks, |track| Some(track.z? - 0.5 * track.start[0].hypot(track.start[1]))) < 1.0);
        assert!((0.7..1.2).contains(&median(&tracks, |track| Some(track.chi2 / track.ndf as f32))));
        assert!(tracks.iter().filter(|track| track.charge != charge).count() <= 1);
    }
}

#[test]
fn the_drawn_path_runs_through_the_tubes_in_order() {
    for track in whole_tracks(&muons([0.0; 3], -1, [0.4, 0.1], [-0.5, 0.0])) {
        let points: Vec<_> = track.points().collect();
        for (tube, ([x, y], _)) in
            [(track.tubes[0], points[0]), (track.tubes[track.tubes.len() - 1], points[points.len() - 1])]
        {
            let [wire_x, wire_y, _] = tube.tube().centre;
            assert!((f64::from(x) - wire_x).hypot(f64::from(y) - wire_y) < 1.0, "{track:?}");
        }
    }
}

#[test]
fn muons_from_outside_are_whole_across_the_hole_and_the_pipe_gap() {
    let tracks = whole_tracks(&muons([-30.0, 30.0, 0.0], -1, [1.0, 0.0], [-1.6, 0.0]));
    assert!(median(&tracks, |track| Some(track.pt? - 1.0)) < 0.02);
    let halves =
        |track: &&Track| [0, 1].map(|half| track.tubes.iter().any(|tube| tube.tube().sector / 3 == half));
    assert!(tracks.iter().filter(|track| halves(track) == [true; 2]).count() > 50);
}

#[test]
fn a_muon_that_starts_among_the_skewed_layers_is_found() {
    let tracks = whole_tracks(&muons([26.0, 0.0, 60.0], 1, [0.5, -0.2], [-0.6, 0.6]));
    assert!(tracks.iter().all(|track| track.tubes.iter().all(|tube| tube.tube().layer > 7)));
    assert!(median(&tracks, |track| Some(track.pt? / 0.5 - 1.0)) < 0.06);
}

#[test]
fn a_curler_is_one_track() {
    let tracks = whole_tracks(&muons([34.0, 0.0, 0.0], 1, [0.05, 0.04], [4.2, 5.2]));
    assert!(median(&tracks, |track| Some(track.length / track.radius?)) > std::f32::consts::TAU);
    assert!(median(&tracks, |track| Some(track.pt? / 0.05 - 1.0)) < 0.1);
}

#[test]
fn a_straight_track_says_so() {
    let tracks = whole_tracks(&muons([0.0; 3], 1, [1e5, 0.0], [-1.0, 1.0]));
    let (straight, bent): (Vec<_>, Vec<_>) = tracks.iter().partition(|track| track.fit == Fit::Straight);
    assert!(straight.len() > bent.len());
    assert!(
        straight
            .iter()
            .all(|track| (track.pt, track.radius, track.centre, track.charge) == (None, None, None, 0))
    );
    assert!(bent.iter().all(|track| track.pt > Some(5.0)));
}

#[test]
fn tube_centres_stand_in_for_missing_isochrones() {
    let events: Vec<_> =
        muons([0.0; 3], -1, [0.3, 0.1], [0.0, TAU]).into_iter().map(without_isochrones).collect();
    assert!(median(&whole_tracks(&events), |track| Some(track.pt? / 0.3 - 1.0)) < 0.15);
}

#[test]
fn the_field_scales_momentum_and_its_sign_flips_charge() {
    let event = &muons([0.0; 3], 1, [0.5, 0.2], [0.0, 0.1])[0];
    let [full, reversed_half] = [2.0, -1.0].map(|field| find_in(field, event).remove(0));
    assert_eq!((full.charge, reversed_half.charge), (1, -1));
    assert_eq!(full.tubes, reversed_half.tubes);
    assert!((full.pt.unwrap() / reversed_half.pt.unwrap() - 2.0).abs() < 0.04);
}

#[test]
fn a_slow_electron_is_a_spiral() {
    let electron = Charged {
        species: Species::Electron,
        charge: -1,
        position: [36.0, 0.0, 0.0],
        momentum: [0.008, 0.0, 0.004],
    };
    let events = (0..20).map(|shot| simulate::shoot(&simulate::Options::default(), shot, &[electron]));
    let spirals: Vec<_> =
        events.flat_map(|event| find(&event)).filter(|track| track.fit == Fit::Spiral).collect();
    assert!(spirals.len() >= 12, "{}", spirals.len());
    assert!(median(&spirals, |track| Some(track.pt? / 0.008 - 1.0)) < 0.5);
}
