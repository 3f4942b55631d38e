//! Processes events in the tab, part by part, with a worker for each core.

use futures_util::{TryStreamExt, lock::Mutex};
use warpmark_shared::{
    job::{Event, Fault, Job, Process, Product, Progress, Results, Source, Step, packed},
    stt::{HitState, quality::Quality},
};
use web_sys::Blob;

use super::{hit_file::Packed, reading};
use crate::{
    browser,
    engine::{self, Body, Engine},
};

/// Tracklets take so little time that single parts would mostly wait for the GPU's answer.
const TRACKLET_PARTS: usize = 4;

enum Part<'a> {
    Kept(&'a [Packed]),
    /// The browser may keep it on disk.
    Stored(Blob),
    Simulated(Step),
}

/// Gives `each` the events that the server would send for `job`. `kept` spares reading `file` again.
pub async fn process(
    engine: Engine,
    job: Process,
    file: Option<&Blob>,
    kept: Option<&[Packed]>,
    each: &mut dyn FnMut(Event),
) -> Result<(), Fault> {
    let parts = match (job.source, file, kept) {
        (Source::Simulated { events, options }, ..) => {
            let size = options.batch_events().div_ceil(2);
            let step = |first| Step::Simulate { options, numbers: first..events.min(first + size) };
            (0..events).step_by(size as usize).map(step).map(Part::Simulated).collect()
        }
        (Source::Body, _, Some(kept)) => {
            let together = if job.product == Product::Tracklets { TRACKLET_PARTS } else { 1 };
            kept.chunks(together).map(Part::Kept).collect()
        }
        (Source::Body, Some(file), None) => read(file, each).await?,
        (Source::Body, None, None) => Vec::new(),
    };
    each(Event::Data(job.header()));
    // One worker holds the WebGPU device: starting one for each core would take longer than the job.
    let gpu = (engine == Engine::WebGpu).then(Mutex::default);
    let mut finished = engine::on_all_cores(parts.iter().map(|part| finish(job, part, gpu.as_ref())));
    let (mut quality, mut done) = (Quality::default(), 0);
    for count in 1..=parts.len() {
        let Some(Finished { started, events, results }) = finished.try_next().await? else { break };
        started.into_iter().for_each(&mut *each);
        quality.merge(&results.quality);
        done += events;
        each(Event::Data(results.rows));
        each(Event::Progress(Progress { done, share: Some(count as f64 / parts.len() as f64) }));
    }
    if quality.has_truth() {
        each(Event::Quality(quality.summary().into()));
    }
    Ok(())
}

async fn read(file: &Blob, each: &mut dyn FnMut(Event)) -> Result<Vec<Part<'static>>, Fault> {
    let mut parts = Vec::new();
    let mut take = |event| match event {
        Event::Data(bytes) => parts.push(Part::Stored(browser::blob(&bytes, ""))),
        Event::Restart => parts.clear(),
        Event::Progress(progress) => each(Event::Progress(Progress { done: 0, ..progress })),
        other => each(other),
    };
    reading::read(file, &mut take).await.map(|()| parts)
}

struct Finished {
    /// It names the device that solved the part.
    started: Option<Event>,
    events: u64,
    results: Results,
}

/// The bulk output of one step or job, and the device that it named.
#[derive(Default)]
struct Answer {
    started: Option<Event>,
    data: Vec<Vec<u8>>,
}

impl Answer {
    async fn to(step: &Step, body: Body<'_>) -> Result<Self, Fault> {
        let mut answer = Self::default();
        engine::step(step, body, &mut |event| answer.take(event)).await.map(|()| answer)
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Data(bytes) => self.data.push(bytes),
            Event::Started(_) => self.started = Some(event),
            _ => {}
        }
    }
}

async fn finish(job: Process, part: &Part<'_>, gpu: Option<&Mutex<()>>) -> Result<Finished, Fault> {
    let lost = |thrown| Fault::Input(format!("the browser has no room for it: {}", browser::reason(&thrown)));
    let bytes = match part {
        Part::Kept(parts) => parts.iter().map(|part| &part[..]).collect::<Vec<_>>().concat(),
        Part::Stored(blob) => browser::bytes_of(blob).await.map_err(lost)?,
        Part::Simulated(step) => Answer::to(step, Body::None).await?.data.concat(),
    };
    let answer = match gpu {
        None => Answer::to(&Step::Finish { job, states: None }, Body::Bytes(&bytes)).await?,
        Some(gpu) => {
            let (mut solved, turn) = (Answer::default(), gpu.lock().await);
            let solve = Job::Solve { tracks: None };
            Engine::WebGpu.run(&solve, Body::Bytes(&bytes), &mut |event| solved.take(event)).await?;
            drop(turn);
            let mut body = solved.data.concat();
            let states = Some(body.len() / size_of::<HitState>());
            body.extend_from_slice(&bytes);
            let finished = Answer::to(&Step::Finish { job, states }, Body::Bytes(&body)).await?;
            Answer { started: solved.started, ..finished }
        }
    };
    let results = Results::from_data(answer.data);
    let results = results.ok_or_else(|| Fault::Device("a worker's answer cannot be read".into()))?;
    Ok(Finished { started: answer.started, events: packed::split(&bytes).count() as u64, results })
}
