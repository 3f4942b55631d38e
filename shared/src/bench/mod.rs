//! The benchmark loop, for the command line, the server and the page alike.
//!
//! A [`Bench`] holds the inputs and their right answers. It measures one workload on one back end at
//! a time, and tells its [`Host`] of each row as it is done.

mod events;
mod load;
mod measure;
mod nonces;
mod probe;
mod ready;
mod self_test;
mod stats;
mod tune;
mod warnings;

use std::{future::ready, ops::ControlFlow, pin::Pin};

pub use events::EventPool;
use load::Load;
pub use probe::Stop;
use ready::Ready;
pub use self_test::self_test;
use serde::{Deserialize, Serialize};
pub use tune::{Tuning, Variants};

use crate::{
    backend::{Backend, Build, Device},
    lbry::Search,
    report::{Row, Scope, Task, Update},
    stt::Automaton,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Sampling a row stops after this long,
    pub seconds: f64,
    /// or when half of the confidence interval is under this share of the median.
    pub noise: f64,
    /// Also measure jobs of every size, not only those of one hash or event.
    pub sweep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seconds: 0.45, noise: 0.005, sweep: true }
    }
}

impl Settings {
    /// About a second for one workload on one device.
    pub const QUICK: Self = Self { seconds: 0.2, noise: 0.01, sweep: false };
}

/// Counters that a machine keeps. Only the difference between two readings means anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The energy that the device has used.
    pub joules: Option<f64>,
    /// The CPU time of other programs, divided by the machine's threads.
    pub other_seconds: Option<f64>,
}

/// The program around the benchmark. It is never called while the clock runs.
pub trait Host {
    fn update(&mut self, update: Update);

    /// Awaited before each sample, so a worker can take its messages here. `Break` cancels the run.
    fn proceed(&mut self) -> Pin<Box<dyn Future<Output = ControlFlow<()>> + '_>> {
        Box::pin(ready(ControlFlow::Continue(())))
    }

    /// The tab is hidden now.
    fn hidden(&self) -> bool {
        false
    }

    /// The kernel that is about to be measured.
    fn built(&mut self, _build: &Build) {}

    fn reading(&mut self, _device: &Device) -> Reading {
        Reading::default()
    }

    /// Why the device runs below its full clock just now, with the remedy.
    fn throttling(&mut self, _device: &Device) -> Option<String> {
        None
    }
}

/// A closure is a host that can only listen.
impl<F: FnMut(Update)> Host for F {
    fn update(&mut self, update: Update) {
        self(update);
    }
}

/// How to run a kernel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub build: Build,
    /// The largest streamed batch, in place of the workload's own.
    pub batch: Option<u64>,
}

pub struct Bench {
    settings: Settings,
    events: Option<EventPool>,
    search_variants: Option<Variants<Search>>,
    tuned_search: Option<Ready<Search>>,
    tuned_automaton: Option<Ready<Automaton>>,
}

impl Bench {
    /// Without `events`, the automaton runs on simulated ones.
    pub fn new(settings: Settings, events: Option<EventPool>) -> Self {
        Self { settings, events, search_variants: None, tuned_search: None, tuned_automaton: None }
    }

    /// Gives `host` a resident and an end-to-end row, or an unverified row after a wrong result, or the
    /// reason why the device failed. `Break` means that the host cancelled.
    pub async fn run(
        &mut self,
        backend: &dyn Backend,
        task: Task,
        setup: &Setup,
        host: &mut dyn Host,
    ) -> ControlFlow<()> {
        let settings = self.settings;
        match task {
            Task::Lbry => {
                measure::run(backend, setup, self.tuned_search.take(), &mut nonces::Nonces, &settings, host)
                    .await
            }
            Task::Stt => {
                measure::run(backend, setup, self.tuned_automaton.take(), self.events(), &settings, host)
                    .await
            }
        }
    }

    /// Spares the next tuning of the hash its compiling. They must be those of that tuning's back end.
    pub fn use_variants(&mut self, variants: Option<Variants<Search>>) {
        self.search_variants = variants;
    }

    /// Measures the back end's variants of a kernel, then batch sizes for the fastest one.
    pub async fn tune(
        &mut self,
        backend: &dyn Backend,
        task: Task,
        host: &mut dyn Host,
    ) -> Result<Tuning, Stop> {
        match task {
            Task::Lbry => {
                let (tuning, ready) =
                    tune::run(backend, self.search_variants.take(), &mut nonces::Nonces, host).await?;
                self.tuned_search = Some(ready);
                Ok(tuning)
            }
            Task::Stt => {
                let (tuning, ready) = tune::run(backend, None, self.events(), host).await?;
                self.tuned_automaton = Some(ready);
                Ok(tuning)
            }
        }
    }

    /// Tells `host` of a tuning that ended early, as [`Self::run`] tells of a measurement that did.
    pub fn stopped(
        &mut self,
        backend: &dyn Backend,
        task: Task,
        stop: Stop,
        host: &mut dyn Host,
    ) -> ControlFlow<()> {
        let input = match task {
            Task::Lbry => nonces::Nonces.identity(),
            Task::Stt => self.events().identity(),
        };
        measure::stopped(stop, Row::new(task, Scope::Resident, backend.device(), input), host)
    }

    fn events(&mut self) -> &mut EventPool {
        self.events.get_or_insert_with(|| EventPool::simulated(1))
    }
}
