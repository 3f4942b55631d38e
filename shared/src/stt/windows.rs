//! Each tube's neighbours as masks over 32 consecutive ids, so that a GPU kernel finds the fired
//! ones with a few ANDs against the event's bitmap.

use super::{TUBE_COUNT, TubeId};

/// Three masks, then a word that says where they start: ten bits each, counted from 512 below the
/// tube's id. Its top bit says that the tube has a second row.
pub type Row = [u32; 4];

const START_BIAS: u16 = 512;
const CONTINUED: u32 = 1 << 31;

/// Row `id` is a tube's first. The one tube in 18 that needs a second has it at `id + 4542`.
pub fn table() -> Vec<Row> {
    let mut table = vec![Row::default(); 2 * TUBE_COUNT + 1];
    for tube in TubeId::all() {
        let windows = windows(tube);
        for (nth, three) in windows.chunks(3).enumerate() {
            let row = &mut table[usize::from(tube.get()) + nth * TUBE_COUNT];
            for place in 0..3 {
                // An unused window is empty, but must still start inside the bitmap.
                let (start, mask) = three.get(place).copied().unwrap_or((tube.get(), 0));
                row[place] = mask;
                row[3] |= u32::from(start + START_BIAS - tube.get()) << (10 * place);
            }
            if windows.len() > 3 * (nth + 1) {
                row[3] |= CONTINUED;
            }
        }
    }
    table
}

/// The fewest windows that cover a tube's neighbours, ascending: the first id of each, and its mask.
fn windows(tube: TubeId) -> Vec<(u16, u32)> {
    let mut ids: Vec<_> = tube.neighbours().iter().map(|near| near.get()).collect();
    ids.sort_unstable();
    let mut windows: Vec<(u16, u32)> = Vec::new();
    for id in ids {
        match windows.last_mut() {
            Some((start, mask)) if id - *start < 32 => *mask |= 1 << (id - *start),
            _ => windows.push((id, 1)),
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_rows_decode_to_the_neighbours() {
        let table = table();
        for tube in TubeId::all() {
            let first = table[usize::from(tube.get())];
            let second = (first[3] & CONTINUED != 0).then(|| table[usize::from(tube.get()) + TUBE_COUNT]);
            let mut ids = BTreeSet::new();
            for row in [first].into_iter().chain(second) {
                for (place, bit) in (0..3).flat_map(|place| (0..32).map(move |bit| (place, bit))) {
                    if row[place] >> bit & 1 == 1 {
                        ids.insert(tube.get() + (row[3] >> (10 * place) & 1023) as u16 + bit - START_BIAS);
                    }
                }
            }
            assert_eq!(ids, tube.neighbours().iter().map(|near| near.get()).collect(), "tube {tube}");
        }
    }
}
