//! The benchmark over this machine's devices, for the command line and the server.

use std::{future::ready, ops::ControlFlow, pin::Pin, rc::Rc};

use futures_util::future::{OptionFuture, join_all};
use warpmark_shared::{
    backend::{Backend, Build, CpuBackend, Device, Platform},
    bench::{Bench, EventPool, Host, Reading, Settings, Setup, Stop, Variants},
    lbry::Search,
    report::{Report, Skipped, Task, Update},
};

use super::{
    DeviceClass, DeviceOptions, cache, choice, kernel_files,
    machine::{self, Sensors},
    platforms::{PROVIDERS, provider},
};
use crate::failure::{Failure, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tune {
    /// Use what the cache has, else the defaults.
    Never,
    #[default]
    IfMissing,
    Always,
}

#[derive(Default)]
pub struct Benchmark {
    pub options: DeviceOptions,
    /// `None` is every workload.
    pub task: Option<Task>,
    pub settings: Settings,
    pub tune: Tune,
    /// `None` is the simulator's.
    pub events: Option<EventPool>,
}

impl Benchmark {
    /// Passes on each update as it comes. If it is `cancelled`, the report has the rows up to then.
    pub fn run(self, listen: &mut dyn FnMut(&Update), cancelled: &dyn Fn() -> bool) -> Outcome<Report> {
        let Self { options, task, settings, tune, events } = self;
        let report = Report::new(machine::describe(), settings);
        let host = NativeHost { report, listen, cancelled, sensors: Sensors::new(), built: None };
        let mut run = Run { options, tune, bench: Bench::new(settings, events), host };
        let backends = run.backends()?;
        for task in Task::ALL.into_iter().filter(|&each| task.is_none_or(|only| only == each)) {
            for (backend, variants) in backends.iter().zip(run.compile_ahead(&backends, task)) {
                run.bench.use_variants(variants);
                if run.measure(&**backend, task)?.is_break() {
                    return Ok(run.host.report);
                }
            }
        }
        if let Some(folder) = run.options.load.filter(|_| run.host.report.devices.is_empty()) {
            return Err(Failure::at(
                folder.display(),
                "no kernel for these devices is there; --dump saves them",
            ));
        }
        Ok(run.host.report)
    }
}

struct Run<'a> {
    options: DeviceOptions,
    tune: Tune,
    bench: Bench,
    host: NativeHost<'a>,
}

