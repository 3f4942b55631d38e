use std::ops::{Add, BitAnd, BitOr, BitXor, Index, Not, Range};

/// The bitwise functions of the three hashes. Each is one instruction on a GPU and on AVX-512.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Parity,
    Choose,
    Majority,
    OrNotXor,
}

impl Logic {
    #[inline(always)]
    pub fn apply<T>(self, a: T, b: T, c: T) -> T
    where
        T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
    {
        match self {
            Self::Parity => a ^ b ^ c,
            Self::Choose => c ^ (a & (b ^ c)),
            Self::Majority => b ^ ((a ^ b) & (b ^ c)),
            Self::OrNotXor => (a | !b) ^ c,
        }
    }
}

/// An unsigned integer whose `+` wraps. Where a method ignores its value, `self` supplies the context.
pub trait Word: Copy + Add<Output = Self> {
    const BITS: u32;
    /// The number of a round, which inside a GPU loop is known only at run time.
    type Round: Copy;

    fn constant(self, value: u64) -> Self;
    fn logic(function: Logic, a: Self, b: Self, c: Self) -> Self;
    fn rotate_right(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    fn round_constant(self, round: Self::Round, table: impl Fn(usize) -> u64) -> Self;

    /// Runs `body` for each round, in as much of a loop as suits the word type. There is a multiple
    /// of 16 rounds, and every 16 slide the window by its whole length.
    fn rounds<const STATE: usize, const WINDOW: usize>(
        rounds: Range<usize>,
        state: [Self; STATE],
        window: &mut Window<Self, WINDOW>,
        body: impl Fn(Self::Round, [Self; STATE], &mut Window<Self, WINDOW>) -> [Self; STATE],
    ) -> [Self; STATE];

    /// Marks code that a CPU should hold once, however often it is called.
    fn subroutine<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

pub trait Word32: Word {
    type Wide: Word;

    fn swap_bytes(self) -> Self;
    fn rotate_right_by(self, round: Self::Round, bits: impl Fn(usize) -> u32) -> Self;

    /// Like [`Word::rounds`], for 16 steps from `first` that each take two words and make no new ones.
    fn steps(
        first: usize,
        state: [Self; 10],
        words: impl Fn(usize) -> [Self; 2],
        body: impl Fn(Self::Round, [Self; 10], [Self; 2]) -> [Self; 10],
    ) -> [Self; 10];

    /// Joins each two words, high one first, applies `function`, and splits its results again.
    fn in_pairs(words: [Self; 8], function: impl Fn([Self::Wide; 4]) -> [Self::Wide; 8]) -> [Self; 16];

    fn on_both(inputs: [[Self; 8]; 2], function: impl Fn([Self; 8]) -> [Self; 5]) -> [[Self; 5]; 2];
}

/// The message words that the coming rounds read. Index 0 is the next one.
pub struct Window<W, const N: usize> {
    pub words: [W; N],
    /// Where in `words` index 0 is. Moving this instead of the words keeps them in place on a CPU.
    pub head: usize,
}

impl<W: Copy, const N: usize> Window<W, N> {
    #[inline(always)]
    pub fn new(words: [W; N]) -> Self {
        Self { words, head: 0 }
    }

    /// Takes the first word out and puts `last` behind the others.
    #[inline(always)]
    pub fn slide(&mut self, last: W) -> W {
        let first = std::mem::replace(&mut self.words[self.head], last);
        self.head = (self.head + 1) % N;
        first
    }

    /// Takes the first word, and leaves it at the back.
    #[inline(always)]
    pub fn turn(&mut self) -> W {
        self.slide(self[0])
    }
}

impl<W, const N: usize> Index<usize> for Window<W, N> {
    type Output = W;

    #[inline(always)]
    fn index(&self, ahead: usize) -> &W {
        &self.words[(self.head + ahead) % N]
    }
}
