//! Finds a table's header below any title or comments, and with it the separator.

use std::io::Read;

use super::chunks::Chunks;
use crate::stt::files::read::{ReadError, Reading};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many lines are tried, not counting comments.
const MAX_LINES: usize = 200;

pub struct Header {
    pub names: Vec<String>,
    pub separator: u8,
    pub line: u64,
}

pub fn csv_reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn fields(line: &[u8], separator: u8) -> Vec<String> {
    let clean = |field: &[u8]| String::from_utf8_lossy(field).trim().trim_matches('"').to_owned();
    // A header may be written as a comment.
    let line = line.strip_prefix(b"#").unwrap_or(line).trim_ascii_end();
    let line = if separator == b' ' { line.trim_ascii_start() } else { line };
    if !line.contains(&b'"') {
        return line.split(|&byte| byte == separator).map(clean).collect();
    }
    let record = csv_reader(line, separator).into_byte_records().flatten().next();
    record.unwrap_or_default().iter().map(clean).collect()
}

impl Header {
    /// Takes the text up to and with the header: the last line before the data in which `key` finds a
    /// column of numbers. If there is none, the widest line stands in, for the caller to complain about.
    pub fn find(chunks: &mut Chunks<impl Read>, key: impl Fn(&[String]) -> Option<usize>) -> Reading<Self> {
        let length = chunks.whole_records(None)?;
        let mut best: Option<(Self, usize, Option<usize>)> = None;
        let (mut end, mut tried) = (0, 0);
        for line in chunks.start()[..length].split_inclusive(|byte| b"\r\n".contains(byte)) {
            end += line.len();
            if line.trim_ascii().is_empty() {
                continue;
            }
            if !line.starts_with(b"#") {
                tried += 1;
                let is_data = |(header, _, column): &(Self, usize, Option<usize>)| {
                    let cell =
                        column.and_then(|column| fields(line, header.separator).into_iter().nth(column));
                    cell.is_some_and(|cell| cell.parse::<f64>().is_ok())
                };
                if tried > MAX_LINES || best.as_ref().is_some_and(is_data) {
                    break;
                }
            }
            let splits = SEPARATORS.into_iter().map(|separator| {
                let names = fields(line, separator);
                let column = key(&names);
                (Self { names, separator, line: 0 }, end, column)
            });
            let merit = |(header, _, column): &(Self, usize, Option<usize>)| {
                let spaces = header.separator == b' ';
                let names = header.names.iter().filter(|name| name.starts_with(char::is_alphabetic)).count();
                (column.is_some(), !spaces && header.names.len() > 1, names)
            };
            let split = splits.rev().max_by_key(merit).expect("there are separators");
            if best.as_ref().is_none_or(|best| split.2.is_some() || merit(&split) > merit(best)) {
                best = Some(split);
            }
        }
        let (header, end, _) = best.ok_or_else(|| ReadError::bad("the file is empty"))?;
        Ok(Self { line: chunks.take(end).line_at(end - 1), ..header })
    }
}
