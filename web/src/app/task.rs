//! One cancellable piece of work, and the line that shows how it is going.

use std::cell::RefCell;

use futures_util::future::{AbortHandle, FutureExt, abortable};
use leptos::{prelude::*, task::spawn_local};
use warpmark_shared::job::{Event, Fault};

thread_local! {
    static TASKS: RefCell<Vec<Task>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, PartialEq)]
enum State {
    Idle,
    Running,
    Done,
    Cancelled,
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Task {
    state: RwSignal<State>,
    abort: StoredValue<Option<AbortHandle>>,
    /// It runs only while no other task does.
    alone: bool,
    /// From 0 to 1, where it is known.
    pub share: RwSignal<Option<f64>>,
    /// What is going on, or what came of it.
    pub detail: RwSignal<String>,
    /// The device that took the job.
    pub device: RwSignal<String>,
}

impl Task {
    pub fn new() -> Self {
        Self::register(false)
    }

    /// The task of the benchmark, whose rates any other work would spoil.
    pub fn alone() -> Self {
        Self::register(true)
    }

    fn register(alone: bool) -> Self {
        let task = Self {
            state: RwSignal::new(State::Idle),
            abort: StoredValue::default(),
            alone,
            share: RwSignal::default(),
            detail: RwSignal::default(),
            device: RwSignal::default(),
        };
        TASKS.with_borrow_mut(|tasks| tasks.push(task));
        task
    }

    pub fn running(self) -> bool {
        *self.state.read() == State::Running
    }

    /// Replaces whatever the task was doing.
    pub fn start(self, work: impl Future<Output = Result<(), Fault>> + 'static) {
        self.reset();
        let in_the_way = |other: &Self| (self.alone || other.alone) && untrack(|| other.running());
        if TASKS.with_borrow(|tasks| tasks.iter().any(in_the_way)) {
            let rule = "The benchmark needs the machine to itself. Wait for the running job, or cancel it.";
            return self.state.set(State::Failed(rule.into()));
        }
        self.state.set(State::Running);
        self.detail.set("Starting…".into());
        let (work, abort) = abortable(work.boxed_local());
        self.abort.set_value(Some(abort));
        spawn_local(async move {
            if let Ok(outcome) = work.await {
                self.state.set(
                    outcome.map_or_else(|fault: Fault| State::Failed(fault.to_string()), |()| State::Done),
                );
            }
        });
    }

    pub fn reset(self) {
        if let Some(abort) = self.abort.write_value().take() {
            abort.abort();
        }
        self.state.set(State::Idle);
        self.share.set(None);
    }

    fn cancel(self) {
        self.reset();
        self.state.set(State::Cancelled);
    }

    /// Follows the events that every job has.
    pub fn observe(self, event: &Event) {
        match event {
            Event::Queued { ahead } => self.detail.set(format!("Waiting for the server: {ahead} ahead")),
            Event::Started(device) => {
                self.device.set(format!("{} ({})", device.platform, device.name));
                // Each part of a job tells its device anew.
                if self.share.get_untracked().is_none() {
                    self.detail.set(format!("Starting on {}…", self.device.get_untracked()));
                }
            }
            Event::Progress(progress) => self.share.set(progress.share),
            _ => {}
        }
    }
}

#[component]
pub fn TaskLine(task: Task, id: &'static str) -> impl IntoView {
    let name = move || match *task.state.read() {
        State::Idle => "idle",
        State::Running => "running",
        State::Done => "done",
        State::Cancelled => "cancelled",
        State::Failed(_) => "failed",
    };
    let line = move || match task.state.get() {
        State::Idle => ().into_any(),
        State::Running => view! {
            <progress value=move || task.share.get()></progress>
            <button class="cancel" on:click=move |_| task.cancel()>"Cancel"</button>
            <p>{task.detail}</p>
        }
        .into_any(),
        State::Done => view! { <p role="status">{task.detail}</p> }.into_any(),
        State::Cancelled => view! { <p role="status">"Cancelled."</p> }.into_any(),
        State::Failed(why) => view! { <p class="error" role="alert">{why}</p> }.into_any(),
    };
    view! { <div class="task" id=id data-state=name>{line}</div> }
}
