//! A job's body as a hit file.

use std::io::Read;

use super::{Event, Fault, Host, Progress, executor::go_on, packed};
use crate::stt::files::{self, Detail, Grouping, HitBatch, Meter, ReadError, ReadOptions};

/// The reader holds its first batches back, so this much of a longer file is read first, by itself.
const PREVIEW_BYTES: u64 = 1 << 18;

pub enum Piece {
    /// Events, and the share of the file up to their end.
    Batch(HitBatch, Option<f64>),
    /// An event's rows turned out to be scattered, so the file starts again.
    Restart,
}

/// Passes the file to `take` until that gives false, then sends the reader's notes.
pub fn read(
    host: &impl Host,
    detail: Detail,
    take: &mut dyn FnMut(Piece) -> Result<bool, Fault>,
) -> Result<(), Fault> {
    let mut options = ReadOptions { detail, ..ReadOptions::default() };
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
            Err(ReadError::Scattered { .. }) if options.grouping == Grouping::Streaming => {
                options.grouping = Grouping::Whole;
                take(Piece::Restart)?;
            }
            // Only the client knows the file's name, and the host's own path is no business of the client's.
            Err(error) => return Err(Fault::input(error.to_string().replacen(&format!("{place}: "), "", 1))),
        }
    }
}

/// Sends the file's events, packed.
pub fn pack(host: &impl Host, most_hits: u64) -> Result<(), Fault> {
    let mut void = preview(host).map(|first| host.send(Event::Data(first))).transpose()?.is_some();
    let (mut events, mut hits) = (0, 0);
    read(host, Detail::Truth, &mut |piece| {
        let Piece::Batch(batch, share) = piece else {
            (events, hits, void) = (0, 0, true);
            return Ok(true);
        };
        if hits >= most_hits {
            return host
                .send(Event::Note(format!("only the first {events} events were kept")))
                .map(|()| false);
        }
        if std::mem::take(&mut void) {
            host.send(Event::Restart)?;
        }
        let mut bytes = Vec::new();
        batch.events().for_each(|event| packed::write(&event, &mut bytes));
        (events, hits) = (events + batch.len() as u64, hits + (batch.hits() + batch.len()) as u64);
        host.send(Event::Data(bytes))?;
        host.send(Event::Progress(Progress { done: events, share })).map(|()| true)
    })
}

/// The first event of a long text file, packed, as far as the file's start shows it.
fn preview(host: &impl Host) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    host.body()
        .ok()
        .filter(|_| host.body_size() > 4 * PREVIEW_BYTES)?
        .take(PREVIEW_BYTES)
        .read_to_end(&mut start)
        .ok()?;
    let lines = &start[..memchr::memrchr(b'\n', &start)?];
    let options = ReadOptions { detail: Detail::Truth, ..ReadOptions::default() };
    let (batch, _) = files::read_text(lines, "", &options).ok().filter(|(batch, _)| batch.len() > 1)?;
    let mut bytes = Vec::new();
    packed::write(&batch.event(0), &mut bytes);
    Some(bytes)
}
