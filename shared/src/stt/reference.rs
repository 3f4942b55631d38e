//! The automaton as it is defined, with no regard for speed.

use super::{HitState, TubeId};

/// The states of one event's tubes, which ascend without repeats.
pub fn solve(tubes: &[TubeId]) -> Vec<HitState> {
    let fired_neighbours: Vec<Vec<usize>> = tubes
        .iter()
        .map(|tube| tube.neighbours().iter().filter_map(|near| tubes.binary_search(near).ok()).collect())
        .collect();
    let ambiguous = |hit: usize| fired_neighbours[hit].len() > 2;

    let mut labels = vec![0; tubes.len()];
    for (first, lowest) in tubes.iter().enumerate() {
        let mut reached = vec![first];
        while let Some(hit) = reached.pop() {
            if labels[hit] == 0 && ambiguous(hit) == ambiguous(first) {
                labels[hit] = lowest.get();
                reached.extend(&fired_neighbours[hit]);
            }
        }
    }

    let state = |hit: usize| {
        if ambiguous(hit) {
            return HitState::in_cluster(labels[hit]);
        }
        let cluster = |nth| {
            fired_neighbours[hit].get(nth).filter(|&&near| ambiguous(near)).map_or(0, |&near| labels[near])
        };
        HitState::in_tracklet(labels[hit], [cluster(0), cluster(1)])
    };
    (0..tubes.len()).map(state).collect()
}
