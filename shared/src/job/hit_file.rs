//! A job's body as a hit file.

use super::{Event, Fault, Host, Progress, executor::go_on, packed};
use crate::stt::files::{self, Detail, Grouping, HitBatch, Meter, ReadError, ReadOptions};

/// A part of a file, which one worker takes: about 20 ms of track finding.
const PART_HITS: usize = 1 << 15;

pub enum Piece {
    /// Events, and the share of the file up to their end.
    Batch(HitBatch, Option<f64>),
    /// An event's rows turned out to be scattered, so the file starts again.
    Restart,
}

/// Passes the file to `take` until that gives false, then sends the reader's notes.
pub fn read(
    host: &impl Host,
    mut options: ReadOptions,
    take: &mut dyn FnMut(Piece) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    loop {
        let (meter, mut taken, mut given) = (Meter::default(), Ok(true), 0);
        meter.set_size(host.body_size());
        let each = |batch: HitBatch| {
            given += batch.len();
            let share = meter.expected().map(|(events, _)| (given as f64 / events.max(1) as f64).min(1.0));
            taken = take(Piece::Batch(batch, share));
            go_on(taken == Ok(true))
        };
        let (place, outcome) = match host.body_path() {
            #[cfg(not(target_arch = "wasm32"))]
            Some(path) => (path.display().to_string(), files::stream(path, &options, &meter, each)),
            _ => (
                String::new(),
                files::stream_text(host.body().map_err(Fault::input)?, "", &options, &meter, each),
            ),
        };
        match outcome {
            Ok(summary) => return summary.notes().try_for_each(|note| host.send(Event::Note(note))),
            Err(ReadError::Stopped) => return taken.map(drop),
            Err(ReadError::Scattered { .. }) if options.grouping != Grouping::Whole => {
                options.grouping = Grouping::Whole;
                take(Piece::Restart)?;
            }
            Err(error) => {
                // Only the client knows the file's name, and the host's own path is no business of the client's.
                let cause = error.to_string().replacen(&format!("{place}: "), "", 1);
                // A remedy comes last, and a job has none of the options that it names.
                let remedy = if cause.contains(" with --") { " on the command line" } else { "" };
                return Err(Fault::Input(cause + remedy));
            }
        }
    }
}

/// Sends the file's events, packed, in parts that each hold whole events.
pub fn pack(host: &impl Host, most_hits: Option<u64>, with_momenta: bool) -> Result<(), Fault> {
    let (mut events, mut hits) = (0, 0);
    let options = ReadOptions { detail: Detail::Truth, grouping: Grouping::Eager, ..ReadOptions::default() };
    read(host, options, &mut |piece| {
        let Piece::Batch(batch, share) = piece else {
            (events, hits) = (0, 0);
            return host.send(Event::Restart).map(|()| true);
        };
        if most_hits.is_some_and(|most| hits >= most) {
            return host
                .send(Event::Note(format!("only the first {events} events were kept")))
                .map(|()| false);
        }
        (events, hits) = (events + batch.len() as u64, hits + (batch.hits() + batch.len()) as u64);
        parts(&batch, with_momenta).into_iter().try_for_each(|part| host.send(Event::Data(part)))?;
        host.send(Event::Progress(Progress { done: events, share })).map(|()| true)
    })
}

fn parts(batch: &HitBatch, with_momenta: bool) -> Vec<Vec<u8>> {
    let count = (batch.hits() + batch.len()).div_euclid(PART_HITS).max(1);
    let mut parts = vec![Vec::new(); count.min(batch.len())];
    for (place, event) in batch.events().enumerate() {
        let part = place * parts.len() / batch.len();
        let write = if with_momenta { packed::write_with_momenta } else { packed::write };
        write(&event, &mut parts[part]);
    }
    parts
}
