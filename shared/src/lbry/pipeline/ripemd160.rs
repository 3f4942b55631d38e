//! RIPEMD-160 of 32 bytes. Its left and right lines advance together, which gives a CPU more to overlap.

use super::{
    Logic, Word32,
    constants::{RIPEMD_INITIAL, RIPEMD_PERMUTATION, RIPEMD_ROTATION, RIPEMD_ROUND},
};

/// The message word that each step reads, in the left line and in the right line.
const ORDER: [[usize; 2]; 80] = {
    let mut order = [[0; 2]; 80];
    let mut step = 0;
    while step < 80 {
        order[step] = if step < 16 {
            [step, (9 * step + 5) % 16]
        } else {
            let [left, right] = order[step - 16];
            [RIPEMD_PERMUTATION[left] as usize, RIPEMD_PERMUTATION[right] as usize]
        };
        step += 1;
    }
    order
};

/// Each step's rotation, counted to the right.
const ROTATION: [[u32; 2]; 80] = {
    let mut rotation = [[0; 2]; 80];
    let mut step = 0;
    while step < 80 {
        let ([left, right], by_word) = (ORDER[step], RIPEMD_ROTATION[step / 16]);
        rotation[step] = [32 - by_word[left] as u32, 32 - by_word[right] as u32];
        step += 1;
    }
    rotation
};

#[inline(always)]
pub fn hash<W: Word32>(message: [W; 8]) -> [W; 5] {
    let context = message[0];
    context.subroutine(
        #[inline(always)]
        || {
            let mut block = [context.constant(0); 16];
            block[..8].copy_from_slice(&message);
            block[8] = context.constant(0x80);
            block[14] = context.constant(256);
            let mut initial = [context; 10];
            for (place, word) in initial.iter_mut().enumerate() {
                *word = context.constant(RIPEMD_INITIAL[place % 5].into());
            }
            let lines = round::<W, 1>(round::<W, 0>(initial, &block), &block);
            let lines = round::<W, 4>(round::<W, 3>(round::<W, 2>(lines, &block), &block), &block);
            let mut digest = [context; 5];
            for (place, word) in digest.iter_mut().enumerate() {
                *word = initial[place + 1] + lines[(place + 2) % 5] + lines[5 + (place + 3) % 5];
            }
            digest
        },
    )
}

#[inline(always)]
fn round<W: Word32, const ROUND: usize>(lines: [W; 10], block: &[W; 16]) -> [W; 10] {
    W::steps(
        16 * ROUND,
        lines,
        #[inline(always)]
        |number| [block[ORDER[number][0] % 16], block[ORDER[number][1] % 16]],
        #[inline(always)]
        |number, [a, b, c, d, e, v, w, x, y, z], [left, right]| {
            let [a, b, c, d, e] = step::<W, ROUND, 0>(number, [a, b, c, d, e], left);
            let [v, w, x, y, z] = step::<W, ROUND, 1>(number, [v, w, x, y, z], right);
            [a, b, c, d, e, v, w, x, y, z]
        },
    )
}

#[inline(always)]
fn step<W: Word32, const ROUND: usize, const LINE: usize>(
    number: W::Round,
    [a, b, c, d, e]: [W; 5],
    word: W,
) -> [W; 5] {
    // The right line takes the functions in reverse order.
    let mixed = match [ROUND, 4 - ROUND][LINE] {
        0 => W::logic(Logic::Parity, b, c, d),
        1 => W::logic(Logic::Choose, b, c, d),
        2 => W::logic(Logic::OrNotXor, b, c, d),
        3 => W::logic(Logic::Choose, d, b, c),
        _ => W::logic(Logic::OrNotXor, c, d, b),
    };
    let sum = word + word.constant(RIPEMD_ROUND[ROUND][LINE].into()) + a + mixed;
    let rotated = sum.rotate_right_by(number, |number| ROTATION[number][LINE]);
    [e, rotated + e, b, c.rotate_right(22), d]
}
