//! Packed events through the automaton.

use std::io::BufRead;

use super::{Event, Fault, Host, packed, results};
use crate::{
    backend::Runner,
    stt::{Automaton, HitEvent, tracks::Options},
};

/// Packed hits that are taken at a time.
const BATCH_HITS: usize = 1 << 17;

/// The next events, until they have `enough` hits.
pub fn unpack(input: &mut dyn BufRead, enough: usize) -> Result<Vec<HitEvent>, Fault> {
    let (mut events, mut size) = (Vec::new(), 0);
    while size < enough
        && let Some(event) = packed::read(input).map_err(Fault::input)?
    {
        size += event.hits.len() + 1;
        events.push(event);
    }
    Ok(events)
}

/// Sends the states of the body's packed events, and each one's tracks if asked.
pub async fn run(
    tracks: Option<Options>,
    runner: &mut Runner<Automaton>,
    host: &impl Host,
) -> Result<(), Fault> {
    let mut body = host.body().map_err(Fault::input)?;
    loop {
        let events = unpack(&mut body, BATCH_HITS)?;
        if events.is_empty() {
            return Ok(());
        }
        let fired = results::fired(&events);
        let states = runner.collect(fired.events()).await?;
        host.send(Event::Data(bytemuck::cast_slice(&states).to_vec()))?;
        if let Some(options) = tracks {
            let runs = results::find_tracks(options, &events, (&fired, &states), |_, tracks| tracks);
            runs.into_iter().flatten().try_for_each(|found| host.send(Event::Tracks(found)))?;
        }
    }
}
