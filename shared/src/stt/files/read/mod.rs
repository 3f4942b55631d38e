//! A format's reader cuts its file into pieces, all cores parse them, and `group` joins them into events.

mod columns;
mod group;
mod intake;
mod meter;
#[cfg(not(target_arch = "wasm32"))]
mod parquet;
#[cfg(not(target_arch = "wasm32"))]
mod path;
mod regroup;
#[cfg(not(target_arch = "wasm32"))]
mod root;
mod row;
mod spill;
mod text;
#[cfg(not(target_arch = "wasm32"))]
mod trackml;

use std::{
    fmt::Display,
    io::{self, Read},
    ops::ControlFlow,
    path::PathBuf,
    time::Duration,
};

pub use columns::Overrides;
pub use group::MAX_EVENT_HITS;
use intake::Intake;
pub use meter::Meter;
#[cfg(not(target_arch = "wasm32"))]
pub use path::{read, stream};

use super::{FORMAT_VERSION, HitBatch};

/// How much of each hit to read. Columns that are not asked for are never looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Tubes,
    /// Also isochrones, where the file has them.
    Isochrones,
    /// Also particles and their momenta, where the file has them.
    Truth,
}

/// What to do about rows of one event that are not adjacent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    /// Join them if they show before the first batch is out, else fail with [`ReadError::Scattered`].
    #[default]
    Streaming,
    /// The same, but no batch is held back to wait for them. For a caller that can cheaply start again.
    Eager,
    /// Join them wherever they are, by reading the whole file before giving out a batch.
    Whole,
    /// The same, and join them even if the file looks like several runs that each count their own events.
    Forced,
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub detail: Detail,
    pub columns: Overrides,
    pub grouping: Grouping,
    /// The `*_sim.root` file of a PandaRoot digi file, if it is not the one beside it.
    pub truth: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// The cause, after its place.
    #[error("{0}")]
    Bad(String),
    #[error("{file}: the rows of event {event} are not adjacent, which showed after results were given out")]
    Scattered { file: String, event: i64 },
    /// The caller's callback broke off.
    #[error("reading was stopped")]
    Stopped,
}

type Reading<T = ()> = Result<T, ReadError>;

impl ReadError {
    fn bad(cause: impl Display) -> Self {
        Self::Bad(cause.to_string())
    }

    fn too_many_hits(event: i64) -> Self {
        Self::Bad(format!("event {event} has over {MAX_EVENT_HITS} hits, which is the limit"))
    }

    fn if_newer(format_version: u32) -> Reading {
        if format_version <= FORMAT_VERSION {
            return Ok(());
        }
        Err(Self::Bad(format!("format version {format_version} is from a later release of warpmark")))
    }

    fn at(self, place: impl Display) -> Self {
        match self {
            Self::Bad(cause) => Self::Bad(format!("{place}: {cause}")),
            Self::Scattered { event, .. } => Self::Scattered { file: place.to_string(), event },
            Self::Stopped => self,
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::bad(cause)
    }
}

/// What a reader met on its way.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Hits of other detectors.
    pub left_out: u64,
    /// The first event whose rows were not adjacent.
    pub scattered: Option<i64>,
    /// The time that one thread took to fetch the file and to join its pieces.
    pub reading: Duration,
    /// The time that all threads together took to parse them.
    pub parsing: Duration,
}

impl Summary {
    /// What the user should be told.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let left_out =
            (self.left_out > 0).then(|| format!("left out {} hits of other detectors", self.left_out));
        let scattered = self.scattered.map(|event| {
            format!("the rows of event {event} are not adjacent; all rows with one event number were joined")
        });
        left_out.into_iter().chain(scattered)
    }
}

/// Passes the events of CSV or JSON Lines text to `each`, in batches, in the order that they first appear.
/// Messages call the text `name`.
pub fn stream_text(
    mut text: impl Read,
    name: &str,
    options: &ReadOptions,
    meter: &Meter,
    mut each: impl FnMut(HitBatch) -> ControlFlow<()>,
) -> Result<Summary, ReadError> {
    // Not generic, so that it is compiled in this crate, for speed, also where the caller is built for size.
    fn run(text: &mut dyn Read, options: &ReadOptions, meter: &Meter, each: Each<'_>) -> Reading<Summary> {
        Intake::run(options, meter, each, |intake| text::read(text, intake))
    }
    run(&mut text, options, meter, &mut each).map_err(|error| error.at(name))
}

/// All events of CSV or JSON Lines text.
pub fn read_text(
    text: impl Read,
    name: &str,
    options: &ReadOptions,
) -> Result<(HitBatch, Summary), ReadError> {
    collect(options, |options, each| stream_text(text, name, options, &Meter::default(), each))
}

type Each<'a> = &'a mut dyn FnMut(HitBatch) -> ControlFlow<()>;

fn collect(
    options: &ReadOptions,
    stream: impl FnOnce(&ReadOptions, Each<'_>) -> Reading<Summary>,
) -> Reading<(HitBatch, Summary)> {
    let grouping = if options.grouping == Grouping::Forced { Grouping::Forced } else { Grouping::Whole };
    let mut all = HitBatch::default();
    let summary = stream(&ReadOptions { grouping, ..options.clone() }, &mut |batch| {
        all.append(&batch);
        ControlFlow::Continue(())
    })?;
    Ok((all, summary))
}
