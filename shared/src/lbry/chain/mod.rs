//! Verifies a chain of headers as a stream: genesis, links, retarget, median time and proof of work.

mod checker;
mod network;
mod parts;
mod report;
#[cfg(test)]
mod tests;

use std::{io::Read, ops::ControlFlow};

use checker::{Checker, Ending};
pub use network::{Network, UnknownNetwork};
pub use parts::Part;
use report::Fault;
pub use report::{Gap, Report, Rule, Status, Unchecked};

use super::{
    Digest, Header,
    files::{HeaderReader, ReadError},
};
use crate::backend::{DeviceError, Runner};

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Device(#[from] DeviceError),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct VerifyJob {
    pub network: Network,
    /// The height of the first header. Without one, the height that the file states, or else 0.
    pub start_height: Option<u32>,
}

impl VerifyJob {
    /// Reads `input` to its end or its first fault. After each batch `progress` is told how many
    /// records are done, and may cancel.
    pub async fn run(
        &self,
        input: impl Read,
        runner: &mut Runner<Digest>,
        mut progress: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Report, VerifyError> {
        let mut reader = HeaderReader::new(input)?;
        let mut more = reader.advance();
        let start = self.start_height.or(reader.first_height()).unwrap_or(0);
        let mut checker = Checker::new(self.network, start);
        let mut carry_on = |checker: &Checker| {
            progress(checker.height() - u64::from(start)).map_break(|()| Ending::Cancelled)
        };
        let ending = loop {
            match more {
                Ok(true) => {}
                Ok(false) => break Ending::Whole,
                Err(ReadError::Truncated(detail)) => {
                    break Ending::Truncated(detail);
                }
                Err(error) => return Err(error.into()),
            }
            if let Some(ending) = check_chunk(reader.chunk(), &mut checker, runner, &mut carry_on).await? {
                break ending;
            }
            more = reader.advance();
        };
        Ok(checker.finish(ending))
    }
}

/// Gives an ending if the chunk has one. Missing headers are not hashed.
async fn check_chunk(
    mut rest: &[Header],
    checker: &mut Checker,
    runner: &mut Runner<Digest>,
    carry_on: &mut impl FnMut(&Checker) -> ControlFlow<Ending>,
) -> Result<Option<Ending>, DeviceError> {
    let is_missing = |header: &Header| header.bits == 0 && *header == Header::default();
    let mut ending = None;
    while let (Some(first), None) = (rest.first(), &ending) {
        let missing = is_missing(first);
        let length = rest.iter().position(|header| is_missing(header) != missing).unwrap_or(rest.len());
        if missing {
            checker.skip(length as u64);
            ending = carry_on(checker).break_value();
        } else {
            let check = |headers, digests: &[_]| {
                ending = match checker.check(headers, digests) {
                    Ok(()) => carry_on(checker).break_value(),
                    Err(fault) => Some(Ending::Fault(fault)),
                };
                if ending.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            runner.stream(&rest[..length], check).await?;
        }
        rest = &rest[length..];
    }
    Ok(ending)
}
