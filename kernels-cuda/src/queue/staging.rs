//! One thread copies memory more slowly than PCIe does, so large inputs are staged by several.

use std::sync::{Mutex, PoisonError};

const PIECE_BYTES: usize = 128 << 10;
/// Waking a thread takes about as long as copying this much.
const BYTES_PER_HELPER: usize = 512 << 10;

/// The calling thread copies too, so that the work is under way while the helpers wake.
pub fn copy(from: &[u8], to: &mut [u8]) {
    if from.len() < BYTES_PER_HELPER {
        return to.copy_from_slice(from);
    }
    let helpers = (from.len() / BYTES_PER_HELPER).min(rayon::current_num_threads() - 1);
    let pieces = Mutex::new(from.chunks(PIECE_BYTES).zip(to.chunks_mut(PIECE_BYTES)));
    let next = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || std::iter::from_fn(next).for_each(|(from, to)| to.copy_from_slice(from));
    rayon::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}
