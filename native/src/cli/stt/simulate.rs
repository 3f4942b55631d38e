//! `warpmark stt simulate`

use std::collections::VecDeque;

use clap::{Args, value_parser};
use warpmark_shared::stt::{
    files::{Encoded, FileFormat, Hits, Later, look_ahead},
    simulate::{Options, simulate},
};

use super::{
    pipeline::check_interrupt,
    results::{self, Output},
};
use crate::{cli::Global, failure::Outcome, interrupt, progress::Progress};

#[derive(Args, Debug)]
pub struct Arguments {
    /// How many events to make
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    events: u64,
    /// The same seed gives the same events
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    seed: u64,
    /// How many collisions each event holds
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    overlay: u32,
    /// The chance that a tube fires by itself in an event
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, value_parser = chance)]
    noise: f64,
    /// The chance that a crossed tube stays silent
    #[arg(long, value_name = "CHANCE", default_value_t = 0.0, value_parser = chance)]
    inefficiency: f64,
    #[command(flatten)]
    output: Output,
}

fn chance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|chance| (0.0..=1.0).contains(chance)).ok_or("a chance is from 0 to 1")
}

pub fn run(arguments: &Arguments, global: &Global) -> Outcome {
    let &Arguments { events, seed, overlay, noise, inefficiency, ref output } = arguments;
    let options = Options { seed, overlay, noise, inefficiency };
    // A short run too is shared among the cores.
    let batch_events = options.batch_events().min((events / 16).max(64));
    // CSV by default, which the other commands can read from a pipe.
    let format = output.format(global, FileFormat::Csv)?;
    interrupt::watch();
    let target = output.create()?;
    let progress = (!target.is_terminal()).then(|| Progress::new(global, Some(events), " events"));
    let mut batches = (0..events).step_by(batch_events as usize).map(|first| {
        let numbers = first..events.min(first + batch_events);
        Later::start(move || {
            Encoded::new(&Hits(numbers.map(|number| simulate(&options, number)).collect()), format)
        })
    });
    results::write::<Hits, _, _>(target, format, |write| {
        let mut started: VecDeque<_> = batches.by_ref().take(look_ahead()).collect();
        while let Some(oldest) = started.pop_front() {
            started.extend(batches.next());
            write(oldest.wait())?;
            progress.iter().for_each(|progress| progress.advance(batch_events));
            check_interrupt()?;
        }
        Ok(())
    })
}
