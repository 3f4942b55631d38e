//! Columns as Parquet. Each batch is encoded by itself as a row group, which the file only has to copy.

use std::{
    io::{self, Write},
    sync::Arc,
};

use bytes::Bytes;
use parquet::{
    basic::{Compression, Encoding, Type as Physical},
    column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer_mut},
    data_type::{BoolType, ByteArray, ByteArrayType, DataType, FloatType, Int32Type, Int64Type},
    errors::{ParquetError, Result},
    file::{
        metadata::KeyValue,
        properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder},
        writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite},
    },
    schema::{
        parser::parse_message_type,
        types::{ColumnDescriptor, SchemaDescriptor, TypePtr},
    },
};

use super::{Column, FORMAT_VERSION, Values};

fn schema(columns: &[Column]) -> Result<TypePtr> {
    let field = |Column { name, values }: &Column| match values {
        Values::Events(_) => format!("required int64 {name};"),
        Values::Small(_) => format!("required int32 {name};"),
        Values::Labels(_) => format!("optional int32 {name};"),
        Values::Ids(_) => format!("optional int64 {name};"),
        Values::Reals(_) => format!("optional float {name};"),
        Values::Flags(_) => format!("required boolean {name};"),
        Values::Words(_) => format!("required binary {name} (STRING);"),
        Values::Lists(_) => {
            format!("required group {name} (LIST) {{ repeated group list {{ required int32 element; }} }}")
        }
    };
    parse_message_type(&format!("message schema {{ {} }}", columns.iter().map(field).collect::<String>()))
        .map(Arc::new)
}

/// Page indexes would stay in memory until the file ends.
fn properties() -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true)
}

/// Ids ascend in small steps, so their differences pack tighter and faster than a dictionary.
fn column_properties(column: &ColumnDescriptor) -> WriterProperties {
    let properties = match column.physical_type() {
        Physical::INT32 | Physical::INT64 => {
            properties().set_dictionary_enabled(false).set_encoding(Encoding::DELTA_BINARY_PACKED)
        }
        Physical::BYTE_ARRAY => properties(),
        _ => properties().set_dictionary_enabled(false).set_compression(Compression::SNAPPY),
    };
    // With these, a query for one event reads one row group.
    let statistics =
        if column.name() == "event" { EnabledStatistics::Chunk } else { EnabledStatistics::None };
    properties.set_statistics_enabled(statistics).build()
}

pub struct RowGroup(Vec<(Bytes, ColumnCloseResult)>);

impl RowGroup {
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        let schema = SchemaDescriptor::new(schema(&columns)?);
        let filled = columns.into_iter().zip(schema.columns()).filter(|(column, _)| column.values.len() > 0);
        let chunks = filled.map(|(column, descriptor)| {
            let mut bytes = TrackedWrite::new(Vec::new());
            let pages = Box::new(SerializedPageWriter::new(&mut bytes));
            let mut writer =
                get_column_writer(descriptor.clone(), column_properties(descriptor).into(), pages);
            encode(column.values, &mut writer)?;
            let closed = writer.close()?;
            Ok((bytes.into_inner()?.into(), closed))
        });
        chunks.collect::<Result<_>>().map(Self)
    }
}

fn encode(values: Values, writer: &mut ColumnWriter<'_>) -> Result<usize> {
    match values {
        Values::Events(values) => required::<Int64Type>(writer, &values),
        Values::Small(values) => required::<Int32Type>(writer, &values),
        Values::Flags(values) => required::<BoolType>(writer, &values),
        Values::Words(values) => {
            required::<ByteArrayType>(writer, &values.into_iter().map(ByteArray::from).collect::<Vec<_>>())
        }
        Values::Labels(values) => {
            optional::<Int32Type>(writer, values.iter().map(|&id| (id != 0).then_some(id.into())))
        }
        Values::Ids(values) => optional::<Int64Type>(writer, values.iter().copied()),
        Values::Reals(values) => {
            optional::<FloatType>(writer, values.iter().map(|&value| (!value.is_nan()).then_some(value)))
        }
        Values::Lists(lists) => {
            // An empty list takes one level too.
            let levels = |list: &Vec<i32>| {
                let filled = i16::from(!list.is_empty());
                (0..list.len().max(1)).map(move |place| (filled, i16::from(place > 0)))
            };
            let (defined, repeated): (Vec<_>, Vec<_>) = lists.iter().flat_map(levels).unzip();
            get_typed_column_writer_mut::<Int32Type>(writer).write_batch(
                &lists.concat(),
                Some(&defined),
                Some(&repeated),
            )
        }
    }
}

fn required<T: DataType>(writer: &mut ColumnWriter<'_>, values: &[T::T]) -> Result<usize> {
    get_typed_column_writer_mut::<T>(writer).write_batch(values, None, None)
}

fn optional<T: DataType>(
    writer: &mut ColumnWriter<'_>,
    values: impl Iterator<Item = Option<T::T>> + Clone,
) -> Result<usize> {
    let defined: Vec<_> = values.clone().map(|value| value.is_some().into()).collect();
    get_typed_column_writer_mut::<T>(writer).write_batch(
        &values.flatten().collect::<Vec<_>>(),
        Some(&defined),
        None,
    )
}

pub struct File<W: Write + Send>(SerializedFileWriter<W>);

impl<W: Write + Send> File<W> {
    pub fn new(sink: W, content: &str, columns: &[Column]) -> io::Result<Self> {
        let metadata = vec![
            KeyValue::new("warpmark.content".into(), content.to_owned()),
            KeyValue::new("warpmark.format_version".into(), FORMAT_VERSION.to_string()),
        ];
        let properties = properties().set_key_value_metadata(Some(metadata)).build();
        schema(columns)
            .and_then(|schema| SerializedFileWriter::new(sink, schema, properties.into()))
            .map(Self)
            .map_err(io_error)
    }

    pub fn append(&mut self, group: Result<RowGroup>) -> io::Result<()> {
        let append = |RowGroup(chunks)| {
            if chunks.is_empty() {
                return Ok(());
            }
            let mut writer = self.0.next_row_group()?;
            chunks.into_iter().try_for_each(|(bytes, closed)| writer.append_column(&bytes, closed))?;
            writer.close().map(drop)
        };
        group.and_then(append).map_err(io_error)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.close().map(drop).map_err(io_error)
    }
}

/// Keeps the sink's own error, so that a closed pipe is known for one.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        error => io::Error::other(error),
    }
}
