mod common;

use warpmark_shared::stt::{TUBE_COUNT, TubeId, geometry};

fn rows(relative: &str) -> Option<Vec<Vec<f64>>> {
    let text = std::fs::read_to_string(common::real_data(relative)?).unwrap();
    let numbers = |line: &str| line.split(',').filter_map(|cell| cell.parse().ok()).collect();
    Some(text.lines().skip(1).map(numbers).collect())
}

#[test]
fn the_detector_has_its_known_shape() {
    let tubes = geometry::tubes();
    assert_eq!(tubes.len(), TUBE_COUNT);
    assert!(tubes.iter().all(|tube| tube.skewed == (1001..=2744).contains(&tube.id.get())));
    assert!((tubes[0].centre[0] + 2.62406).abs() < 1e-4 && (tubes[0].centre[1] - 17.675).abs() < 1e-4);
    assert_eq!(TubeId::all().map(|id| id.neighbours().len()).max(), Some(22));
}

#[test]
fn neighbours_are_mutual_and_never_cross_the_pipe() {
    for id in TubeId::all() {
        for near in id.neighbours() {
            assert!(near.neighbours().contains(&id), "{id} and {near}");
            assert_eq!(id.tube().sector / 3, near.tube().sector / 3);
        }
    }
}

#[test]
fn tubes_match_pandaroot() {
    let Some(rows) = rows("stt/tubes.csv") else { return };
    assert_eq!(rows.len(), TUBE_COUNT);
    for (tube, row) in geometry::tubes().iter().zip(rows) {
        let ours = tube.centre.iter().chain(&tube.direction).chain([&tube.half_length]);
        assert!(ours.zip(&row[1..]).all(|(a, b)| (a - b).abs() < 1e-3), "{tube:?} against {row:?}");
        assert_eq!([tube.sector, tube.layer].map(f64::from), row[9..11]);
    }
}

#[test]
fn neighbours_match_pandaroot() {
    let Some(rows) = rows("stt/neighbours.csv") else { return };
    assert_eq!(rows.len(), TUBE_COUNT);
    for (id, row) in TubeId::all().zip(rows) {
        let ours: Vec<f64> = id.neighbours().iter().map(|near| near.get().into()).collect();
        assert_eq!(ours, row[1..], "tube {id}");
    }
}
