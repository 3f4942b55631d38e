//! Results as JSON Lines, with an event a line, or as a table of rows: CSV, Parquet, Markdown or aligned text.

mod geometry;
mod hits;
#[cfg(not(target_arch = "wasm32"))]
mod parquet;
mod text;
mod tracklets;
mod tracks;

use std::io::{self, Write};

pub use geometry::Geometry;
pub use hits::Hits;
use serde::Serialize;
pub use tracklets::Tracklets;
pub use tracks::Tracks;

/// Stored in Parquet's metadata and in JSON. It grows if a field changes its meaning, not if one is added.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Table,
    Markdown,
    Csv,
    JsonLines,
    #[cfg(not(target_arch = "wasm32"))]
    Parquet,
}

/// A batch of results. The default one is empty, and has the same columns as any other.
pub trait Records: Default {
    const NAME: &str;

    fn columns(&self) -> Vec<Column>;
    fn json_lines(&self) -> Vec<u8>;
}

pub struct Column {
    name: &'static str,
    values: Values,
}

enum Values {
    Events(Vec<i64>),
    Small(Vec<i32>),
    /// A tube's id, or 0 for none.
    Labels(Vec<u16>),
    Ids(Vec<Option<i64>>),
    /// NaN is none.
    Reals(Vec<f32>),
    Flags(Vec<bool>),
    /// The program's own words, which need no escaping.
    Words(Vec<&'static str>),
    Lists(Vec<Vec<i32>>),
}

fn column<T>(name: &'static str, kind: fn(Vec<T>) -> Values, values: impl Iterator<Item = T>) -> Column {
    Column { name, values: kind(values.collect()) }
}

fn json_lines(lines: impl Iterator<Item = impl Serialize>) -> Vec<u8> {
    let mut text = Vec::new();
    for line in lines {
        serde_json::to_writer(&mut text, &line).expect("results are plain data");
        text.push(b'\n');
    }
    text
}

/// A batch of results, ready to be written.
pub struct Encoded(Body);

enum Body {
    Text(Vec<u8>),
    #[cfg(not(target_arch = "wasm32"))]
    RowGroup(::parquet::errors::Result<parquet::RowGroup>),
}

impl Encoded {
    pub fn new(records: &impl Records, format: FileFormat) -> Self {
        Self(match format {
            FileFormat::JsonLines => Body::Text(records.json_lines()),
            FileFormat::Csv => Body::Text(text::csv_rows(&records.columns())),
            FileFormat::Table => Body::Text(text::TABLE.rows(&records.columns())),
            FileFormat::Markdown => Body::Text(text::MARKDOWN.rows(&records.columns())),
            #[cfg(not(target_arch = "wasm32"))]
            FileFormat::Parquet => Body::RowGroup(parquet::RowGroup::new(records.columns())),
        })
    }

    /// The rows, unless the format is a binary one.
    pub fn into_text(self) -> Option<Vec<u8>> {
        match self.0 {
            Body::Text(text) => Some(text),
            #[cfg(not(target_arch = "wasm32"))]
            Body::RowGroup(_) => None,
        }
    }
}

/// Joins batches of one kind and format into a file.
pub struct Writer<W: Write + Send>(Sink<W>);

enum Sink<W: Write + Send> {
    Text(W),
    #[cfg(not(target_arch = "wasm32"))]
    Parquet(Box<parquet::File<W>>),
}

impl<W: Write + Send> Writer<W> {
    pub fn new<R: Records>(mut sink: W, format: FileFormat) -> io::Result<Self> {
        let columns = R::default().columns();
        let header = match format {
            FileFormat::JsonLines => String::new(),
            FileFormat::Csv => text::csv_header(&columns),
            FileFormat::Table => text::TABLE.header(&columns),
            FileFormat::Markdown => text::MARKDOWN.header(&columns),
            #[cfg(not(target_arch = "wasm32"))]
            FileFormat::Parquet => {
                return Ok(Self(Sink::Parquet(parquet::File::new(sink, R::NAME, &columns)?.into())));
            }
        };
        sink.write_all(header.as_bytes())?;
        Ok(Self(Sink::Text(sink)))
    }

    pub fn write(&mut self, batch: Encoded) -> io::Result<()> {
        match (&mut self.0, batch.0) {
            (Sink::Text(sink), Body::Text(text)) => sink.write_all(&text),
            #[cfg(not(target_arch = "wasm32"))]
            (Sink::Parquet(file), Body::RowGroup(group)) => file.append(group),
            #[cfg(not(target_arch = "wasm32"))]
            _ => Err(io::Error::other("the batch is not in the file's format")),
        }
    }

    /// Ends the file. Flushing the sink is left to its owner.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Sink::Text(_) => Ok(()),
            #[cfg(not(target_arch = "wasm32"))]
            Sink::Parquet(file) => file.finish(),
        }
    }

    /// Writes a file of one batch.
    pub fn whole<R: Records>(sink: W, format: FileFormat, records: &R) -> io::Result<()> {
        let mut writer = Self::new::<R>(sink, format)?;
        writer.write(Encoded::new(records, format))?;
        writer.finish()
    }
}
