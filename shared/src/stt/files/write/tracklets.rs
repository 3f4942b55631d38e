//! The automaton's result.

use std::iter::repeat_n;

use super::{
    Column, Records, Values, column,
    text::{push_flag, push_id, push_whole},
};
use crate::stt::{EventBatch, HitState, Solved};

/// Events, their numbers in the user's file, and the automaton's output for them.
#[derive(Clone, Debug, Default)]
pub struct Tracklets {
    pub numbers: Vec<i64>,
    pub events: EventBatch,
    pub states: Vec<HitState>,
}

impl Records for Tracklets {
    const NAME: &str = "tracklets";

    /// A row for each fired tube. A plain tube names the clusters that it touches, which are at most two.
    fn columns(&self) -> Vec<Column> {
        let (events, states) = (self.events.events(), &self.states);
        let mut numbers = Vec::with_capacity(states.len());
        events
            .iter()
            .zip(&self.numbers)
            .for_each(|(tubes, &number)| numbers.extend(repeat_n(number, tubes.len())));
        let labels = Solved { tubes: events.tubes(), states }.labels();
        let touched = |nth| states.iter().map(move |state| state.clusters().nth(nth).unwrap_or(0));
        vec![
            Column { name: "event", values: Values::Events(numbers) },
            column("tube", Values::Small, events.tubes().iter().map(|tube| tube.get().into())),
            column("ambiguous", Values::Flags, states.iter().map(|state| state.is_ambiguous())),
            column("label", Values::Small, labels.map(i32::from)),
            column("cluster_1", Values::Labels, touched(0)),
            column("cluster_2", Values::Labels, touched(1)),
        ]
    }

    /// Spaced as Python's `json.dumps` does it, so that `cmp` can compare the two.
    fn json_lines(&self) -> Vec<u8> {
        let mut text = Vec::with_capacity(24 * self.states.len() + 100 * self.numbers.len());
        let mut links = Vec::new();
        for (solved, &number) in Solved::each(self.events.events(), &self.states).zip(&self.numbers) {
            text.extend_from_slice(b"{\"event\": ");
            push_whole(&mut text, number);
            text.extend_from_slice(b", \"tubes\": ");
            array(&mut text, solved.tubes, |text, tube| push_id(text, tube.get(), 2));
            text.extend_from_slice(b", \"ambiguous\": ");
            array(&mut text, solved.states, |text, state| push_flag(text, state.is_ambiguous(), 2));
            text.extend_from_slice(b", \"labels\": ");
            array(&mut text, solved.labels(), |text, label| push_id(text, label, 2));
            text.extend_from_slice(b", \"clusters\": ");
            solved.list_links(&mut links);
            array(&mut text, links.chunk_by(|a, b| a >> 16 == b >> 16), |text, cluster| {
                text.extend_from_slice(b"{\"label\": ");
                push_id(text, (cluster[0] >> 16) as u16, 2);
                text.extend_from_slice(b"\"tracklets\": ");
                array(text, &cluster[1..], |text, &link| push_id(text, link as u16, 2));
                text.extend_from_slice(b"}, ");
            });
            text.extend_from_slice(b"}\n");
        }
        text
    }
}

/// `item` writes `", "` after each value.
#[inline(always)]
fn array<T>(text: &mut Vec<u8>, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Vec<u8>, T)) {
    text.push(b'[');
    let start = text.len();
    items.into_iter().for_each(|value| item(text, value));
    text.truncate(start.max(text.len() - 2));
    text.push(b']');
}
