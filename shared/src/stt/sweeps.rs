//! The automaton one sweep at a time, for showing how states spread. Kernels use union-find instead.

use super::Solved;

/// Each hit's label before the first sweep and after each sweep that changed one.
///
/// A tube starts with its own id. In a sweep it takes the least label among itself and its fired
/// neighbours of the same kind, plain or ambiguous. The last entry is [`Solved::labels`].
pub fn sweeps(Solved { tubes, states }: Solved<'_>) -> Vec<Vec<u16>> {
    let alike = |hit: usize| -> Vec<usize> {
        let fired = tubes[hit].neighbours().iter().filter_map(|near| tubes.binary_search(near).ok());
        fired.filter(|&near| states[near].is_ambiguous() == states[hit].is_ambiguous()).collect()
    };
    let links: Vec<_> = (0..tubes.len()).map(alike).collect();
    let first: Vec<u16> = tubes.iter().map(|tube| tube.get()).collect();
    let sweep = |labels: &Vec<u16>| {
        let least =
            |(near, &own): (&Vec<usize>, &u16)| near.iter().map(|&hit| labels[hit]).fold(own, u16::min);
        Some(links.iter().zip(labels).map(least).collect::<Vec<_>>()).filter(|next| next != labels)
    };
    std::iter::successors(Some(first), sweep).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::stt::{TubeId, reference};

    fn steps(tubes: &[TubeId]) -> Vec<Vec<u16>> {
        let states = reference::solve(tubes);
        let solved = Solved { tubes, states: &states };
        let steps = sweeps(solved);
        assert_eq!(steps.last().unwrap(), &solved.labels().collect::<Vec<_>>());
        steps
    }

    #[test]
    fn the_last_sweep_has_the_references_labels() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        for occupancy in [0.0, 0.02, 0.15, 0.5, 1.0] {
            steps(&TubeId::all().filter(|_| random.random_bool(occupancy)).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_label_moves_one_tube_a_sweep() {
        let row: Vec<_> = TubeId::all().take(3).collect();
        assert_eq!(steps(&row), [[1, 2, 3], [1, 1, 2], [1, 1, 1]]);
    }
}
