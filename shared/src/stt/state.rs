//! The automaton's output: one word a hit.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::{Pod, Zeroable};

use super::{Events, TubeId};

/// All that the automaton says about one fired tube. Every back end gives the same bits.
///
/// A plain tube has at most two fired neighbours, so it touches at most two clusters, and if it
/// touches two it is a whole tracklet, labelled by itself. So two ids a tube hold every multistate:
///
/// | Tube | Bits 0 to 12 | Flag | Bits 16 to 28 |
/// |---|---|---|---|
/// | Ambiguous | Its cluster | [`Self::AMBIGUOUS`] | 0 |
/// | Plain | Its tracklet | | The cluster that it touches, or 0 |
/// | Plain, between two different clusters | The lower cluster | [`Self::BRIDGE`] | The higher cluster |
///
/// Zero is no valid state, which exposes output that a kernel never wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct HitState(pub u32);

impl HitState {
    pub const AMBIGUOUS: u32 = 1 << 15;
    pub const BRIDGE: u32 = 1 << 14;
    const ID_MASK: u32 = (1 << 13) - 1;

    #[inline]
    pub fn in_cluster(cluster: u16) -> Self {
        Self(u32::from(cluster) | Self::AMBIGUOUS)
    }

    /// `clusters` are the labels of the tube's ambiguous neighbours, with 0 for none.
    #[inline]
    pub fn in_tracklet(tracklet: u16, clusters: [u16; 2]) -> Self {
        let (low, high) = (clusters[0].min(clusters[1]), clusters[0].max(clusters[1]));
        let rest = if low != 0 && low != high { u32::from(low) | Self::BRIDGE } else { tracklet.into() };
        Self(u32::from(high) << 16 | rest)
    }

    #[inline]
    pub fn is_ambiguous(self) -> bool {
        self.0 & Self::AMBIGUOUS != 0
    }

    /// The smallest tube id of the tracklet or cluster that `tube`, whose state this is, belongs to.
    #[inline]
    pub fn label(self, tube: TubeId) -> u16 {
        if self.0 & Self::BRIDGE == 0 { (self.0 & Self::ID_MASK) as u16 } else { tube.get() }
    }

    /// The labels of the clusters that a plain tube touches, ascending.
    #[inline]
    pub fn clusters(self) -> impl Iterator<Item = u16> {
        let low = if self.0 & Self::BRIDGE == 0 { 0 } else { self.0 & Self::ID_MASK };
        [low as u16, (self.0 >> 16) as u16].into_iter().filter(|&label| label != 0)
    }
}

/// One event with the automaton's answer.
#[derive(Clone, Copy, Debug)]
pub struct Solved<'a> {
    pub tubes: &'a [TubeId],
    pub states: &'a [HitState],
}

impl<'a> Solved<'a> {
    /// Pairs each of the events with its part of the batch's output.
    pub fn each(events: Events<'a>, states: &'a [HitState]) -> impl ExactSizeIterator<Item = Self> {
        (0..events.len())
            .map(move |event| Self { tubes: events.event(event), states: &states[events.span(event)] })
    }

    pub fn labels(self) -> impl ExactSizeIterator<Item = u16> + 'a {
        self.tubes.iter().zip(self.states).map(|(&tube, state)| state.label(tube))
    }

    /// Each cluster's label, with the tracklets that touch it: the multistates.
    pub fn clusters(self) -> BTreeMap<u16, BTreeSet<u16>> {
        let (mut links, mut clusters) = (Vec::new(), BTreeMap::<u16, BTreeSet<u16>>::new());
        self.list_links(&mut links);
        for link in links {
            clusters.entry((link >> 16) as u16).or_default().extend(Some(link as u16).filter(|&id| id != 0));
        }
        clusters
    }

    /// The multistates without allocations, ascending: each cluster's label in the high half of a word,
    /// first over 0 and then over each tracklet that touches it.
    pub(super) fn list_links(self, links: &mut Vec<u32>) {
        links.clear();
        for ((label, tube), state) in self.labels().zip(self.tubes).zip(self.states) {
            if state.is_ambiguous() & (label == tube.get()) {
                links.push(u32::from(label) << 16);
            }
            state.clusters().for_each(|cluster| links.push(u32::from(cluster) << 16 | u32::from(label)));
        }
        links.sort_unstable();
        links.dedup();
    }
}
