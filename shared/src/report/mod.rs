//! What a benchmark found: the stored JSON form, its conclusions, and ways to show it.

mod charts;
mod compare;
mod document;
mod row;
mod summary;
mod tables;

pub use charts::{row_colour, sweep_chart};
pub use compare::{Change, Comparison, Verdict};
pub use document::Document;
pub use row::{Input, Interval, Row, Sample, Scope, SweepPoint, Task, Times};
use serde::{Deserialize, Serialize};
pub use summary::{Crossover, Standing};
use web_time::SystemTime;

use crate::{
    backend::{Device, Platform},
    bench::Settings,
};

/// Fields may be added within a version, with a default for reports that lack them.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format_version: u32,
    /// The release of warpmark that measured.
    pub version: String,
    /// Seconds since 1970.
    pub created: u64,
    pub machine: Machine,
    pub settings: Settings,
    pub devices: Vec<Device>,
    pub results: Vec<Row>,
    pub skipped: Vec<Skipped>,
}

/// What is known of the computer. A browser knows little, and a native program knows no browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub os: Option<String>,
    pub cpu: Option<String>,
    pub threads: Option<usize>,
    pub memory_bytes: Option<u64>,
    pub browser: Option<String>,
}

/// Something that gave no rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// `None` stands for every workload.
    pub workload: Option<Task>,
    pub platform: Platform,
    pub device: Option<String>,
    pub reason: String,
    /// It was tried, and the device failed.
    pub failed: bool,
}

impl Skipped {
    /// A platform that is not there.
    pub fn platform(platform: Platform, reason: impl ToString) -> Self {
        Self { workload: None, platform, device: None, reason: reason.to_string(), failed: false }
    }
}

/// One step of a running benchmark. [`Report::apply`] collects them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Update {
    /// What is being done now, in a few words.
    Doing(String),
    Device(Box<Device>),
    Row(Box<Row>),
    Skipped(Skipped),
}

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("not a warpmark report: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("the report has format {0}, and this release reads up to {FORMAT_VERSION}; update warpmark")]
    TooNew(u32),
}

impl Report {
    pub fn new(machine: Machine, settings: Settings) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION").into(),
            created: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |age| age.as_secs()),
            machine,
            settings,
            devices: Vec::new(),
            results: Vec::new(),
            skipped: Vec::new(),
        }
    }

    #[inline]
    pub fn from_json(text: &str) -> Result<Self, ReportError> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        // All JSON is read as bytes: a second parser, for text, would add to the page's download.
        match serde_json::from_slice::<Version>(text.as_bytes())?.format_version {
            ..=FORMAT_VERSION => Ok(serde_json::from_slice(text.as_bytes())?),
            newer => Err(ReportError::TooNew(newer)),
        }
    }

    #[inline]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only text keys")
    }

    /// A row replaces an earlier one for the same workload, scope and device.
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Device(device) if !self.devices.contains(&device) => self.devices.push(*device),
            Update::Skipped(skipped) if !self.skipped.contains(&skipped) => self.skipped.push(skipped),
            Update::Row(row) => {
                self.results.retain(|old| !(old.group() == row.group() && old.same_device(&row)));
                let place = self.results.iter().take_while(|old| old.group() <= row.group()).count();
                self.results.insert(place, *row);
            }
            _ => {}
        }
    }

    /// Adds a report from the same machine, such as the server's to the tab's.
    pub fn merge(&mut self, other: Self) {
        let (ours, theirs) = (std::mem::take(&mut self.machine), other.machine);
        self.machine = Machine {
            os: ours.os.or(theirs.os),
            cpu: ours.cpu.or(theirs.cpu),
            threads: ours.threads.or(theirs.threads),
            memory_bytes: ours.memory_bytes.or(theirs.memory_bytes),
            browser: ours.browser.or(theirs.browser),
        };
        other.devices.into_iter().for_each(|device| self.apply(Update::Device(device.into())));
        other.results.into_iter().for_each(|row| self.apply(Update::Row(row.into())));
        other.skipped.into_iter().for_each(|skipped| self.apply(Update::Skipped(skipped)));
    }

    /// The rows of each workload and scope.
    pub fn groups(&self) -> impl Iterator<Item = &[Row]> {
        self.results.chunk_by(|a, b| a.group() == b.group())
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let workload = self.workload.map(|task| format!("{} on ", task.name())).unwrap_or_default();
        let device = self.device.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let outcome = if self.failed { "failed" } else { "skipped" };
        write!(f, "{workload}{}{device}: {outcome}: {}", self.platform, self.reason)
    }
}
