//! Small text files that are read whole.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, Outcome};

/// `-` is stdin. Text longer than `max_bytes` is refused.
pub fn read_text(path: &Path, max_bytes: u64) -> Outcome<String> {
    let failure = |cause: io::Error| Failure::at(path.display(), cause);
    let bytes: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(failure)?) };
    let mut text = String::new();
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
    decoded.take(max_bytes + 1).read_to_string(&mut text).map_err(failure)?;
    if text.len() as u64 > max_bytes {
        return Err(Failure::at(path.display(), format_args!("the file is over {} MiB", max_bytes >> 20)));
    }
    Ok(text)
}
