//! Joins pieces into batches of whole events, and notices an event that comes up again.

use std::{collections::BTreeMap, mem::take, ops::Range, time::Duration};

use web_time::Instant;

use super::{Each, Grouping, ReadError, Reading, intake::Piece, regroup::Regroup};
use crate::stt::files::HitBatch;

/// The most rows that one event may have: over 200 times the whole detector.
pub const MAX_EVENT_HITS: usize = 1_000_000;
/// Enough to be worth a GPU launch or a Parquet row group, and few enough to stay in cache.
const BATCH_SIZE: usize = 1 << 17;
/// The first batches wait, since a file whose rows are scattered nearly always shows it early.
const HELD_BATCHES: usize = 16;

pub struct Grouper<'a> {
    grouping: Grouping,
    seen: Seen,
    last: Option<i64>,
    scattered: Option<i64>,
    several_runs: Option<String>,
    regroup: Option<Regroup>,
    batches: Batches<'a>,
}

impl<'a> Grouper<'a> {
    pub fn new(grouping: Grouping, each: Each<'a>) -> Self {
        let (open, held, in_callback) = (HitBatch::default(), Some(Vec::new()), Duration::ZERO);
        let most_held = if grouping == Grouping::Eager { 0 } else { HELD_BATCHES };
        Self {
            grouping,
            seen: Seen::default(),
            last: None,
            scattered: None,
            several_runs: None,
            regroup: matches!(grouping, Grouping::Whole | Grouping::Forced).then(Regroup::default),
            batches: Batches { open, held, most_held, each, in_callback },
        }
    }

    pub fn push(&mut self, Piece { hits, several_runs, .. }: Piece) -> Reading {
        self.several_runs = self.several_runs.take().or(several_runs);
        if self.scattered.is_none() {
            let mut numbers = hits.numbers.iter().copied();
            self.scattered =
                numbers.find(|&event| self.last.replace(event) != Some(event) && !self.seen.insert(event));
        }
        if let Some(event) = self.scattered {
            self.seen = Seen::default();
            self.prepare_to_regroup(event)?;
        }
        match &mut self.regroup {
            Some(regroup) => regroup.push(&hits),
            None => (0..hits.len())
                .try_for_each(|event| self.batches.add(hits.numbers[event], &hits, hits.span(event))),
        }
    }

    fn prepare_to_regroup(&mut self, event: i64) -> Reading {
        if let Some(sign) = &self.several_runs
            && self.grouping != Grouping::Forced
        {
            return Err(ReadError::Bad(format!(
                "event {event} comes up again, and {sign}, so the number may stand for two events; \
                 number the events apart, or join such rows with --regroup"
            )));
        }
        if self.regroup.is_none() {
            let held = self.batches.held.take().ok_or(ReadError::Scattered { file: String::new(), event })?;
            let regroup = self.regroup.insert(Regroup::default());
            held.into_iter()
                .chain([take(&mut self.batches.open)])
                .try_for_each(|batch| regroup.push(&batch))?;
        }
        Ok(())
    }

    /// The first scattered event, and the time that the callback took.
    pub fn finish(mut self) -> Reading<(Option<i64>, Duration)> {
        if let Some(regroup) = self.regroup {
            self.batches.release()?;
            regroup.finish(|number, hits, span| self.batches.add(number, hits, span))?;
        }
        self.batches.close()?;
        self.batches.release()?;
        Ok((self.scattered, self.batches.in_callback))
    }
}

/// A set of event numbers. They are mostly close together, so it keeps 64 of them to a word.
#[derive(Default)]
struct Seen {
    /// Words that came in ascending order, as nearly all do, take half the memory in a list.
    ascending: Vec<(i64, u64)>,
    others: BTreeMap<i64, u64>,
}

impl Seen {
    fn insert(&mut self, number: i64) -> bool {
        let (key, bit) = (number >> 6, 1 << (number & 63));
        if self.ascending.last().is_none_or(|last| last.0 < key) {
            self.ascending.push((key, 0));
        }
        let last = self.ascending.len() - 1;
        let place = if self.ascending[last].0 == key {
            Ok(last)
        } else {
            self.ascending.binary_search_by_key(&key, |word| word.0)
        };
        let word = match place {
            Ok(place) => &mut self.ascending[place].1,
            Err(_) => self.others.entry(key).or_default(),
        };
        let new = *word & bit == 0;
        *word |= bit;
        new
    }
}

struct Batches<'a> {
    open: HitBatch,
    /// `None` once a batch has been given out.
    held: Option<Vec<HitBatch>>,
    most_held: usize,
    each: Each<'a>,
    in_callback: Duration,
}

impl Batches<'_> {
    fn add(&mut self, number: i64, hits: &HitBatch, span: Range<usize>) -> Reading {
        if self.open.size() >= BATCH_SIZE && self.open.numbers.last() != Some(&number) {
            self.close()?;
        }
        self.open.copy(number, hits, span);
        if self.open.span(self.open.len() - 1).len() > MAX_EVENT_HITS {
            return Err(ReadError::too_many_hits(number));
        }
        Ok(())
    }

    fn close(&mut self) -> Reading {
        let batch = take(&mut self.open);
        match &mut self.held {
            _ if batch.is_empty() => Ok(()),
            Some(held) if held.len() < self.most_held => {
                held.push(batch);
                Ok(())
            }
            _ => self.release().and_then(|()| self.give(batch)),
        }
    }

    fn release(&mut self) -> Reading {
        self.held.take().into_iter().flatten().try_for_each(|batch| self.give(batch))
    }

    fn give(&mut self, batch: HitBatch) -> Reading {
        let start = Instant::now();
        let flow = (self.each)(batch);
        self.in_callback += start.elapsed();
        flow.continue_value().ok_or(ReadError::Stopped)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn seen_numbers_are_a_set() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let (mut seen, mut set) = (Seen::default(), BTreeSet::new());
        for reach in 1..5000 {
            let number = random.random_range(-reach..reach);
            assert_eq!(seen.insert(number), set.insert(number), "{number}");
        }
    }
}
