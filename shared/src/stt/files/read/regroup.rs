//! Brings the scattered rows of each event together, in bounded memory: a merge sort whose key is the
//! order in which events first appear.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    hash::{BuildHasher, RandomState},
    mem::take,
    ops::Range,
};

use hashbrown::HashTable;

use super::{ReadError, Reading, spill::Spill};
use crate::stt::files::HitBatch;

/// How much is sorted in memory at a time.
const RUN_SIZE: usize = if cfg!(test) { 50 } else { 1 << 21 };
/// How much of each sorted run is in memory during the merge.
const BLOCK_SIZE: usize = if cfg!(test) { 7 } else { 1 << 11 };

#[derive(Default)]
pub struct Regroup {
    /// The events' numbers, in the order that they first appear. An event's place here is its rank.
    numbers: Vec<i64>,
    /// Finds a number's rank, in a third of the memory of a map.
    ranks: HashTable<u32>,
    hasher: RandomState,
    /// Rows that are not yet sorted, with ranks for event numbers.
    unsorted: HitBatch,
    spill: Spill,
    /// The blocks of each sorted run.
    runs: Vec<Range<usize>>,
}

impl Regroup {
    pub fn push(&mut self, hits: &HitBatch) -> Reading {
        for (event, &number) in hits.numbers.iter().enumerate() {
            let rank = self.rank(number)?;
            self.unsorted.copy(rank.into(), hits, hits.span(event));
            if self.unsorted.size() >= RUN_SIZE {
                self.spill_run()?;
            }
        }
        Ok(())
    }

    fn rank(&mut self, number: i64) -> Reading<u32> {
        let Self { numbers, ranks, hasher, .. } = self;
        let hash = hasher.hash_one(number);
        if let Some(&rank) = ranks.find(hash, |&rank| numbers[rank as usize] == number) {
            return Ok(rank);
        }
        let rank = u32::try_from(numbers.len()).map_err(|_| ReadError::bad("too many events to regroup"))?;
        numbers.push(number);
        ranks.insert_unique(hash, rank, |&rank| hasher.hash_one(numbers[rank as usize]));
        Ok(rank)
    }

    fn spill_run(&mut self) -> Reading {
        let (rows, first) = (take(&mut self.unsorted), self.spill.len());
        let mut block = HitBatch::default();
        for part in by_rank(&rows) {
            if block.size() >= BLOCK_SIZE {
                self.spill.push(&take(&mut block))?;
            }
            block.copy(rows.numbers[part], &rows, rows.span(part));
        }
        self.spill.push(&block)?;
        self.runs.push(first..self.spill.len());
        Ok(())
    }

    /// Gives `add` every part of every event. The parts of one event follow each other, in the file's order.
    pub fn finish(mut self, mut add: impl FnMut(i64, &HitBatch, Range<usize>) -> Reading) -> Reading {
        self.ranks = HashTable::new();
        if !self.runs.is_empty() && !self.unsorted.is_empty() {
            self.spill_run()?;
        }
        let mut add =
            |rows: &HitBatch, part| add(self.numbers[rows.numbers[part] as usize], rows, rows.span(part));
        by_rank(&self.unsorted).try_for_each(|part| add(&self.unsorted, part))?;

        let mut blocks = vec![HitBatch::default(); self.runs.len()];
        // The next part of each run: its rank, the run, and its place in the run's block.
        let mut next: BinaryHeap<_> = (0..blocks.len()).map(|run| Reverse((-1, run, 0))).collect();
        while let Some(Reverse((_, run, mut part))) = next.pop() {
            if part < blocks[run].len() {
                add(&blocks[run], part)?;
                part += 1;
            }
            if part == blocks[run].len() {
                let Some(block) = self.runs[run].next() else { continue };
                (blocks[run], part) = (self.spill.get(block)?, 0);
            }
            next.push(Reverse((blocks[run].numbers[part], run, part)));
        }
        Ok(())
    }
}

fn by_rank(rows: &HitBatch) -> impl Iterator<Item = usize> {
    let mut order: Vec<i64> = rows.numbers.iter().zip(0..).map(|(&rank, part)| rank << 30 | part).collect();
    order.sort_unstable();
    order.into_iter().map(|key| (key & ((1 << 30) - 1)) as usize)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::stt::TubeId;

    #[test]
    fn spilled_runs_merge_into_events_in_order_of_first_appearance() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut rows = HitBatch::default();
        let mut expected: Vec<(i64, Vec<i64>)> = Vec::new();
        for row in 1..=2000 {
            let number = random.random_range(-20..20) * 1_000_000_007;
            rows.open(number);
            rows.tubes.push(TubeId::new(row).unwrap());
            rows.particles.push(-row);
            match expected.iter_mut().find(|(known, _)| *known == number) {
                Some((_, members)) => members.push(row),
                None => expected.push((number, vec![row])),
            }
        }
        let mut regroup = Regroup::default();
        regroup.push(&rows).unwrap();
        assert!(regroup.runs.len() > 10);
        let mut joined = HitBatch::default();
        let add = |number, rows: &HitBatch, span| {
            joined.copy(number, rows, span);
            Ok(())
        };
        regroup.finish(add).unwrap();

        let tubes = |hits: &[crate::stt::Hit]| hits.iter().map(|hit| hit.tube.get().into()).collect();
        assert_eq!(
            joined.events().map(|event| (event.number, tubes(&event.hits))).collect::<Vec<_>>(),
            expected
        );
        assert!(joined.tubes.iter().zip(&joined.particles).all(|(tube, id)| i64::from(tube.get()) == -id));
    }
}
