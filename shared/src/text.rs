//! Text as UTF-8 without a byte-order mark, whether it was saved so or as UTF-16.

use std::io::Read;

pub type Decoded<R> = encoding_rs_io::DecodeReaderBytes<R, Vec<u8>>;

pub fn decoded<R: Read>(source: R) -> Decoded<R> {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}
