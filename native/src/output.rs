//! Results go to stdout or a file; progress and notes go to stderr.

use std::{
    fmt::Display,
    fs::{self, OpenOptions},
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use tempfile::TempPath;
use warpmark_shared::table::Table;

use crate::{
    failure::{Failure, Outcome},
    interrupt,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "txt" => Some(Self::Table),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "md" | "markdown" => Some(Self::Markdown),
            _ => None,
        }
    }

    /// `table` in this format. `None` for JSON, whose fields each command defines.
    pub fn render(self, table: &Table) -> Option<String> {
        match self {
            Self::Table => Some(table.text()),
            Self::Csv => Some(table.csv()),
            Self::Markdown => Some(table.markdown()),
            Self::Json => None,
        }
    }
}

/// Gives `write` a buffered stdout.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    Target::create(None)?.fill(write)
}

/// Saves a whole file, and makes its folder if need be.
pub fn save(path: &Path, bytes: &[u8]) -> Outcome {
    let folder = folder_of(path);
    fs::create_dir_all(folder).map_err(|cause| Failure::writing(folder.display(), cause))?;
    Target::create(Some(path))?.fill(|file| file.write_all(bytes))
}

/// One line on stderr. If that is closed, there is nobody left to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Where a result goes. A regular file appears, or is replaced, only in [`Self::commit`].
pub struct Target {
    name: String,
    stream: BufWriter<Box<dyn Write + Send>>,
    /// The temporary file, which is deleted on drop, and the path that it is to take.
    rename: Option<(TempPath, PathBuf)>,
    terminal: bool,
}

impl Target {
    /// No path, or `-`, is stdout. Create the target before a long job, so that a bad path fails early.
    pub fn create(path: Option<&Path>) -> Outcome<Self> {
        let Some(path) = path.filter(|&path| path != "-") else {
            return Ok(Self::stream("stdout".into(), io::stdout()));
        };
        Self::open(path).map_err(|cause| Failure::writing(path.display(), cause))
    }

    fn stream(name: String, stream: impl Write + IsTerminal + Send + 'static) -> Self {
        Self { name, terminal: stream.is_terminal(), stream: BufWriter::new(Box::new(stream)), rename: None }
    }

    fn open(path: &Path) -> io::Result<Self> {
        let name = path.display().to_string();
        let existing = match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            metadata => Some(metadata?),
        };
        let destination = follow_links(path)?;
        if is_descriptor(&destination) && destination.ends_with("1") {
            return Ok(Self::stream(name, io::stdout()));
        }
        if let Some(metadata) = &existing {
            // Opening also refuses a folder, and a file that the user has protected.
            let file = OpenOptions::new().append(true).open(path)?;
            if !metadata.is_file() || is_descriptor(&destination) {
                return Ok(Self::stream(name, file));
            }
        }
        let (file, temporary) = tempfile::Builder::new()
            .prefix("warpmark-")
            .suffix(".partial")
            .make_in(folder_of(&destination), interrupt::create_partial)?
            .into_parts();
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { rename: Some((temporary, destination)), ..Self::stream(name, file) })
    }

    /// The path as the user gave it, or "stdout".
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Nobody sees what is written before the commit.
    pub fn is_provisional(&self) -> bool {
        self.rename.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// Writes the whole result and commits it.
    pub fn fill(mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        write(&mut self).map_err(|cause| Failure::writing(&self.name, cause))?;
        self.commit()
    }

    /// Declares the result whole.
    pub fn commit(self) -> Outcome {
        let Self { name, mut stream, rename, .. } = self;
        let flushed = stream.flush();
        drop(stream);
        flushed
            .and_then(|()| rename.map_or(Ok(()), |(temporary, path)| Ok(temporary.persist(path)?)))
            .map_err(|cause| Failure::writing(name, cause))
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Where a chain of symbolic links ends, though nothing may be there yet. It must hold no loop.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    while path.is_symlink() && !is_descriptor(&path) {
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Ok(path)
}

/// The path names something that this process has open, as `/dev/fd/3` does.
fn is_descriptor(path: &Path) -> bool {
    let descriptors = fs::canonicalize("/dev/fd");
    descriptors.is_ok_and(|descriptors| fs::canonicalize(folder_of(path)).is_ok_and(|at| at == descriptors))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
