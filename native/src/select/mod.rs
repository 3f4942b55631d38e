//! From the user's device options to a kernel that is ready to run.

mod benchmark;
mod cache;
mod choice;
mod kernel_files;
pub mod machine;
mod options;
pub mod platforms;

use std::{cell::RefCell, rc::Rc, time::Instant};

pub use benchmark::{Benchmark, Tune};
pub use options::{DeviceClass, DeviceOptions, PlatformChoice};
pub use platforms::Survey;
use warpmark_shared::{
    backend::{Backend, KernelKind, Phases, Runner, Team, Workload},
    bench::{Bench, Settings, Setup, Stop},
    chart::si,
    report::Task,
};

use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    output,
};

/// Tuning takes some seconds, so only a job of this many waits for it.
const WORTH_TUNING_SECONDS: f64 = 120.0;

/// Runs `job` with a runner on the device that the options name. `cost` is an estimate of the whole
/// job in the workload's unit, from which `auto` decides whether a GPU is worth starting.
pub fn with_runner<W: Workload, T>(
    global: &Global,
    cost: u64,
    job: impl FnOnce(&mut Runner<W>) -> Outcome<T>,
) -> Outcome<T> {
    let clock = Instant::now();
    // A job of a moment keeps its notes for the end, so that an error in its input stands alone.
    let held = RefCell::new(Vec::new());
    let note = |note: &str| match choice::is_trivial(W::KIND, cost) {
        true => held.borrow_mut().push(note.to_owned()),
        false => global.note(note),
    };
    let mut runner = open(&global.device, cost, &note)?.runner;
    let (start, clock) = (clock.elapsed(), Instant::now());
    runner.phases = global.device.timing.then(Phases::default);
    let result = job(&mut runner);
    if !matches!(result, Err(Failure::Input(_))) {
        held.take().iter().for_each(|note| global.note(note));
    }
    let result = result?;
    if let Some(Phases { upload, kernel, download, gpu_timer }) = runner.phases {
        let host = clock.elapsed().saturating_sub(upload + kernel + download);
        let [start, upload, kernel, download, host] =
            [start, upload, kernel, download, host].map(|time| si(time.as_secs_f64(), "s"));
        let timer = if gpu_timer { "GPU" } else { "host" };
        output::tell(format_args!(
            "timing: start and compile {start}, upload {upload}, kernel {kernel} ({timer} timer), \
             download {download}, the rest {host}"
        ));
    }
    if runner.verify {
        global.note("verified: all of the device's output matches the reference");
    }
    Ok(result)
}

pub struct Opened<W: Workload> {
    pub runner: Runner<W>,
    pub backend: Rc<dyn Backend>,
}

/// Chooses a device for a job of about `cost`, and builds the workload's kernel on it.
pub fn open<W: Workload>(options: &DeviceOptions, cost: u64, note: &dyn Fn(&str)) -> Outcome<Opened<W>> {
    let mut ruled_out = Vec::new();
    loop {
        let choice = choice::choose(options, W::KIND, cost, &ruled_out)?;
        choice.note.iter().for_each(|text| note(text));
        match start(&choice.members, options, cost, note) {
            Err(Failure::Device(cause)) if choice.replaceable => {
                let platform = choice.members[0].device().platform;
                note(&format!("auto: {platform} is left out, because {cause}"));
                ruled_out.push(platform);
            }
            started => return started,
        }
    }
}

fn start<W: Workload>(
    members: &[Rc<dyn Backend>],
    options: &DeviceOptions,
    cost: u64,
    note: &dyn Fn(&str),
) -> Outcome<Opened<W>> {
    let setup = |member: &Rc<dyn Backend>| tuned(&**member, W::KIND, options, cost, note);
    let (backend, mut setup): (Rc<dyn Backend>, _) = match members {
        [only] => (only.clone(), setup(only)?),
        _ => {
            let members = members.iter().map(|member| Ok((member.clone(), setup(member)?.build.flags)));
            (Rc::new(Team::new(members.collect::<Outcome<_>>()?)), Setup::default())
        }
    };
    if let Some(flags) = &options.flags {
        flags.check(&*backend)?;
        setup.build = flags.clone().into();
    }
    if let Some(folder) = &options.load {
        setup.build = kernel_files::load(folder, &*backend, W::KIND)?;
    }
    let mut runner = pollster::block_on(Runner::build(&*backend, &setup.build))?;
    runner.verify = options.verify;
    runner.limit_batches(setup.batch.unwrap_or(W::STREAM_BATCH));
    if let Some(folder) = &options.dump {
        let path = kernel_files::dump(folder, backend.device().platform, W::KIND, runner.kernel().built())?;
        note(&format!("saved the kernel as {}", path.display()));
    }
    Ok(Opened { runner, backend })
}

/// The cached tuning. Without one, a long job measures it and a short one takes the defaults.
fn tuned(
    backend: &dyn Backend,
    kind: KernelKind,
    options: &DeviceOptions,
    cost: u64,
    note: &dyn Fn(&str),
) -> Outcome<Setup> {
    if options.sets_build() || choice::is_trivial(kind, cost) {
        return Ok(Setup::default());
    }
    let task = Task::ALL.into_iter().find(|task| task.kernel() == kind);
    let is_long = choice::guess_seconds(backend.device(), kind, cost) > WORTH_TUNING_SECONDS;
    let tuning = match (cache::load(backend, kind), task) {
        (None, Some(task)) if is_long => {
            note("tuning the kernel for this device, once");
            match cache::refresh(&mut Bench::new(Settings::QUICK, None), backend, task, &mut |_| {}) {
                Err(Stop::Device(error)) => return Err(error.into()),
                tuning => tuning.ok(),
            }
        }
        (cached, _) => cached,
    };
    Ok(tuning.map(Setup::from).unwrap_or_default())
}
