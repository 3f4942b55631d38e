//! Splits a chunk of CSV into rows and cells.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use memchr::memchr;

use super::{
    cell,
    chunks::Chunk,
    header::{Header, csv_reader},
};
use crate::stt::files::read::{
    ReadError, Reading,
    columns::same_name,
    row::{Cell, Row},
};

pub struct TextRow<'a> {
    text: &'a [u8],
    /// Where each cell starts in `text`, and where one more would. One byte lies between two cells.
    starts: &'a [usize],
    chunk: &'a Chunk,
    offset: usize,
    decimal_comma: bool,
}

impl TextRow<'_> {
    pub fn place(&self) -> String {
        format!("line {}", self.chunk.line_at(self.offset))
    }

    /// The text from the cell's start on, and the cell's length.
    #[inline(always)]
    fn cell(&self, column: usize) -> (&[u8], usize) {
        (&self.text[self.starts[column]..], self.starts[column + 1] - self.starts[column] - 1)
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.starts.windows(2).map(|cell| self.text[cell[0]..cell[1] - 1].trim_ascii())
    }
}

impl Row for TextRow<'_> {
    #[inline(always)]
    fn whole(&self, column: usize) -> Cell<i64> {
        let (text, length) = self.cell(column);
        cell::whole(text, length)
    }

    #[inline(always)]
    fn real(&self, column: usize) -> Cell<f64> {
        let (text, length) = self.cell(column);
        cell::real(text, length, self.decimal_comma)
    }
}

/// Passes each row of data to `take`, which must leave no trace of a row that it refuses.
/// If the header comes again, as in files that were joined, says where.
#[inline(always)]
pub fn each(
    chunk: &Chunk,
    header: &Header,
    mut take: impl FnMut(&TextRow<'_>) -> Reading,
) -> Reading<Option<String>> {
    let mut repeated_header = None;
    let width = header.names.len();
    // A separator at the end of the header promises no cell.
    let least = header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let decimal_comma = header.separator != b',';
    let mut record = |text: &[u8], starts: &[usize], offset: usize| {
        let row = TextRow { text, starts, chunk, offset, decimal_comma };
        let cells = starts.len() - 1;
        let fits = cells == width || cells >= least && row.cells().skip(width).all(<[u8]>::is_empty);
        let refusal = match fits.then(|| take(&row)) {
            Some(Ok(())) => return Ok(()),
            Some(Err(refusal)) => Some(refusal),
            None => None,
        };
        not_data(&row, header, refusal, &mut repeated_header)
    };
    if memchr(b'"', &chunk.text).is_some() {
        split_quoted(&chunk.text, header.separator, &mut record)?;
    } else {
        dispatch!(Level::new(), simd => split_plain(simd, &chunk.text, header.separator, &mut record))?;
    }
    Ok(repeated_header)
}

/// Lets blank rows, comments and a repeated header pass.
#[cold]
fn not_data(
    row: &TextRow<'_>,
    header: &Header,
    refusal: Option<ReadError>,
    repeated: &mut Option<String>,
) -> Reading {
    let first = row.cells().next().unwrap_or_default();
    // `#N/A` in a row of full width is a spreadsheet's error, not a comment.
    if row.cells().all(<[u8]>::is_empty)
        || first.starts_with(b"# ")
        || first.starts_with(b"#") && refusal.is_none()
    {
        return Ok(());
    }
    let is_name = |(cell, name): (&[u8], &String)| same_name(&String::from_utf8_lossy(cell), name);
    if refusal.is_some() && row.cells().zip(&header.names).all(is_name) {
        repeated.get_or_insert_with(|| format!("the header comes again on {}", row.place()));
        return Ok(());
    }
    Err(refusal.unwrap_or_else(|| {
        let (cells, width) = (row.cells().count(), header.names.len());
        ReadError::Bad(format!("{}: the header has {width} columns, but this row has {cells}", row.place()))
    }))
}

fn split_quoted(
    text: &[u8],
    separator: u8,
    record: &mut impl FnMut(&[u8], &[usize], usize) -> Reading,
) -> Reading {
    let (mut reader, mut fields) = (csv_reader(text, separator), csv::ByteRecord::new());
    let (mut joined, mut starts) = (Vec::new(), vec![0]);
    while reader.read_byte_record(&mut fields).map_err(ReadError::bad)? {
        joined.clear();
        starts.truncate(1);
        for field in &fields {
            joined.extend_from_slice(field);
            joined.push(separator);
            starts.push(joined.len());
        }
        joined.extend([0; 8]);
        let after_last = fields.position().map_or(0, |position| position.byte() as usize);
        let blank = text[after_last..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        record(&joined, &starts, after_last + blank)?;
    }
    Ok(())
}

/// Without quotes, every separator and line end counts, so 64 bytes can be searched at once.
#[inline(always)]
fn split_plain<S: Simd>(
    simd: S,
    text: &[u8],
    separator: u8,
    record: &mut impl FnMut(&[u8], &[usize], usize) -> Reading,
) -> Reading {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut starts = vec![0];
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::from_slice(simd, block);
        let line_ends = bytes.simd_eq(b'\n').to_bitmask() | bytes.simd_eq(b'\r').to_bitmask();
        let mut ends = line_ends | bytes.simd_eq(separator).to_bitmask();
        while ends != 0 {
            let bit = ends.trailing_zeros();
            let next = index * 64 + bit as usize + 1;
            ends &= ends - 1;
            starts.push(next);
            if line_ends >> bit & 1 != 0 {
                if next - starts[0] > 1 {
                    record(text, &starts, starts[0])?;
                }
                starts.truncate(1);
                starts[0] = next;
            }
        }
    }
    Ok(())
}
