//! Finds the bytes that give CSV its structure, 64 at a time.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// A bit for each byte of a block.
pub struct Marks {
    pub line_ends: u64,
    /// Separators and line ends.
    pub cell_ends: u64,
    quotes: u64,
}

#[inline(always)]
pub fn each_block<S: Simd>(simd: S, text: &[u8], separator: u8, mut each: impl FnMut(usize, Marks)) {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::from_slice(simd, block);
        let line_ends = bytes.simd_eq(b'\n').to_bitmask() | bytes.simd_eq(b'\r').to_bitmask();
        let cell_ends = line_ends | bytes.simd_eq(separator).to_bitmask();
        each(64 * index, Marks { line_ends, cell_ends, quotes: bytes.simd_eq(b'"').to_bitmask() });
    }
}

/// No separator or line end comes after an odd number of quotes, so each of them ends a cell.
pub fn is_plain(text: &[u8], separator: u8) -> bool {
    if memchr::memchr(b'"', text).is_none() {
        return true;
    }
    let (mut odd, mut hidden) = (0_u64, 0);
    dispatch!(Level::new(), simd => each_block(simd, text, separator, #[inline(always)] |_, marks| {
        let before = (odd >> 63).wrapping_neg();
        odd = [1, 2, 4, 8, 16, 32].iter().fold(marks.quotes, |bits, shift| bits ^ bits << shift) ^ before;
        hidden |= odd & marks.cell_ends;
    }));
    hidden == 0
}
