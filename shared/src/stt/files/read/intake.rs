//! Takes a reader's pieces, has them parsed on all cores, and passes them on in order.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

use super::{Each, Meter, ReadOptions, Reading, Summary, group::Grouper};
use crate::stt::files::{HitBatch, Later, look_ahead};

/// Consecutive rows of a file. An event may go on in the next piece, or come up again later.
#[derive(Default)]
pub struct Piece {
    pub hits: HitBatch,
    pub left_out: u64,
    /// Why one event number might stand for several events.
    pub several_runs: Option<String>,
}

/// Where in the input a piece ends, and the piece with the time that it took.
type Parsing = (u64, Later<(Reading<Piece>, Duration)>);

pub struct Intake<'a> {
    pub options: &'a ReadOptions,
    pub meter: &'a Meter,
    parsing: VecDeque<Parsing>,
    grouper: Grouper<'a>,
    summary: Summary,
    /// The time that this thread spent on parsing, or waiting for it.
    idle: Duration,
}

impl<'a> Intake<'a> {
    pub fn run(
        options: &'a ReadOptions,
        meter: &'a Meter,
        each: Each<'a>,
        reader: impl FnOnce(&mut Self) -> Reading,
    ) -> Reading<Summary> {
        let start = Instant::now();
        let grouper = Grouper::new(options, each);
        let (parsing, summary, idle) = Default::default();
        let mut intake = Self { options, meter, parsing, grouper, summary, idle };
        let read = reader(&mut intake);
        // A fault in a piece lies before the one that stopped the reader.
        intake.settle(0)?;
        read?;
        let (scattered, in_callback) = intake.grouper.finish()?;
        let reading = start.elapsed().saturating_sub(intake.idle + in_callback);
        Ok(Summary { scattered, reading, ..intake.summary })
    }

    /// The piece ends at `position`, in the unit of the meter's size.
    pub fn submit(
        &mut self,
        position: u64,
        parse: impl FnOnce() -> Reading<Piece> + Send + 'static,
    ) -> Reading {
        let start = Instant::now();
        self.parsing.push_back((
            position,
            Later::start(|| {
                let start = Instant::now();
                (parse(), start.elapsed())
            }),
        ));
        self.idle += start.elapsed();
        self.settle(look_ahead() - 1).inspect_err(|_| self.parsing.clear())
    }

    fn settle(&mut self, leave: usize) -> Reading {
        while self.parsing.len() > leave
            && let Some((position, oldest)) = self.parsing.pop_front()
        {
            let start = Instant::now();
            let (piece, parsing) = oldest.wait();
            self.idle += start.elapsed();
            let piece = piece?;
            self.meter.count(&piece.hits, position);
            self.summary.parsing += parsing;
            self.summary.left_out += piece.left_out;
            self.grouper.push(piece)?;
        }
        Ok(())
    }
}
