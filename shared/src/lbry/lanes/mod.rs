//! The hash's word type on a CPU: SIMD vectors that hold one word of many headers.

#[cfg(target_arch = "x86_64")]
mod avx512;

use std::ops::{Add, Range};

use fearless_simd::{SimdFrom, prelude::*};

use super::pipeline::{Logic, Window, Word, Word32};

/// Independent vectors in flight. A round is one dependency chain, which alone leaves pipes idle.
/// A browser gets one: it has too few registers to gain from a second.
const VECTORS: usize = if cfg!(target_arch = "wasm32") { 1 } else { 2 };

pub struct Lanes<S: Simd>([S::u32s; VECTORS]);
pub struct WideLanes<S: Simd>([S::u64s; VECTORS]);

/// Builds a word from an expression for each of its vectors. A closure could escape inlining.
macro_rules! each_vector {
    ($like:expr, |$index:ident| $vector:expr) => {{
        let mut result = $like;
        for $index in 0..VECTORS {
            result.0[$index] = $vector;
        }
        result
    }};
}

macro_rules! impl_word {
    ($lanes:ident, $element:ty) => {
        impl<S: Simd> Copy for $lanes<S> {}

        impl<S: Simd> Clone for $lanes<S> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<S: Simd> Add for $lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                each_vector!(self, |v| self.0[v] + other.0[v])
            }
        }

        impl<S: Simd> Word for $lanes<S> {
            const BITS: u32 = <$element>::BITS;
            type Round = usize;

            #[inline(always)]
            fn constant(self, value: u64) -> Self {
                Self([SimdFrom::simd_from(self.0[0].token(), value as $element); VECTORS])
            }

            #[inline(always)]
            fn logic(function: Logic, a: Self, b: Self, c: Self) -> Self {
                each_vector!(a, |v| logic(function, a.0[v], b.0[v], c.0[v]))
            }

            #[inline(always)]
            fn rotate_right(self, bits: u32) -> Self {
                // LLVM turns this into one rotate where the instruction set has one.
                each_vector!(self, |v| (self.0[v] >> bits) | (self.0[v] << (Self::BITS - bits)))
            }

            #[inline(always)]
            fn shift_right(self, bits: u32) -> Self {
                each_vector!(self, |v| self.0[v] >> bits)
            }

            #[inline(always)]
            fn round_constant(self, round: usize, table: impl Fn(usize) -> u64) -> Self {
                self.constant(table(round))
            }

            #[inline(always)]
            fn rounds<const STATE: usize, const WINDOW: usize>(
                rounds: Range<usize>,
                state: [Self; STATE],
                window: &mut Window<Self, WINDOW>,
                body: impl Fn(usize, [Self; STATE], &mut Window<Self, WINDOW>) -> [Self; STATE],
            ) -> [Self; STATE] {
                by_fours(
                    rounds,
                    state,
                    #[inline(always)]
                    |round, state| {
                        // The head is there already; saying so spares the compiler from tracking it.
                        window.head = round * (WINDOW / 16) % WINDOW;
                        body(round, state, window)
                    },
                )
            }

            #[inline(never)]
            fn subroutine<R>(self, body: impl FnOnce() -> R) -> R {
                self.0[0].token().vectorize(body)
            }
        }
    };
}

impl_word!(Lanes, u32);
impl_word!(WideLanes, u64);

#[inline(always)]
fn logic<S: Simd, V: SimdInt<S>>(function: Logic, a: V, b: V, c: V) -> V {
    #[cfg(target_arch = "x86_64")]
    if function == Logic::Majority
        && let Some(majority) = avx512::majority(a, b, c)
    {
        return majority;
    }
    function.apply(a, b, c)
}

#[inline(always)]
fn rotate_right_by<S: Simd>(words: S::u32s, bits: u32) -> S::u32s {
    #[cfg(target_arch = "x86_64")]
    if let Some(rotated) = avx512::rotate_right::<S>(words, bits) {
        return rotated;
    }
    (words >> bits) | (words << (32 - bits))
}

