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

/// Two fired neighbours: the higher id in the upper half, the lower id in the lower half.
/// The whole detector has under 2^16 of them.
type Edge = u32;

/// In the lower half, a lower tube of the same tracklet or cluster, or the tube itself. In the upper
/// half, a count of fired neighbours that starts so as to reach [`AMBIGUOUS`] at the third.
type Cell = u32;
const AMBIGUOUS: Cell = 1 << 31;
const ONE_NEIGHBOUR: Cell = 1 << 16;
const NO_NEIGHBOURS: Cell = AMBIGUOUS - 3 * ONE_NEIGHBOUR;

/// The id in the lower half of a word, as an index.
#[inline(always)]
fn low(word: u32) -> usize {
    usize::from(word as u16)
}

#[inline(always)]
fn high(edge: Edge) -> usize {
    (edge >> 16) as usize
}

/// The neighbours of a tube that have lower ids, as two 64-bit windows on the bitmap of fired tubes:
/// usually one on the layer below, and one on the tube's own. Each edge is so found once.
#[derive(Clone, Copy, Default)]
struct LowerNeighbours {
    masks: [u64; 2],
    /// The edge to each window's first bit, which starts a byte.
    firsts: [Edge; 2],
}

static LOWER_NEIGHBOURS: LazyLock<Vec<LowerNeighbours>> =
    LazyLock::new(|| TubeId::all().map(LowerNeighbours::of).collect());

impl LowerNeighbours {
    fn of(tube: TubeId) -> Self {
        let mut lower: Vec<_> =
            tube.neighbours().iter().filter(|&&near| near < tube).map(|near| near.get()).collect();
        let mut windows = Self::default();
        for (mask, edge) in windows.masks.iter_mut().zip(&mut windows.firsts) {
            let first = lower.iter().min().map_or(0, |lowest| lowest / 8 * 8);
            *edge = u32::from(tube.get()) << 16 | u32::from(first);
            *mask = lower.extract_if(.., |&mut id| id < first + 64).map(|id| 1 << (id - first)).sum();
        }
        assert!(lower.is_empty(), "two windows hold the lower neighbours of tube {tube}");
        windows
    }
}

/// One allocation, so that one register reaches every array.
#[derive(Clone, Copy, Zeroable)]
struct Scratch {
    /// A bit for each tube id, and room to load a window at any byte.
    fired: [u8; PLACES / 8 + size_of::<u64>()],
    /// By tube id.
    cells: [Cell; PLACES],
    hit_of: [u16; PLACES],
    edges: [Edge; PLACES],
    merges: [Edge; PLACES],
}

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
            for &edge in &self.edges[..edges] {
                self.cells[high(edge)] += ONE_NEIGHBOUR;
                self.cells[low(edge)] += ONE_NEIGHBOUR;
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
            self.fired[id / 8] |= (1_u32 << (id % 8)) as u8;
            (self.cells[id], self.hit_of[id]) = (NO_NEIGHBOURS | id as u32, hit as u16);
        }
    }

    /// Lists the edges in ascending order of their higher id, and returns how many there are.
    #[inline(always)]
    fn list_edges(&mut self, tubes: &[TubeId], lower_neighbours: &[LowerNeighbours; TUBE_COUNT]) -> usize {
        let mut count = 0;
        for tube in tubes {
            let LowerNeighbours { masks, firsts } = lower_neighbours[tube.index()];
            let [mut below, mut beside] = [0, 1].map(|window| {
                let bytes = self.fired[low(firsts[window]) / 8..].first_chunk().expect("there is room");
                u64::from_le_bytes(*bytes) & masks[window]
            });
            let mut take = |bits: &mut u64, first: Edge| {
                push_if(*bits != 0, first + bits.trailing_zeros(), &mut self.edges, &mut count);
                *bits &= bits.wrapping_sub(1);
            };
            loop {
                take(&mut below, firsts[0]);
                take(&mut below, firsts[0]);
                take(&mut beside, firsts[1]);
                if below | beside == 0 {
                    break;
                }
            }
        }
        count
    }

    /// Gives each tube the cell of its first neighbour of the same kind. That settles most edges;
    /// those whose cells still differ stay in the list, and are counted.
    #[inline(always)]
    fn hand_labels_up(&mut self, edges: usize) -> usize {
        let mut unequal = 0;
        for edge in 0..edges {
            let edge = self.edges[edge % PLACES];
            let (own, offered) = (self.cells[high(edge)], self.cells[low(edge)]);
            // Zero if the tube is still its own label, and of the neighbour's kind.
            let objection = ((own ^ offered) & AMBIGUOUS) | (low(own) ^ high(edge)) as u32;
            let cell = select_unpredictable(objection == 0, offered, own);
            self.cells[high(edge)] = cell;
            push_if(cell != offered, edge, &mut self.edges, &mut unequal);
        }
        unequal
    }

    /// Unites the labels across the edges between tubes of one kind. The edges where a tracklet
    /// touches a cluster stay in the list, with the plain tube in the upper half, and are counted.
    #[inline(always)]
    fn merge(&mut self, unequal: usize) -> usize {
        let (mut merges, mut touches) = (0, 0);
        for edge in 0..unequal {
            let edge = self.edges[edge % PLACES];
            let (upper, lower) = (self.cells[high(edge)], self.cells[low(edge)]);
            let alike = (upper ^ lower) & AMBIGUOUS == 0;
            push_if(alike, edge, &mut self.merges, &mut merges);
            push_if(!alike, edge.rotate_left(16 * (upper / AMBIGUOUS)), &mut self.edges, &mut touches);
        }
        for edge in 0..merges {
            let edge = self.merges[edge % PLACES];
            let (a, b) = (self.root(high(edge)), self.root(low(edge)));
            let (kept, joined) = select_unpredictable(low(a) < low(b), (a, b), (b, a));
            self.cells[low(joined)] = kept;
        }
        touches
    }

    #[inline(always)]
    fn root(&mut self, mut id: usize) -> Cell {
        loop {
            let above = self.cells[low(self.cells[id])];
            self.cells[id] = above;
            if self.cells[low(above)] == above {
                return above;
            }
            id = low(above);
        }
    }

    #[inline(always)]
    fn write(&mut self, tubes: &[TubeId], touches: usize, states: &mut [HitState]) {
        // Tubes ascend, so each one's parent already points at the root.
        for (tube, state) in tubes.iter().zip(&mut *states) {
            let id = usize::from(tube.get());
            let root = self.cells[low(self.cells[id])];
            self.cells[id] = root;
            *state = HitState(low(root) as u32 | (root / AMBIGUOUS * HitState::AMBIGUOUS));
        }
        for &edge in &self.edges[..touches] {
            let state = &mut states[usize::from(self.hit_of[high(edge)])];
            let clusters = [(state.0 >> 16) as u16, self.cells[low(edge)] as u16];
            *state = HitState::in_tracklet(self.cells[high(edge)] as u16, clusters);
        }
    }
}
