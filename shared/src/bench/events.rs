//! The automaton's benchmark input: some distinct events, repeated and shuffled.

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;
use sha2::{Digest as _, Sha256};

use super::load::{Extent, Load};
use crate::{
    backend::Workload,
    parallel,
    report::{Input, Task},
    stt::{Automaton, EventBatch, Events, HitState, reference, simulate},
};

/// Too many events for a branch predictor to learn.
const SIMULATED_EVENTS: usize = 4096;
/// The cost of the longest job: twelve of the largest tuned batches, or what a tab's memory allows.
const MAX_JOB: u64 = Automaton::MAX_BATCH * if cfg!(target_arch = "wasm32") { 4 } else { 6 };
/// Rounds start at this many different events.
const STARTS: usize = 1 << 10;
/// How many events of a batch are compared while the clock runs.
const GLANCE: usize = 8;

/// Events to measure on, with the reference's answers.
pub struct EventPool {
    name: String,
    distinct: EventBatch,
    answers: Vec<Vec<HitState>>,
    repeated: EventBatch,
    /// Which distinct event each repeated one is.
    origins: Vec<u32>,
    rng: Pcg32,
}

impl EventPool {
    /// There is no use in more distinct hits than this.
    pub const MAX_HITS: usize = 1 << 21;

    /// With an `overlay` above 1, each event is that many of `events` merged. `None` without any hit.
    pub fn new(name: &str, events: EventBatch, overlay: usize) -> Option<Self> {
        if events.events().hits() == 0 {
            return None;
        }
        let mut rng = Pcg32::seed_from_u64(0);
        let (name, distinct) = match overlay {
            ..=1 => (name.into(), events),
            _ => (format!("{name}, {overlay} overlaid"), overlaid(events.events(), overlay, &mut rng)),
        };
        let events = distinct.events();
        let answers = parallel::map(events.len(), 1, |at| reference::solve(events.event(at)));
        Some(Self { name, distinct, answers, repeated: EventBatch::default(), origins: Vec::new(), rng })
    }

    pub fn simulated(overlay: usize) -> Self {
        let events = simulate::batch(&simulate::Options::default(), 0..SIMULATED_EVENTS as u64);
        Self::new("simulated events", events, overlay).expect("the simulator fires tubes")
    }
}

fn overlaid(events: Events<'_>, overlay: usize, rng: &mut Pcg32) -> EventBatch {
    let mut order: Vec<_> = (0..events.len()).collect();
    let merge = |_| {
        let (picked, _) = order.partial_shuffle(rng, overlay);
        picked.iter().flat_map(|&event| events.event(event)).copied().collect::<Vec<_>>()
    };
    (0..(SIMULATED_EVENTS / overlay).max(128)).map(merge).collect()
}

fn first_event(round: u32) -> usize {
    round as usize % STARTS
}

impl Load for EventPool {
    type Work = Automaton;

    const TASK: Task = Task::Stt;

    fn identity(&self) -> Input {
        let events = self.distinct.events();
        let digest = Sha256::new()
            .chain_update(bytemuck::cast_slice::<_, u8>(events.offsets()))
            .chain_update(bytemuck::cast_slice::<_, u8>(events.tubes()));
        let id = const_hex::encode(&digest.finalize()[..8]);
        Input { name: self.name.clone(), id, hits_per_event: Some(self.unit_cost() - 1.0) }
    }

    fn unit_cost(&self) -> f64 {
        Automaton::cost(self.distinct.events()) as f64 / self.answers.len() as f64
    }

    fn max_units(&self) -> u64 {
        // Nearly empty events still take memory.
        (MAX_JOB as f64 / self.unit_cost().max(48.0)) as u64
    }

    fn prepare(&mut self, units: u64) {
        while self.origins.len() < units as usize + STARTS {
            let filled = self.origins.len();
            self.origins.extend(0..self.answers.len() as u32);
            self.origins[filled..].shuffle(&mut self.rng);
            for &origin in &self.origins[filled..] {
                self.repeated.push(self.distinct.events().event(origin as usize).iter().copied());
            }
        }
    }

    fn input(&self, round: u32, units: u64) -> Events<'_> {
        self.repeated.events().split_at(first_event(round)).1.split_at(units as usize).0
    }

    fn units(events: Events<'_>) -> u64 {
        events.len() as u64
    }

    fn check(
        &self,
        round: u32,
        done: u64,
        events: Events<'_>,
        states: &[HitState],
        extent: Extent,
    ) -> Result<(), String> {
        let origins = &self.origins[first_event(round) + done as usize..];
        let differs = |&event: &usize| {
            let expected: &[u32] = bytemuck::cast_slice(&self.answers[origins[event] as usize]);
            bytemuck::cast_slice::<_, u32>(&states[events.span(event)]) != expected
        };
        let wrong = match extent {
            Extent::Whole => parallel::find(events.len(), 1 << 14, |event| Some(event).filter(differs)),
            Extent::Glance => {
                let stride = events.len().div_ceil(GLANCE);
                ((round as usize).wrapping_mul(7919) % stride..events.len()).step_by(stride).find(differs)
            }
        };
        wrong.map_or(Ok(()), |event| Err(format!("event {event} of a batch differs from the reference")))
    }
}
