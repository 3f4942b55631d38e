//! A batch as the GPU kernels read it: a directory of events, followed by the tube ids as they are.
//!
//! A group of threads solves an event in its shared memory, and the less of that a group needs the
//! more groups run at once. So the directory lists the events in size classes, a launch for each.

use super::{Events, HitState, TUBE_COUNT};
use crate::backend::{BuildOption, Flags, Transfer};

/// The most hits that an event of each class has.
pub const CLASS_LIMITS: [u32; CLASSES] = [384, 1280, TUBE_COUNT as u32];
pub const CLASSES: usize = 3;

/// The flags of both GPU kernels.
pub fn options() -> Vec<BuildOption> {
    vec![
        BuildOption::new("threads", "96", &["32", "64", "96", "128"], "the threads that share a small event"),
        BuildOption::new(
            "events",
            "4",
            &["1", "2", "4", "8"],
            "the small events that a group solves in turn",
        ),
    ]
}

/// The builds for a tuner to try.
pub const VARIANTS: [&str; 2] = ["", "threads=128 events=8"];

/// For each class, the threads of a group and the events that it takes.
pub fn group_shapes(flags: &Flags) -> ([u32; CLASSES], [u32; CLASSES]) {
    ([flags.number("threads"), 256, 256], [flags.number("events"), 1, 1])
}

/// In words: for each class, where its list starts and how many events it has; then where the tubes start.
const HEADER_WORDS: usize = 8;

/// The header, then the lists. An entry is two words: an event's first hit and its number of hits.
#[derive(Default)]
pub struct Directory {
    words: Vec<u32>,
}

/// One class's list.
pub struct Class {
    pub index: usize,
    pub start_word: u32,
    pub events: u32,
}

impl Directory {
    pub fn pack<'a>(&'a mut self, events: Events<'a>) -> Transfer<'a> {
        let offsets = events.offsets();
        let spans = || offsets.array_windows().map(|[start, end]| [start - offsets[0], end - start]);
        self.words.resize(HEADER_WORDS + 2 * (events.len() + 1), 0);
        let mut listed = 0;
        let mut smallest = 1;
        for (class, limit) in CLASS_LIMITS.into_iter().enumerate() {
            let (header, entries) = self.words.split_at_mut(HEADER_WORDS);
            let (entries, first) = (entries.as_chunks_mut().0, listed);
            if listed < events.len() {
                // Without a branch: an entry of another class is written too, and then overwritten.
                for span @ [_, hits] in spans() {
                    entries[listed] = span;
                    listed += usize::from((smallest..=limit).contains(&hits));
                }
            }
            header[2 * class..][..2]
                .copy_from_slice(&[HEADER_WORDS + 2 * first, listed - first].map(|n| n as u32));
            smallest = limit + 1;
        }
        self.words.truncate(HEADER_WORDS + 2 * listed);
        self.words[2 * CLASSES] = self.words.len() as u32;
        let input = [bytemuck::cast_slice(&self.words), bytemuck::cast_slice(events.tubes())];
        Transfer { input, output_bytes: events.hits() * size_of::<HitState>() }
    }

    /// Where the tube ids start.
    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// The classes that have events, the largest and slowest first.
    pub fn classes(&self) -> impl Iterator<Item = Class> {
        let class =
            |index| Class { index, start_word: self.words[2 * index], events: self.words[2 * index + 1] };
        (0..CLASSES).rev().map(class).filter(|class| class.events > 0)
    }
}
