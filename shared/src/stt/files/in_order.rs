//! Work that runs on any core, and whose results are taken in order.

use std::sync::mpsc::{Receiver, sync_channel};

use crate::parallel::{HAS_THREADS, threads};

/// The result of a task that has been started.
pub struct Later<T>(Receiver<T>);

impl<T: Send + 'static> Later<T> {
    pub fn start(task: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(1);
        // The receiver is gone if the job has ended early.
        let run = move || drop(sender.send(task()));
        // A browser has no other thread, and one of the pool's own must not wait for the pool.
        if !HAS_THREADS || rayon::current_thread_index().is_some() {
            run();
        } else {
            rayon::spawn(run);
        }
        Self(receiver)
    }

    pub fn wait(self) -> T {
        self.0.recv().expect("a task sends its result")
    }
}

/// How many tasks a stage keeps started: enough to fill the cores, and few enough to bound memory.
pub fn look_ahead() -> usize {
    if HAS_THREADS { (2 * threads()).clamp(4, 24) } else { 1 }
}
