//! The automaton on one CPU thread.
//!
//! A flood fill spends its time on mispredicted branches. Here an event is a few straight passes
//! over its hits and over its edges, the pairs of fired neighbours. Where a pass keeps only some
//! items, it writes every one and counts those it keeps, which needs no branch.

use std::{hint::select_unpredictable, sync::LazyLock};

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};

use super::{Events, HitState, TUBE_COUNT, TubeId};

/// Arrays have a place for every `u16`, so that no index needs checking. Few of their pages are touched.
const PLACES: usize = 1 << 16;
/// A count of fired neighbours that starts here reaches [`AMBIGUOUS`] at the third.
const NO_NEIGHBOURS: u8 = AMBIGUOUS - 3;
const AMBIGUOUS: u8 = 0x80;

/// The neighbours of a tube that have lower ids, as two 64-bit windows on the bitmap of fired tubes:
/// usually one on the layer below, and one on the tube's own. Each edge is so found once.
#[derive(Clone, Copy, Default)]
struct LowerNeighbours {
    masks: [u64; 2],
    first_bytes: [u16; 2],
}

static LOWER_NEIGHBOURS: LazyLock<Vec<LowerNeighbours>> =
    LazyLock::new(|| TubeId::all().map(LowerNeighbours::of).collect());

impl LowerNeighbours {
    fn of(tube: TubeId) -> Self {
        let mut lower: Vec<_> =
            tube.neighbours().iter().filter(|&&near| near < tube).map(|near| near.get()).collect();
        let mut windows = Self::default();
        for (mask, first_byte) in windows.masks.iter_mut().zip(&mut windows.first_bytes) {
            *first_byte = lower.iter().min().map_or(0, |lowest| lowest / 8);
            let first = 8 * *first_byte;
            *mask = lower.extract_if(.., |&mut id| id < first + 64).map(|id| 1 << (id - first)).sum();
        }
        assert!(lower.is_empty(), "two windows hold the lower neighbours of tube {tube}");
        windows
    }
}

/// Two fired neighbours: the higher id, then the lower. The whole detector has under 2^16 of them.
type Edge = [u16; 2];

/// One allocation, so that one register reaches every array.
#[derive(Clone, Copy)]
struct Scratch {
    /// A bit for each tube id, and room to load a window at any byte.
    fired: [u8; PLACES + size_of::<u64>()],
    /// By tube id: a lower tube of the same tracklet or cluster, or the tube itself.
    parents: [u16; PLACES],
    /// By tube id: counted from [`NO_NEIGHBOURS`].
    degrees: [u8; PLACES],
    /// By tube id.
    hit_of: [u16; PLACES],
    edges: [Edge; PLACES],
    merges: [Edge; PLACES],
}

// SAFETY: every field is an array of integers.
unsafe impl Zeroable for Scratch {}

/// Holds the scratch space of one thread. Keep it between batches.
pub struct Solver {
    scratch: Box<Scratch>,
}

impl Default for Solver {
    fn default() -> Self {
        Self { scratch: bytemuck::zeroed_box() }
    }
}

impl Solver {
    /// Fills `states`, which has one place for each hit of `events`.
    pub fn solve(&mut self, events: Events<'_>, states: &mut [HitState]) {
        // No vectors here: the dispatch is for the bit instructions that come with them.
        dispatch!(Level::new(), _ => self.scratch.solve(events, states));
    }
}

/// Writes the edge after the `count` kept so far, and counts it if it is to be kept.
#[inline(always)]
fn push_if(keep: bool, edge: Edge, list: &mut [Edge; PLACES], count: &mut usize) {
    list[*count % PLACES] = edge;
    *count += usize::from(keep);
}

impl Scratch {
    #[inline(always)]
    fn solve(&mut self, events: Events<'_>, states: &mut [HitState]) {
        let lower_neighbours = LOWER_NEIGHBOURS.first_chunk().expect("every tube has its windows");
        for (index, tubes) in events.iter().enumerate() {
            self.mark(tubes);
            let edges = self.list_edges(tubes, lower_neighbours);
            for &id in self.edges[..edges].as_flattened() {
                self.degrees[usize::from(id)] += 1;
            }
            let unequal = self.hand_labels_up(edges);
            let touches = self.merge(unequal);
            self.write(tubes, touches, &mut states[events.span(index)]);
        }
    }

