//! Parquet with a row for each hit.

mod column;
mod guard;

use std::{path::Path, sync::Arc};

use column::{Column, Slice};
use guard::{CheckedFile, without_panic};
use parquet::{
    errors::ParquetError,
    file::metadata::{ParquetMetaData, ParquetMetaDataReader},
};

use super::{
    Detail, ReadError, Reading,
    columns::Columns,
    intake::{Intake, Piece},
    row::{Cell, Row},
};
use crate::stt::files::FORMAT_VERSION;

/// How many rows are decoded at a time.
const SLICE_ROWS: u64 = 1 << 14;

impl From<ParquetError> for ReadError {
    fn from(error: ParquetError) -> Self {
        let cause = match error {
            ParquetError::General(cause) | ParquetError::EOF(cause) => cause,
            error => error.to_string(),
        };
        Self::Bad(format!("cannot read this Parquet file: {}", crate::table::printable(&cause)))
    }
}

pub fn read(path: &Path, intake: &mut Intake<'_>) -> Reading {
    let file = CheckedFile::open(path)?;
    let metadata = without_panic(|| Ok(ParquetMetaDataReader::new().parse_and_finish(&file)?))?;
    check_version(&metadata)?;
    let schema = metadata.file_metadata().schema_descr();
    let names = schema.columns().iter().map(|column| column.path().parts()[0].clone()).collect();
    let columns = Arc::new(Columns::find(names, intake.options, true)?);
    // A row group that is a piece by itself is also decoded on any core. A larger one would not fit.
    let piece_rows = if columns.detail == Detail::Truth { 1 << 18 } else { 1 << 20 };

    let claimed =
        metadata.row_groups().iter().try_fold(0_i64, |sum, group| sum.checked_add(group.num_rows()));
    if claimed != Some(metadata.file_metadata().num_rows()) {
        return Err(ParquetError::General("its row counts do not add up".into()).into());
    }
    intake.meter.set_size(metadata.file_metadata().num_rows() as u64);
    let mut first_row = 0;
    for group in metadata.row_groups() {
        let rows = u64::try_from(group.num_rows()).map_err(ParquetError::from)?;
        let open = |place| Ok((place, Column::open(&file, group.column(place), rows)?));
        let mut readers = without_panic(|| columns.used().map(open).collect::<Reading<Vec<_>>>())?;
        let (end, width) = (first_row + rows, columns.names.len());
        let slices = (first_row..end).step_by(SLICE_ROWS as usize).map(move |first| {
            let mut slices =
                Slices { first, rows: SLICE_ROWS.min(end - first) as usize, columns: Vec::new() };
            slices.columns.resize_with(width, Slice::default);
            for (place, reader) in &mut readers {
                slices.columns[*place] = without_panic(|| reader.next(slices.rows))?;
            }
            Ok(slices)
        });
        if rows <= piece_rows {
            let columns = columns.clone();
            intake.submit(end, move || piece(&columns, slices))?;
        } else {
            for slices in slices {
                let (slices, columns): (Slices, _) = (slices?, columns.clone());
                intake.submit(slices.first + slices.rows as u64, move || piece(&columns, [Ok(slices)]))?;
            }
        }
        first_row = end;
    }
    Ok(())
}

fn check_version(metadata: &ParquetMetaData) -> Reading {
    let mut pairs = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    let version = pairs
        .find(|pair| pair.key == "warpmark.format_version")
        .and_then(|pair| pair.value.as_ref()?.parse().ok());
    ReadError::if_newer(version.unwrap_or(FORMAT_VERSION))
}

/// The same rows of each column that is read.
struct Slices {
    first: u64,
    rows: usize,
    columns: Vec<Slice>,
}

impl Row for (&Slices, usize) {
    #[inline(always)]
    fn whole(&self, column: usize) -> Cell<i64> {
        self.0.columns[column].whole(self.1)
    }

    #[inline(always)]
    fn real(&self, column: usize) -> Cell<f64> {
        Ok(self.0.columns[column].real(self.1))
    }
}

fn piece(columns: &Columns, slices: impl IntoIterator<Item = Reading<Slices>>) -> Reading<Piece> {
    let mut piece = Piece::new(columns);
    for slices in slices {
        let slices = slices?;
        for row in 0..slices.rows {
            let added = piece.add(columns, &(&slices, row), 0);
            added.map_err(|bad| bad.at(format_args!("row {}", slices.first + row as u64 + 1), columns))?;
        }
    }
    Ok(piece)
}
