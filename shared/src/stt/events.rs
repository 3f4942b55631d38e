//! The automaton's input: many events, each a sorted set of tubes, in two flat arrays.

use std::ops::Range;

use super::TubeId;

/// Owns the arrays behind [`Events`]. It holds fewer than 2^32 hits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventBatch {
    offsets: Vec<u32>,
    tubes: Vec<TubeId>,
}

impl Default for EventBatch {
    fn default() -> Self {
        Self { offsets: vec![0], tubes: Vec::new() }
    }
}

impl EventBatch {
    /// Adds an event. Its tubes may come in any order and more than once.
    pub fn push(&mut self, fired: impl IntoIterator<Item = TubeId>) {
        let mut tubes: Vec<_> = fired.into_iter().collect();
        tubes.sort_unstable();
        tubes.dedup();
        self.tubes.extend(tubes);
        self.offsets.push(self.tubes.len().try_into().expect("a batch holds fewer than 2^32 hits"));
    }

    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.tubes.clear();
    }

    pub fn events(&self) -> Events<'_> {
        Events { offsets: &self.offsets, tubes: &self.tubes }
    }
}

impl<E: IntoIterator<Item = TubeId>> FromIterator<E> for EventBatch {
    fn from_iter<I: IntoIterator<Item = E>>(events: I) -> Self {
        let mut batch = Self::default();
        events.into_iter().for_each(|event| batch.push(event));
        batch
    }
}

/// Consecutive events of an [`EventBatch`]. Each one's tubes ascend, without repeats.
#[derive(Clone, Copy, Debug)]
pub struct Events<'a> {
    offsets: &'a [u32],
    tubes: &'a [TubeId],
}

impl<'a> Events<'a> {
    pub fn len(self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn hits(self) -> usize {
        self.tubes.len()
    }

    /// Where each event starts, and the last one ends. Subtract the first to index [`Self::tubes`].
    pub fn offsets(self) -> &'a [u32] {
        self.offsets
    }

    pub fn tubes(self) -> &'a [TubeId] {
        self.tubes
    }

    /// The place of an event in [`Self::tubes`], and in the automaton's output.
    pub fn span(self, event: usize) -> Range<usize> {
        self.hits_before(event)..self.hits_before(event + 1)
    }

    pub fn hits_before(self, event: usize) -> usize {
        (self.offsets[event] - self.offsets[0]) as usize
    }

    pub fn event(self, event: usize) -> &'a [TubeId] {
        &self.tubes[self.span(event)]
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [TubeId]> {
        (0..self.len()).map(move |event| self.event(event))
    }

    pub fn split_at(self, event: usize) -> (Self, Self) {
        let (head, tail) = self.tubes.split_at(self.hits_before(event));
        (
            Self { offsets: &self.offsets[..=event], tubes: head },
            Self { offsets: &self.offsets[event..], tubes: tail },
        )
    }
}
