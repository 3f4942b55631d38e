use thiserror::Error;

/// Why a device gave no usable result.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum DeviceError {
    /// The user's mistake, not the device's.
    #[error("{0}")]
    BadFlags(String),
    #[error("the kernel did not build: {0}")]
    Build(String),
    #[error("the device is out of memory: {0}")]
    OutOfMemory(String),
    /// The back end is unusable from here on; discover the device again to recover.
    #[error("the device was lost: {0}")]
    Lost(String),
    #[error("the device failed: {0}")]
    Failed(String),
    #[error("the device gave a wrong result: {0}")]
    WrongResult(String),
}
