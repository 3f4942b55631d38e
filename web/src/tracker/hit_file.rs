//! A dropped file's events. It is parsed once, for browsing and for processing alike.

use std::rc::Rc;

use futures_util::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use warpmark_shared::{
    job::{Event, Fault, Job, packed},
    stt::HitEvent,
};
use web_sys::File;

use super::{reading, source::Source, state::Tracker};
use crate::{
    app::{task::Task, widgets::grouped},
    browser,
    engine::{Body, Engine, Engines},
};

/// How much of a file is kept, packed: about 8 million hits. Processing covers all of it.
const KEPT_BYTES: usize = 128_000_000;

/// Some whole events, packed.
pub type Packed = Rc<Vec<u8>>;

pub struct HitFile {
    pub file: File,
    parts: Vec<Packed>,
    places: Vec<Place>,
    /// The parts hold all of the file.
    whole: bool,
}

struct Place {
    number: i64,
    part: usize,
    offset: usize,
}

impl HitFile {
    fn new(file: &File) -> Self {
        Self { file: file.clone(), parts: Vec::new(), places: Vec::new(), whole: false }
    }

    fn add(&mut self, bytes: Vec<u8>) {
        let (part, mut offset) = (self.parts.len(), 0);
        for (number, event) in packed::split(&bytes) {
            self.places.push(Place { number, part, offset });
            offset += event.len();
        }
        self.parts.push(bytes.into());
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn event(&self, index: usize) -> Option<HitEvent> {
        let place = self.places.get(index)?;
        packed::read(&mut &self.parts[place.part][place.offset..]).ok()?
    }

    pub fn find(&self, number: i64) -> Option<usize> {
        self.places.iter().position(|place| place.number == number)
    }

    /// `None` while the file is being read, and if only its start was kept.
    pub fn all_parts(&self) -> Option<Vec<Packed>> {
        self.whole.then(|| self.parts.clone())
    }
}

/// The server, if the file is Parquet or ROOT, which the tab cannot read.
pub async fn required_engine(engines: Engines, file: &File) -> Result<Option<Engine>, Fault> {
    let start = browser::start_of(file).await;
    match start.starts_with(b"PAR1") || start.starts_with(b"root\0") {
        true => engines.server_for(file).await.map(Some),
        false => Ok(None),
    }
}

/// Makes `file` the tracker's source, from its first events on.
pub async fn open(tracker: Tracker, task: Task, file: &File) -> Result<(), Fault> {
    let server = required_engine(tracker.app.engines, file).await?;
    let (stop, stoppable) = AbortHandle::new_pair();
    let (mut opened, mut kept, mut notes) = (false, 0, String::new());
    let mut take = |event| {
        task.observe(&event);
        match event {
            Event::Data(_) if kept >= KEPT_BYTES => stop.abort(),
            Event::Data(bytes) => {
                // The event on show stays until the new file has one to give.
                if !std::mem::replace(&mut opened, true) {
                    tracker.open(Source::File(HitFile::new(file)), 0);
                    task.detail.set(format!("Reading {}…", file.name()));
                }
                if let Source::File(open) = &mut *tracker.source.write() {
                    if kept == 0 {
                        *open = HitFile::new(file);
                    }
                    kept += bytes.len();
                    open.add(bytes);
                }
            }
            Event::Restart if !stop.is_aborted() => kept = 0,
            Event::Note(note) => notes += &format!(" Note: {note}."),
            _ => {}
        }
    };
    let reading = async {
        match server {
            Some(server) => server.run(&Job::Read { most_hits: None }, Body::File(file), &mut take).await,
            None => reading::read(file, &mut take).await,
        }
    };
    if let Ok(Err(fault)) = Abortable::new(reading, stoppable).await {
        if opened {
            // The start of a bad file must not pass for all of it.
            tracker.open(Source::Empty, 0);
        }
        return Err(fault);
    }
    if !opened {
        return Err(Fault::input("there are no events in it"));
    }
    if let Source::File(open) = &mut *tracker.source.write() {
        open.whole = !stop.is_aborted();
        let events = grouped(open.len() as u64);
        task.detail.set(match open.whole {
            true => format!("{}: {events} events.{notes}", file.name()),
            false => format!("{}: the first {events} events. Processing covers all of it.", file.name()),
        });
    }
    Ok(())
}
