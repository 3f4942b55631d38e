use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Cuda,
    /// WGSL through native wgpu.
    Wgpu,
    /// WGSL in a browser.
    WebGpu,
    Cpu,
    /// The CPU back end in a browser.
    Wasm,
    Reference,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::Wgpu => "wgpu",
            Self::WebGpu => "webgpu",
            Self::Cpu => "cpu",
            Self::Wasm => "wasm",
            Self::Reference => "reference",
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeviceKind {
    Gpu,
    /// A GPU interface that the CPU emulates, such as lavapipe or SwiftShader.
    Software,
    Cpu,
}

/// What a platform says about one of its devices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub platform: Platform,
    pub name: String,
    pub kind: DeviceKind,
    pub driver: String,
    pub memory_bytes: Option<u64>,
    /// The threads that a CPU back end uses.
    pub threads: Option<usize>,
    /// As `0000:17:00.0`. It is the same for one card seen through two platforms.
    pub pci_address: Option<String>,
    pub limits: BTreeMap<String, u64>,
    pub features: Vec<String>,
}

impl Device {
    /// A device of which nothing more is known.
    pub fn new(platform: Platform, kind: DeviceKind, name: impl Into<String>) -> Self {
        Self {
            platform,
            name: name.into(),
            kind,
            driver: String::new(),
            memory_bytes: None,
            threads: None,
            pci_address: None,
            limits: BTreeMap::new(),
            features: Vec::new(),
        }
    }
}

/// Why a platform has no device here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}; {remedy}")]
pub struct Absent {
    pub reason: String,
    pub remedy: String,
}
