//! Events as bytes: one JSON object a line. A `data` line gives a length, and that many raw bytes follow.

use serde::{Deserialize, Serialize};

use super::Event;

#[derive(Serialize, Deserialize)]
struct DataLine {
    data: usize,
}

impl Event {
    #[inline]
    pub fn to_bytes(&self) -> Vec<u8> {
        let (line, bulk) = match self {
            Self::Data(bytes) => (serde_json::to_vec(&DataLine { data: bytes.len() }), &bytes[..]),
            _ => (serde_json::to_vec(self), &[][..]),
        };
        [&line.expect("events have only string keys"), &b"\n"[..], bulk].concat()
    }
}

/// Turns a stream, cut anywhere, back into events.
#[derive(Default)]
pub struct Decoder {
    buffer: Vec<u8>,
    taken: usize,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        self.buffer.extend_from_slice(bytes);
    }

    /// The next event, if all of it has been fed.
    #[inline]
    pub fn take(&mut self) -> Result<Option<Event>, serde_json::Error> {
        let rest = &self.buffer[self.taken..];
        let Some(end) = memchr::memchr(b'\n', rest) else { return Ok(None) };
        let (line, after) = rest.split_at(end + 1);
        let (event, bulk) = match serde_json::from_slice(line) {
            Ok(DataLine { data }) if after.len() < data => return Ok(None),
            Ok(DataLine { data }) => (Event::Data(after[..data].to_vec()), data),
            Err(_) => (serde_json::from_slice(line)?, 0),
        };
        self.taken += line.len() + bulk;
        Ok(Some(event))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_cut_anywhere_gives_the_same_events() {
        let events = [Event::Queued { ahead: 2 }, Event::Data(b"\n{\"data\":9}\n".to_vec()), Event::Done];
        let stream: Vec<u8> = events.iter().flat_map(Event::to_bytes).collect();
        for size in 1..=stream.len() {
            let mut decoder = Decoder::default();
            let mut decoded = Vec::new();
            for piece in stream.chunks(size) {
                decoder.feed(piece);
                decoded.extend(std::iter::from_fn(|| decoder.take().unwrap()));
            }
            assert_eq!(decoded, events, "pieces of {size}");
        }
    }
}
