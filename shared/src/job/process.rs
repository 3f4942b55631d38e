//! Events through the automaton and the track finder.

use rayon::prelude::*;

use super::{
    Event, Fault, Host, Process, Product, Progress, ResultFormat, Source,
    hit_file::{self, Piece},
    limits, packed,
};
use crate::{
    backend::{Device, Platform, Runner},
    stt::{
        Automaton, EventBatch, HitEvent, HitState, Solved,
        files::{Detail, FileFormat, HitBatch, Records, Tracklets, Tracks, Writer},
        quality::Quality,
        simulate::simulate,
        tracks::{Finder, Options, Track},
    },
};

/// Packed hits that are taken at a time.
const BATCH_HITS: usize = 1 << 17;

fn fired(events: &[HitEvent]) -> EventBatch {
    events.iter().map(|event| event.hits.iter().map(|hit| hit.tube)).collect()
}

fn find_tracks(
    options: Options,
    events: &[HitEvent],
    fired: &EventBatch,
    states: &[HitState],
) -> Vec<Vec<Track>> {
    let solved: Vec<_> = Solved::each(fired.events(), states).zip(events).collect();
    solved
        .into_par_iter()
        .map_init(|| Finder::new(options), |finder, (solved, event)| finder.find(solved, event.readings()))
        .collect()
}

/// Sends the states of the body's packed events, and each one's tracks if asked.
pub async fn solve(
    tracks: Option<Options>,
    runner: &mut Runner<Automaton>,
    host: &impl Host,
) -> Result<(), Fault> {
    let mut body = host.body().map_err(Fault::input)?;
    loop {
        let (mut events, mut size) = (Vec::new(), 0);
        while size < BATCH_HITS
            && let Some(event) = packed::read(&mut body).map_err(Fault::input)?
        {
            size += event.hits.len() + 1;
            events.push(event);
        }
        if events.is_empty() {
            return Ok(());
        }
        let fired = fired(&events);
        let states = runner.collect(fired.events()).await?;
        host.send(Event::Data(bytemuck::cast_slice(&states).to_vec()))?;
        if let Some(options) = tracks {
            find_tracks(options, &events, &fired, &states)
                .into_iter()
                .try_for_each(|found| host.send(Event::Tracks(found)))?;
        }
    }
}

struct Pipeline<'a, H> {
    job: Process,
    runner: &'a mut Runner<Automaton>,
    host: &'a H,
    done: u64,
    /// Once some hit has had a particle.
    quality: Option<Quality>,
}

pub async fn run(
    job: Process,
    device: &Device,
    runner: &mut Runner<Automaton>,
    host: &impl Host,
) -> Result<(), Fault> {
    let mut pipeline = Pipeline { job, runner, host, done: 0, quality: None };
    let detail = if job.product == Product::Tracks { Detail::Truth } else { Detail::Tubes };
    match job.source {
        Source::Simulated { events, options } => {
            while pipeline.done < events {
                let count = options.batch_events().min(events - pipeline.done);
                let numbers = (pipeline.done..pipeline.done + count).into_par_iter();
                let batch: Vec<_> = numbers.map(|number| simulate(&options, number)).collect();
                pipeline.add(&batch, Some((pipeline.done + count) as f64 / events as f64)).await?;
            }
        }
        Source::Body if device.platform == Platform::WebGpu => pipeline.hold_then_add(detail).await?,
        Source::Body => hit_file::read(host, detail, &mut |piece| {
            match piece {
                Piece::Batch(batch, share) => pollster::block_on(pipeline.add_read(&batch, share))?,
                Piece::Restart => {
                    (pipeline.done, pipeline.quality) = (0, None);
                    host.send(Event::Restart)?;
                }
            }
            Ok(true)
        })?,
    }
    if pipeline.done == 0 {
        // A CSV file of no events still has its header.
        pipeline.add(&[], Some(1.0)).await?;
    }
    pipeline.quality.map_or(Ok(()), |quality| host.send(Event::Quality(quality.summary().into())))
}

