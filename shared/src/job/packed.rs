//! Hit events in compact binary, one after another, all little-endian.
//!
//! An event is its number (i64) and its hit count (u32). Each hit is then a tube id (u16), an isochrone
//! (f32, NaN for none) and a particle (i64, the least i64 for none).

use std::io::{self, BufRead};

use bytemuck::{Pod, Zeroable};

use crate::stt::{Hit, HitEvent, Particle, TubeId};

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

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct PackedParticle {
    id: i64,
    momentum: [f32; 3],
}

/// In an event's hit count, between a page and its workers only: a count (u32) of particles and their
/// momenta follow the hits.
const HAS_MOMENTA: u32 = 1 << 31;

pub fn write(event: &HitEvent, bytes: &mut Vec<u8>) {
    write_hits(event, 0, bytes);
}

pub(super) fn write_with_momenta(event: &HitEvent, bytes: &mut Vec<u8>) {
    write_hits(event, HAS_MOMENTA, bytes);
    bytes.extend((event.particles.len() as u32).to_le_bytes());
    append(&event.particles, bytes, |&Particle { id, momentum }| PackedParticle { id, momentum });
}

fn write_hits(event: &HitEvent, flags: u32, bytes: &mut Vec<u8>) {
    bytes.extend(bytemuck::bytes_of(&Head { number: event.number, hits: event.hits.len() as u32 | flags }));
    append(&event.hits, bytes, |hit| PackedHit {
        tube: hit.tube.get(),
        isochrone: hit.isochrone.unwrap_or(f32::NAN),
        particle: hit.particle.unwrap_or(NO_PARTICLE),
    });
}

fn append<T, P: Pod>(items: &[T], bytes: &mut Vec<u8>, pack: impl Fn(&T) -> P) {
    let start = bytes.len();
    bytes.resize(start + items.len() * size_of::<P>(), 0);
    let places = bytemuck::cast_slice_mut(&mut bytes[start..]);
    places.iter_mut().zip(items).for_each(|(place, item)| *place = pack(item));
}

/// The next event, or `None` at the end.
pub fn read(input: &mut dyn BufRead) -> io::Result<Option<HitEvent>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let Head { number, hits: count } = take(input)?;
    let packed = take_many(input, count & !HAS_MOMENTA, number)?;
    let mut hits = Vec::with_capacity(packed.len());
    for PackedHit { tube, isochrone, particle } in packed {
        hits.push(Hit {
            tube: TubeId::new(tube.into())
                .map_err(|cause| io::Error::other(format!("event {number}: {cause}")))?,
            isochrone: isochrone.is_finite().then_some(isochrone),
            particle: (particle != NO_PARTICLE).then_some(particle),
        });
    }
    let known = if count & HAS_MOMENTA == 0 { 0 } else { take(input)? };
    let particles = take_many(input, known, number)?.into_iter();
    let particles = particles.map(|PackedParticle { id, momentum }| Particle { id, momentum }).collect();
    Ok(Some(HitEvent { number, hits, particles }))
}

/// Each whole event of `bytes`, still packed, with its number.
pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = (i64, &[u8])> {
    std::iter::from_fn(move || {
        let mut rest = bytes;
        let Head { number, hits } = take(&mut rest).ok()?;
        skip::<PackedHit>(&mut rest, hits & !HAS_MOMENTA)?;
        let known = if hits & HAS_MOMENTA == 0 { 0 } else { take(&mut rest).ok()? };
        skip::<PackedParticle>(&mut rest, known)?;
        Some((number, bytes.split_off(..bytes.len() - rest.len())?))
    })
}

fn skip<T>(bytes: &mut &[u8], count: u32) -> Option<()> {
    bytes.split_off(..(count as usize).checked_mul(size_of::<T>())?).map(drop)
}

fn take<T: Pod>(input: &mut dyn BufRead) -> io::Result<T> {
    let mut value = T::zeroed();
    fill(input, bytemuck::bytes_of_mut(&mut value)).map(|()| value)
}

fn take_many<T: Pod>(input: &mut dyn BufRead, count: u32, event: i64) -> io::Result<Vec<T>> {
    if count > MAX_HITS {
        return Err(io::Error::other(format!("event {event} claims {count} hits; the limit is {MAX_HITS}")));
    }
    let mut values = bytemuck::zeroed_vec(count as usize);
    fill(input, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
}

fn fill(input: &mut dyn BufRead, bytes: &mut [u8]) -> io::Result<()> {
    input.read_exact(bytes).map_err(|cause| match cause.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("the packed events end in the middle of one"),
        _ => cause,
    })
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
        let particles = vec![Particle { id: -1, momentum: [1.0, 2.0, 3.0] }];
        let plain = HitEvent { number: -7, hits, particles: Vec::new() };
        let events = [plain.clone(), HitEvent { particles, ..plain }, HitEvent::default()];
        let mut bytes = Vec::new();
        write(&events[0], &mut bytes);
        events[1..].iter().for_each(|event| write_with_momenta(event, &mut bytes));
        let unpacked: Vec<_> = split(&bytes).map(|(_, mut one)| read(&mut one).unwrap().unwrap()).collect();
        assert_eq!(unpacked, events);
        assert!(read(&mut &bytes[..20]).unwrap_err().to_string().contains("middle"));
    }
}
