//! The CPU back end: the widest SIMD that the processor has, on a number of threads.

use std::{future::ready, rc::Rc, sync::OnceLock};

use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::{
    Backend, Build, BuildOption, Device, DeviceKind, Flags, Kernel, KernelKind, Pending, Platform, Workload,
    host_kernel::HostKernel,
};
use crate::{
    lbry::{self, Digest, Scan, Search},
    parallel::HAS_THREADS,
    stt::{self, Automaton, HitState},
};

/// The work of one task: enough to hide the cost of handing it out, which is a few microseconds.
const NONCES_PER_TASK: u64 = 2048;
const HEADERS_PER_TASK: usize = 512;
const HITS_PER_TASK: u64 = 8192;

pub struct CpuBackend {
    device: Device,
    threads: Rc<Threads>,
}

impl CpuBackend {
    /// `name` is the processor's, where the caller knows it. A browser has one thread.
    pub fn new(name: &str, threads: usize) -> Self {
        let platform = if cfg!(target_arch = "wasm32") { Platform::Wasm } else { Platform::Cpu };
        let device = Device {
            threads: Some(threads),
            features: instruction_sets().iter().map(|&(name, _)| name.to_owned()).collect(),
            ..Device::new(platform, DeviceKind::Cpu, name)
        };
        Self { device, threads: Rc::new(Threads { count: threads, pool: OnceLock::new() }) }
    }

    fn hash_kernel<'a, W: Workload>(
        &self,
        build: &Build,
        compute: impl for<'i> Fn(&Threads, Level, W::Input<'i>, &mut Vec<W::Item>) + 'static,
    ) -> Pending<'a, Box<dyn Kernel<W>>> {
        let threads = self.threads.clone();
        Box::pin(ready(build.flags.resolve(&self.options(W::KIND)).map(|flags: Flags| {
            let chosen = instruction_sets().into_iter().find(|&(name, _)| name == flags.get("simd"));
            let (_, level) = chosen.expect("the flag's values are these names");
            HostKernel::<W>::boxed(flags, move |input, output| compute(&threads, level, input, output))
        })))
    }
}

impl Backend for CpuBackend {
    fn device(&self) -> &Device {
        &self.device
    }

    fn options(&self, kind: KernelKind) -> Vec<BuildOption> {
        let names: Vec<_> = instruction_sets().iter().map(|&(name, _)| name).collect();
        match kind {
            KernelKind::Automaton => Vec::new(),
            _ => vec![BuildOption::new("simd", names[0], &names, "the hash's instruction set")],
        }
    }

    fn search<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Search>>> {
        self.hash_kernel::<Search>(build, |threads, level, scan, candidates| {
            let range = scan.range();
            let mut tasks: Vec<_> = (range.start()..range.end())
                .step_by(NONCES_PER_TASK as usize)
                .map(|first| (first, Vec::new()))
                .collect();
            threads.run(&mut tasks, |(first, found)| {
                *found = lbry::cpu::search(level, &scan, *first..range.end().min(*first + NONCES_PER_TASK));
            });
            candidates.clear();
            candidates.extend(tasks.into_iter().flat_map(|(_, found)| found).take(Scan::CAPACITY));
        })
    }

    fn digest<'a>(&'a self, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Digest>>> {
        self.hash_kernel::<Digest>(build, |threads, level, headers, digests| {
            digests.resize(headers.len(), Default::default());
            let mut tasks: Vec<_> =
                headers.chunks(HEADERS_PER_TASK).zip(digests.chunks_mut(HEADERS_PER_TASK)).collect();
            threads.run(&mut tasks, |(headers, digests)| lbry::cpu::digest(level, headers, digests));
        })
    }

    fn automaton<'a>(&'a self, _: &'a Build) -> Pending<'a, Box<dyn Kernel<Automaton>>> {
        thread_local!(static SOLVER: std::cell::RefCell<stt::cpu::Solver> = Default::default());
        let threads = self.threads.clone();
        Box::pin(ready(Ok(HostKernel::<Automaton>::boxed(Flags::default(), move |mut events, states| {
            states.resize(events.hits(), HitState::default());
            let (mut tasks, mut states) = (Vec::new(), &mut states[..]);
            while !events.is_empty() {
                let part;
                (part, events) = Automaton::split(events, HITS_PER_TASK);
                tasks.push((
                    part,
                    states.split_off_mut(..part.hits()).expect("there is a state for each hit"),
                ));
            }
            threads.run(&mut tasks, |(events, states)| {
                SOLVER.with_borrow_mut(|solver| solver.solve(*events, states))
            });
        }))))
    }
}

struct Threads {
    count: usize,
    /// Started by the first job that has more than one task, so that a small job pays for no threads.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    fn run<T: Send>(&self, tasks: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
        let start = || ThreadPoolBuilder::new().num_threads(self.count).build().ok();
        match (HAS_THREADS && self.count > 1 && tasks.len() > 1).then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => pool.install(|| tasks.par_iter_mut().with_max_len(1).for_each(work)),
            _ => tasks.iter_mut().for_each(work),
        }
    }
}

/// The instruction sets that this processor runs, widest first.
fn instruction_sets() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let sets = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", Some(Level::baseline())),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let sets = {
        let name = if cfg!(target_arch = "aarch64") { "neon" } else { "simd128" };
        [(if best.is_fallback() { "scalar" } else { name }, Some(best))]
    };
    sets.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}
