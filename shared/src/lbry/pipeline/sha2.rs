//! SHA-256 and SHA-512, which differ only in their word size and their numbers.

use super::{
    Logic, Window, Word,
    constants::{SHA2_INITIAL, SHA2_ROUND},
};

struct Variant {
    rounds: usize,
    /// The three rotations of Σ0 and of Σ1.
    big_sigma: [[u32; 3]; 2],
    /// The two rotations and the shift of σ0 and of σ1.
    small_sigma: [[u32; 3]; 2],
}

const fn variant<W: Word>() -> Variant {
    match W::BITS {
        32 => Variant {
            rounds: 64,
            big_sigma: [[2, 13, 22], [6, 11, 25]],
            small_sigma: [[7, 18, 3], [17, 19, 10]],
        },
        _ => Variant {
            rounds: 80,
            big_sigma: [[28, 34, 39], [14, 18, 41]],
            small_sigma: [[1, 8, 7], [19, 61, 6]],
        },
    }
}

/// The digest of a message that fits one block.
#[inline(always)]
pub fn hash<W: Word, const N: usize>(message: [W; N]) -> [W; 8] {
    compress(initial_state(message[0]), last_block(message, 0))
}

#[inline(always)]
pub fn initial_state<W: Word>(context: W) -> [W; 8] {
    let mut state = [context; 8];
    for (word, value) in state.iter_mut().zip(SHA2_INITIAL) {
        *word = context.constant(value >> (64 - W::BITS));
    }
    state
}

/// Pads the end of a message that had `words_before` words in earlier blocks.
#[inline(always)]
pub fn last_block<W: Word, const N: usize>(end: [W; N], words_before: usize) -> [W; 16] {
    let mut block = [end[0].constant(0); 16];
    block[..N].copy_from_slice(&end);
    block[N] = end[0].constant(1 << (W::BITS - 1));
    block[15] = end[0].constant((words_before + N) as u64 * u64::from(W::BITS));
    block
}

#[inline(always)]
pub fn compress<W: Word>(initial: [W; 8], block: [W; 16]) -> [W; 8] {
    initial[0].subroutine(
        #[inline(always)]
        || {
            let rounds = variant::<W>().rounds;
            let mut window = Window::new(block);
            let state = W::rounds(
                0..rounds - 16,
                initial,
                &mut window,
                #[inline(always)]
                |number, state, window| {
                    let later =
                        window[0] + window[9] + small_sigma(0, window[1]) + small_sigma(1, window[14]);
                    round(number, state, window.slide(later))
                },
            );
            let mut state = W::rounds(
                rounds - 16..rounds,
                state,
                &mut window,
                #[inline(always)]
                |number, state, window| round(number, state, window.turn()),
            );
            for (word, initial) in state.iter_mut().zip(initial) {
                *word = *word + initial;
            }
            state
        },
    )
}

#[inline(always)]
fn round<W: Word>(number: W::Round, [a, b, c, d, e, f, g, h]: [W; 8], word: W) -> [W; 8] {
    let constant = word.round_constant(number, |number| SHA2_ROUND[number] >> (64 - W::BITS));
    let common = word + constant + h + W::logic(Logic::Choose, e, f, g) + big_sigma(1, e);
    [common + W::logic(Logic::Majority, a, b, c) + big_sigma(0, a), a, b, c, d + common, e, f, g]
}

#[inline(always)]
fn big_sigma<W: Word>(which: usize, word: W) -> W {
    let [first, second, third] = variant::<W>().big_sigma[which];
    W::logic(Logic::Parity, word.rotate_right(first), word.rotate_right(second), word.rotate_right(third))
}

#[inline(always)]
fn small_sigma<W: Word>(which: usize, word: W) -> W {
    let [first, second, shift] = variant::<W>().small_sigma[which];
    W::logic(Logic::Parity, word.rotate_right(first), word.rotate_right(second), word.shift_right(shift))
}