/// Unrolled further, LLVM runs one vector's rounds after the other's and the code outgrows the op cache.
#[inline(always)]
fn by_fours<T>(rounds: Range<usize>, mut state: T, mut body: impl FnMut(usize, T) -> T) -> T {
    for group in rounds.start / 4..rounds.end / 4 {
        state = body(4 * group, state);
        state = body(4 * group + 1, state);
        state = body(4 * group + 2, state);
        state = body(4 * group + 3, state);
    }
    state
}

impl<S: Simd> Word32 for Lanes<S> {
    type Wide = WideLanes<S>;

    #[inline(always)]
    fn swap_bytes(self) -> Self {
        each_vector!(self, |v| self.0[v].swap_bytes())
    }

    #[inline(always)]
    fn rotate_right_by(self, round: usize, bits: impl Fn(usize) -> u32) -> Self {
        each_vector!(self, |v| rotate_right_by::<S>(self.0[v], bits(round)))
    }

    #[inline(always)]
    fn steps(
        first: usize,
        state: [Self; 10],
        words: impl Fn(usize) -> [Self; 2],
        body: impl Fn(usize, [Self; 10], [Self; 2]) -> [Self; 10],
    ) -> [Self; 10] {
        by_fours(
            first..first + 16,
            state,
            #[inline(always)]
            |step, state| body(step, state, words(step)),
        )
    }

    /// Wide vectors have half the lanes, so `function` runs on the even lanes and on the odd ones.
    #[inline(always)]
    fn in_pairs(words: [Self; 8], function: impl Fn([Self::Wide; 4]) -> [Self::Wide; 8]) -> [Self; 16] {
        let mut inputs = [[words[0].as_wide(); 4]; 2];
        for (pair, [high, low]) in words.as_chunks().0.iter().enumerate() {
            [inputs[0][pair], inputs[1][pair]] = transpose(low.as_wide(), high.as_wide());
        }
        let (even, odd) = (function(inputs[0]), function(inputs[1]));
        let mut output = [words[0]; 16];
        for (pair, [high, low]) in output.as_chunks_mut().0.iter_mut().enumerate() {
            let [lows, highs] = transpose(even[pair], odd[pair]);
            *high = each_vector!(*high, |v| highs.0[v].bitcast());
            *low = each_vector!(*low, |v| lows.0[v].bitcast());
        }
        output
    }

    #[inline(always)]
    fn on_both([left, right]: [[Self; 8]; 2], function: impl Fn([Self; 8]) -> [Self; 5]) -> [[Self; 5]; 2] {
        [function(left), function(right)]
    }
}

/// Gives the low halves of both words, then their high halves, each with `a`'s half in the low place.
#[inline(always)]
fn transpose<S: Simd>(a: WideLanes<S>, b: WideLanes<S>) -> [WideLanes<S>; 2] {
    let low = u64::from(u32::MAX);
    [
        each_vector!(a, |v| (a.0[v] & low) | (b.0[v] << 32)),
        each_vector!(a, |v| (a.0[v] >> 32) | (b.0[v] & !low)),
    ]
}

impl<S: Simd> Lanes<S> {
    pub const LEN: usize = VECTORS * S::u32s::LEN;

    #[inline(always)]
    pub fn splat(simd: S, value: u32) -> Self {
        Self([S::u32s::splat(simd, value); VECTORS])
    }

    /// 0, 1, 2 and so on.
    #[inline(always)]
    pub fn counting(simd: S) -> Self {
        let mut lanes = Self::splat(simd, 0);
        for lane in 0..Self::LEN {
            lanes.set_lane(lane, lane as u32);
        }
        lanes
    }

    #[inline(always)]
    pub fn any_at_most_or_among(self, limit: u32, values: &[u32]) -> bool {
        let mut any = false;
        for vector in self.0 {
            let mut mask = vector.simd_le(limit);
            for &value in values {
                mask |= vector.simd_eq(value);
            }
            any |= mask.any_true();
        }
        any
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> u32 {
        self.0[lane / S::u32s::LEN][lane % S::u32s::LEN]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: u32) {
        self.0[lane / S::u32s::LEN][lane % S::u32s::LEN] = value;
    }

    #[inline(always)]
    fn as_wide(&self) -> WideLanes<S> {
        each_vector!(WideLanes([self.0[0].bitcast(); VECTORS]), |v| self.0[v].bitcast())
    }
}
