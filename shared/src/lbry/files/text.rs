//! Cuts text into hex lines and JSON values. A JSON array is taken an element at a time.

use std::io::Read;

use super::{ReadError, hex, json};
use crate::lbry::Header;

/// The longest line or JSON value. A wallet server's largest reply, 2,016 headers, is half of this.
const LIMIT: usize = 1 << 20;
/// Lines of words that may stand above the first header.
const TITLE_LINES: u32 = 20;

pub struct TextReader<'a> {
    input: Box<dyn Read + 'a>,
    ended: bool,
    /// Holds more than [`LIMIT`] bytes from `position` on, unless the input has ended.
    window: Vec<u8>,
    position: usize,
    line: u64,
    open_arrays: u64,
    started: bool,
    titles: u32,
    /// What to say about the first title if no header follows it.
    first_title: Option<ReadError>,
    pub first_height: Option<u32>,
    /// How the input ends, if that is inside a header or an array.
    pub cut: Option<String>,
}

impl<'a> TextReader<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        Self {
            input,
            ended: false,
            window: Vec::new(),
            position: 0,
            line: 1,
            open_arrays: 0,
            started: false,
            titles: 0,
            first_title: None,
            first_height: None,
            cut: None,
        }
    }

    /// Replaces `headers` with about `count` more.
    pub fn read(&mut self, headers: &mut Vec<Header>, count: usize) -> Result<(), ReadError> {
        headers.clear();
        while headers.len() < count && self.cut.is_none() {
            self.refill()?;
            self.position += match self.window[self.position..] {
                [] => return self.finish(),
                [b'\r', b'\n', ..] | [b' ' | b'\t' | b',', ..] => 1,
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'\r' | b'\n', ..] => {
                    self.line += 1;
                    1
                }
                [b'[', ..] => {
                    self.open_arrays += 1;
                    1
                }
                [b']', ..] if self.open_arrays > 0 => {
                    self.open_arrays -= 1;
                    1
                }
                [b'{', ..] => self.json_value(headers)?,
                [b'"', ..] if self.open_arrays > 0 => self.json_value(headers)?,
                _ => self.hex_line(headers)?,
            };
            self.started |= !headers.is_empty();
        }
        Ok(())
    }

    fn refill(&mut self) -> Result<(), ReadError> {
        if !self.ended && self.window.len() - self.position <= LIMIT {
            self.window.drain(..std::mem::take(&mut self.position));
            let wanted = 8 * LIMIT;
            self.ended = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.window)? < wanted;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), ReadError> {
        if self.open_arrays > 0 {
            self.cut = Some("the JSON array is never closed".into());
        }
        self.first_title.take().filter(|_| !self.started).map_or(Ok(()), Err)
    }

    fn rest(&self) -> &[u8] {
        &self.window[self.position..self.window.len().min(self.position + LIMIT + 1)]
    }

    fn malformed(&self, cause: impl Into<String>) -> ReadError {
        ReadError::Malformed { line: self.line, cause: cause.into() }
    }

    /// Gives the number of bytes taken.
    fn json_value(&mut self, headers: &mut Vec<Header>) -> Result<usize, ReadError> {
        let rest = self.rest();
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<json::Value>();
        let height = match values.next().transpose() {
            Ok(value) => value.unwrap_or_default().decode(headers).map_err(|cause| self.malformed(cause))?,
            Err(error) if !error.is_eof() => {
                // The parser counts lines and columns from the start of this value.
                let message = error.to_string();
                let cause =
                    format!("not valid JSON: {}", message.split(" at line ").next().unwrap_or_default());
                return Err(ReadError::Malformed { line: self.line + error.line().max(1) as u64 - 1, cause });
            }
            Err(_) if rest.len() > LIMIT => return Err(self.malformed("a JSON value is longer than 1 MiB")),
            Err(_) => {
                self.cut = Some(format!("the JSON value that starts in line {} never ends", self.line));
                return Ok(0);
            }
        };
        let taken = values.byte_offset();
        self.line += memchr::memchr_iter(b'\n', &rest[..taken]).count() as u64;
        if !self.started {
            self.first_height = height;
        }
        Ok(taken)
    }

    /// Gives the number of bytes taken.
    fn hex_line(&mut self, headers: &mut Vec<Header>) -> Result<usize, ReadError> {
        let rest = self.rest();
        let end = memchr::memchr2(b'\n', b'\r', rest);
        let length = end.unwrap_or(rest.len());
        if let Some(header) = hex::plain(&rest[..length]) {
            headers.push(header);
            return Ok(length);
        }
        if length > LIMIT {
            return Err(self.malformed("it is longer than 1 MiB; write one header a line"));
        }
        let line = String::from_utf8_lossy(&rest[..length]);
        // Comments do not count, nor the fence of a code block that was copied with its contents.
        let line = line.split('#').next().filter(|line| !line.starts_with("```")).unwrap_or_default();
        let Err(cause) = hex::decode_line(line, headers) else { return Ok(length) };
        if self.started && end.is_none() && hex::is_partial(line) {
            self.cut = Some(format!("line {} ends in the middle of a header", self.line));
        } else if self.started || !hex::is_title(line) {
            return Err(self.malformed(cause));
        } else {
            let complaint = self.first_title.take();
            let complaint = complaint.unwrap_or_else(|| self.malformed(format!("not a header: {cause}")));
            self.titles += 1;
            if self.titles > TITLE_LINES {
                return Err(complaint);
            }
            self.first_title = Some(complaint);
            // A bracket that began this line was part of the title.
            self.open_arrays = 0;
        }
        Ok(length)
    }
}
