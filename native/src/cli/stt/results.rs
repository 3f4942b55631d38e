//! Where results go, and in which format.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;
use warpmark_shared::stt::files::{Encoded, FileFormat, Records, Writer};

use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    output::{Format, Target},
};

#[derive(Args, Debug)]
pub struct Output {
    /// Write to this file, as its extension says: .csv, .jsonl, .parquet, .md or .txt
    #[arg(short, long = "output", value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub fn create(&self) -> Outcome<Target> {
        Target::create(self.output.as_deref())
    }

    /// The format that the file's extension names, or else `--format`, if either does.
    pub fn text_format(&self, global: &Global) -> Outcome<Option<Format>> {
        let Some(path) = self.output.as_deref().filter(|path| path.extension().is_some()) else {
            return Ok(global.format);
        };
        let unknown =
            || Failure::at(path.display(), "this command writes no such file; see --help, or give --format");
        Format::of_file(path).or(global.format).map(Some).ok_or_else(unknown)
    }

    pub fn format(&self, global: &Global, default: FileFormat) -> Outcome<FileFormat> {
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        if ["parquet", "pq"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return Ok(FileFormat::Parquet);
        }
        Ok(self.text_format(global)?.map_or(default, |format| match format {
            Format::Table => FileFormat::Table,
            Format::Json => FileFormat::JsonLines,
            Format::Csv => FileFormat::Csv,
            Format::Markdown => FileFormat::Markdown,
        }))
    }

    /// Refuses to put results in the place of the hits that they come from.
    pub fn protect(&self, input: &Path) -> Outcome {
        let real = |path: &Path| fs::canonicalize(path).ok().filter(|real| path != "-" && real.is_file());
        match self.output.as_deref().and_then(real) {
            Some(output) if Some(&output) == real(input).as_ref() => {
                Err(Failure::at(input.display(), "the output would replace the input"))
            }
            _ => Ok(()),
        }
    }
}

/// Writes the batches that `produce` gives, and commits the file if all goes well.
pub fn write<R: Records, T, E: From<Failure>>(
    mut target: Target,
    format: FileFormat,
    produce: impl FnOnce(&mut (dyn FnMut(Encoded) -> Outcome + Send)) -> Result<T, E>,
) -> Result<T, E> {
    let name = target.name().to_owned();
    let failure = |cause| Failure::writing(&name, cause);
    // The header waits for the first batch, so that a file which cannot be read prints nothing.
    let (mut unopened, mut writer) = (Some(&mut target), None);
    let mut write = |batch: Option<Encoded>| {
        if let Some(target) = unopened.take() {
            writer = Some(Writer::new::<R>(target, format)?);
        }
        match batch {
            Some(batch) => writer.as_mut().map_or(Ok(()), |writer| writer.write(batch)),
            None => writer.take().map_or(Ok(()), Writer::finish),
        }
    };
    let produced = produce(&mut |batch| write(Some(batch)).map_err(failure))?;
    write(None).map_err(failure)?;
    drop(writer);
    target.commit()?;
    Ok(produced)
}
