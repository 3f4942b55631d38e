//! The thread that owns the devices and runs one job after another.

use std::{
    cell::RefCell,
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, mpsc::Sender},
    thread,
    time::{Duration, Instant},
};

use tokio::{
    runtime::Handle,
    sync::{OwnedMutexGuard, SetOnce, mpsc},
};
use warpmark_shared::{
    backend::{Device, Platform, Runner, Workload},
    bench::Settings,
    job::{Devices, Event, Executor, Fault, Host, Job, Size},
    report::{Skipped, Update},
};

use crate::{
    failure::Failure,
    select::{self, Benchmark, DeviceOptions, PlatformChoice, Survey, machine},
};

/// How long a client may leave an upload unfinished, or its answer unread.
pub const PATIENCE: Duration = Duration::from_secs(30);
const JOB_MINUTES: u64 = 15;

pub struct Order {
    pub job: Job,
    /// A place in the listing.
    pub device: Option<usize>,
    /// A file and its size.
    pub body: Option<(PathBuf, u64)>,
    pub replies: mpsc::Sender<Vec<u8>>,
    pub runtime: Handle,
    pub _turn: OwnedMutexGuard<()>,
}

/// Fills `listing` once the drivers have answered, then takes orders.
pub fn spawn(default: DeviceOptions, listing: Arc<SetOnce<Devices>>) -> Sender<Order> {
    let (sender, orders) = std::sync::mpsc::channel::<Order>();
    thread::spawn(move || {
        let (found, choices) = survey(&default);
        let _ = listing.set(found);
        let mut executors = HashMap::<_, Executor>::new();
        for order in orders {
            let options = order.device.map_or(&default, |index| &choices[index]);
            let host = Native { order: &order, options, started: Instant::now() };
            let executor = executors.entry(order.device).or_default();
            // A driver's panic must not take the server from its other clients.
            let last = catch_unwind(AssertUnwindSafe(|| pollster::block_on(executor.run(&order.job, &host))));
            let _ = host.deliver(&last.unwrap_or_else(|_| {
                *executor = Executor::default();
                Event::Failed(Fault::Device("the job crashed; the server's output has the details".into()))
            }));
        }
    });
    sender
}

/// The listing, and the options that choose each of its devices.
fn survey(default: &DeviceOptions) -> (Devices, Vec<DeviceOptions>) {
    let survey = Survey::take();
    let offered = survey.backends().filter(|(_, backend)| backend.device().platform != Platform::Reference);
    let (devices, choices) = offered
        .map(|(index, backend)| {
            let platform = Some(PlatformChoice(Some(backend.device().platform)));
            let options = DeviceOptions {
                platform,
                device_id: Some(index),
                verify: default.verify,
                ..DeviceOptions::default()
            };
            (backend.device().clone(), options)
        })
        .unzip();
    let absent = survey.absent().map(|(platform, why)| Skipped::platform(platform, why)).collect();
    (Devices { machine: machine::describe(), devices, absent }, choices)
}

struct Native<'a> {
    order: &'a Order,
    options: &'a DeviceOptions,
    started: Instant,
}

impl Native<'_> {
    fn deliver(&self, event: &Event) -> Result<(), Fault> {
        let _timers = self.order.runtime.enter();
        pollster::block_on(self.order.replies.send_timeout(event.to_bytes(), PATIENCE))
            .map_err(|_| Fault::Cancelled)
    }
}

fn fault(failure: Failure) -> Fault {
    match failure {
        Failure::Check(cause) => Fault::Check(cause),
        Failure::Input(cause) => Fault::Input(cause),
        other => Fault::Device(other.to_string()),
    }
}

impl Host for Native<'_> {
    fn send(&self, event: Event) -> Result<(), Fault> {
        self.deliver(&event)?;
        if self.started.elapsed() > Duration::from_secs(60 * JOB_MINUTES) {
            return Err(Fault::Input(format!(
                "the server gives a job {JOB_MINUTES} minutes; the command line has no limit"
            )));
        }
        Ok(())
    }

    fn body(&self) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(match self.body_path() {
            Some(path) => Box::new(BufReader::with_capacity(1 << 16, File::open(path)?)),
            None => Box::new(io::empty()),
        })
    }

    fn body_size(&self) -> u64 {
        self.order.body.as_ref().map_or(0, |body| body.1)
    }

    fn body_path(&self) -> Option<&Path> {
        self.order.body.as_ref().map(|body| &*body.0)
    }

    async fn open<W: Workload>(&self, size: Size) -> Result<(Device, Runner<W>), Fault> {
        // The kernel is kept for later jobs, so it is chosen for their kind rather than for this one.
        let cost = if size == Size::Small { W::FIRST_BATCH } else { 1 << 32 };
        let opened = select::open(self.options, cost, &|_| {}).map_err(fault)?;
        Ok((opened.backend.device().clone(), opened.runner))
    }

    async fn bench(&self, settings: Settings) -> Result<(), Fault> {
        let sent = RefCell::new(Ok(()));
        let mut listen = |update: &Update| {
            if sent.borrow().is_ok() {
                *sent.borrow_mut() = self.send(Event::Bench(update.clone()));
            }
        };
        let cancelled = || sent.borrow().is_err() || self.order.replies.is_closed();
        let benchmark = Benchmark { options: self.options.clone(), settings, ..Benchmark::default() };
        benchmark.run(&mut listen, &cancelled).map_err(fault)?;
        sent.into_inner()
    }
}
