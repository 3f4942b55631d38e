//! One event's readings, arranged for the finder.

use std::{ops::Range, sync::LazyLock};

use crate::stt::{
    Reading, Solved, TUBE_COUNT, TubeId,
    geometry::{self, LAYER_COUNT, TUBE_RADIUS},
    physics::isochrone_error,
};

/// A particle that spirals along a tube fires it dozens of times. Only the earliest few are kept.
const READINGS_PER_TUBE: usize = 4;
/// With no isochrone, the track is anywhere across the tube.
const TUBE_VARIANCE: f64 = TUBE_RADIUS * TUBE_RADIUS / 3.0;

const ID_LIMIT: usize = (TUBE_COUNT + 1).next_power_of_two();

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

    /// How far the wire moves to the left of a track in this direction, for each cm of z.
    pub fn tilt(&self, direction: [f64; 2]) -> f64 {
        self.slope[1] * direction[0] - self.slope[0] * direction[1]
    }

    /// The wire's possible distances to the left of the track.
    pub fn sides(&self) -> impl Iterator<Item = f64> + use<> {
        [self.isochrone, -self.isochrone].into_iter().take(1 + usize::from(self.timed))
    }
}

/// Every tube's neighbours in one array, in groups that id 0 fills up. Most tubes have one group.
struct Neighbourhoods {
    starts: Vec<u16>,
    groups: Vec<[u16; GROUP]>,
}

const GROUP: usize = 6;
static NEIGHBOURHOODS: LazyLock<Neighbourhoods> = LazyLock::new(|| {
    let (mut starts, mut groups) = (vec![0], Vec::new());
    for tube in TubeId::all() {
        let filled =
            |group: &[TubeId]| std::array::from_fn(|nth| group.get(nth).map_or(0, |near| near.get()));
        groups.extend(tube.neighbours().chunks(GROUP).map(filled));
        starts.push(groups.len() as u16);
    }
    Neighbourhoods { starts, groups }
});

#[derive(Default)]
pub struct Wires {
    /// In the order of their tubes.
    pub all: Vec<Wire>,
    neighbours: Vec<WireIndex>,
    layer_starts: [WireIndex; LAYER_COUNT + 1],
    /// By tube id. All empty between events.
    of_tube: Vec<Range<WireIndex>>,
    /// A tube id above the bits of an isochrone, which sort as the positive floats do.
    isochrones: Vec<u64>,
    tracklet_sizes: Vec<u16>,
}

impl Wires {
    pub fn load(&mut self, solved: Solved<'_>, readings: impl IntoIterator<Item = Reading>) {
        self.of_tube.resize(ID_LIMIT, 0..0);
        self.tracklet_sizes.resize(ID_LIMIT, 0);
        self.isochrones.clear();
        let timed = |Reading { tube, isochrone }| Some(key(tube) | u64::from(usable(isochrone?)?.to_bits()));
        self.isochrones.extend(readings.into_iter().filter_map(timed));
        self.isochrones.sort_unstable();
        self.isochrones.dedup();

        solved.labels().for_each(|label| self.tracklet_sizes[usize::from(label)] += 1);
        self.list_wires(solved);
        solved.labels().for_each(|label| self.tracklet_sizes[usize::from(label)] = 0);
        self.link_neighbours();
        solved.tubes.iter().for_each(|tube| self.of_tube[usize::from(tube.get())] = 0..0);
    }

    fn list_wires(&mut self, solved: Solved<'_>) {
        self.all.clear();
        self.layer_starts.fill(0);
        let (tubes, mut isochrones) = (geometry::tubes(), &self.isochrones[..]);
        for ((&id, state), hit) in solved.tubes.iter().zip(solved.states).zip(0..) {
            let tube = &tubes[id.index()];
            let slope = [0, 1].map(|axis| tube.direction[axis] / tube.direction[2]);
            let (own, later) = isochrones.split_at(
                isochrones.iter().take_while(|&&reading| reading <= key(id) | u64::from(u32::MAX)).count(),
            );
            let own = &own[own.iter().take_while(|&&reading| reading < key(id)).count()..];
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
            for isochrone in own.iter().take(READINGS_PER_TUBE).map(|&reading| f32::from_bits(reading as u32))
            {
                let variance = f64::from(isochrone_error(isochrone)).powi(2);
                self.all.push(Wire { isochrone: isochrone.into(), variance, timed: true, ..untimed });
            }
            if self.all.len() == first {
                self.all.push(untimed);
            }
            self.of_tube[usize::from(id.get())] = first as WireIndex..self.all.len() as WireIndex;
            self.layer_starts[usize::from(tube.layer) + 1] = self.all.len() as WireIndex;
        }
        (1..=LAYER_COUNT).for_each(|layer| {
            self.layer_starts[layer] = self.layer_starts[layer].max(self.layer_starts[layer - 1])
        });
    }

    fn link_neighbours(&mut self) {
        let (mut count, Neighbourhoods { starts, groups }) = (0, &*NEIGHBOURHOODS);
        let of_tube: &[_; ID_LIMIT] = self.of_tube.first_chunk().expect("`load` made room");
        for wires in self.all.chunk_by_mut(|a, b| a.tube == b.tube) {
            let (first, tube) = (count, wires[0].tube.index());
            for group in &groups[starts[tube].into()..starts[tube + 1].into()] {
                if self.neighbours.len() < count + GROUP * READINGS_PER_TUBE {
                    self.neighbours.resize(2 * count + GROUP * READINGS_PER_TUBE, 0);
                }
                // Writing the most that a tube can have, and keeping what it has, needs no branch.
                for Range { start, end } in group.iter().map(|&id| &of_tube[usize::from(id) % ID_LIMIT]) {
                    let readings: [_; READINGS_PER_TUBE] =
                        std::array::from_fn(|nth| start + nth as WireIndex);
                    self.neighbours[count..count + READINGS_PER_TUBE].copy_from_slice(&readings);
                    count += usize::from(end - start);
                }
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

fn key(tube: TubeId) -> u64 {
    u64::from(tube.get()) << 32
}

/// Smearing can push an isochrone a little outside its tube. Any further out, it tells nothing.
fn usable(isochrone: f32) -> Option<f32> {
    let radius = TUBE_RADIUS as f32;
    (-0.1..radius + 0.1).contains(&isochrone).then(|| isochrone.abs().min(radius))
}
