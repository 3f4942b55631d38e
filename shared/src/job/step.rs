//! The steps into which a page cuts a job. A tab's workers share no memory, so each one takes a part.
//!
//! The server has threads instead, and takes no steps.

use std::{io::Read, ops::Range};

use serde::{Deserialize, Serialize};

use super::{
    Event, Executor, Fault, Host, Process, Results, hit_file, packed, results::fired, solve::unpack,
};
use crate::{
    lbry::chain,
    stt::{HitState, simulate},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Like the job, and with the particles' momenta. Each `Data` is a part.
    Read,
    /// Gives a part of packed events.
    Simulate { options: simulate::Options, numbers: Range<u64> },
    /// The body is so many states, if another device has solved the part, and then the part.
    /// Gives what [`Results::from_data`] takes.
    Finish { job: Process, states: Option<usize> },
    /// The body is the part's bytes. Gives a `Verdict`.
    Verify(chain::Part),
}

impl Step {
    pub(super) async fn run(&self, executor: &mut Executor, host: &impl Host) -> Result<(), Fault> {
        match *self {
            Self::Read => hit_file::pack(host, None, true),
            Self::Simulate { options, ref numbers } => {
                host.send(Event::Data(simulated(&options, numbers.clone())))
            }
            Self::Finish { job, states: given } => {
                let mut body = host.body().map_err(Fault::input)?;
                let mut states = vec![HitState::default(); given.unwrap_or(0)];
                body.read_exact(bytemuck::cast_slice_mut(&mut states)).map_err(Fault::input)?;
                let events = unpack(&mut body, usize::MAX)?;
                let fired = fired(&events);
                if given.is_none() {
                    states = executor.automaton(host).await?.collect(fired.events()).await?;
                }
                let Results { rows, quality } = job.results(&events, fired, states);
                host.send(Event::Data(rows))?;
                host.send(Event::Data(serde_json::to_vec(&quality).expect("a score has only whole keys")))
            }
            Self::Verify(ref part) => {
                let mut bytes = Vec::with_capacity(host.body_size() as usize);
                host.body().and_then(|mut body| body.read_to_end(&mut bytes)).map_err(Fault::input)?;
                let report = part.verify(&bytes, executor.digest(host).await?).await?;
                host.send(Event::Verdict(report.into()))
            }
        }
    }
}

fn simulated(options: &simulate::Options, numbers: Range<u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    numbers.for_each(|number| packed::write_with_momenta(&simulate::simulate(options, number), &mut bytes));
    bytes
}

impl Results {
    /// From the `Data` of [`Step::Finish`].
    #[inline]
    pub fn from_data(data: Vec<Vec<u8>>) -> Option<Self> {
        let [rows, quality] = data.try_into().ok()?;
        Some(Self { rows, quality: serde_json::from_slice(&quality).ok()? })
    }
}
