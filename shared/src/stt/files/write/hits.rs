//! Hits with their truth, in a shape that the readers take back.

use serde::Serialize;

use super::{Column, FORMAT_VERSION, Records, Values, column, json_lines};
use crate::stt::{Hit, HitEvent, TubeId};

#[derive(Clone, Debug, Default)]
pub struct Hits(pub Vec<HitEvent>);

/// For each hit, the momentum of its particle.
fn momenta(event: &HitEvent) -> Vec<Option<[f32; 3]>> {
    let mut particles = event.particles.clone();
    particles.sort_by_key(|particle| particle.id);
    let momentum = |hit: &Hit| {
        let place = particles.binary_search_by_key(&hit.particle?, |particle| particle.id).ok()?;
        Some(particles[place].momentum)
    };
    event.hits.iter().map(momentum).collect()
}

impl Records for Hits {
    const NAME: &str = "hits";

    fn columns(&self) -> Vec<Column> {
        let hits = || self.0.iter().flat_map(|event| &event.hits);
        let momenta: Vec<_> =
            self.0.iter().flat_map(momenta).map(|known| known.unwrap_or([f32::NAN; 3])).collect();
        let momentum =
            |name, axis: usize| column(name, Values::Reals, momenta.iter().map(|momentum| momentum[axis]));
        vec![
            column(
                "event",
                Values::Events,
                self.0.iter().flat_map(|event| event.hits.iter().map(|_| event.number)),
            ),
            column("tube", Values::Small, hits().map(|hit| hit.tube.get().into())),
            column("isochrone", Values::Reals, hits().map(|hit| hit.isochrone.unwrap_or(f32::NAN))),
            column("particle_id", Values::Ids, hits().map(|hit| hit.particle)),
            momentum("px", 0),
            momentum("py", 1),
            momentum("pz", 2),
        ]
    }

    fn json_lines(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Line {
            event: i64,
            tubes: Vec<TubeId>,
            isochrones: Vec<Option<f32>>,
            particles: Vec<Option<i64>>,
            momenta: Vec<Option<[f32; 3]>>,
            format_version: u32,
        }
        json_lines(self.0.iter().map(|event| Line {
            event: event.number,
            tubes: event.hits.iter().map(|hit| hit.tube).collect(),
            isochrones: event.hits.iter().map(|hit| hit.isochrone).collect(),
            particles: event.hits.iter().map(|hit| hit.particle).collect(),
            momenta: momenta(event),
            format_version: FORMAT_VERSION,
        }))
    }
}
