//! Text as UTF-8 without a byte-order mark, whether it was saved so or as UTF-16.

use std::io::{self, Read};

#[cfg(not(target_arch = "wasm32"))]
pub type Decoded<R> = encoding_rs_io::DecodeReaderBytes<R, Vec<u8>>;

#[cfg(not(target_arch = "wasm32"))]
pub fn decoded<R: Read>(source: R) -> io::Result<Decoded<R>> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source))
}

#[cfg(target_arch = "wasm32")]
pub type Decoded<R> = io::Chain<io::Cursor<Vec<u8>>, R>;

/// The library links the tables of every legacy encoding, which would be an eighth of the page's download.
#[cfg(target_arch = "wasm32")]
pub fn decoded<R: Read>(mut source: R) -> io::Result<Decoded<R>> {
    const UTF16_BYTES: u64 = 256 << 20;
    let mut start = Vec::new();
    source.by_ref().take(3).read_to_end(&mut start)?;
    let unit = match start[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        [0xef, 0xbb, 0xbf] => return Ok(io::Cursor::default().chain(source)),
        _ => return Ok(io::Cursor::new(start).chain(source)),
    };
    if source.by_ref().take(UTF16_BYTES).read_to_end(&mut start)? as u64 == UTF16_BYTES {
        return Err(io::Error::other("the tab reads up to 256 MiB of UTF-16; save the file as UTF-8"));
    }
    let units: Vec<_> = start[2..].as_chunks().0.iter().copied().map(unit).collect();
    Ok(io::Cursor::new(String::from_utf16_lossy(&units).into_bytes()).chain(source))
}
