//! 112-byte records, as in the wallet's `headers` file.

use std::io::{self, Read};

use crate::lbry::Header;

pub struct RawReader<'a> {
    input: Box<dyn Read + 'a>,
    ended: bool,
    /// How the input ends, if that is inside a header.
    pub cut: Option<String>,
}

impl<'a> RawReader<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        Self { input, ended: false, cut: None }
    }

    /// Replaces `headers` with up to `count` more, read straight into place.
    pub fn read(&mut self, headers: &mut Vec<Header>, count: usize) -> io::Result<()> {
        headers.resize(if self.ended { 0 } else { count }, Header::default());
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(headers);
        let mut filled = 0;
        while filled < bytes.len() && !self.ended {
            match self.input.read(&mut bytes[filled..]) {
                Ok(0) => self.ended = true,
                Ok(more) => filled += more,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        headers.truncate(filled / Header::SIZE);
        if let stray @ 1.. = filled % Header::SIZE {
            self.cut = Some(format!("the last header has only {stray} of its 112 bytes"));
        }
        Ok(())
    }
}
