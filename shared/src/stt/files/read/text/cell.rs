//! The number in a cell, which is the first `length` bytes of `text`.
//!
//! Nearly every cell of a hit file is a plain number that fits one or two machine words, and is converted in them.

use std::borrow::Cow;

use crate::stt::files::read::{
    columns::excerpt,
    row::{Cell, whole_from_real},
};

const ONES: u64 = u64::MAX / 255;

#[inline(always)]
pub fn whole(text: &[u8], length: usize) -> Cell<i64> {
    match word(text, length).and_then(digits) {
        Some(value) => Ok(Some(value.into())),
        None => any_whole(&text[..length]),
    }
}

#[inline(always)]
pub fn real(text: &[u8], length: usize, decimal_comma: bool) -> Cell<f64> {
    match short_real(text, length) {
        Some(value) => Ok(Some(value)),
        None => any_real(&text[..length], decimal_comma),
    }
}

/// The cell in the high bytes of a word, after zeros, with `'0'` taken off each byte.
#[inline(always)]
fn word(text: &[u8], length: usize) -> Option<u64> {
    let bytes = text.first_chunk().filter(|_| (1..=8).contains(&length))?;
    Some((u64::from_le_bytes(*bytes) ^ (ONES * 0x30)) << (64 - 8 * length))
}

/// The top bit of each byte that is over 9. Only the lowest one is sure.
#[inline(always)]
fn not_digits(word: u64) -> u64 {
    (word.wrapping_add(ONES * 0x76) | word) & (ONES * 0x80)
}

#[inline(always)]
fn digits(word: u64) -> Option<u32> {
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (not_digits(word) == 0).then_some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
}

/// Digits and a power of ten are both exact in a double, so one division rounds as the standard library does.
#[inline(always)]
fn short_real(text: &[u8], length: usize) -> Option<f64> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let sign = usize::from(text.first() == Some(&b'-'));
    let (text, length) = (&text[sign..], length.wrapping_sub(sign));
    let head = word(text, length.min(8))?;
    let point = not_digits(head).trailing_zeros() as usize / 8;
    let magnitude = if point == 8 && length <= 8 {
        f64::from(digits(head)?)
    } else if point < 7 && (head >> (8 * point)) as u8 == b'.' ^ 0x30 {
        let before = (1 << (8 * point)) - 1;
        let head = f64::from(digits((head & before) << 8 | head & (!before << 8))?);
        match length.saturating_sub(8) {
            0 => head / POWERS[7 - point],
            more => {
                let tail = f64::from(digits(word(text.get(8..)?, more)?)?);
                (head * POWERS[more] + tail) / POWERS[7 - point + more]
            }
        }
    } else {
        return None;
    };
    Some(f64::from_bits(magnitude.to_bits() | (sign as u64) << 63))
}

fn trimmed(cell: &[u8]) -> Cow<'_, str> {
    let mut cell = cell.trim_ascii();
    if let [b'"', inner @ .., b'"'] = cell {
        cell = inner;
    }
    str::from_utf8(cell).map_or_else(|_| String::from_utf8_lossy(cell), Cow::from)
}

#[cold]
fn any_whole(cell: &[u8]) -> Cell<i64> {
    match trimmed(cell).parse() {
        Ok(value) => Ok(Some(value)),
        // A comma is refused here: `1,000` could be 1 or 1000.
        Err(_) => any_real(cell, false)?
            .map_or(Ok(None), whole_from_real)
            .map_err(|_| format!("{} is not an exact whole number", excerpt(&trimmed(cell)))),
    }
}

fn any_real(cell: &[u8], decimal_comma: bool) -> Cell<f64> {
    let text = trimmed(cell);
    match text
        .parse()
        .or_else(|cause| if decimal_comma { text.replace(',', ".").parse() } else { Err(cause) })
    {
        Ok(value) => Ok(Some(value)),
        Err(_) if ["", "na", "n/a", "null"].iter().any(|none| text.eq_ignore_ascii_case(none)) => Ok(None),
        Err(_) => Err(format!("{} is not a number", excerpt(&text))),
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_short_ways_agree_with_the_standard_library(cell in "-?[0-9]{0,9}[-./:e é]?[0-9]{0,16}\\.?") {
            let text = format!("{cell},1234567.");
            prop_assert_eq!(whole(text.as_bytes(), cell.len()), any_whole(cell.as_bytes()));
            prop_assert_eq!(real(text.as_bytes(), cell.len(), false), any_real(cell.as_bytes(), false));
        }
    }
}
