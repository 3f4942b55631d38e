//! The hash as a list of operations, for the GPU crates to print as PTX and WGSL.
//!
//! `record` runs the `pipeline` module on a word type that notes each operation, folding
//! constants as it goes. `lower` drops what the outputs do not need, leaves to the host all that no
//! nonce changes, and shares the additions out between the GPU's pipes.

mod graph;
mod lower;
mod record;
mod style;

pub use graph::{Node, Op, Value};
pub use style::{Shape, Style};

pub use super::pipeline::{HEADER_WORDS, Logic};
use super::{Scan, pipeline};
use graph::Graph;
use record::Recorder;

/// One thread's work.
pub struct Program {
    /// In execution order. A node's [`Value`] is its place here.
    pub nodes: Vec<Node>,
    /// A search gives the top word of the proof-of-work hash; a digest gives the words of [`super::Digests`].
    pub outputs: Vec<Value>,
    /// What [`Op::Lookup`] reads.
    pub table: Vec<u64>,
    host: Graph,
    /// The nodes of `host` that [`Op::Hoisted`] stands for.
    hoisted: Vec<Value>,
}

/// The words of a search kernel's parameter block. The hoisted values follow the named ones.
pub mod parameter {
    /// Always 1, which the compiler must not know: see [`super::Op::MultiplyAdd`].
    pub const ONE: usize = 0;
    pub const FIRST_NONCE: usize = 1;
    pub const COUNT: usize = 2;
    pub const THRESHOLD: usize = 3;
    pub const PLANTED: usize = 4;
    pub const HOISTED: usize = PLANTED + super::Scan::PLANTED;
}

impl Program {
    /// Its one [`Op::Input`] is the nonce.
    pub fn search(style: Style) -> Self {
        let recorder = Recorder::new(style);
        let mut header = std::array::from_fn(|word| recorder.word(Op::HeaderWord(word)));
        header[HEADER_WORDS - 1] = recorder.word(Op::Input(0));
        let [_, [.., top_word]] = pipeline::hashes(pipeline::midstate(&header), &header);
        let outputs = [top_word.value];
        lower::lower(recorder.finish(), &outputs, style)
    }

    /// Its inputs are the header's words. Copies bound its speed, so it has the shape that compiles fastest.
    pub fn digest() -> Self {
        let recorder = Recorder::new(Style::COMPACT);
        let header = std::array::from_fn(|word| recorder.word(Op::Input(word)));
        let hashes = pipeline::hashes(pipeline::midstate(&header), &header);
        let outputs: Vec<_> = hashes.as_flattened().iter().map(|word| word.value).collect();
        lower::lower(recorder.finish(), &outputs, Style::COMPACT)
    }

    /// The length of [`Self::parameters`]: whole 16-byte rows, as a WGSL uniform buffer wants.
    pub fn parameter_words(&self) -> usize {
        (parameter::HOISTED + self.hoisted.len()).next_multiple_of(4)
    }

    /// The parameter block for one batch of a search.
    pub fn parameters(&self, scan: &Scan) -> Vec<u32> {
        let range = scan.range();
        let mut words = vec![1, range.start() as u32, range.count() as u32, scan.threshold()];
        words.extend(scan.planted_words());
        let values = self.host.evaluate(&scan.header().words());
        words.extend(self.hoisted.iter().map(|node| values[node.0] as u32));
        words.resize(self.parameter_words(), 0);
        words
    }
}