    #[inline(always)]
    fn mark(&mut self, tubes: &[TubeId]) {
        self.fired[..=TUBE_COUNT / 8].fill(0);
        for (hit, tube) in tubes.iter().enumerate() {
            let id = usize::from(tube.get());
            self.fired[id / 8] |= 1 << (id % 8);
            (self.parents[id], self.degrees[id], self.hit_of[id]) = (tube.get(), NO_NEIGHBOURS, hit as u16);
        }
    }

    /// Lists the edges in ascending order of their higher id, and returns how many there are.
    #[inline(always)]
    fn list_edges(&mut self, tubes: &[TubeId], lower_neighbours: &[LowerNeighbours; TUBE_COUNT]) -> usize {
        let mut count = 0;
        for tube in tubes {
            let LowerNeighbours { masks, first_bytes } = &lower_neighbours[tube.index()];
            let [mut below, mut beside] = [0, 1].map(|window| {
                let bytes = self.fired[first_bytes[window].into()..].first_chunk().expect("there is room");
                u64::from_le_bytes(*bytes) & masks[window]
            });
            let mut take = |bits: &mut u64, first_byte: u16| {
                let lowest = 8 * u32::from(first_byte) + bits.trailing_zeros();
                push_if(*bits != 0, [tube.get(), lowest as u16], &mut self.edges, &mut count);
                *bits &= bits.wrapping_sub(1);
            };
            loop {
                take(&mut below, first_bytes[0]);
                take(&mut below, first_bytes[0]);
                take(&mut beside, first_bytes[1]);
                if below | beside == 0 {
                    break;
                }
            }
        }
        count
    }

    #[inline(always)]
    fn alike(&self, [high, low]: Edge) -> bool {
        (self.degrees[usize::from(high)] ^ self.degrees[usize::from(low)]) & AMBIGUOUS == 0
    }

    /// Gives each tube the label of its first neighbour of the same kind. That settles most edges;
    /// those whose labels still differ stay in the list, and are counted.
    #[inline(always)]
    fn hand_labels_up(&mut self, edges: usize) -> usize {
        let mut unequal = 0;
        for edge in 0..edges {
            let edge @ [high, low] = self.edges[edge % PLACES];
            let (own, offered) = (self.parents[usize::from(high)], self.parents[usize::from(low)]);
            let label =
                select_unpredictable(self.alike(edge), select_unpredictable(own == high, offered, own), own);
            self.parents[usize::from(high)] = label;
            push_if(label != offered, edge, &mut self.edges, &mut unequal);
        }
        unequal
    }

    /// Unites the labels across the edges between tubes of one kind. The edges where a tracklet
    /// touches a cluster stay in the list, and are counted.
    #[inline(always)]
    fn merge(&mut self, unequal: usize) -> usize {
        let (mut merges, mut touches) = (0, 0);
        for edge in 0..unequal {
            let edge = self.edges[edge % PLACES];
            let alike = self.alike(edge);
            push_if(alike, edge, &mut self.merges, &mut merges);
            push_if(!alike, edge, &mut self.edges, &mut touches);
        }
        for edge in 0..merges {
            let [high, low] = self.merges[edge % PLACES];
            let (a, b) = (self.root(high), self.root(low));
            self.parents[usize::from(a.max(b))] = a.min(b);
        }
        touches
    }

    #[inline(always)]
    fn root(&mut self, mut id: u16) -> u16 {
        loop {
            let above = self.parents[usize::from(self.parents[usize::from(id)])];
            self.parents[usize::from(id)] = above;
            if self.parents[usize::from(above)] == above {
                return above;
            }
            id = above;
        }
    }

    #[inline(always)]
    fn write(&mut self, tubes: &[TubeId], touches: usize, states: &mut [HitState]) {
        // Tubes ascend, so each one's parent already points at the root.
        for (tube, state) in tubes.iter().zip(&mut *states) {
            let id = usize::from(tube.get());
            let label = self.parents[usize::from(self.parents[id])];
            self.parents[id] = label;
            *state = HitState(u32::from(label) | (u32::from(self.degrees[id] & AMBIGUOUS) << 8));
        }
        for &[high, low] in &self.edges[..touches] {
            let low_is_plain = self.degrees[usize::from(low)] < AMBIGUOUS;
            let plain = select_unpredictable(low_is_plain, low, high);
            let state = &mut states[usize::from(self.hit_of[usize::from(plain)])];
            let clusters = [(state.0 >> 16) as u16, self.parents[usize::from(plain ^ high ^ low)]];
            *state = HitState::in_tracklet(self.parents[usize::from(plain)], clusters);
        }
    }
}
