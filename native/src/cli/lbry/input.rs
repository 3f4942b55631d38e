//! What the user names on the command line: headers and numbers.

use std::{
    fs::File,
    io::{self, Cursor, Read},
    path::Path,
};

use warpmark_shared::lbry::{
    Header,
    files::{ReadError, strip_0x},
};

use crate::failure::{Failure, Outcome};

pub struct Input {
    pub bytes: Box<dyn Read>,
    pub place: Place,
    /// In bytes, if that is known beforehand.
    pub size: Option<u64>,
}

/// Where an input came from, for messages.
pub enum Place {
    Argument,
    File(String),
}

impl Input {
    /// A file, or stdin for `-`.
    pub fn file(path: &Path) -> Outcome<Self> {
        if path == "-" {
            return Ok(Self { bytes: Box::new(io::stdin()), place: Place::File("stdin".into()), size: None });
        }
        let file = File::open(path).map_err(|cause| Failure::at(path.display(), cause))?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        Ok(Self { bytes: Box::new(file), place: Place::File(path.display().to_string()), size })
    }

    /// The argument itself if it spells a header, well or badly, and no file has that name.
    pub fn text_or_file(argument: &Path) -> Outcome<Self> {
        let spells_header = |text: &&str| {
            text.starts_with(['{', '['])
                || strip_0x(text).bytes().all(|digit| digit.is_ascii_hexdigit())
                || text.len() > Header::SIZE && !text.contains(['/', '\\', '.'])
        };
        match argument.to_str().map(str::trim).filter(spells_header) {
            Some(text) if !argument.exists() => Ok(Self {
                bytes: Box::new(Cursor::new(text.to_owned())),
                place: Place::Argument,
                size: Some(text.len() as u64),
            }),
            _ => Self::file(argument),
        }
    }

    /// The most headers that it can hold, as far as is known.
    pub fn cost(&self) -> u64 {
        self.size.map_or(1, |size| size.div_ceil(Header::SIZE as u64))
    }
}

impl Place {
    pub fn name(&self) -> &str {
        match self {
            Self::Argument => "the header argument",
            Self::File(name) => name,
        }
    }

    pub fn failure(&self, error: ReadError) -> Failure {
        match (self, error) {
            (Self::Argument, ReadError::Malformed { cause, .. }) => Failure::at(self.name(), cause),
            (_, error) => Failure::at(self.name(), error),
        }
    }
}

/// Decimal, or hex after `0x`.
pub fn number(text: &str) -> Result<u64, &'static str> {
    let digits = strip_0x(text);
    u64::from_str_radix(&digits.replace('_', ""), if digits == text { 10 } else { 16 })
        .map_err(|_| "expected a whole number from 0 to 4294967296, in decimal or as 0x...")
}
