//! Loops on all cores. A browser's worker has one thread, and is spared the download of a pool.

use rayon::prelude::*;

pub const HAS_THREADS: bool = !cfg!(target_arch = "wasm32");

pub fn threads() -> usize {
    if HAS_THREADS { rayon::current_num_threads() } else { 1 }
}

/// `item` of each index below `count`. A thread takes at least `grain` of them.
pub fn map<T: Send>(count: usize, grain: usize, item: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    match HAS_THREADS {
        true => (0..count).into_par_iter().with_min_len(grain).map(item).collect(),
        false => (0..count).map(item).collect(),
    }
}

/// What `look` finds at the lowest index where it finds anything.
pub fn find<T: Send>(
    count: usize,
    grain: usize,
    look: impl Fn(usize) -> Option<T> + Send + Sync,
) -> Option<T> {
    match HAS_THREADS {
        true => (0..count).into_par_iter().with_min_len(grain).find_map_first(look),
        false => (0..count).find_map(look),
    }
}
