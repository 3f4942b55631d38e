//! Jobs and their events: what the page asks of a worker or of the server, and the one [`Executor`] that
//! both of them run.

mod executor;
mod hit_file;
pub mod limits;
pub mod packed;
#[cfg(not(target_arch = "wasm32"))]
mod process;
mod request;
mod results;
pub mod slices;
mod solve;
mod step;
mod wire;

use std::net::IpAddr;

pub use executor::{Executor, Host, Size};
pub use request::{Job, Process, Product, ResultFormat, SearchRequest, Source};
pub use results::Results;
use serde::{Deserialize, Serialize};
pub use step::Step;
pub use wire::Decoder;

use crate::{
    backend::{Device, DeviceError},
    lbry::chain,
    report::{Machine, Skipped, Update},
    stt::{quality, tracks::Track},
};

/// The HTTP header that carries a [`Job`]. The request's body is the job's input.
pub const JOB_HEADER: &str = "warpmark-job";

/// What a job tells its client. The last event is always `Done` or `Failed`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Queued {
        ahead: usize,
    },
    Started(Box<Device>),
    Progress(Progress),
    /// Every nonce below `next` is done, `seconds` after the kernel was ready.
    Searched {
        nonces: Vec<u32>,
        next: u64,
        seconds: f64,
    },
    Verdict(Box<chain::Report>),
    Bench(Update),
    /// One event's tracks.
    Tracks(Vec<Track>),
    Quality(Box<quality::Summary>),
    /// Bulk output, which travels as raw bytes.
    #[serde(skip)]
    Data(Vec<u8>),
    /// The `Data` so far is void, and comes anew.
    Restart,
    Note(String),
    Done,
    Failed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Headers or events.
    pub done: u64,
    /// From 0 to 1, where the whole is known.
    pub share: Option<f64>,
}

/// Why a job ended early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", content = "message", rename_all = "kebab-case")]
pub enum Fault {
    #[error("{0}")]
    Input(String),
    /// The device gave a wrong result.
    #[error("{0}")]
    Check(String),
    #[error("{0}")]
    Device(String),
    /// The device or the server has gone. The same job may succeed on a fresh one.
    #[error("{0}")]
    Lost(String),
    #[error("the job was cancelled")]
    Cancelled,
}

impl Fault {
    pub fn input(cause: impl ToString) -> Self {
        Self::Input(cause.to_string())
    }

    /// Names the file that bad input came from. A job is never told its name.
    pub fn at(self, file: &str) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{file}: {cause}")),
            other => other,
        }
    }
}

impl From<DeviceError> for Fault {
    fn from(error: DeviceError) -> Self {
        let kind = match error {
            DeviceError::BadFlags(_) => Self::Input,
            DeviceError::WrongResult(_) => Self::Check,
            DeviceError::Lost(_) => Self::Lost,
            _ => Self::Device,
        };
        kind(error.to_string())
    }
}

/// The server's answer to `GET /api/devices`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Devices {
    pub machine: Machine,
    /// A job names a device by its place here.
    pub devices: Vec<Device>,
    pub absent: Vec<Skipped>,
}

/// The body of the server's every answer but 200.
#[derive(Debug, Serialize, Deserialize)]
pub struct Refused {
    pub error: String,
}

/// Whether a URL's host can only be this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
