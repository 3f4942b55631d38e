use std::io::{self, Read};

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

use crate::browser;

/// Reads a file piece by piece, so that its size does not matter. Only a worker may block like this.
pub struct BlobReader {
    blob: Blob,
    position: f64,
}

impl BlobReader {
    /// Each read is a round trip to the browser's own process, so reads are made large.
    pub fn buffered(blob: Blob) -> io::BufReader<Self> {
        io::BufReader::with_capacity(1 << 20, Self { blob, position: 0.0 })
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.blob.size() {
            return Ok(0);
        }
        let piece = self.blob.slice_with_f64_and_f64(self.position, self.position + buffer.len() as f64);
        let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
        let bytes =
            Uint8Array::new(&bytes.map_err(|thrown| io::Error::other(browser::reason(&thrown)))?.into());
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as f64;
        Ok(length)
    }
}
