//! One column of numbers in one row group.

use std::sync::Arc;

use parquet::{
    basic::{Compression, ConvertedType, SortOrder},
    column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader},
    data_type::DataType,
    errors::ParquetError,
    file::{metadata::ColumnChunkMetaData, serialized_reader::SerializedPageReader},
};

use super::guard::{CheckedFile, CheckedPages};
use crate::stt::files::read::{
    ReadError, Reading,
    columns::excerpt,
    row::{Cell, whole_from_real},
};

const NULL: i64 = i64::MIN;

/// Consecutive values, where [`NULL`] or NaN is a missing one.
pub enum Slice {
    Whole(Vec<i64>),
    Real(Vec<f64>),
}

impl Default for Slice {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

impl Slice {
    #[inline(always)]
    pub fn whole(&self, row: usize) -> Cell<i64> {
        match self {
            Self::Whole(values) => Ok(Some(values[row]).filter(|&value| value != NULL)),
            Self::Real(values) => whole_from_real(values[row]),
        }
    }

    #[inline(always)]
    pub fn real(&self, row: usize) -> Option<f64> {
        match self {
            Self::Whole(values) => (values[row] != NULL).then_some(values[row] as f64),
            Self::Real(values) => Some(values[row]),
        }
    }
}

pub struct Column {
    name: String,
    reader: ColumnReader,
    unsigned: bool,
    /// The definition level of a value that is there.
    present: i16,
}

impl Column {
    pub fn open(file: &CheckedFile, chunk: &ColumnChunkMetaData, rows: u64) -> Reading<Self> {
        let descriptor = chunk.column_descr_ptr();
        let name = excerpt(&descriptor.path().parts()[0]);
        if descriptor.max_rep_level() > 0 || descriptor.converted_type() == ConvertedType::DECIMAL {
            return Err(not_numbers(&name));
        }
        if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
            return Err(ReadError::bad(
                "Brotli and LZO are not supported; save the file with Snappy or Zstandard",
            ));
        }
        let pages = SerializedPageReader::new(Arc::new(file.clone()), chunk, rows as usize, None)?;
        let (unsigned, present) =
            (descriptor.sort_order() == SortOrder::UNSIGNED, descriptor.max_def_level());
        Ok(Self {
            name,
            reader: get_column_reader(descriptor, Box::new(CheckedPages(pages))),
            unsigned,
            present,
        })
    }

    pub fn next(&mut self, rows: usize) -> Reading<Slice> {
        let present = self.present;
        Ok(match &mut self.reader {
            ColumnReader::Int32ColumnReader(reader) if self.unsigned => {
                Slice::Whole(decode(reader, rows, present, NULL, |value| value.cast_unsigned().into())?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                Slice::Whole(decode(reader, rows, present, NULL, i64::from)?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                let values = decode(reader, rows, present, NULL, i64::from)?;
                if self.unsigned && values.iter().any(|&value| value < 0 && value != NULL) {
                    return Err(ReadError::Bad(format!("column {} has a value over 2^63", self.name)));
                }
                Slice::Whole(values)
            }
            ColumnReader::FloatColumnReader(reader) => {
                Slice::Real(decode(reader, rows, present, f64::NAN, f64::from)?)
            }
            ColumnReader::DoubleColumnReader(reader) => {
                Slice::Real(decode(reader, rows, present, f64::NAN, f64::from)?)
            }
            _ => return Err(not_numbers(&self.name)),
        })
    }
}

fn not_numbers(name: &str) -> ReadError {
    ReadError::Bad(format!("column {name} must hold one integer or float in each row"))
}

fn decode<T: DataType<T: Copy>, V: Copy>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    present: i16,
    missing: V,
    widen: impl Fn(T::T) -> V,
) -> Reading<Vec<V>> {
    let (mut levels, mut values) = (Vec::new(), Vec::with_capacity(rows));
    if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
        return Err(ParquetError::General("it has fewer rows than it claims".into()).into());
    }
    let mut values = values.into_iter().map(widen);
    if values.len() == rows {
        return Ok(values.collect());
    }
    Ok(levels
        .iter()
        .map(|&level| if level == present { values.next().unwrap_or(missing) } else { missing })
        .collect())
}
