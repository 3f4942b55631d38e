//! Header files as users have them: raw 112-byte records, hex lines, and JSON from a node or a wallet.

mod hex;
mod json;
mod raw;
mod text;

use std::io::{self, Cursor, Read};

use super::Header;
use {raw::RawReader, text::TextReader};

/// A small file needs little memory, and a long one gives a GPU enough to do.
const FIRST_CHUNK: usize = 1 << 9;
const LARGEST_CHUNK: usize = 1 << 16;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("line {line}: {cause}")]
    Malformed { line: u64, cause: String },
    /// Every whole header before the cut has been returned.
    #[error("truncated: {0}")]
    Truncated(String),
    #[error("there is no header in it")]
    Empty,
    #[error("there is more than one header in it")]
    Several,
}

enum Source<'a> {
    Raw(RawReader<'a>),
    Text(TextReader<'a>),
}

/// Reads any number of headers in bounded memory. The content decides the format.
pub struct HeaderReader<'a> {
    source: Source<'a>,
    chunk: Vec<Header>,
    chunk_size: usize,
}

impl<'a> HeaderReader<'a> {
    pub fn new(mut input: impl Read + 'a) -> Result<Self, ReadError> {
        let mut start = Vec::new();
        input.by_ref().take(Header::SIZE as u64).read_to_end(&mut start)?;
        let raw = is_raw(&start);
        let input = Cursor::new(start).chain(input);
        let source = match raw {
            true => Source::Raw(RawReader::new(Box::new(input))),
            false => Source::Text(TextReader::new(Box::new(crate::text::decoded(input)))),
        };
        Ok(Self { source, chunk: Vec::new(), chunk_size: FIRST_CHUNK })
    }

    /// Reads on, and makes the next headers the [`Self::chunk`]. False at the end of the input.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        match &mut self.source {
            Source::Raw(reader) => reader.read(&mut self.chunk, self.chunk_size)?,
            Source::Text(reader) => reader.read(&mut self.chunk, self.chunk_size)?,
        }
        self.chunk_size = (self.chunk_size * 4).min(LARGEST_CHUNK);
        match self.truncation() {
            Some(cut) if self.chunk.is_empty() => Err(cut),
            _ => Ok(!self.chunk.is_empty()),
        }
    }

    pub fn chunk(&self) -> &[Header] {
        &self.chunk
    }

    /// The error that follows the current chunk, if the input stops in the middle of a header.
    pub fn truncation(&self) -> Option<ReadError> {
        let cut = match &self.source {
            Source::Raw(reader) => &reader.cut,
            Source::Text(reader) => &reader.cut,
        };
        cut.clone().map(ReadError::Truncated)
    }

    /// The height of the first header, once that is read and if the file states it, as JSON does.
    pub fn first_height(&self) -> Option<u32> {
        match &self.source {
            Source::Raw(_) => None,
            Source::Text(reader) => reader.first_height,
        }
    }
}

/// The header of an input that must hold exactly one.
pub fn read_one(input: impl Read) -> Result<Header, ReadError> {
    let mut reader = HeaderReader::new(input)?;
    reader.advance()?;
    match *reader.chunk() {
        [] => Err(ReadError::Empty),
        [header] => reader.truncation().map_or(Ok(header), Err),
        _ => Err(ReadError::Several),
    }
}

/// Hex without its prefix, if it has one.
pub fn strip_0x(text: &str) -> &str {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text)
}

/// A raw header has zero bytes in its version and control characters in its hashes. Escape is not
/// counted, because text from a terminal has it.
pub(super) fn is_raw(start: &[u8]) -> bool {
    let utf16 = matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let binary = |byte: &u8| matches!(byte, 1..=8 | 14..=26 | 28..=31 | 0xff);
    !utf16 && (start.iter().any(binary) || start.array_windows().any(|pair| pair == &[0, 0]))
}
