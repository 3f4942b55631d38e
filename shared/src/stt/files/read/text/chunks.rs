//! Cuts text into chunks of whole records, which can be parsed apart.

use std::{io::Read, mem::replace};

use memchr::{memchr, memchr_iter, memrchr2};

use super::marks::is_plain;
use crate::{
    stt::files::read::{ReadError, Reading},
    text::{Decoded, decoded},
};

/// It fits a core's own cache.
const CHUNK_BYTES: usize = 1 << 18;
const MAX_LINE_BYTES: usize = 4 << 20;

/// Whole records. The last one has its line end.
pub struct Chunk {
    pub text: Vec<u8>,
    /// Every separator and line end ends a cell.
    pub plain: bool,
    first_line: u64,
    line_end: u8,
}

impl Chunk {
    /// The number of the line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u64 {
        self.first_line + memchr_iter(self.line_end, &self.text[..offset]).count() as u64
    }
}

pub struct Chunks<R> {
    source: Decoded<R>,
    ahead: Chunk,
    position: u64,
    ended: bool,
}

impl<R: Read> Chunks<R> {
    pub fn new(source: R) -> Reading<Self> {
        let source = decoded(source);
        let ahead = Chunk { text: Vec::new(), plain: true, first_line: 1, line_end: b'\n' };
        let mut chunks = Self { source, ahead, position: 0, ended: false };
        chunks.fill()?;
        let start = chunks.start();
        if start.iter().take(4096).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
            return Err(ReadError::bad(
                "this is not text; unpack a compressed file first, and give Parquet or ROOT as a file's path",
            ));
        }
        // The text's last byte may be the line end that `fill` added.
        if memchr(b'\n', &start[..start.len().saturating_sub(1)]).is_none() {
            chunks.ahead.line_end = b'\r';
        }
        Ok(chunks)
    }

    /// The text that has been read and not yet taken.
    pub fn start(&self) -> &[u8] {
        &self.ahead.text
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    fn fill(&mut self) -> Reading {
        let text = &mut self.ahead.text;
        text.reserve(CHUNK_BYTES + 1);
        let read = self.source.by_ref().take(CHUNK_BYTES as u64).read_to_end(text)?;
        self.position += read as u64;
        self.ended = read < CHUNK_BYTES;
        if self.ended && text.last().is_some_and(|&last| last != b'\n') {
            text.push(b'\n');
        }
        Ok(())
    }

    /// Reads on until there is a whole record, and says where the last one ends. 0 at the end of the text.
    /// With a `separator`, a line end between quotes ends no record.
    pub fn whole_records(&mut self, separator: Option<u8>) -> Reading<usize> {
        loop {
            let quoting = separator.filter(|&separator| !is_plain(self.start(), separator));
            let (end, open_quote) = last_record_end(self.start(), quoting);
            self.ahead.plain = quoting.is_none();
            if end > 0 || self.ended && self.start().is_empty() {
                return Ok(end);
            }
            if self.ended || self.start().len() > MAX_LINE_BYTES {
                let too_long =
                    format!("the line is longer than {} MiB, which is the limit", MAX_LINE_BYTES >> 20);
                let cause = if open_quote { "a quote is not closed" } else { &too_long };
                return Err(ReadError::Bad(format!("line {}: {cause}", self.ahead.first_line)));
            }
            self.fill()?;
        }
    }

    /// Takes the first `length` bytes of [`Self::start`].
    pub fn take(&mut self, length: usize) -> Chunk {
        let mut text =
            Vec::with_capacity(self.start().len() - length + if self.ended { 0 } else { CHUNK_BYTES + 1 });
        text.extend_from_slice(&self.start()[length..]);
        let rest = Chunk { text, first_line: self.ahead.line_at(length), ..self.ahead };
        let mut chunk = replace(&mut self.ahead, rest);
        chunk.text.truncate(length);
        chunk
    }

    pub fn next(&mut self, separator: Option<u8>) -> Reading<Option<Chunk>> {
        let end = self.whole_records(separator)?;
        Ok((end > 0).then(|| self.take(end)))
    }
}

/// Also says whether the text ends between quotes.
fn last_record_end(text: &[u8], separator: Option<u8>) -> (usize, bool) {
    let line_end = |from: usize, to: usize| memrchr2(b'\n', b'\r', &text[from..to]).map(|at| from + at + 1);
    let (mut end, mut unquoted_from, mut quoted) = (0, 0, false);
    if let Some(separator) = separator {
        for quote in memchr_iter(b'"', text) {
            if quoted {
                (unquoted_from, quoted) = (quote + 1, false);
            // A quote opens only at the start of a field, or as the second of a doubled one.
            } else if quote == unquoted_from || [separator, b'\n', b'\r'].contains(&text[quote - 1]) {
                (end, quoted) = (line_end(unquoted_from, quote).unwrap_or(end), true);
            }
        }
    }
    if quoted { (end, true) } else { (line_end(unquoted_from, text.len()).unwrap_or(end), false) }
}
