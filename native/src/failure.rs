//! Why a command ended early, and the exit code that says so.

use std::{fmt::Display, io};

use warpmark_shared::backend::DeviceError;

/// What a shell reports for SIGINT.
pub const INTERRUPTED: u8 = 130;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// An invalid chain, a mismatch or a regression.
    #[error("{0}")]
    Check(String),
    /// Bad usage or input, or output that cannot be written.
    #[error("{0}")]
    Input(String),
    /// The device that was asked for is missing, or it failed.
    #[error("{0}")]
    Device(String),
    /// Ctrl-C, SIGTERM or SIGHUP.
    #[error("{0}")]
    Interrupted(String),
    /// Whoever read our output has had enough.
    #[error("the output was closed")]
    ClosedPipe,
}

impl Failure {
    /// Bad input at `place`, such as a file's path.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self::Input(format!("{place}: {cause}"))
    }

    pub fn writing(place: impl Display, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::at(format_args!("cannot write {place}"), cause),
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Check(_) => 1,
            Self::Input(_) => 2,
            Self::Device(_) => 3,
            Self::Interrupted(_) => INTERRUPTED,
            // What a shell reports for SIGPIPE.
            Self::ClosedPipe => 141,
        }
    }
}

impl From<DeviceError> for Failure {
    fn from(error: DeviceError) -> Self {
        match error {
            DeviceError::BadFlags(_) => Self::Input(error.to_string()),
            DeviceError::WrongResult(_) => Self::Check(error.to_string()),
            _ => Self::Device(error.to_string()),
        }
    }
}
