//! The automaton on one CPU thread.

use super::{Events, HitState, reference};

/// Holds the scratch space of one thread.
#[derive(Default)]
pub struct Solver {}

impl Solver {
    /// Fills `states`, which has one place for each hit of `events`.
    pub fn solve(&mut self, events: Events<'_>, states: &mut [HitState]) {
        for (index, tubes) in events.iter().enumerate() {
            states[events.span(index)].copy_from_slice(&reference::solve(tubes));
        }
    }
}