impl<H: Host> Pipeline<'_, H> {
    /// See [`limits::HELD_HITS`]. Reading counts as the first half of the work.
    async fn hold_then_add(&mut self, detail: Detail) -> Result<(), Fault> {
        let (mut held, mut hits) = (Vec::new(), 0);
        hit_file::read(self.host, detail, &mut |piece| {
            let Piece::Batch(batch, share) = piece else {
                (held, hits) = (Vec::new(), 0);
                return Ok(true);
            };
            hits += batch.hits() + batch.len();
            held.push(batch);
            if hits > limits::HELD_HITS {
                let limit = limits::HELD_HITS / 1_000_000;
                return Err(Fault::Input(format!(
                    "WebGPU takes up to {limit} million hits; run this on wasm"
                )));
            }
            let share = share.map(|share| share / 2.0);
            self.host.send(Event::Progress(Progress { done: 0, share })).map(|()| true)
        })?;
        let count = held.len() as f64;
        for (batch, number) in held.into_iter().zip(1..) {
            self.add_read(&batch, Some(0.5 + 0.5 * f64::from(number) / count)).await?;
        }
        Ok(())
    }

    async fn add_read(&mut self, batch: &HitBatch, share: Option<f64>) -> Result<(), Fault> {
        match self.job.product {
            Product::Tracklets => self.add_tracklets(batch.numbers().to_vec(), batch.sorted(), share).await,
            Product::Tracks => {
                let events: Vec<_> = (0..batch.len()).into_par_iter().map(|at| batch.event(at)).collect();
                self.add(&events, share).await
            }
        }
    }

    async fn add(&mut self, events: &[HitEvent], share: Option<f64>) -> Result<(), Fault> {
        let fired = fired(events);
        if self.job.product == Product::Tracklets {
            return self.add_tracklets(events.iter().map(|event| event.number).collect(), fired, share).await;
        }
        let states = self.runner.collect(fired.events()).await?;
        let tracks = find_tracks(self.job.tracks, events, &fired, &states);
        if events.iter().flat_map(|event| &event.hits).any(|hit| hit.particle.is_some()) {
            self.quality.get_or_insert_default();
        }
        let (format, scored) = (self.job.format, self.quality.is_some());
        let finish = |(events, tracks): (&[HitEvent], Vec<Vec<Track>>)| {
            let mut quality = Quality::default();
            if scored {
                events.iter().zip(&tracks).for_each(|(event, tracks)| quality.add(event, tracks));
            }
            (rows(format, &Tracks(events.iter().map(|event| event.number).zip(tracks).collect())), quality)
        };
        let part = events.len().div_ceil(rayon::current_num_threads()).max(1);
        let (parts, scores): (Vec<_>, Vec<_>) =
            events.par_chunks(part).zip(tracks.into_par_iter().chunks(part)).map(finish).unzip();
        if let Some(quality) = &mut self.quality {
            scores.iter().for_each(|score| quality.merge(score));
        }
        self.send::<Tracks>(parts.concat(), events.len(), share)
    }

    async fn add_tracklets(
        &mut self,
        numbers: Vec<i64>,
        events: EventBatch,
        share: Option<f64>,
    ) -> Result<(), Fault> {
        let (states, count) = (self.runner.collect(events.events()).await?, numbers.len());
        self.send::<Tracklets>(rows(self.job.format, &Tracklets { numbers, events, states }), count, share)
    }

    /// The file's header goes with the first rows.
    fn send<R: Records>(
        &mut self,
        mut rows: Vec<u8>,
        events: usize,
        share: Option<f64>,
    ) -> Result<(), Fault> {
        if self.done == 0 {
            rows.splice(..0, file(self.job.format, &R::default()));
        }
        self.done += events as u64;
        self.host.send(Event::Data(rows))?;
        self.host.send(Event::Progress(Progress { done: self.done, share }))
    }
}

fn file(format: ResultFormat, records: &impl Records) -> Vec<u8> {
    let format = if format == ResultFormat::Csv { FileFormat::Csv } else { FileFormat::JsonLines };
    let mut bytes = Vec::new();
    Writer::whole(&mut bytes, format, records).expect("memory takes every write");
    bytes
}

/// The file without its header.
fn rows<R: Records>(format: ResultFormat, records: &R) -> Vec<u8> {
    let mut bytes = file(format, records);
    bytes.drain(..file(format, &R::default()).len());
    bytes
}
