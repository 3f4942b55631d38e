//! Headers written in hex.

use super::strip_0x;
use crate::lbry::Header;

pub const DIGITS: usize = 2 * Header::SIZE;

/// Exactly one header's digits and nothing else, which is how most lines look.
#[inline]
pub fn plain(digits: &[u8]) -> Option<Header> {
    const_hex::decode_to_array(digits).ok().map(|bytes| Header::from_bytes(&bytes))
}

/// Appends the headers that `text` spells: one, or several end to end as a wallet server sends them.
pub fn decode(text: &str, headers: &mut Vec<Header>) -> Result<(), String> {
    let digits = strip_0x(text.trim());
    if let Some(stray) = digits.chars().find(|digit| !digit.is_ascii_hexdigit()) {
        return Err(format!("{stray:?} is not a hex digit"));
    }
    if digits.is_empty() || !digits.len().is_multiple_of(DIGITS) {
        return Err(format!(
            "a header is 112 bytes, or {DIGITS} hex digits, but this has {} digits",
            digits.len()
        ));
    }
    headers.extend(digits.as_bytes().chunks(DIGITS).filter_map(plain));
    Ok(())
}

/// Appends the headers of a line that may also have quotes, other columns, or spaces between bytes.
pub fn decode_line(line: &str, headers: &mut Vec<Header>) -> Result<(), String> {
    // A hash in another column has 64 digits.
    let mut long = cells(line).filter(|cell| cell.len() > Header::SIZE).peekable();
    if long.peek().is_some() {
        return long.try_for_each(|cell| decode(cell, headers));
    }
    match cells(line).map(strip_0x).collect::<String>().as_str() {
        "" => Ok(()),
        joined => decode(joined, headers),
    }
}

/// Words, as opposed to a damaged header or a table's row with a height but no header.
pub fn is_title(line: &str) -> bool {
    let is_word = |cell: &str| strip_0x(cell).chars().any(|letter| !letter.is_ascii_hexdigit());
    let is_row = line.split_once([',', ';', '\t']).is_some_and(|(first, _)| first.parse::<u32>().is_ok());
    !is_row && cells(line).any(is_word) && line.bytes().filter(u8::is_ascii_hexdigit).count() < Header::SIZE
}

/// The first digits of a header and no more.
pub fn is_partial(line: &str) -> bool {
    let digits = strip_0x(line);
    digits.len() < DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split(|mark: char| mark.is_whitespace() || ",;:|\"'\u{feff}".contains(mark))
}
