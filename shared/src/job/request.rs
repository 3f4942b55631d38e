//! What a client can ask for. No job names a path or carries a kernel.

use serde::{Deserialize, Serialize};

use super::{Fault, limits};
use crate::{
    bench::Settings,
    lbry::{NonceRange, SearchJob, Target, chain::Network, files::read_one},
    stt::{simulate, tracks},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Job {
    /// Measures both workloads on all of the host's devices.
    Bench(Settings),
    Search(SearchRequest),
    /// The body is a file of headers.
    Verify {
        #[serde(default)]
        network: Network,
        start_height: Option<u32>,
    },
    /// The body is a hit file. Gives its events [packed](super::packed), up to about `most_hits` hits.
    Read {
        most_hits: Option<u64>,
    },
    /// The body is packed events. Gives each one's states, and its tracks if there are options for them.
    Solve {
        tracks: Option<tracks::Options>,
    },
    Process(Process),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SearchRequest {
    /// In hex.
    pub header: String,
    #[serde(default)]
    pub start: u64,
    /// Without one, the search runs to the last nonce.
    pub count: Option<u64>,
    /// In hex. Without one, the header's bits give it.
    pub target: Option<String>,
    /// Stop after the batch that brings the matches to this many.
    pub limit: Option<u64>,
}

/// Gives the file that `stt tracklets` or `stt tracks` would write, and the tracks' quality if there is truth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Process {
    pub source: Source,
    pub product: Product,
    pub tracks: tracks::Options,
    pub format: ResultFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// A hit file.
    #[default]
    Body,
    Simulated {
        events: u64,
        #[serde(default)]
        options: simulate::Options,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Product {
    #[default]
    Tracklets,
    Tracks,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResultFormat {
    #[default]
    Json,
    Csv,
}

impl Job {
    #[inline]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a job has only text keys")
    }

    /// Also refuses what can be seen to be wrong, or over a limit, without the body.
    #[inline]
    pub fn from_json(json: &[u8]) -> Result<Self, Fault> {
        let job =
            serde_json::from_slice(json).map_err(|cause| Fault::Input(format!("not a job: {cause}")))?;
        match &job {
            Self::Bench(settings) => limits::check_bench(settings)?,
            Self::Search(request) => drop(request.parse()?),
            Self::Solve { tracks: Some(options) } => limits::check_field(options.field)?,
            Self::Process(Process { source, tracks, .. }) => {
                limits::check_field(tracks.field)?;
                if let Source::Simulated { events, options } = source {
                    limits::check_simulation(options, *events)?;
                }
            }
            _ => {}
        }
        Ok(job)
    }
}

impl SearchRequest {
    pub fn parse(&self) -> Result<SearchJob, Fault> {
        let header =
            read_one(self.header.as_bytes()).map_err(|cause| Fault::input(cause).at("the header"))?;
        let target = match &self.target {
            Some(hex) => hex.parse().map_err(Fault::input)?,
            None => Target::from_bits(header.bits)
                .ok_or_else(|| Fault::input("the header's bits are not a valid target; give a target"))?,
        };
        Ok(SearchJob {
            header,
            range: NonceRange::new(self.start, self.count).map_err(Fault::input)?,
            target,
        })
    }
}
