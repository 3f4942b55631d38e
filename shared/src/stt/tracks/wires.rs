//! One event's readings, arranged for the finder.

use std::ops::Range;

use crate::stt::{
    Reading, Solved, TUBE_COUNT, TubeId,
    geometry::{self, LAYER_COUNT, TUBE_RADIUS},
    physics::isochrone_error,
};

/// A particle that spirals along a tube fires it dozens of times. Only the earliest few are kept.
const READINGS_PER_TUBE: usize = 4;
/// With no isochrone, the track is anywhere across the tube.
const TUBE_VARIANCE: f64 = TUBE_RADIUS * TUBE_RADIUS / 3.0;

/// A place in [`Wires::all`]. Four readings of every tube stay under 2^15.
pub type WireIndex = u16;

/// One reading, with its wire's geometry.
#[derive(Clone, Copy, Debug)]
pub struct Wire {
    pub tube: TubeId,
    /// x and y where z is 0, and their change with z.
    pub origin: [f64; 2],
    pub slope: [f64; 2],
    pub z_range: [f32; 2],
    /// 0 where there is none.
    pub isochrone: f64,
    pub variance: f64,
    pub timed: bool,
    pub skewed: bool,
    /// The size of the tube's tracklet, or 0 in a cluster.
    pub tracklet_size: u16,
    /// The tube's place among the event's fired tubes.
    pub hit: u16,
    /// How many different isochrones the tube has.
    pub firings: u16,
    neighbours: [u32; 2],
}

impl Wire {
    pub fn at(&self, z: f64) -> [f64; 2] {
        [self.origin[0] + self.slope[0] * z, self.origin[1] + self.slope[1] * z]
    }

    /// The wire's possible distances to the left of the track.
    pub fn sides(&self) -> impl Iterator<Item = f64> + use<> {
        [self.isochrone, -self.isochrone].into_iter().take(1 + usize::from(self.timed))
    }
}

#[derive(Default)]
pub struct Wires {
    /// In the order of their tubes.
    pub all: Vec<Wire>,
    neighbours: Vec<WireIndex>,
    layer_starts: [WireIndex; LAYER_COUNT + 1],
    /// By tube index. All empty between events.
    of_tube: Vec<Range<WireIndex>>,
    isochrones: Vec<(TubeId, u32)>,
    tracklet_sizes: Vec<u16>,
}

impl Wires {
    pub fn load(&mut self, solved: Solved<'_>, readings: impl IntoIterator<Item = Reading>) {
        self.of_tube.resize(TUBE_COUNT, 0..0);
        self.tracklet_sizes.resize(1 << 13, 0);
        self.isochrones.clear();
        // The bits of positive floats sort as the floats do.
        let timed = |Reading { tube, isochrone }| Some((tube, usable(isochrone?)?.to_bits()));
        self.isochrones.extend(readings.into_iter().filter_map(timed));
        self.isochrones.sort_unstable_by_key(|&(tube, bits)| u64::from(tube.get()) << 32 | u64::from(bits));
        self.isochrones.dedup();

        solved.labels().for_each(|label| self.tracklet_sizes[usize::from(label)] += 1);
        self.list_wires(solved);
        solved.labels().for_each(|label| self.tracklet_sizes[usize::from(label)] = 0);
        self.link_neighbours();
        solved.tubes.iter().for_each(|tube| self.of_tube[tube.index()] = 0..0);
    }

    fn list_wires(&mut self, solved: Solved<'_>) {
        self.all.clear();
        self.layer_starts.fill(0);
        let (tubes, mut isochrones) = (geometry::tubes(), &self.isochrones[..]);
        for ((&id, state), hit) in solved.tubes.iter().zip(solved.states).zip(0..) {
            let tube = &tubes[id.index()];
            let slope = [0, 1].map(|axis| tube.direction[axis] / tube.direction[2]);
            let (own, later) =
                isochrones.split_at(isochrones.iter().take_while(|reading| reading.0 <= id).count());
            let own = &own[own.iter().take_while(|reading| reading.0 < id).count()..];
            isochrones = later;
            let untimed = Wire {
                firings: own.len().min(u16::MAX.into()) as u16,
                tube: id,
                origin: [0, 1].map(|axis| tube.centre[axis] - slope[axis] * tube.centre[2]),
                slope,
                z_range: [-tube.half_length, tube.half_length].map(|along| (tube.centre[2] + along) as f32),
                isochrone: 0.0,
                variance: TUBE_VARIANCE,
                timed: false,
                skewed: tube.skewed,
                tracklet_size: if state.is_ambiguous() {
                    0
                } else {
                    self.tracklet_sizes[usize::from(state.label(id))]
                },
                hit,
                neighbours: [0; 2],
            };
            let first = self.all.len();
            for isochrone in own.iter().take(READINGS_PER_TUBE).map(|reading| f32::from_bits(reading.1)) {
                let variance = f64::from(isochrone_error(isochrone)).powi(2);
                self.all.push(Wire { isochrone: isochrone.into(), variance, timed: true, ..untimed });
            }
            if self.all.len() == first {
                self.all.push(untimed);
            }
            self.of_tube[id.index()] = first as WireIndex..self.all.len() as WireIndex;
            self.layer_starts[usize::from(tube.layer) + 1] = self.all.len() as WireIndex;
        }
        (1..=LAYER_COUNT).for_each(|layer| {
            self.layer_starts[layer] = self.layer_starts[layer].max(self.layer_starts[layer - 1])
        });
    }

    fn link_neighbours(&mut self) {
        let mut count = 0;
        for wires in self.all.chunk_by_mut(|a, b| a.tube == b.tube) {
            let (first, near) = (count, wires[0].tube.neighbours());
            if self.neighbours.len() < count + READINGS_PER_TUBE * near.len() {
                self.neighbours.resize(2 * count + READINGS_PER_TUBE * near.len(), 0);
            }
            // Writing the most that a tube can have, and keeping what it has, needs no branch.
            for Range { start, end } in near.iter().map(|tube| &self.of_tube[tube.index()]) {
                let readings: [_; READINGS_PER_TUBE] = std::array::from_fn(|nth| start + nth as WireIndex);
                self.neighbours[count..][..READINGS_PER_TUBE].copy_from_slice(&readings);
                count += usize::from(end - start);
            }
            wires.iter_mut().for_each(|wire| wire.neighbours = [first as u32, count as u32]);
        }
    }

    /// The readings of the tubes next to this one's.
    pub fn neighbours(&self, wire: WireIndex) -> &[WireIndex] {
        let [first, end] = self[wire].neighbours;
        &self.neighbours[first as usize..end as usize]
    }

    pub fn in_layers(&self, layers: Range<usize>) -> Range<WireIndex> {
        self.layer_starts[layers.start.min(LAYER_COUNT)]..self.layer_starts[layers.end.min(LAYER_COUNT)]
    }
}

impl std::ops::Index<WireIndex> for Wires {
    type Output = Wire;

    fn index(&self, wire: WireIndex) -> &Wire {
        &self.all[usize::from(wire)]
    }
}

/// Smearing can push an isochrone a little outside its tube. Any further out, it tells nothing.
fn usable(isochrone: f32) -> Option<f32> {
    let radius = TUBE_RADIUS as f32;
    (-0.1..radius + 0.1).contains(&isochrone).then(|| isochrone.abs().min(radius))
}
