//! Events as a file holds them, column by column.

use std::ops::Range;

use crate::stt::{EventBatch, Hit, HitEvent, Particle, TubeId};

pub(super) const NO_PARTICLE: i64 = i64::MIN;

/// Events with their hits in the file's order, repeats and all.
#[derive(Clone, Debug, Default)]
pub struct HitBatch {
    pub(super) numbers: Vec<i64>,
    pub(super) starts: Vec<usize>,
    pub(super) tubes: Vec<TubeId>,
    // Each of the rest is empty if it was not asked for. NaN is an unknown value.
    pub(super) isochrones: Vec<f32>,
    pub(super) particles: Vec<i64>,
    pub(super) momenta: Vec<[f32; 3]>,
}

impl HitBatch {
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn hits(&self) -> usize {
        self.tubes.len()
    }

    /// Some hit has a particle.
    pub fn has_truth(&self) -> bool {
        self.particles.iter().any(|&id| id != NO_PARTICLE)
    }

    /// Each event's number in the user's file.
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    /// The automaton's input: each event's tubes, sorted and without repeats.
    pub fn sorted(&self) -> EventBatch {
        (0..self.len()).map(|event| self.tubes[self.span(event)].iter().copied()).collect()
    }

    /// A particle's momentum is the first one that its hits give.
    pub fn event(&self, event: usize) -> HitEvent {
        let mut particles: Vec<Particle> = Vec::new();
        let hits = self.span(event).map(|hit| {
            let particle = self.particles.get(hit).copied().filter(|&id| id != NO_PARTICLE);
            let momentum = self.momenta.get(hit).filter(|momentum| !momentum[0].is_nan());
            if let (Some(id), Some(&momentum)) = (particle, momentum)
                && particles.last().is_none_or(|last| last.id != id)
            {
                particles.push(Particle { id, momentum });
            }
            let isochrone = self.isochrones.get(hit).copied().filter(|radius| !radius.is_nan());
            Hit { tube: self.tubes[hit], isochrone, particle }
        });
        let hits = hits.collect();
        let mut event = HitEvent { number: self.numbers[event], hits, particles };
        event.keep_first_momenta();
        event
    }

    pub fn events(&self) -> impl ExactSizeIterator<Item = HitEvent> {
        (0..self.len()).map(|event| self.event(event))
    }

    /// Adds the events of `other`.
    pub fn append(&mut self, other: &Self) {
        for (event, &number) in other.numbers.iter().enumerate() {
            self.copy(number, other, other.span(event));
        }
    }

    pub(super) fn span(&self, event: usize) -> Range<usize> {
        self.starts[event]..self.starts.get(event + 1).copied().unwrap_or(self.hits())
    }

    /// What bounds a batch, so that empty events count too.
    pub(super) fn size(&self) -> usize {
        self.hits() + self.len()
    }

    /// Hits added from now on belong to this event: the last one, if it has that number, or a new one.
    #[inline]
    pub(super) fn open(&mut self, number: i64) {
        if self.numbers.last() != Some(&number) {
            self.numbers.push(number);
            self.starts.push(self.hits());
        }
    }

    pub(super) fn copy(&mut self, number: i64, other: &Self, hits: Range<usize>) {
        self.open(number);
        self.tubes.extend_from_slice(&other.tubes[hits.clone()]);
        self.isochrones.extend_from_slice(other.isochrones.get(hits.clone()).unwrap_or_default());
        self.particles.extend_from_slice(other.particles.get(hits.clone()).unwrap_or_default());
        self.momenta.extend_from_slice(other.momenta.get(hits).unwrap_or_default());
    }
}
