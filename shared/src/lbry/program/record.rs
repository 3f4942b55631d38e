//! A word type that computes nothing and notes everything.

use std::{
    cell::RefCell,
    ops::{Add, Range},
};

use super::{Graph, Logic, Op, Shape, Style, Value};
use crate::lbry::pipeline::{Window, Word, Word32};

pub struct Recorder {
    graph: RefCell<Graph>,
    style: Style,
}

impl Recorder {
    pub fn new(style: Style) -> Self {
        Self { graph: RefCell::default(), style }
    }

    pub fn word<const BITS: u32>(&self, op: Op) -> Recorded<'_, BITS> {
        Recorded { recorder: self, value: self.graph.borrow_mut().push(op, BITS == 64) }
    }

    pub fn finish(self) -> Graph {
        self.graph.into_inner()
    }
}

#[derive(Clone, Copy)]
pub struct Recorded<'r, const BITS: u32> {
    recorder: &'r Recorder,
    pub value: Value,
}

#[derive(Clone, Copy)]
pub enum Round {
    Fixed(usize),
    /// `first`, and `stride` more on each further trip of a loop.
    Counted {
        counter: Value,
        trips: usize,
        first: usize,
        stride: usize,
    },
}

impl<'r, const BITS: u32> Recorded<'r, BITS> {
    fn then<const RESULT: u32>(self, op: Op) -> Recorded<'r, RESULT> {
        self.recorder.word(op)
    }

    fn op(self) -> Op {
        self.recorder.graph.borrow().nodes[self.value.0].op
    }

    fn is_uniform(self) -> bool {
        self.recorder.graph.borrow().nodes[self.value.0].uniform
    }

    /// Records `body` once, as a loop that carries `words` from trip to trip.
    fn repeat(words: Vec<Self>, trips: usize, body: impl FnOnce(Value, Vec<Self>) -> Vec<Self>) -> Vec<Self> {
        let record = |op| words[0].then::<BITS>(op);
        let variables: Vec<_> = words.iter().map(|word| record(Op::Variable(word.value)).value).collect();
        let read = || variables.iter().map(|&variable| record(Op::Read(variable))).collect();
        let counter = words[0].then::<32>(Op::Loop(trips)).value;
        for (&variable, next) in variables.iter().zip(body(counter, read())) {
            record(Op::Write { variable, value: next.value });
        }
        record(Op::EndLoop(counter));
        read()
    }
}

impl<const BITS: u32> Add for Recorded<'_, BITS> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.then(Op::Add(self.value, other.value))
    }
}

