//! Events as a detector or a simulation records them, before sorting.

use super::TubeId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub tube: TubeId,
    /// The track's distance from the wire, in cm.
    pub isochrone: Option<f32>,
    /// Truth: the particle that fired the tube.
    pub particle: Option<i64>,
}

/// Truth about one particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    pub id: i64,
    /// In GeV/c.
    pub momentum: [f32; 3],
}

/// One event's hits, in any order and with repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HitEvent {
    /// The event's number in the user's file.
    pub number: i64,
    pub hits: Vec<Hit>,
    /// The particles whose true momentum is known.
    pub particles: Vec<Particle>,
}

impl HitEvent {
    /// Lists each particle once, by id, with the first momentum that was given for it.
    pub(crate) fn keep_first_momenta(&mut self) {
        self.particles.sort_by_key(|particle| particle.id);
        self.particles.dedup_by_key(|particle| particle.id);
    }

    /// The hits without their truth.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.hits.iter().map(|hit| Reading { tube: hit.tube, isochrone: hit.isochrone })
    }
}

/// What the detector itself knows of a hit, and so all that the track finder is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub tube: TubeId,
    /// The track's distance from the wire, in cm.
    pub isochrone: Option<f32>,
}
