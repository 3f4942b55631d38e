//! Joins pieces into batches of whole events, and notices an event that comes up again.

use std::{mem::take, ops::Range, time::Duration};

use web_time::Instant;

use super::{Detail, Each, Grouping, ReadError, ReadOptions, Reading, intake::Piece, regroup::Regroup};
use crate::stt::files::{HitBatch, Seen};

/// The most rows that one event may have: over 200 times the whole detector.
pub const MAX_EVENT_HITS: usize = 1_000_000;
/// Enough to be worth a GPU launch or a Parquet row group, and few enough to stay in cache.
const BATCH_SIZE: usize = 1 << 17;
/// Where tracks are to be found, batches start this small, so that a short file too gets all cores.
const FIRST_TRACK_BATCH: usize = 1 << 13;
/// The first batches wait, since a file whose rows are scattered nearly always shows it early.
const HELD_SIZE: usize = 1 << 21;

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
    pub fn new(&ReadOptions { grouping, detail, .. }: &ReadOptions, each: Each<'a>) -> Self {
        let (open, held, in_callback) = (HitBatch::default(), Some(Vec::new()), Duration::ZERO);
        let (least, most_held) = match (grouping, detail) {
            (Grouping::Eager, _) => (BATCH_SIZE, 0),
            (_, Detail::Tubes) => (BATCH_SIZE, HELD_SIZE),
            _ => (FIRST_TRACK_BATCH, HELD_SIZE),
        };
        Self {
            grouping,
            seen: Seen::default(),
            last: None,
            scattered: None,
            several_runs: None,
            regroup: matches!(grouping, Grouping::Whole | Grouping::Forced).then(Regroup::default),
            batches: Batches { open, closed: 0, least, held, most_held, each, in_callback },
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

struct Batches<'a> {
    open: HitBatch,
    /// The size of all batches before it.
    closed: usize,
    least: usize,
    /// `None` once a batch has been given out.
    held: Option<Vec<HitBatch>>,
    most_held: usize,
    each: Each<'a>,
    in_callback: Duration,
}

impl Batches<'_> {
    fn add(&mut self, number: i64, hits: &HitBatch, span: Range<usize>) -> Reading {
        let full = (self.closed / 16).clamp(self.least, BATCH_SIZE);
        if self.open.size() >= full && self.open.numbers.last() != Some(&number) {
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
        let is_early = self.closed < self.most_held;
        self.closed = self.closed.saturating_add(batch.size());
        match &mut self.held {
            _ if batch.is_empty() => Ok(()),
            Some(held) if is_early => {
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
