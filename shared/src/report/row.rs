//! One measured rate, with all that is needed to judge it.

use serde::{Deserialize, Serialize};

use crate::{
    backend::{Device, DeviceKind, Flags, KernelKind, Platform},
    chart::{Value, si},
};

/// A workload as the benchmark runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Lbry,
    Stt,
}

impl Task {
    pub const ALL: [Self; 2] = [Self::Lbry, Self::Stt];

    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    pub fn title(self) -> &'static str {
        self.words()[1]
    }

    /// What a rate counts, in the singular.
    pub fn unit(self) -> &'static str {
        self.words()[2]
    }

    pub fn units(self) -> &'static str {
        self.words()[3]
    }

    /// As `1.97 GH/s` or `210 M events/s`.
    pub fn rate(self, per_second: f64) -> String {
        match self {
            Self::Lbry => si(per_second, "H/s"),
            Self::Stt => si(per_second, "") + " events/s",
        }
    }

    pub fn kernel(self) -> KernelKind {
        match self {
            Self::Lbry => KernelKind::Search,
            Self::Stt => KernelKind::Automaton,
        }
    }

    fn words(self) -> [&'static str; 4] {
        match self {
            Self::Lbry => ["lbry", "LBRY hash", "hash", "hashes"],
            Self::Stt => ["stt", "Tube automaton", "event", "events"],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// The kernel alone: input and output stay in the device's memory.
    Resident,
    /// From host memory to host memory, by the wall clock.
    EndToEnd,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resident => "resident",
            Self::EndToEnd => "end-to-end",
        }
    }
}

/// The work that was measured. Rates can be compared only if their `id`s are equal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    /// A digest of the content.
    pub id: String,
    pub hits_per_event: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Hashes or events.
    pub units: u64,
    pub seconds: f64,
    /// Taken in a hidden tab, which browsers slow down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
}

impl Sample {
    pub fn per_second(&self) -> f64 {
        self.units as f64 / self.seconds
    }
}

/// How well a median rate is known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The ends of the median's 95% confidence interval.
    pub low: f64,
    pub high: f64,
    /// The samples' robust standard deviation, as a share of the median.
    pub spread: f64,
}

/// In seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    /// For a device's first kernel this includes starting the device.
    pub compile: f64,
    pub first_run: f64,
    /// The three phases of one batch of `batch` hashes or events.
    pub upload: f64,
    pub kernel: f64,
    pub download: f64,
    pub batch: u64,
    /// `kernel` and the resident rate are from the GPU's own timers.
    pub gpu_timer: bool,
}

/// The end-to-end rate of a job of `size` hashes or events.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    pub size: u64,
    pub per_second: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub workload: Task,
    pub platform: Platform,
    pub device: String,
    pub kind: DeviceKind,
    pub pci_address: Option<String>,
    pub scope: Scope,
    pub threads: Option<usize>,
    /// The timed work's output was right. If it was not, there is no rate, and a warning says why.
    pub verified: bool,
    /// The median, in hashes or events.
    pub per_second: Option<f64>,
    pub hits_per_second: Option<f64>,
    pub interval: Option<Interval>,
    pub joules_per_unit: Option<f64>,
    /// The share of the machine's CPU time that other programs took meanwhile.
    pub other_load: Option<f64>,
    pub input: Input,
    /// Every build option of the kernel.
    pub flags: Flags,
    /// The kernel's text came from a file.
    pub loaded: bool,
    pub times: Option<Times>,
    pub warnings: Vec<String>,
    pub sweep: Vec<SweepPoint>,
    pub samples: Vec<Sample>,
}

impl Row {
    /// A row with nothing measured yet.
    pub fn new(workload: Task, scope: Scope, device: &Device, input: Input) -> Self {
        Self {
            workload,
            platform: device.platform,
            device: device.name.clone(),
            kind: device.kind,
            pci_address: device.pci_address.clone(),
            scope,
            threads: device.threads,
            verified: false,
            per_second: None,
            hits_per_second: None,
            interval: None,
            joules_per_unit: None,
            other_load: None,
            input,
            flags: Flags::default(),
            loaded: false,
            times: None,
            warnings: Vec::new(),
            sweep: Vec::new(),
            samples: Vec::new(),
        }
    }

    pub fn group(&self) -> (Task, Scope) {
        (self.workload, self.scope)
    }

    pub fn same_device(&self, other: &Self) -> bool {
        (self.platform, &self.device, &self.pci_address, self.threads)
            == (other.platform, &other.device, &other.pci_address, other.threads)
    }

    /// The platform, with what sets this row apart on it: `cpu, 16 threads`, `wgpu, software`.
    pub fn label(&self) -> String {
        match (self.kind, self.threads) {
            (DeviceKind::Software, _) => format!("{}, software", self.platform),
            (_, Some(1)) => format!("{}, 1 thread", self.platform),
            (_, Some(threads)) => format!("{}, {threads} threads", self.platform),
            (_, None) => self.platform.to_string(),
        }
    }

    /// The rate with its confidence interval, if it was verified.
    pub fn rate(&self) -> Option<Value> {
        let (value, Interval { low, high, .. }) = self.per_second.zip(self.interval)?;
        (self.verified && value > 0.0).then_some(Value { value, low, high })
    }

    /// Half of the confidence interval, as a share of the rate.
    pub fn error(&self) -> Option<f64> {
        self.rate().map(|rate| (rate.high - rate.low) / 2.0 / rate.value)
    }

    /// The host's CPU has a part in the rate, so whatever else the machine does has too.
    pub fn depends_on_host(&self) -> bool {
        (self.kind, self.scope) != (DeviceKind::Gpu, Scope::Resident)
    }

    /// The seconds that a job of one hash or event takes, end to end.
    pub fn latency(&self) -> Option<f64> {
        self.sweep.first().filter(|point| point.size == 1).map(|point| 1.0 / point.per_second)
    }
}
