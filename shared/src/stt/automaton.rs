use super::{Events, HitState, reference};
use crate::{
    backend::{Backend, Build, Kernel, KernelKind, Pending, Workload, check_length},
    parallel,
};

/// The workload that gives each hit of each event its [`HitState`]. A hit costs 1, and an event 1 more.
pub struct Automaton;

/// How many events of a batch are sampled to see that the kernel ran.
const SPOT_CHECKS: usize = 16;

impl Workload for Automaton {
    type Input<'a> = Events<'a>;
    type Item = HitState;

    const KIND: KernelKind = KernelKind::Automaton;
    const MAX_BATCH: u64 = 1 << 24;
    const STREAM_BATCH: u64 = if cfg!(target_arch = "wasm32") { 1 << 20 } else { 1 << 22 };
    const FIRST_BATCH: u64 = 1 << 13;

    fn build<'a>(backend: &'a dyn Backend, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Self>>> {
        backend.automaton(build)
    }

    fn cost(events: Events<'_>) -> u64 {
        events.hits() as u64 + events.len() as u64
    }

    fn split(events: Self::Input<'_>, cost: u64) -> (Self::Input<'_>, Self::Input<'_>) {
        let (mut fitting, mut too_many) = (events.len().min(1), events.len() + 1);
        while too_many - fitting > 1 {
            let middle = fitting.midpoint(too_many);
            if Self::cost(events.split_at(middle).0) <= cost {
                fitting = middle;
            } else {
                too_many = middle;
            }
        }
        events.split_at(fitting)
    }

    fn reference(events: Events<'_>, states: &mut Vec<HitState>) {
        states.clear();
        states.extend(events.iter().flat_map(reference::solve));
    }

    fn spot_check(events: Events<'_>, states: &[HitState]) -> Result<(), String> {
        check_length(states, events.hits())?;
        // An event's lowest tube is its own label, and no state is zero.
        let unsolved = (0..events.len()).rev().step_by(events.len() / SPOT_CHECKS + 1).find(|&event| {
            let (tubes, states) = (events.event(event), &states[events.span(event)]);
            let wrong_label = tubes.first().is_some_and(|&lowest| states[0].label(lowest) != lowest.get());
            wrong_label || states.contains(&HitState(0))
        });
        unsolved.map_or(Ok(()), |event| Err(format!("event {event} of the batch was not solved")))
    }

    fn verify(events: Events<'_>, states: &[HitState]) -> Result<(), String> {
        check_length(states, events.hits())?;
        let difference = parallel::find(events.len(), 1, |event| {
            let (tubes, found) = (events.event(event), &states[events.span(event)]);
            let expected = reference::solve(tubes);
            let hit = (0..tubes.len()).find(|&hit| expected[hit] != found[hit])?;
            Some(format!(
                "tube {} in event {event} of the batch has state {:#010x}; the reference gives {:#010x}",
                tubes[hit], found[hit].0, expected[hit].0
            ))
        });
        difference.map_or(Ok(()), Err)
    }
}
