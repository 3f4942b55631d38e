//! A whole hit file or simulation as one stream of results, on all of a server's threads.

use super::{
    Event, Fault, Host, Process, Product, Progress, Source,
    hit_file::{self, Piece},
    results::{Results, fired},
};
use crate::{
    backend::Runner,
    parallel,
    stt::{
        Automaton, HitEvent,
        files::{Detail, HitBatch, ReadOptions, Tracklets},
        quality::Quality,
        simulate::simulate,
    },
};

struct Pipeline<'a, H> {
    job: Process,
    runner: &'a mut Runner<Automaton>,
    host: &'a H,
    done: u64,
    quality: Quality,
}

pub async fn run(job: Process, runner: &mut Runner<Automaton>, host: &impl Host) -> Result<(), Fault> {
    let mut pipeline = Pipeline { job, runner, host, done: 0, quality: Quality::default() };
    let detail = if job.product == Product::Tracks { Detail::Truth } else { Detail::Tubes };
    match job.source {
        Source::Simulated { events, options } => {
            while pipeline.done < events {
                let count = options.batch_events().min(events - pipeline.done);
                let first = pipeline.done;
                let batch = parallel::map(count as usize, 1, |at| simulate(&options, first + at as u64));
                pipeline.add(&batch, Some((pipeline.done + count) as f64 / events as f64)).await?;
            }
        }
        Source::Body => {
            hit_file::read(host, ReadOptions { detail, ..ReadOptions::default() }, &mut |piece| {
                match piece {
                    Piece::Batch(batch, share) => pollster::block_on(pipeline.add_read(&batch, share))?,
                    Piece::Restart => {
                        (pipeline.done, pipeline.quality) = (0, Quality::default());
                        host.send(Event::Restart)?;
                    }
                }
                Ok(true)
            })?
        }
    }
    if pipeline.done == 0 {
        // A CSV file of no events still has its header.
        pipeline.send(Results::default(), 0, Some(1.0))?;
    }
    let quality = pipeline.quality;
    if quality.has_truth() { host.send(Event::Quality(quality.summary().into())) } else { Ok(()) }
}

impl<H: Host> Pipeline<'_, H> {
    async fn add_read(&mut self, batch: &HitBatch, share: Option<f64>) -> Result<(), Fault> {
        if self.job.product == Product::Tracks {
            let events = parallel::map(batch.len(), 1, |at| batch.event(at));
            return self.add(&events, share).await;
        }
        let (numbers, events) = (batch.numbers().to_vec(), batch.sorted());
        let states = self.runner.collect(events.events()).await?;
        self.send(self.job.tracklets(&Tracklets { numbers, events, states }), batch.len(), share)
    }

    async fn add(&mut self, events: &[HitEvent], share: Option<f64>) -> Result<(), Fault> {
        let fired = fired(events);
        let states = self.runner.collect(fired.events()).await?;
        self.send(self.job.results(events, fired, states), events.len(), share)
    }

    /// The file's header goes with the first rows.
    fn send(
        &mut self,
        Results { mut rows, quality }: Results,
        events: usize,
        share: Option<f64>,
    ) -> Result<(), Fault> {
        if self.done == 0 {
            rows.splice(..0, self.job.header());
        }
        self.done += events as u64;
        self.quality.merge(&quality);
        self.host.send(Event::Data(rows))?;
        self.host.send(Event::Progress(Progress { done: self.done, share }))
    }
}
