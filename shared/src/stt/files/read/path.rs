//! Tells by what is at a path how to read it.

use std::{
    fs::File,
    io::{Read, stdin},
    ops::ControlFlow,
    path::Path,
};

use super::{
    Meter, ReadError, ReadOptions, Reading, Summary, collect, intake::Intake, parquet, root, stream_text,
    text, trackml,
};
use crate::stt::files::HitBatch;

/// Passes the events of a file, a TrackML folder or `-` (stdin) to `each`, in batches, in the order that
/// they first appear.
pub fn stream(
    path: &Path,
    options: &ReadOptions,
    meter: &Meter,
    mut each: impl FnMut(HitBatch) -> ControlFlow<()>,
) -> Result<Summary, ReadError> {
    if path == "-" {
        return stream_text(stdin().lock(), "stdin", options, meter, each);
    }
    Intake::run(options, meter, &mut each, |intake| any_shape(path, intake))
        .map_err(|error| error.at(path.display()))
}

/// All events at a path.
pub fn read(path: &Path, options: &ReadOptions) -> Result<(HitBatch, Summary), ReadError> {
    collect(options, |options, each| stream(path, options, &Meter::default(), each))
}

fn any_shape(path: &Path, intake: &mut Intake<'_>) -> Reading {
    if path.is_dir() {
        return trackml::read_folder(path, intake);
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return text::read(&mut file, intake);
    }
    intake.meter.set_size(metadata.len());
    let mut start = Vec::new();
    file.by_ref().take(5).read_to_end(&mut start)?;
    match &start[..] {
        [b'P', b'A', b'R', b'1', ..] => parquet::read(path, intake),
        b"root\0" => root::read(path, intake),
        _ if trackml::event_of(path).is_some() => {
            trackml::read_events(vec![path.to_owned()], metadata.len(), intake)
        }
        _ => text::read(&mut start.chain(file), intake),
    }
}