impl Run<'_> {
    /// By default every real GPU on every platform, a software adapter for want of one, and the CPU.
    fn backends(&mut self) -> Outcome<Vec<Rc<dyn Backend>>> {
        let options = &self.options;
        let mut backends = Vec::new();
        if let Some(platform) = options.named_platform() {
            backends = choice::on_platform(provider(platform), options)?;
        } else if options.device_id.is_some() {
            backends = choice::choose(options, Task::Lbry.kernel(), u64::MAX, &[])?.members;
        } else {
            let cpu_only = options.class == Some(DeviceClass::Cpu);
            let wanted =
                |platform| platform != Platform::Reference && (!cpu_only || platform == Platform::Cpu);
            for provider in PROVIDERS.iter().filter(|provider| wanted(provider.platform)) {
                match (provider.discover)() {
                    Ok(found) => backends.extend(found),
                    Err(absent) => {
                        self.host.update(Update::Skipped(Skipped::platform(provider.platform, absent)))
                    }
                }
            }
            backends.retain(|backend| options.admits_class(backend.device()));
        }
        if options.class != Some(DeviceClass::All) {
            choice::drop_software_beside_gpus(&mut backends);
        }
        let is_threaded = |backend: &Rc<dyn Backend>| backend.device().threads > Some(1);
        if let Some(place) = backends.iter().position(is_threaded) {
            backends.insert(place, Rc::new(CpuBackend::new(machine::cpu_name(), 1)));
        }
        self.taking_the_flags(backends)
    }

    /// Flags that no back end takes are a mistake. Otherwise the others are skipped.
    fn taking_the_flags(&mut self, backends: Vec<Rc<dyn Backend>>) -> Outcome<Vec<Rc<dyn Backend>>> {
        let flags = self.options.flags.clone().unwrap_or_default();
        let (mut taking, mut refusal) = (Vec::new(), None);
        for backend in backends {
            match flags.check(&*backend) {
                Ok(()) => taking.push(backend),
                Err(cause) => {
                    self.host.update(Update::Skipped(Skipped::platform(backend.device().platform, &cause)));
                    refusal.get_or_insert(cause);
                }
            }
        }
        if taking.is_empty() { Err(refusal.map_or_else(choice::no_gpu, Failure::from)) } else { Ok(taking) }
    }

    /// The hash takes each platform seconds to compile, so all that must be tuned start at once.
    fn compile_ahead(&mut self, backends: &[Rc<dyn Backend>], task: Task) -> Vec<Option<Variants<Search>>> {
        let may_tune = task == Task::Lbry && self.options.load.is_none() && self.options.flags.is_none();
        self.host.update(Update::Doing(format!("{}: compiling", task.title())));
        let compile = async |backend: &Rc<dyn Backend>| {
            let is_due = may_tune && self.settled(&**backend, task).is_none();
            OptionFuture::from(is_due.then(|| Variants::compile(&**backend))).await
        };
        pollster::block_on(join_all(backends.iter().map(compile)))
    }

    fn measure(&mut self, backend: &dyn Backend, task: Task) -> Outcome<ControlFlow<()>> {
        let (platform, kind) = (backend.device().platform, task.kernel());
        let has_source = provider(platform).source.is_some();
        let setup = if let Some(folder) = &self.options.load {
            if !has_source || !kernel_files::path(folder, platform, kind).exists() {
                let reason = format!("{} has no {} kernel for it", folder.display(), kind.name());
                self.host.update(Update::Skipped(Skipped {
                    workload: Some(task),
                    ..Skipped::platform(platform, reason)
                }));
                return Ok(ControlFlow::Continue(()));
            }
            Setup { build: kernel_files::load(folder, backend, kind)?, batch: None }
        } else if let Some(flags) = &self.options.flags {
            flags.resolve(&backend.options(kind))?;
            Setup { build: flags.clone().into(), batch: None }
        } else {
            match self.tuned(backend, task) {
                Ok(setup) => setup,
                Err(stop) => return Ok(self.bench.stopped(backend, task, stop, &mut self.host)),
            }
        };
        self.host.built = None;
        let flow = pollster::block_on(self.bench.run(backend, task, &setup, &mut self.host));
        if let Some((folder, built)) =
            self.options.dump.as_ref().zip(self.host.built.as_ref()).filter(|_| has_source)
        {
            kernel_files::dump(folder, platform, kind, built)?;
        }
        Ok(flow)
    }

    fn tuned(&mut self, backend: &dyn Backend, task: Task) -> Result<Setup, Stop> {
        match self.settled(backend, task) {
            Some(setup) => Ok(setup),
            None => cache::refresh(&mut self.bench, backend, task, &mut self.host).map(Setup::from),
        }
    }

    /// `None` if tuning is due.
    fn settled(&self, backend: &dyn Backend, task: Task) -> Option<Setup> {
        let cached = cache::load(backend, task.kernel()).map(Setup::from);
        match self.tune {
            Tune::Never => Some(cached.unwrap_or_default()),
            Tune::IfMissing => cached,
            Tune::Always => None,
        }
    }
}

struct NativeHost<'a> {
    report: Report,
    listen: &'a mut dyn FnMut(&Update),
    cancelled: &'a dyn Fn() -> bool,
    sensors: Sensors,
    built: Option<Build>,
}

impl Host for NativeHost<'_> {
    fn update(&mut self, update: Update) {
        (self.listen)(&update);
        self.report.apply(update);
    }

    fn proceed(&mut self) -> Pin<Box<dyn Future<Output = ControlFlow<()>> + '_>> {
        Box::pin(ready(if (self.cancelled)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }))
    }

    fn built(&mut self, build: &Build) {
        self.built = Some(build.clone());
    }

    fn reading(&mut self, device: &Device) -> Reading {
        self.sensors.reading(device)
    }

    fn throttling(&mut self, device: &Device) -> Option<String> {
        self.sensors.throttling(device)
    }
}
