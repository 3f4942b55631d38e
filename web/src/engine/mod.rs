//! Where jobs run: WebGPU on a real adapter, else the native server, else wasm in workers.

mod body;
mod choice;
mod replies;
mod server;
mod tab;

use futures_channel::oneshot;
use futures_util::{Stream, StreamExt, stream};
use leptos::{prelude::*, task::spawn_local};
use warpmark_shared::{
    backend::Device,
    job::{Devices, Event, Fault, Job, Step},
};
use web_sys::File;

use self::tab::Order;
pub use self::{
    body::Body,
    server::{remote_host, take_token},
};
use crate::browser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    WebGpu,
    /// A device of the server's listing, or the one that the server thinks best.
    Server(Option<usize>),
    Wasm,
}

impl Engine {
    /// Dropping the future cancels the job.
    pub async fn run(self, job: &Job, body: Body<'_>, each: &mut dyn FnMut(Event)) -> Result<(), Fault> {
        match self {
            Self::Server(device) => server::run(device, job, body, each).await,
            _ => tab::run(self == Self::WebGpu, Order::Job(job), body, each).await,
        }
    }
}

/// Runs one step of a job on a wasm worker.
pub async fn step(step: &Step, body: Body<'_>, each: &mut dyn FnMut(Event)) -> Result<(), Fault> {
    tab::run(false, Order::Step(step), body, each).await
}

/// The results of `parts` in their order, with one under way for each core.
pub fn on_all_cores<F: Future>(parts: impl Iterator<Item = F>) -> impl Stream<Item = F::Output> {
    stream::iter(parts).buffered(browser::cores())
}

/// `None` while looking. An error says why the thing is absent.
pub type Probe<T> = Option<Result<T, String>>;

/// What this machine offers, and what the user wants of it.
#[derive(Clone, Copy)]
pub struct Engines {
    pub adapter: RwSignal<Probe<Device>>,
    pub server: RwSignal<Probe<Devices>>,
    /// `None` leaves the choice to the page.
    pub wanted: RwSignal<Option<Engine>>,
    /// The last mishap that the page recovered from.
    pub notice: RwSignal<Option<String>>,
    /// The user's answer, for each file asked about, to whether it may go to another machine.
    answers: StoredValue<Vec<(File, bool)>, LocalStorage>,
    waiting: StoredValue<Vec<oneshot::Sender<()>>>,
}

impl Engines {
    pub async fn prepare() {
        // Without the script, each job in the tab fails with its own message.
        let _ = tab::prepare().await;
    }

    pub fn new() -> Self {
        let engines = Self {
            adapter: RwSignal::default(),
            server: RwSignal::default(),
            wanted: RwSignal::default(),
            notice: RwSignal::default(),
            answers: StoredValue::new_local(Vec::new()),
            waiting: StoredValue::default(),
        };
        engines.look();
        engines
    }

    /// Looks for an adapter and for the server.
    pub fn look(self) {
        self.adapter.set(None);
        self.server.set(None);
        self.notice.set(None);
        spawn_local(async move {
            let mut found = Err(String::new());
            let mut note = |event| {
                if let Event::Started(device) = event {
                    found = Ok(*device);
                }
            };
            let outcome = tab::run(true, Order::NameDevice, Body::None, &mut note).await;
            self.adapter.set(Some(outcome.map_err(|fault| fault.to_string()).and(found)));
            self.waiting.write_value().clear();
        });
        spawn_local(async move {
            self.server.set(Some(server::devices().await));
            self.waiting.write_value().clear();
        });
    }

    /// Waits until the probes have told `answer` enough.
    pub async fn until<T>(self, answer: impl Fn() -> Option<T>) -> T {
        loop {
            if let Some(answer) = untrack(&answer) {
                return answer;
            }
            let (sender, woken) = oneshot::channel();
            self.waiting.write_value().push(sender);
            let _ = woken.await;
        }
    }

    /// Tries `attempt` on the chosen engine, and on the next one whenever an engine fails.
    /// Work on a user's `file` stays in the tab unless that file may be sent.
    pub async fn drive<T>(
        self,
        file: Option<&File>,
        mut attempt: impl AsyncFnMut(Engine) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut restarted = false;
        loop {
            let engine = match self.until(|| self.choose()).await.engine {
                Engine::Server(_) if file.is_some_and(|file| !self.may_send(file)) => Engine::Wasm,
                engine => engine,
            };
            match attempt(engine).await {
                Err(Fault::Lost(cause)) if engine == Engine::WebGpu && !restarted => {
                    restarted = true;
                    self.notice.set(Some(format!("WebGPU was restarted, because {cause}.")));
                }
                Err(fault) if self.retire(engine, &fault) => {}
                outcome => return outcome,
            }
        }
    }

    /// Stops using `engine` if `fault` shows that it cannot serve.
    pub fn retire(self, engine: Engine, fault: &Fault) -> bool {
        match (engine, fault) {
            (Engine::WebGpu, Fault::Lost(cause) | Fault::Device(cause)) => {
                self.adapter.set(Some(Err(cause.clone())));
            }
            (Engine::Server(_), Fault::Lost(cause)) => self.server.set(Some(Err(cause.clone()))),
            _ => return false,
        }
        self.notice.set(Some(format!("The page has moved its work elsewhere, because {fault}.")));
        true
    }

    /// The server, for a file that the tab cannot read.
    pub async fn server_for(self, file: &File) -> Result<Engine, Fault> {
        let refuse = |why| Fault::Input(format!("only CSV is read in the tab, and {why}"));
        self.until(|| self.server.get()).await.map_err(|why| refuse(format!("there is no server: {why}")))?;
        let engine = self.wanted.get_untracked().filter(|engine| matches!(engine, Engine::Server(_)));
        let engine = self.may_send(file).then(|| engine.unwrap_or(Engine::Server(None)));
        engine.ok_or_else(|| refuse("the file may not be sent to the server".into()))
    }

    fn may_send(self, file: &File) -> bool {
        let Some(host) = remote_host() else { return true };
        if let Some(&(_, answer)) = self.answers.read_value().iter().find(|(asked, _)| asked == file) {
            return answer;
        }
        let question = format!("Send {} to the server on {host}? If not, it stays in this tab.", file.name());
        let answer = window().confirm_with_message(&question) == Ok(true);
        self.answers.write_value().push((file.clone(), answer));
        answer
    }
}

/// How many workers may share a job on `engine`.
pub fn lanes(engine: Engine) -> usize {
    if engine == Engine::Wasm { browser::cores() } else { 1 }
}
