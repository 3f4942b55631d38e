//! CSV and JSON Lines.

mod cell;
mod chunks;
mod header;
mod json_lines;
mod marks;
mod rows;

use std::{io::Read, sync::Arc};

use chunks::Chunks;
use header::Header;
#[cfg(not(target_arch = "wasm32"))]
pub use rows::TextRow;

use super::{
    Reading,
    columns::Columns,
    intake::{Intake, Piece},
};

pub fn read(text: &mut dyn Read, intake: &mut Intake<'_>) -> Reading {
    let (mut chunks, options) = (Chunks::new(text)?, intake.options);
    if chunks.start().trim_ascii_start().starts_with(b"{") {
        while let Some(chunk) = chunks.next(None)? {
            let options = options.clone();
            intake.submit(chunks.position(), move || json_lines::parse(&chunk, &options))?;
        }
        return Ok(());
    }
    let header = Header::find(&mut chunks, |names| options.columns.tube(names))?;
    let columns = Columns::find(header.names.clone(), options, true);
    let columns = columns.map_err(|error| error.at(format_args!("line {}", header.line)))?;
    let table = Arc::new((header, columns));
    while let Some(chunk) = chunks.next(Some(table.0.separator))? {
        let table = table.clone();
        intake.submit(chunks.position(), move || {
            let (header, columns) = &*table;
            let mut piece = Piece::new(columns);
            let repeated_header = rows::each(
                &chunk,
                header,
                #[inline(always)]
                |row| piece.add(columns, row, 0).map_err(|bad| bad.at(row.place(), columns)),
            )?;
            piece.several_runs = piece.several_runs.or(repeated_header);
            Ok(piece)
        })?;
    }
    Ok(())
}

/// A small CSV file, read on one thread.
#[cfg(not(target_arch = "wasm32"))]
pub struct Table<R> {
    chunks: Chunks<R>,
    header: Header,
}

#[cfg(not(target_arch = "wasm32"))]
impl<R: Read> Table<R> {
    /// `key` finds a column of numbers that the header must have.
    pub fn open(text: R, key: impl Fn(&[String]) -> Option<usize>) -> Reading<Self> {
        let mut chunks = Chunks::new(text)?;
        Ok(Self { header: Header::find(&mut chunks, key)?, chunks })
    }

    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    pub fn rows(mut self, mut take: impl FnMut(&TextRow<'_>) -> Reading) -> Reading {
        while let Some(chunk) = self.chunks.next(Some(self.header.separator))? {
            rows::each(&chunk, &self.header, &mut take)?;
        }
        Ok(())
    }
}
