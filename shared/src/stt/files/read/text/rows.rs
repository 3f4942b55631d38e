//! Splits a chunk of CSV into rows and cells.

use fearless_simd::{Level, Simd, dispatch};

use super::{
    cell,
    chunks::Chunk,
    header::{Header, csv_reader},
    marks::{Marks, each_block},
};
use crate::stt::files::read::{
    ReadError, Reading,
    columns::same_name,
    row::{Cell, Row},
};

pub struct TextRow<'a> {
    text: &'a [u8],
    /// Where each cell starts in `text`, and where one more would. One byte lies between two cells.
    starts: &'a [u32],
    chunk: &'a Chunk,
    offset: usize,
    decimal_comma: bool,
}

impl TextRow<'_> {
    pub fn place(&self) -> String {
        format!("line {}", self.chunk.line_at(self.offset))
    }

    /// The text from the cell's start on, and the cell's length, without any quotes around it.
    #[inline(always)]
    fn cell(&self, column: usize) -> (&[u8], usize) {
        let (start, next) = (self.starts[column] as usize, self.starts[column + 1] as usize);
        match self.text[start..next - 1] {
            [b'"', .., b'"'] => (&self.text[start + 1..], next - start - 3),
            _ => (&self.text[start..], next - start - 1),
        }
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.starts.len() - 1)
            .map(|column| self.cell(column))
            .map(|(text, length)| text[..length].trim_ascii())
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
pub fn each(
    chunk: &Chunk,
    header: &Header,
    take: impl FnMut(&TextRow<'_>) -> Reading,
) -> Reading<Option<String>> {
    let mut rows = Rows { chunk, header, take, repeated_header: None };
    if chunk.plain {
        dispatch!(Level::new(), simd => rows.split_plain(simd))?;
    } else {
        rows.split_quoted()?;
    }
    Ok(rows.repeated_header)
}

struct Rows<'a, F> {
    chunk: &'a Chunk,
    header: &'a Header,
    take: F,
    repeated_header: Option<String>,
}

impl<F: FnMut(&TextRow<'_>) -> Reading> Rows<'_, F> {
    fn split_quoted(&mut self) -> Reading {
        let text = &self.chunk.text;
        let (mut reader, mut fields) = (csv_reader(text, self.header.separator), csv::ByteRecord::new());
        let (mut joined, mut starts) = (Vec::new(), vec![0]);
        while reader.read_byte_record(&mut fields).map_err(ReadError::bad)? {
            joined.clear();
            starts.truncate(1);
            for field in &fields {
                joined.extend_from_slice(field);
                joined.push(0);
                starts.push(joined.len() as u32);
            }
            joined.extend([0; 8]);
            let after_last = fields.position().map_or(0, |position| position.byte() as usize);
            let blank = text[after_last..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            self.row(&joined, &starts, after_last + blank)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn split_plain<S: Simd>(&mut self, simd: S) -> Reading {
        const STRETCH: usize = 4096;
        let text = &self.chunk.text[..];
        // Where each cell starts, and at which of those each line does.
        let (mut starts, mut lines) = (vec![0], [0; STRETCH + 64]);
        for (stretch, bytes) in text.chunks(STRETCH).enumerate() {
            let (mut cell_count, mut line_count) = (starts.len(), 0);
            starts.resize(cell_count + STRETCH + 64, 0);
            each_block(
                simd,
                bytes,
                self.header.separator,
                #[inline(always)]
                |offset, Marks { line_ends, cell_ends, .. }| {
                    let (after, cells) = ((stretch * STRETCH + offset + 1) as u32, cell_count as u32);
                    cell_count +=
                        list_bits(cell_ends, &mut starts[cell_count..], |bits| after + bits.trailing_zeros());
                    let cell_after =
                        |bits: u64| cells + (cell_ends & !bits & bits.wrapping_sub(1)).count_ones();
                    line_count += list_bits(line_ends, &mut lines[line_count..], cell_after);
                },
            );
            let mut first = 0;
            for &next in &lines[..line_count] {
                let row = &starts[first..=next as usize];
                first = next as usize;
                if row[row.len() - 1] - row[0] > 1 {
                    self.row(text, row, row[0] as usize)?;
                }
            }
            starts.truncate(cell_count);
            starts.drain(..first);
        }
        Ok(())
    }

    #[inline(always)]
    fn row(&mut self, text: &[u8], starts: &[u32], offset: usize) -> Reading {
        let row =
            TextRow { text, starts, chunk: self.chunk, offset, decimal_comma: self.header.separator != b',' };
        if starts.len() - 1 != self.header.names.len() && !self.only_padding_differs(&row) {
            return self.not_data(&row, None);
        }
        (self.take)(&row).or_else(|refusal| self.not_data(&row, Some(refusal)))
    }

    /// A separator at the end of the header promises no cell, and one at the end of a row adds none.
    fn only_padding_differs(&self, row: &TextRow<'_>) -> bool {
        let names = &self.header.names;
        names.iter().skip(row.starts.len() - 1).all(String::is_empty)
            && row.cells().skip(names.len()).all(<[u8]>::is_empty)
    }

    /// Lets blank rows, comments, a Markdown fence and a repeated header pass.
    #[cold]
    fn not_data(&mut self, row: &TextRow<'_>, refusal: Option<ReadError>) -> Reading {
        let (first, names) = (row.cells().next().unwrap_or_default(), &self.header.names);
        // `#N/A` in a row of full width is a spreadsheet's error, not a comment.
        let comment = first.starts_with(b"# ") || first.starts_with(b"#") && refusal.is_none();
        if comment || first == b"```" || row.cells().all(<[u8]>::is_empty) {
            return Ok(());
        }
        let is_name = |(cell, name): (&[u8], &String)| same_name(&String::from_utf8_lossy(cell), name);
        if refusal.is_some() && row.cells().zip(names).all(is_name) {
            self.repeated_header.get_or_insert_with(|| format!("the header comes again on {}", row.place()));
            return Ok(());
        }
        Err(refusal.unwrap_or_else(|| {
            let (cells, width) = (row.cells().count(), names.len());
            ReadError::Bad(format!(
                "{}: the header has {width} columns, but this row has {cells}",
                row.place()
            ))
        }))
    }
}

/// Lists `value(bits)` as the lowest bit is cleared time after time, and says how many bits there were.
/// It writes eight at a go, past the last if need be, which leaves few branches to mispredict.
#[inline(always)]
fn list_bits(mut bits: u64, list: &mut [u32], value: impl Fn(u64) -> u32) -> usize {
    let count = bits.count_ones() as usize;
    for eight in &mut list.as_chunks_mut::<8>().0[..count.div_ceil(8)] {
        for place in eight {
            *place = value(bits);
            bits &= bits.wrapping_sub(1);
        }
    }
    count
}
