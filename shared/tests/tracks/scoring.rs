//! The quality counts, at the edges of their definitions and against the Python oracle.

use std::{ops::RangeInclusive, process::Command};

use warpmark_shared::stt::{
    Hit, HitEvent, Particle, TubeId,
    quality::{Counts, Quality, Summary},
    simulate::{Options, simulate},
    tracks::Track,
};

use crate::{
    common::{real_data, skipped},
    find, without_isochrones,
};

fn tubes(ids: RangeInclusive<i64>) -> impl Iterator<Item = TubeId> {
    ids.map(|id| TubeId::new(id).unwrap())
}

/// Particle 1 has ten tubes and a pT of 0.5, particle 2 six, particle 3 five; then come five of noise.
fn scored(tracks: &[(RangeInclusive<i64>, Option<f32>)]) -> Summary {
    let fired =
        [(1..=10, Some(1)), (1..=3, Some(1)), (11..=16, Some(2)), (17..=21, Some(3)), (22..=26, None)];
    let hits = fired
        .into_iter()
        .flat_map(|(ids, particle)| tubes(ids).map(move |tube| Hit { tube, isochrone: None, particle }));
    let event = HitEvent {
        number: 0,
        hits: hits.collect(),
        particles: vec![Particle { id: 1, momentum: [0.3, 0.4, 9.0] }],
    };
    let any = find(&simulate(&Options::default(), 0)).remove(0);
    let tracks: Vec<_> = tracks
        .iter()
        .map(|(ids, pt)| Track { tubes: tubes(ids.clone()).collect(), pt: *pt, ..any.clone() })
        .collect();
    let mut quality = Quality::default();
    quality.add(&event, &tracks);
    quality.summary()
}

#[test]
fn each_count_changes_where_its_definition_says() {
    let counts = |ids: &[RangeInclusive<i64>]| {
        let tracks: Vec<_> = ids.iter().map(|ids| (ids.clone(), None)).collect();
        let Counts { particles, found, whole, ghosts, clones, .. } = scored(&tracks).overall.counts;
        assert_eq!(particles, 2);
        [found, whole, ghosts, clones]
    };
    assert_eq!(counts(&[1..=6, 17..=21]), [1, 0, 0, 0]);
    assert_eq!(counts(&[1..=7, 22..=26]), [1, 1, 1, 0]);
    assert_eq!(counts(&[4..=13, 11..=16]), [1, 1, 1, 0]);
    assert_eq!(counts(&[3..=12, 1..=3, 1..=3]), [1, 1, 0, 2]);
}

#[test]
fn the_pt_error_is_that_of_the_fullest_track_and_lands_in_its_bins() {
    let summary = scored(&[(1..=3, Some(5.0)), (4..=10, Some(0.55))]);
    assert!((summary.overall.median_pt_error.unwrap() - 0.1).abs() < 0.0005);
    let bin = summary.by_pt.iter().find(|bin| bin.score.counts.particles == 1).unwrap();
    assert_eq!((bin.from, bin.score.median_pt_error), (0.5, summary.overall.median_pt_error));
    assert!(summary.table().text().contains("10-14 tubes"));
    assert!(scored(&[(1..=10, None)]).overall.median_pt_error > Some(10.0));
}

#[test]
fn merged_scores_equal_one_score_and_plot() {
    let (mut all, mut halves) = (Quality::default(), [Quality::default(), Quality::default()]);
    assert_eq!((all.summary().overall.found_share, all.summary().plots()), (None, vec![]));
    for event in (0..50).map(|number| simulate(&Options::default(), number)) {
        let tracks = find(&event);
        all.add(&event, &tracks);
        halves[event.number as usize % 2].add(&event, &tracks);
    }
    let [mut merged, other] = halves;
    merged.merge(&other);
    let summary = all.summary();
    assert_eq!(merged.summary(), summary);
    assert_eq!(serde_json::from_str::<Summary>(&serde_json::to_string(&summary).unwrap()).unwrap(), summary);
    let plots = summary.plots();
    assert_eq!(plots.len(), 6);
    assert!(plots[0].name == "efficiency-by-pt" && plots[0].svg.contains("Whole"));
}

#[test]
fn counts_agree_with_the_oracle() {
    let Some(oracles) = real_data("../oracles") else { return };
    // Crowded and without isochrones, so that there are many ghosts and clones to count.
    let crowded = Options { overlay: 8, ..Options::default() };
    let (mut quality, mut cases) = (Quality::default(), Vec::new());
    for event in (0..30).map(|number| without_isochrones(simulate(&crowded, number))) {
        let tracks = find(&event);
        quality.add(&event, &tracks);
        let hits: Vec<_> = event.hits.iter().map(|hit| (hit.tube, hit.particle)).collect();
        cases.push((hits, tracks.into_iter().map(|track| track.tubes).collect::<Vec<_>>()));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, serde_json::to_vec(&cases).unwrap()).unwrap();
    let script = "import json, sys, stt; \
        print(json.dumps(sum((stt.quality(*case) for case in json.load(open(sys.argv[1]))), stt.Counter())))";
    let run =
        Command::new("python3").args(["-B", "-c", script]).arg(file.path()).current_dir(oracles).output();
    let Ok(run) = run else { return skipped("no python3") };
    assert_eq!(serde_json::from_slice::<Counts>(&run.stdout).unwrap(), quality.summary().overall.counts);
}
