//! Hit events in compact binary, one after another, all little-endian.
//!
//! An event is its number (i64) and its hit count (u32). Each hit is then a tube id (u16), an isochrone
//! (f32, NaN for none) and a particle (i64, the least i64 for none).

use std::io::{self, BufRead};

use bytemuck::{Pod, Zeroable};

use crate::stt::{Hit, HitEvent, TubeId};

/// The most hits that one packed event may have.
pub const MAX_HITS: u32 = 1 << 20;
const NO_PARTICLE: i64 = i64::MIN;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Head {
    number: i64,
    hits: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct PackedHit {
    tube: u16,
    isochrone: f32,
    particle: i64,
}

pub fn write(event: &HitEvent, bytes: &mut Vec<u8>) {
    bytes.extend(bytemuck::bytes_of(&Head { number: event.number, hits: event.hits.len() as u32 }));
    for hit in &event.hits {
        bytes.extend(bytemuck::bytes_of(&PackedHit {
            tube: hit.tube.get(),
            isochrone: hit.isochrone.unwrap_or(f32::NAN),
            particle: hit.particle.unwrap_or(NO_PARTICLE),
        }));
    }
}

/// The next event, or `None` at the end.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<HitEvent>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let Head { number, hits } = take(input)?;
    if hits > MAX_HITS {
        return Err(io::Error::other(format!("event {number} claims {hits} hits; the limit is {MAX_HITS}")));
    }
    let hit = |_| {
        let PackedHit { tube, isochrone, particle } = take(input)?;
        Ok(Hit {
            tube: TubeId::new(tube.into())
                .map_err(|cause| io::Error::other(format!("event {number}: {cause}")))?,
            isochrone: isochrone.is_finite().then_some(isochrone),
            particle: (particle != NO_PARTICLE).then_some(particle),
        })
    };
    let hits = (0..hits).map(hit).collect::<io::Result<_>>()?;
    Ok(Some(HitEvent { number, hits, ..HitEvent::default() }))
}

/// Each whole event of `bytes`, still packed, with its number.
pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = (i64, &[u8])> {
    std::iter::from_fn(move || {
        let Head { number, hits } = take(&mut &*bytes).ok()?;
        let size = (hits as usize).checked_mul(size_of::<PackedHit>())?.checked_add(size_of::<Head>())?;
        Some((number, bytes.split_off(..size)?))
    })
}

fn take<T: Pod>(input: &mut impl BufRead) -> io::Result<T> {
    let mut value = T::zeroed();
    input.read_exact(bytemuck::bytes_of_mut(&mut value)).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("the packed events end in the middle of one"),
        _ => cause,
    })?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_survive_packing_and_a_cut_is_an_error() {
        let tube = TubeId::new(4542).unwrap();
        let hits = vec![
            Hit { tube, isochrone: Some(0.25), particle: Some(-1) },
            Hit { tube, isochrone: None, particle: None },
        ];
        let events = [HitEvent { number: -7, hits, ..HitEvent::default() }, HitEvent::default()];
        let mut bytes = Vec::new();
        events.iter().for_each(|event| write(event, &mut bytes));
        let unpacked: Vec<_> = split(&bytes).map(|(_, mut one)| read(&mut one).unwrap().unwrap()).collect();
        assert_eq!(unpacked, events);
        assert!(read(&mut &bytes[..20]).unwrap_err().to_string().contains("middle"));
    }
}
