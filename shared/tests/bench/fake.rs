//! A GPU made of the reference, with a made-up timer and a fault to order.

use std::{cell::Cell, collections::VecDeque, future::ready, rc::Rc, time::Duration};

use bytemuck::Zeroable;
use warpmark_shared::{
    backend::{
        Backend, Build, Device, DeviceError, DeviceKind, Flags, Kernel, KernelKind, Pending, Phases,
        Platform, Workload,
    },
    bench::{Bench, EventPool, Settings, Setup},
    lbry::{Digest, Search},
    report::{Machine, Report, Task},
    stt::{Automaton, EventBatch, simulate},
};

/// The cost that the made-up timer takes a second for.
pub const SPEED: f64 = 1e5;
pub const BRIEF: Settings = Settings { seconds: 0.0, noise: 1.0, sweep: false };

/// A number is the batch, counted from 0, from which on the fault shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    /// One bit of the last item is flipped.
    Wrong(u64),
    /// The buffer keeps what the batch before left in it.
    Untouched(u64),
    Short(u64),
    Lost(u64),
    OutOfMemoryAbove(u64),
    /// A search's list is full of its first candidate.
    OverflowAbove(u64),
    PtxTooNew,
    /// Really takes this many nanoseconds for each unit of cost.
    Slow(u64),
    /// The made-up timer gives each upload this long.
    SlowUpload(Duration),
}

#[derive(Clone)]
pub struct Fake {
    pub device: Device,
    pub fault: Fault,
    pub variants: Vec<Flags>,
    /// The cost of all batches so far.
    pub work: Rc<Cell<u64>>,
}

impl Fake {
    pub fn new(fault: Fault) -> Self {
        let device = Device::new(Platform::Cuda, DeviceKind::Gpu, "Fake");
        Self { device, fault, variants: vec![Flags::default()], work: Rc::default() }
    }

    pub fn bench(&self, task: Task, settings: Settings) -> Report {
        let mut report = Report::new(Machine::default(), settings);
        let mut bench = Bench::new(settings, EventPool::new("few", events(50), 1));
        let flow =
            pollster::block_on(bench.run(self, task, &Setup::default(), &mut |update| report.apply(update)));
        assert!(flow.is_continue());
        report
    }

    fn kernel<'a, W: Workload>(&self, build: &Build) -> Pending<'a, Box<dyn Kernel<W>>> {
        let flags = build.flags.to_string();
        if self.fault == Fault::PtxTooNew || flags == "speedup=none" {
            return Box::pin(ready(Err(DeviceError::Build("the PTX is newer than the driver".into()))));
        }
        let speed = SPEED * flags.strip_prefix("speedup=").map_or(1.0, |factor| factor.parse().unwrap());
        let (fake, built) = (self.clone(), build.clone());
        let kernel =
            FakeKernel::<W> { fake, built, speed, batches: 0, queue: VecDeque::new(), buffer: Vec::new() };
        Box::pin(ready(Ok(Box::new(kernel) as Box<dyn Kernel<W>>)))
    }
}

pub fn events(count: u64) -> EventBatch {
    simulate::batch(&simulate::Options::default(), 0..count)
}

impl Backend for Fake {
    fn device(&self) -> &Device {
        &self.device
    }

    fn variants(&self, _: KernelKind) -> Vec<Flags> {
        self.variants.clone()
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        self.kernel(build)
    }

    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        self.kernel(build)
    }

    fn automaton<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        self.kernel(build)
    }
}

struct FakeKernel<W: Workload> {
    fake: Fake,
    built: Build,
    speed: f64,
    batches: u64,
    queue: VecDeque<Vec<W::Item>>,
    buffer: Vec<W::Item>,
}

impl<W: Workload> FakeKernel<W> {
    fn take(&mut self) -> Result<&[W::Item], DeviceError> {
        let mut output = self.queue.pop_front().expect("finish follows submit");
        let batch = self.batches;
        self.batches += 1;
        match self.fake.fault {
            Fault::Lost(from) if batch >= from => return Err(DeviceError::Lost("reset".into())),
            Fault::Wrong(from) if batch >= from => {
                let last = output.len() - 1;
                bytemuck::bytes_of_mut(&mut output[last])[0] ^= 1;
            }
            Fault::Untouched(from) if batch >= from => {
                self.buffer.resize(output.len(), Zeroable::zeroed());
                return Ok(&self.buffer);
            }
            Fault::Short(from) if batch >= from => output.truncate(output.len() - 1),
            _ => {}
        }
        self.buffer = output;
        Ok(&self.buffer)
    }
}

impl<W: Workload> Kernel<W> for FakeKernel<W> {
    fn built(&self) -> &Build {
        &self.built
    }

    fn depth(&self) -> usize {
        3
    }

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError> {
        let cost = W::cost(input);
        assert!(cost > 0 && self.queue.len() < self.depth(), "the caller keeps the kernel's rules");
        match self.fake.fault {
            Fault::OutOfMemoryAbove(limit) if cost > limit => {
                return Err(DeviceError::OutOfMemory("full".into()));
            }
            Fault::Slow(nanoseconds) => std::thread::sleep(Duration::from_nanos(nanoseconds * cost)),
            _ => {}
        }
        self.fake.work.set(self.fake.work.get() + cost);
        let mut output = Vec::new();
        W::reference(input, &mut output);
        if matches!(self.fake.fault, Fault::OverflowAbove(limit) if cost > limit) {
            output = vec![output[0]; warpmark_shared::lbry::Scan::CAPACITY];
        }
        self.queue.push_back(output);
        Ok(())
    }

    fn finish(&mut self) -> Pending<'_, &[W::Item]> {
        Box::pin(ready(self.take()))
    }

    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])> {
        let kernel = Duration::from_secs_f64(W::cost(input) as f64 / self.speed) * repeats;
        let upload = if let Fault::SlowUpload(time) = self.fake.fault { time } else { Duration::ZERO };
        let phases = Phases { upload, kernel, gpu_timer: true, ..Phases::default() };
        Box::pin(ready(self.submit(input).and_then(|()| self.take()).map(|output| (phases, output))))
    }
}
