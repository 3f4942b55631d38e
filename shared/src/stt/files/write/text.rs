//! Columns as rows of text. Widths are fixed, so that batches made apart line up.

use std::io::Write;

use super::{Column, Values};
use crate::stt::TUBE_COUNT;

/// Each tube id as its digits and then `", "`, with the number of digits in the last byte.
static IDS: [[u8; 8]; TUBE_COUNT + 1] = {
    let mut table = [[0; 8]; TUBE_COUNT + 1];
    let mut id = 0;
    while id <= TUBE_COUNT {
        let digits = if id == 0 { 1 } else { id.ilog10() as usize + 1 };
        let (mut place, mut rest) = (digits, id);
        while place > 0 {
            place -= 1;
            table[id][place] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        (table[id][digits], table[id][digits + 1], table[id][7]) = (b',', b' ', digits as u8);
        id += 1;
    }
    table
};

/// Adds the first `length` bytes of `padded`. A copy of fixed size is a single store.
#[inline(always)]
pub fn push_padded<const N: usize>(text: &mut Vec<u8>, padded: &[u8; N], length: usize) {
    let end = text.len() + length;
    text.extend_from_slice(padded);
    text.truncate(end);
}

/// Adds a tube's id and the first `more` bytes of `", "`.
#[inline(always)]
pub fn push_id(text: &mut Vec<u8>, id: u16, more: usize) {
    let entry = &IDS[usize::from(id)];
    push_padded(text, entry, usize::from(entry[7]) + more);
}

/// Adds `true` or `false` and the first `more` bytes of `", "`.
#[inline(always)]
pub fn push_flag(text: &mut Vec<u8>, flag: bool, more: usize) {
    push_padded(text, [b"false,  ", b"true,   "][usize::from(flag)], 5 - usize::from(flag) + more);
}

#[inline(always)]
pub fn push_whole(text: &mut Vec<u8>, value: i64) {
    match u16::try_from(value) {
        Ok(id) if usize::from(id) <= TUBE_COUNT => push_id(text, id, 0),
        _ => text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Events(values) => values.len(),
            Self::Small(values) => values.len(),
            Self::Labels(values) => values.len(),
            Self::Ids(values) => values.len(),
            Self::Reals(values) => values.len(),
            Self::Flags(values) => values.len(),
            Self::Words(values) => values.len(),
            Self::Lists(values) => values.len(),
        }
    }

    #[inline(always)]
    fn push(&self, text: &mut Vec<u8>, row: usize) {
        match self {
            Self::Events(values) => push_whole(text, values[row]),
            Self::Small(values) => push_whole(text, values[row].into()),
            Self::Labels(values) => {
                let entry = &IDS[usize::from(values[row])];
                push_padded(text, entry, usize::from(entry[7]) - usize::from(values[row] == 0));
            }
            Self::Ids(values) => values[row].into_iter().for_each(|id| push_whole(text, id)),
            Self::Reals(values) if values[row].is_nan() => {}
            Self::Reals(values) => {
                serde_json::to_writer(text, &values[row]).expect("memory takes every write")
            }
            Self::Flags(values) => push_flag(text, values[row], 0),
            Self::Words(values) => text.extend_from_slice(values[row].as_bytes()),
            Self::Lists(values) => {
                for (place, &value) in values[row].iter().enumerate() {
                    text.extend((place > 0).then_some(b' '));
                    push_whole(text, value.into());
                }
            }
        }
    }
}

pub fn csv_header(columns: &[Column]) -> String {
    columns.iter().map(|column| column.name).collect::<Vec<_>>().join(",") + "\n"
}

/// An event's number and a particle's momentum come up row after row, and are formatted once.
#[derive(Clone, Default)]
struct LastCell {
    bits: Option<i64>,
    digits: [u8; 24],
    length: usize,
}

impl LastCell {
    #[inline(always)]
    fn push(&mut self, text: &mut Vec<u8>, bits: i64, values: &Values, row: usize) {
        if self.bits.replace(bits) == Some(bits) {
            return push_padded(text, &self.digits, self.length);
        }
        let start = text.len();
        values.push(text, row);
        self.length = text.len() - start;
        self.digits[..self.length].copy_from_slice(&text[start..]);
    }
}

pub fn csv_rows(columns: &[Column]) -> Vec<u8> {
    let rows = columns[0].values.len();
    let mut text = Vec::with_capacity(rows * columns.len() * 6);
    let mut lasts = vec![LastCell::default(); columns.len()];
    for row in 0..rows {
        for (column, last) in columns.iter().zip(&mut lasts) {
            match &column.values {
                Values::Events(numbers) => last.push(&mut text, numbers[row], &column.values, row),
                Values::Reals(reals) => {
                    last.push(&mut text, reals[row].to_bits().into(), &column.values, row)
                }
                values => values.push(&mut text, row),
            }
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}

/// The frame of a table for people to read.
pub struct Aligned {
    start: &'static str,
    between: &'static str,
    end: &'static str,
    rule: bool,
}

pub const TABLE: Aligned = Aligned { start: "", between: "  ", end: "\n", rule: false };
pub const MARKDOWN: Aligned = Aligned { start: "| ", between: " | ", end: " |\n", rule: true };

impl Column {
    /// A list is as long as it is, so it comes last and is not aligned.
    fn width(&self) -> usize {
        match self.values {
            Values::Lists(_) => 0,
            Values::Events(_) | Values::Reals(_) | Values::Words(_) => self.name.len().max(9),
            _ => self.name.len().max(5),
        }
    }
}

impl Aligned {
    pub fn header(&self, columns: &[Column]) -> String {
        let line = |cell: fn(&Column) -> String| {
            [self.start, &columns.iter().map(cell).collect::<Vec<_>>().join(self.between), self.end].concat()
        };
        let names = line(|column| format!("{:>1$}", column.name, column.width()));
        let rule =
            line(
                |column| {
                    if column.width() == 0 { "---".into() } else { format!("{:->1$}", ':', column.width()) }
                },
            );
        names + if self.rule { &rule } else { "" }
    }

    pub fn rows(&self, columns: &[Column]) -> Vec<u8> {
        let (mut text, mut cell) = (Vec::new(), Vec::new());
        for row in 0..columns[0].values.len() {
            for (place, column) in columns.iter().enumerate() {
                cell.clear();
                match &column.values {
                    Values::Reals(values) if !values[row].is_nan() => {
                        write!(cell, "{:.4}", values[row]).expect("memory takes every write");
                    }
                    values => values.push(&mut cell, row),
                }
                text.extend_from_slice(if place == 0 { self.start } else { self.between }.as_bytes());
                text.resize(text.len() + column.width().saturating_sub(cell.len()), b' ');
                text.extend_from_slice(&cell);
            }
            if !self.rule {
                text.truncate(text.trim_ascii_end().len());
            }
            text.extend_from_slice(self.end.as_bytes());
        }
        text
    }
}
