//! The automaton's input: many events, each a sorted set of tubes, in two flat arrays.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{TUBE_COUNT, TubeId};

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
        let start = self.tubes.len();
        self.tubes.extend(fired);
        dispatch!(Level::new(), _simd => sort_from(&mut self.tubes, start));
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

/// Sorts `tubes[start..]` and drops its repeats. In a bitmap of the event, a tube's place is the number of
/// bits below its own, so no comparison can be mispredicted.
#[inline(always)]
fn sort_from(tubes: &mut Vec<TubeId>, start: usize) {
    const WORDS: usize = TUBE_COUNT.div_ceil(64);
    let end = tubes.len();
    let mut fired = [0_u64; WORDS];
    for tube in &tubes[start..] {
        fired[tube.index() / 64] |= 1 << (tube.index() % 64);
    }
    let (mut below, mut count) = ([0; WORDS], 0);
    for (below, word) in below.iter_mut().zip(&fired) {
        (*below, count) = (count, count + word.count_ones());
    }
    tubes.extend_from_within(start..);
    let (sorted, given) = tubes[start..].split_at_mut(end - start);
    for &tube in &*given {
        let (word, bit) = (tube.index() / 64, tube.index() % 64);
        sorted[(below[word] + (fired[word] & ((1 << bit) - 1)).count_ones()) as usize] = tube;
    }
    tubes.truncate(start + count as usize);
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
