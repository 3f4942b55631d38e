//! The nonce search, with its live rate.

use std::{cell::RefCell, ops::Range};

use futures_util::future::try_join_all;
use leptos::prelude::*;
use warpmark_shared::{
    chart::si,
    job::{Event, Fault, Job, SearchRequest},
    lbry::{Header, reference},
};

use super::header::Draft;
use crate::{
    app::{
        task::{Task, TaskLine},
        widgets::{field, grouped, whole},
    },
    browser,
    engine::{Body, Engine, Engines, lanes},
};

/// An easy target matches billions of nonces, so each part of a search stops after about this many.
const MOST_MATCHES: u64 = 100_000;
const LISTED: usize = 50;
/// A range shorter than this is not worth a second worker.
const LEAST_SHARE: u64 = 1 << 18;

/// A search under way. What is left of it can go on on another engine.
struct Hunt {
    request: SearchRequest,
    total: u64,
    /// The nonces that each worker has left, and its hashes a second.
    parts: RefCell<Vec<(Range<u64>, f64)>>,
    task: Task,
    matches: RwSignal<Vec<u32>>,
    rate: RwSignal<Option<f64>>,
}

impl Hunt {
    fn done(&self) -> u64 {
        self.total - self.parts.borrow().iter().map(|(left, _)| left.end - left.start).sum::<u64>()
    }

    async fn run(&self, engine: Engine) -> Result<(), Fault> {
        let share = |(left, _): (Range<u64>, f64)| {
            let size = (left.end - left.start).div_ceil(lanes(engine) as u64).max(LEAST_SHARE);
            let starts = std::iter::successors(Some(left.start), move |start| Some(start + size));
            starts
                .take_while(move |&start| start < left.end)
                .map(move |start| (start..left.end.min(start + size), 0.0))
        };
        let parts: Vec<_> = self.parts.take().into_iter().flat_map(share).collect();
        let count = parts.len();
        self.parts.replace(parts);
        try_join_all((0..count).map(|part| self.run_part(engine, part))).await.map(drop)
    }

    async fn run_part(&self, engine: Engine, part: usize) -> Result<(), Fault> {
        let Range { start, end } = self.parts.borrow()[part].0;
        let job = Job::Search(SearchRequest { start, count: Some(end - start), ..self.request.clone() });
        let mut follow = |event| {
            self.task.observe(&event);
            let Event::Searched { nonces, next, seconds } = event else { return };
            self.parts.borrow_mut()[part] = (next..end, (next - start) as f64 / seconds.max(1e-4));
            if !nonces.is_empty() {
                let mut matches = self.matches.write();
                matches.extend(nonces);
                matches.sort_unstable();
            }
            self.rate.set(Some(self.parts.borrow().iter().map(|part| part.1).sum()));
            self.task.share.set(Some(self.done() as f64 / self.total as f64));
            self.task.detail.set(self.summary());
        };
        engine.run(&job, Body::None, &mut follow).await
    }

    fn summary(&self) -> String {
        format!(
            "Searched {} of {} nonces on {}.",
            grouped(self.done()),
            grouped(self.total),
            self.task.device.get_untracked()
        )
    }
}

#[component]
pub fn SearchCard(engines: Engines, draft: Draft) -> impl IntoView {
    let [start, count, target] = ["0", "1,000,000", ""].map(|text| RwSignal::new(text.to_owned()));
    let task = Task::new();
    let matches = RwSignal::new(Vec::new());
    let speed = RwSignal::new(None);
    let searched = RwSignal::new(Header::default());

    let request = move || -> Result<SearchRequest, String> {
        let filled = |text: RwSignal<String>| Some(text.get()).filter(|text| !text.trim().is_empty());
        searched.set(draft.header.get()?);
        Ok(SearchRequest {
            header: const_hex::encode(searched.get().as_bytes()),
            start: filled(start).map_or(Ok(0), |text| whole("The first nonce", &text))?,
            count: filled(count).map(|text| whole("The count", &text)).transpose()?,
            target: filled(target),
            limit: Some(MOST_MATCHES),
        })
    };
    let search = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let request = request().map_err(Fault::Input);
        matches.set(Vec::new());
        speed.set(None);
        task.start(async move {
            let request = request?;
            let range = request.parse()?.range;
            let parts = RefCell::new(vec![(range.start()..range.end(), 0.0)]);
            let hunt = Hunt { request, total: range.count(), parts, task, matches, rate: speed };
            engines.drive(None, async |engine| hunt.run(engine).await).await?;
            let early = if hunt.done() < hunt.total {
                " It stopped early, with more matches than the page keeps."
            } else {
                ""
            };
            task.detail.set(hunt.summary() + early);
            Ok(())
        });
    };
    let row = move |&nonce: &u32| {
        let header = searched.get().with_nonce(nonce);
        view! {
            <tr>
                <td><button title="Put this nonce in the header" on:click=move |_| draft.set(header)>{nonce}</button></td>
                <td><code>{format!("{nonce:#010x}")}</code></td>
                <td><code>{reference::pow_hash(&header).to_string()}</code></td>
            </tr>
        }
    };
    let save = move |_| {
        let lines: String = matches.read().iter().map(|nonce| format!("{nonce}\n")).collect();
        browser::download("nonces.txt", &browser::blob(lines.as_bytes(), "text/plain"));
    };
    let found = move || grouped(matches.read().len() as u64);
    view! {
        <section class="card">
            <h2>"Search for nonces"</h2>
            <p class="muted">"Finds every nonce in the range whose hash meets the target. The CPU reference confirms each one."</p>
            <form on:submit=search>
                {field("target", "Target, in hex", "from the header's bits", target)}
                <div class="row">
                    {field("start", "First nonce", "0", start)}
                    {field("count", "Count", "to the last nonce", count)}
                    <button id="search" class="primary">"Search"</button>
                </div>
            </form>
            <TaskLine task id="search-task"/>
            <div class="readouts" hidden=move || speed.get().is_none()>
                <p><b id="rate" data-per-second=speed>{move || speed.get().map(|speed| si(speed, "H/s"))}</b>"hash rate"</p>
                <p><b id="found">{found}</b>"found"</p>
            </div>
            <div hidden=move || matches.read().is_empty()>
                <div class="scroll">
                    <table id="nonces">
                        <thead><tr><th>"Nonce"</th><th>"In hex"</th><th>"Proof-of-work hash"</th></tr></thead>
                        <tbody>{move || matches.read().iter().take(LISTED).map(row).collect_view()}</tbody>
                    </table>
                </div>
                <button on:click=save>"Download all " {found}</button>
            </div>
        </section>
    }
}
