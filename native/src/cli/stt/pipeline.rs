//! From a file to results. One thread reads, this one drives the device and one writes. All cores do what
//! lies between them, and short queues keep the order and bound the memory.

use std::{
    ops::ControlFlow,
    panic::resume_unwind,
    path::Path,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use warpmark_shared::{
    backend::Runner,
    stt::{
        Automaton, EventBatch, HitState,
        files::{self, Detail, HitBatch, Later, Meter, ReadError, ReadOptions, Summary, look_ahead},
    },
};

use super::timing::{Timing, timed};
use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    interrupt,
    progress::Progress,
    select,
};

/// How long a wait for input lasts before Ctrl-C and the progress bar get a turn.
const PATIENCE: Duration = Duration::from_millis(50);

/// Events as they were read, as the automaton took them, and its answer.
pub struct Batch {
    pub hits: HitBatch,
    pub events: EventBatch,
    pub states: Vec<HitState>,
}

pub enum Stop {
    Failed(Failure),
    /// Results that have been given out are incomplete.
    Scattered(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub fn check_interrupt() -> Outcome {
    if interrupt::requested() { Err(Failure::Interrupted("cancelled".into())) } else { Ok(()) }
}

pub struct Job<'a> {
    pub global: &'a Global,
    pub path: &'a Path,
    pub options: ReadOptions,
    /// Nobody sees the results before the job ends.
    pub can_restart: bool,
    pub show_progress: bool,
}

/// A batch's result, and the time that its two steps took.
type Finished<T> = Later<(T, [Duration; 2])>;

impl Job<'_> {
    /// Passes each solved batch through `results` and `encode` on any core, and then in order to `write`.
    pub fn run<R, T: Send + 'static>(
        &self,
        results: impl Fn(Batch) -> R + Copy + Send + 'static,
        encode: impl Fn(R) -> T + Copy + Send + 'static,
        write: &mut (dyn FnMut(T) -> Outcome + Send),
    ) -> Result<Timing, Stop> {
        interrupt::watch();
        let start = Instant::now();
        let mut reader = Reader::start(self);
        let finish = move |batch| {
            let (results, finding) = timed(|| results(batch));
            let (encoded, formatting) = timed(|| encode(results));
            (encoded, [finding, formatting])
        };
        let (finished, queue) = sync_channel(look_ahead());
        let times = thread::scope(|scope| {
            let writer = scope.spawn(move || write_all(queue, write));
            let solved = self.solve_all(&mut reader, finished, finish);
            let written = writer.join().unwrap_or_else(|panic| resume_unwind(panic));
            written.and_then(|times| solved.map(|()| times))
        });
        // Ctrl-C also ends a program that feeds stdin, which must not pass for the end of the input.
        check_interrupt()?;
        let [finding, formatting, writing] =
            times.map_err(if reader.scattered { Stop::Scattered } else { Stop::Failed })?;
        let finding = (self.options.detail > Detail::Tubes).then_some(finding);
        Ok(Timing { finding, formatting, writing, wall: start.elapsed(), ..reader.timing })
    }

    fn solve_all<T: Send + 'static>(
        &self,
        reader: &mut Reader,
        finished: SyncSender<Finished<T>>,
        finish: impl Fn(Batch) -> (T, [Duration; 2]) + Copy + Send + 'static,
    ) -> Outcome {
        // Starting the device may print notes, so the bar before it is not the bar after it.
        let bar = || self.show_progress.then(|| Progress::new(self.global, None, " events"));
        let mut next = reader.next(bar().as_ref())?;
        let (events, hits) = reader.meter.expected().unwrap_or_default();
        let cost = events + hits;
        select::with_runner(self.global, cost, |runner: &mut Runner<Automaton>| {
            let bar = bar();
            while let Some((hits, events)) = next.take() {
                let (states, solving) = timed(|| pollster::block_on(runner.collect(events.events())));
                reader.timing.solving += solving;
                let batch = Batch { hits, events, states: states? };
                // The writer only hangs up on a failure, which is then the one to report.
                finished.send(Later::start(move || finish(batch))).map_err(|_| Failure::ClosedPipe)?;
                next = reader.next(bar.as_ref())?;
            }
            Ok(())
        })
    }
}

/// Gives the time that the two steps took, and the time that `write` took.
fn write_all<T: Send + 'static>(
    queue: Receiver<Finished<T>>,
    write: &mut (dyn FnMut(T) -> Outcome + Send),
) -> Outcome<[Duration; 3]> {
    queue.into_iter().try_fold([Duration::ZERO; 3], |sums, finished| {
        check_interrupt()?;
        let (item, [finding, formatting]) = finished.wait();
        let (written, writing) = timed(|| write(item));
        written.map(|()| [sums[0] + finding, sums[1] + formatting, sums[2] + writing])
    })
}

/// The reading thread. After a failure nobody waits for it, since it may be stuck on stdin.
struct Reader {
    thread: Option<JoinHandle<Result<Summary, ReadError>>>,
    sorted: Receiver<Later<((HitBatch, EventBatch), Duration)>>,
    meter: Arc<Meter>,
    scattered: bool,
    timing: Timing,
}

impl Reader {
    fn start(job: &Job<'_>) -> Self {
        let (path, options, meter) = (job.path.to_owned(), job.options.clone(), Arc::new(Meter::default()));
        let ((sender, sorted), shared_meter) = (sync_channel(look_ahead()), meter.clone());
        let thread = thread::spawn(move || {
            files::stream(&path, &options, &shared_meter, |hits| {
                let sort = move || {
                    let (events, sorting) = timed(|| hits.sorted());
                    ((hits, events), sorting)
                };
                if sender.send(Later::start(sort)).is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
        });
        Self { thread: Some(thread), sorted, meter, scattered: false, timing: Timing::default() }
    }

    fn next(&mut self, progress: Option<&Progress>) -> Outcome<Option<(HitBatch, EventBatch)>> {
        let ((hits, events), sorting) = loop {
            check_interrupt()?;
            if let Some(progress) = progress {
                self.meter.expected().inspect(|&(events, _)| progress.expect(events));
                // Rows that must be sorted are all read before the first batch.
                progress.set(if self.timing.events == 0 { self.meter.events() } else { self.timing.events });
            }
            match self.sorted.recv_timeout(PATIENCE) {
                Ok(sorted) => break sorted.wait(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return self.join().map(|()| None),
            }
        };
        self.timing.events += hits.len() as u64;
        self.timing.hits += hits.hits() as u64;
        self.timing.tubes += events.events().hits() as u64;
        self.timing.sorting += sorting;
        Ok(Some((hits, events)))
    }

    fn join(&mut self) -> Outcome {
        let Some(thread) = self.thread.take() else { return Ok(()) };
        let read = thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        self.scattered = matches!(read, Err(ReadError::Scattered { .. }));
        self.timing.read = read.map_err(|error| Failure::Input(error.to_string()))?;
        Ok(())
    }
}
