//! How large an input will turn out to be, for another thread to see.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::stt::files::HitBatch;

/// Sizes are in the reader's own unit: bytes, rows, entries or files.
#[derive(Debug, Default)]
pub struct Meter {
    size: AtomicU64,
    done: AtomicU64,
    events: AtomicU64,
    hits: AtomicU64,
}

impl Meter {
    /// How many events have been read. One that comes up again counts again.
    pub fn events(&self) -> u64 {
        self.events.load(Relaxed)
    }

    /// An estimate of all events and all hits, if the input's size is known.
    pub fn expected(&self) -> Option<(u64, u64)> {
        let [size, done, events, hits] =
            [&self.size, &self.done, &self.events, &self.hits].map(|count| count.load(Relaxed));
        let scaled = |count: u64| (count as f64 * size.max(done) as f64 / done as f64) as u64;
        (size > 0 && done > 0).then(|| (scaled(events), scaled(hits)))
    }

    /// Tells the size of text, in bytes. Readers of a path find it out themselves.
    pub fn set_size(&self, size: u64) {
        self.size.store(size, Relaxed);
    }

    /// Notes a piece that ends at `position`.
    pub(super) fn count(&self, hits: &HitBatch, position: u64) {
        self.done.store(position, Relaxed);
        self.events.fetch_add(hits.len() as u64, Relaxed);
        self.hits.fetch_add(hits.hits() as u64, Relaxed);
    }
}