impl<const BITS: u32> Word for Recorded<'_, BITS> {
    const BITS: u32 = BITS;
    type Round = Round;

    fn constant(self, value: u64) -> Self {
        self.then(Op::Constant(value))
    }

    fn logic(function: Logic, a: Self, b: Self, c: Self) -> Self {
        // Σ, with its smallest rotation done last, where the addition that follows can absorb it.
        if let (Logic::Parity, Op::Rotate(x, last), Op::Rotate(y, second), Op::Rotate(z, third)) =
            (function, a.op(), b.op(), c.op())
            && (x, x) == (y, z)
            && BITS == 32
            && a.recorder.style.fuse
        {
            let word = Self { value: x, ..a };
            let operands = [word, word.rotate_right(second - last), word.rotate_right(third - last)];
            return a.then::<BITS>(Op::Logic(function, operands.map(|word| word.value))).rotate_right(last);
        }
        a.then(Op::Logic(function, [a.value, b.value, c.value]))
    }

    fn rotate_right(self, bits: u32) -> Self {
        self.then(Op::Rotate(self.value, bits))
    }

    fn shift_right(self, bits: u32) -> Self {
        self.then(Op::Shift(self.value, bits))
    }

    fn round_constant(self, round: Round, table: impl Fn(usize) -> u64) -> Self {
        let (counter, entries): (_, Vec<_>) = match round {
            Round::Fixed(round) => return self.constant(table(round)),
            Round::Counted { counter, trips, first, stride } => {
                (counter, (0..trips).map(|trip| table(first + trip * stride)).collect())
            }
        };
        let start = {
            let table = &mut self.recorder.graph.borrow_mut().table;
            table.windows(entries.len()).position(|known| known == entries).unwrap_or_else(|| {
                table.extend(&entries);
                table.len() - entries.len()
            })
        };
        self.then(Op::Lookup { start, counter })
    }

    fn rounds<const STATE: usize, const WINDOW: usize>(
        rounds: Range<usize>,
        mut state: [Self; STATE],
        window: &mut Window<Self, WINDOW>,
        body: impl Fn(Round, [Self; STATE], &mut Window<Self, WINDOW>) -> [Self; STATE],
    ) -> [Self; STATE] {
        let for_the_host = state.iter().chain(&window.words).all(|word| word.is_uniform());
        // Where speed matters the first 16 rounds stay out of the loop: their padding words fold away.
        let (unrolled, stride) = match state[0].recorder.style.shape {
            Shape::Compact if !for_the_host => (0, 1),
            Shape::Looped if !for_the_host => (16, 16),
            _ => (rounds.len(), 1),
        };
        let first = rounds.start + unrolled;
        for round in rounds.start..first {
            state = body(Round::Fixed(round), state, window);
        }
        let trips = (rounds.end - first) / stride;
        if trips == 0 {
            return state;
        }

        let pack = |state: [Self; STATE], window: &Window<Self, WINDOW>| {
            state.into_iter().chain((0..WINDOW).map(|ahead| window[ahead])).collect()
        };
        let unpack = |words: Vec<Self>| {
            (
                std::array::from_fn(|word| words[word]),
                Window::new(std::array::from_fn(|word| words[STATE + word])),
            )
        };
        (state, *window) = unpack(Self::repeat(pack(state, window), trips, |counter, words| {
            let (mut state, mut window) = unpack(words);
            for first in first..first + stride {
                state = body(Round::Counted { counter, trips, first, stride }, state, &mut window);
            }
            pack(state, &window)
        }));
        state
    }
}

impl<'r> Word32 for Recorded<'r, 32> {
    type Wide = Recorded<'r, 64>;

    fn swap_bytes(self) -> Self {
        self.then(Op::SwapBytes(self.value))
    }

    fn rotate_right_by(self, round: Round, bits: impl Fn(usize) -> u32) -> Self {
        match round {
            Round::Fixed(round) => self.rotate_right(bits(round)),
            _ => self
                .then(Op::RotateBy(self.value, self.round_constant(round, |round| bits(round).into()).value)),
        }
    }

    /// In a window, a loop finds each step's words without indexing an array.
    fn steps(
        first: usize,
        state: [Self; 10],
        words: impl Fn(usize) -> [Self; 2],
        body: impl Fn(Round, [Self; 10], [Self; 2]) -> [Self; 10],
    ) -> [Self; 10] {
        let mut window =
            Window::<_, 32>::new(std::array::from_fn(|place| words(first + place / 2)[place % 2]));
        Self::rounds(first..first + 16, state, &mut window, |step, state, window| {
            body(step, state, [window.turn(), window.turn()])
        })
    }

    fn in_pairs(words: [Self; 8], function: impl Fn([Self::Wide; 4]) -> [Self::Wide; 8]) -> [Self; 16] {
        let join = |pair: usize| {
            words[0].then(Op::Join { high: words[2 * pair].value, low: words[2 * pair + 1].value })
        };
        let wide = function(std::array::from_fn(join));
        std::array::from_fn(|word| words[0].then([Op::High, Op::Low][word % 2](wide[word / 2].value)))
    }

    fn on_both(inputs: [[Self; 8]; 2], function: impl Fn([Self; 8]) -> [Self; 5]) -> [[Self; 5]; 2] {
        if inputs[0][0].recorder.style.shape == Shape::Unrolled {
            return inputs.map(function);
        }
        // A queue: each trip takes an input off the front and puts its result on the back.
        let queue = Self::repeat(inputs.concat(), 2, |_, queue| {
            let result = function(std::array::from_fn(|word| queue[word]));
            [&queue[8..], &result, &[queue[0].constant(0); 3]].concat()
        });
        [0, 8].map(|start| std::array::from_fn(|word| queue[start + word]))
    }
}
