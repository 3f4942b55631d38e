//! What a run took, and how to sample that from processes that outlive it.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

const SAMPLE_EVERY: Duration = Duration::from_millis(25);

#[derive(Clone, Copy)]
pub struct Usage {
    pub time: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
}

/// Watches all processes under this one while `work` runs. It gives its own time.
pub fn of_descendants(work: impl FnOnce() -> Duration) -> Usage {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().with_memory().with_cpu().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let family = descendants(&system, Pid::from_u32(std::process::id()));
    let mut sample = move || {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&family), false, wanted);
        let sum = |of: fn(&Process) -> u64| family.iter().filter_map(|&id| system.process(id)).map(of).sum();
        (sum(Process::memory), Duration::from_millis(sum(Process::accumulated_cpu_time)))
    };
    let (mut peak_bytes, cpu_before) = sample();
    let (working, ended) = mpsc::channel::<()>();
    let sampler = thread::spawn(move || {
        loop {
            let last = ended.recv_timeout(SAMPLE_EVERY) == Err(RecvTimeoutError::Disconnected);
            let (bytes, cpu) = sample();
            peak_bytes = u64::max(peak_bytes, bytes);
            if last {
                return (peak_bytes, cpu.saturating_sub(cpu_before));
            }
        }
    });
    let time = work();
    drop(working);
    let (peak_bytes, cpu) = sampler.join().unwrap();
    Usage { time, cpu, peak_bytes }
}

fn descendants(system: &System, ancestor: Pid) -> Vec<Pid> {
    let is_child = |process: &&Process| process.parent() == Some(ancestor) && process.thread_kind().is_none();
    let children = system.processes().values().filter(is_child).map(Process::pid);
    children.flat_map(|child| [vec![child], descendants(system, child)].concat()).collect()
}
