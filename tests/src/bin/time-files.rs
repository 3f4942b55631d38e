//! Times `stt tracklets IN -o OUT` beside the `csv` and `parquet` crates only reading IN and writing OUT.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

use std::{
    env,
    error::Error,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parquet::{
    basic::Encoding,
    column::reader::{ColumnReader, ColumnReaderImpl},
    data_type::DataType,
    file::{
        properties::{EnabledStatistics, WriterProperties},
        reader::{FileReader, SerializedFileReader},
        writer::{SerializedColumnWriter, SerializedFileWriter},
    },
};
use wait4::Wait4;

type Fallible<T> = Result<T, Box<dyn Error>>;

const RUNS: usize = 5;

fn main() -> Fallible<()> {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = &paths[..] else { return Err("usage: time-files IN OUT".into()) };
    let (mut wall, mut cpu, mut library, mut peak) = (Duration::MAX, Duration::MAX, Duration::MAX, 0);
    // All of these come first, because a child's peak memory starts at this process's own.
    for _ in 0..RUNS {
        let mut command = warpmark_tests::process();
        command.args(["stt", "tracklets", "-q", "-p", "cpu", "-o"]).args([output, input]);
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        if !ended.status.success() {
            return Err("warpmark failed".into());
        }
        (wall, cpu) = (wall.min(start.elapsed()), cpu.min(ended.rusage.utime + ended.rusage.stime));
        peak = peak.max(ended.rusage.maxrss >> 20);
    }
    for _ in 0..RUNS {
        let copy = tempfile::tempfile_in(fs::canonicalize(output)?.with_file_name(""))?;
        library = library.min(timed(|| read(input))? + write_again(output, copy)?);
    }
    let [wall_ratio, cpu_ratio] = [wall, cpu].map(|time| time.div_duration_f64(library));
    println!(
        "library {library:.0?}; wall {wall:.0?}, {wall_ratio:.2}x; CPU {cpu:.0?}, {cpu_ratio:.2}x; {peak} MiB"
    );
    Ok(())
}

fn timed<T, E: Into<Box<dyn Error>>>(work: impl FnOnce() -> Result<T, E>) -> Fallible<Duration> {
    let start = Instant::now();
    work().map(|_| start.elapsed()).map_err(Into::into)
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn read(path: &Path) -> Fallible<()> {
    if !ends_in(path, "parquet") {
        let (mut reader, mut record) = (csv::Reader::from_path(path)?, csv::ByteRecord::new());
        while reader.read_byte_record(&mut record)? {}
        return Ok(());
    }
    let file = SerializedFileReader::new(File::open(path)?)?;
    for group in 0..file.num_row_groups() {
        // The event and the tube, as `stt simulate` writes them.
        for column in 0..2 {
            copy_column(file.get_row_group(group)?.get_column_reader(column)?, None)?;
        }
    }
    Ok(())
}

/// The time of writing only.
fn write_again(path: &Path, mut copy: File) -> Fallible<Duration> {
    if ends_in(path, "parquet") {
        return write_parquet(&SerializedFileReader::new(File::open(path)?)?, copy);
    }
    if !ends_in(path, "csv") {
        let bytes = fs::read(path)?;
        return timed(|| copy.write_all(&bytes));
    }
    let (mut records, mut writer) =
        (csv::Reader::from_path(path)?.into_byte_records(), csv::Writer::from_writer(copy));
    let mut time = Duration::ZERO;
    // Few enough to be in the cache, as rows are that have just been made.
    while let some @ [_, ..] = &records.by_ref().take(1000).collect::<Result<Vec<_>, _>>()?[..] {
        time += timed(|| some.iter().try_for_each(|record| writer.write_byte_record(record)))?;
    }
    Ok(time)
}

fn write_parquet(file: &SerializedFileReader<File>, copy: File) -> Fallible<Duration> {
    let schema = file.metadata().file_metadata().schema_descr().root_schema_ptr();
    // As warpmark writes it. The crate's defaults are slower.
    let properties = WriterProperties::builder()
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::DELTA_BINARY_PACKED)
        .set_column_encoding("ambiguous".into(), Encoding::PLAIN);
    let (mut writer, mut time) =
        (SerializedFileWriter::new(copy, schema, properties.build().into())?, Duration::ZERO);
    for group in 0..file.num_row_groups() {
        let (from, mut to) = (file.get_row_group(group)?, writer.next_row_group()?);
        for column in 0..from.num_columns() {
            time += copy_column(from.get_column_reader(column)?, to.next_column()?)?;
        }
        to.close()?;
    }
    Ok(time + timed(|| writer.close())?)
}

/// The time of writing only.
fn copy_column(from: ColumnReader, to: Option<SerializedColumnWriter<'_>>) -> Fallible<Duration> {
    fn copy<T: DataType>(
        mut from: ColumnReaderImpl<T>,
        to: Option<SerializedColumnWriter<'_>>,
    ) -> Fallible<Duration> {
        let (mut values, mut defined) = (Vec::new(), Vec::new());
        from.read_records(usize::MAX, Some(&mut defined), None, &mut values)?;
        let Some(mut to) = to else { return Ok(Duration::ZERO) };
        let defined = Some(&defined[..]).filter(|levels| !levels.is_empty());
        timed(|| to.typed::<T>().write_batch(&values, defined, None).and_then(|_| to.close()))
    }
    match from {
        ColumnReader::Int32ColumnReader(from) => copy(from, to),
        ColumnReader::Int64ColumnReader(from) => copy(from, to),
        ColumnReader::BoolColumnReader(from) => copy(from, to),
        _ => Err("a column is of a type that warpmark does not write there".into()),
    }
}
