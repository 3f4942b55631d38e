//! Runs jobs for a [`Host`]: the server's device thread, or a worker in a browser.

use std::{
    io::{self, BufRead},
    ops::ControlFlow,
    path::Path,
    time::Duration,
};

use web_time::Instant;

use super::{Event, Fault, Job, Progress, SearchRequest, Step, hit_file, solve};
use crate::{
    backend::{Device, Runner, Workload},
    bench::Settings,
    lbry::{
        Digest, Header, Search,
        chain::{VerifyError, VerifyJob},
    },
    stt::Automaton,
};

/// The most nonces, and the most bytes of input, of a [`Size::Small`] job.
const SMALL_SEARCH: u64 = 1 << 24;
const SMALL_BODY: u64 = 1 << 24;
/// Between two events that only tell of progress.
const REPORT_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Best served by whatever is ready soonest.
    Small,
    /// Worth the fastest kernel, however long that takes to build.
    Large,
}

/// One job's client, input and device.
#[expect(async_fn_in_trait, reason = "WebGPU's futures are not `Send`, so no bound is wanted")]
pub trait Host {
    /// An error ends the job.
    fn send(&self, event: Event) -> Result<(), Fault>;

    /// The job's input, from its start.
    fn body(&self) -> io::Result<Box<dyn BufRead + '_>>;
    fn body_size(&self) -> u64;

    /// Where the input is, if it is a file on a disk. Only then can Parquet and ROOT be read.
    fn body_path(&self) -> Option<&Path> {
        None
    }

    async fn open<W: Workload>(&self, size: Size) -> Result<(Device, Runner<W>), Fault>;

    /// Sends an [`Event::Bench`] for each step.
    async fn bench(&self, settings: Settings) -> Result<(), Fault>;
}

/// A workload's kernel for each [`Size`].
struct Slots<W: Workload>([Option<(Device, Runner<W>)>; 2]);

impl<W: Workload> Default for Slots<W> {
    fn default() -> Self {
        Self([None, None])
    }
}

impl<W: Workload> Slots<W> {
    async fn start(&mut self, host: &impl Host, small: bool) -> Result<&mut Runner<W>, Fault> {
        let size = if small { Size::Small } else { Size::Large };
        let (device, runner) = match &mut self.0[size as usize] {
            Some(ready) => ready,
            empty => empty.insert(host.open(size).await?),
        };
        host.send(Event::Started(device.clone().into()))?;
        Ok(runner)
    }
}

/// Keeps one device's kernels from job to job.
#[derive(Default)]
pub struct Executor {
    search: Slots<Search>,
    digest: Slots<Digest>,
    automaton: Slots<Automaton>,
}

impl Executor {
    /// Gives the job's last event, for the host to send.
    pub async fn run(&mut self, job: &Job, host: &impl Host) -> Event {
        let outcome = self.dispatch(job, host).await;
        self.end(outcome)
    }

    /// The same for one step of a job.
    pub async fn step(&mut self, step: &Step, host: &impl Host) -> Event {
        let outcome = step.run(self, host).await;
        self.end(outcome)
    }

    fn end(&mut self, outcome: Result<(), Fault>) -> Event {
        let Err(fault) = outcome else { return Event::Done };
        if !matches!(fault, Fault::Input(_) | Fault::Cancelled) {
            *self = Self::default();
        }
        Event::Failed(fault)
    }

    async fn dispatch(&mut self, job: &Job, host: &impl Host) -> Result<(), Fault> {
        match *job {
            Job::Bench(settings) => host.bench(settings).await,
            Job::Search(ref request) => self.search(request, host).await,
            Job::Verify { network, start_height } => {
                verify(VerifyJob { network, start_height }, self.digest(host).await?, host).await
            }
            Job::Read { most_hits } => hit_file::pack(host, most_hits, false),
            Job::Solve { tracks } => solve::run(tracks, self.automaton(host).await?, host).await,
            #[cfg(not(target_arch = "wasm32"))]
            Job::Process(job) => super::process::run(job, self.automaton(host).await?, host).await,
            #[cfg(target_arch = "wasm32")]
            Job::Process(_) => Err(Fault::input("a browser processes events step by step")),
        }
    }

    pub(super) async fn digest(&mut self, host: &impl Host) -> Result<&mut Runner<Digest>, Fault> {
        self.digest.start(host, host.body_size() <= SMALL_BODY).await
    }

    /// A simulation has no body, and is small however long: the automaton is a hundredth of its work.
    pub(super) async fn automaton(&mut self, host: &impl Host) -> Result<&mut Runner<Automaton>, Fault> {
        self.automaton.start(host, host.body_size() <= SMALL_BODY).await
    }

    async fn search(&mut self, request: &SearchRequest, host: &impl Host) -> Result<(), Fault> {
        let job = request.parse()?;
        let runner = self.search.start(host, job.range.count() <= SMALL_SEARCH).await?;
        let start = Instant::now();
        let (mut wanted, mut due, mut sent) = (request.limit.unwrap_or(u64::MAX), Duration::ZERO, Ok(()));
        job.run(runner, |step| {
            let elapsed = start.elapsed();
            if elapsed >= due || !step.matches.is_empty() || step.next == job.range.end() {
                due = elapsed + REPORT_EVERY;
                wanted = wanted.saturating_sub(step.matches.len() as u64);
                let (nonces, seconds) = (step.matches.to_vec(), elapsed.as_secs_f64());
                sent = host.send(Event::Searched { nonces, next: step.next, seconds });
            }
            go_on(sent.is_ok() && wanted > 0)
        })
        .await?;
        sent
    }
}

pub(super) fn go_on(wanted: bool) -> ControlFlow<()> {
    if wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

async fn verify(job: VerifyJob, runner: &mut Runner<Digest>, host: &impl Host) -> Result<(), Fault> {
    let (mut due, mut sent) = (Instant::now(), Ok(()));
    let progress = |done: u64| {
        if Instant::now() >= due {
            due = Instant::now() + REPORT_EVERY;
            // Exact for a wallet's file, which is the only long kind.
            let share = (done * Header::SIZE as u64) as f64 / host.body_size().max(1) as f64;
            sent = host.send(Event::Progress(Progress { done, share: Some(share) }));
        }
        go_on(sent.is_ok())
    };
    let report =
        job.run(host.body().map_err(Fault::input)?, runner, progress).await.map_err(|error| match error {
            VerifyError::Read(cause) => Fault::input(cause),
            VerifyError::Device(cause) => cause.into(),
        })?;
    sent?;
    host.send(Event::Verdict(report.into()))
}
