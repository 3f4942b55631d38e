//! A ROOT file as a store of compressed records, each behind a key.

use std::{
    fs,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    sync::{Mutex, PoisonError},
};

use super::buffer::{Buffer, damaged};
use crate::stt::files::read::{ReadError, Reading};

/// The most that a tree's description or one basket may take. ROOT aims at a few MB at most.
const MAX_RECORD_BYTES: usize = 128 << 20;

pub struct Key {
    pub class: String,
    pub name: String,
    /// The key's own length in the file.
    pub length: usize,
    pub cycle: usize,
    start: u64,
    stored: usize,
    unpacked: usize,
}

impl Key {
    pub fn parse(buffer: &mut Buffer<'_>) -> Reading<Self> {
        let (stored, version, unpacked) = (buffer.u32()?, buffer.u16()?, buffer.u32()?);
        buffer.skip(4)?;
        let (length, cycle) = (buffer.u16()?, buffer.u16()?);
        let (start, _folder) = (buffer.number(pointer_size(version))?, buffer.number(pointer_size(version))?);
        let (class, name, _title) = (buffer.string()?, buffer.string()?, buffer.string()?);
        Ok(Self { class, name, length, cycle, start, stored, unpacked })
    }

    /// The record in `stored`, which starts with this key.
    pub fn unpack(&self, stored: &[u8]) -> Reading<Vec<u8>> {
        check_size(self.unpacked)?;
        let mut blocks =
            stored.get(self.length..).ok_or_else(|| damaged("a key is longer than its record"))?;
        if blocks.len() >= self.unpacked {
            return Ok(blocks[..self.unpacked].to_vec());
        }
        let mut record = Vec::new();
        while record.len() < self.unpacked {
            let (&[a, b, _, p0, p1, p2, u0, u1, u2], rest) =
                blocks.split_first_chunk().ok_or_else(bad_block)?;
            let [packed, unpacked] =
                [[p0, p1, p2, 0], [u0, u1, u2, 0]].map(|size| u32::from_le_bytes(size) as usize);
            let (block, start);
            ((block, blocks), start) = (rest.split_at_checked(packed).ok_or_else(bad_block)?, record.len());
            record.resize(start + unpacked, 0);
            decompress([a, b], block, &mut record[start..]).map_err(|_| bad_block())?;
        }
        if record.len() == self.unpacked { Ok(record) } else { Err(bad_block()) }
    }
}

fn bad_block() -> ReadError {
    damaged("a compressed block cannot be unpacked")
}

fn decompress(method: [u8; 2], block: &[u8], into: &mut [u8]) -> io::Result<()> {
    let mut decoder: Box<dyn Read> = match &method {
        b"ZL" => Box::new(flate2::bufread::ZlibDecoder::new(block)),
        b"ZS" => Box::new(zstd::Decoder::with_buffer(block)?),
        b"XZ" => Box::new(xz2::bufread::XzDecoder::new(block)),
        b"L4" => {
            let after_checksum = block.get(8..).unwrap_or_default();
            let length = lz4_flex::block::decompress_into(after_checksum, into).map_err(io::Error::other)?;
            return if length == into.len() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) };
        }
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    decoder.read_exact(into)?;
    // Only a read at the end compares the checksum.
    if decoder.read(&mut [0])? == 0 { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

fn pointer_size(version: usize) -> usize {
    if version > 1000 { 8 } else { 4 }
}

fn check_size(bytes: usize) -> Reading {
    if bytes <= MAX_RECORD_BYTES {
        return Ok(());
    }
    Err(ReadError::Bad(format!("a record claims {bytes} bytes; the limit is {} MiB", MAX_RECORD_BYTES >> 20)))
}

/// Any thread may read it.
pub struct File(Mutex<fs::File>);

impl File {
    pub fn open(path: &Path) -> Reading<Self> {
        Ok(Self(fs::File::open(path)?.into()))
    }

    pub fn bytes(&self, start: u64, length: usize) -> Reading<Vec<u8>> {
        check_size(length)?;
        let mut bytes = Vec::with_capacity(length);
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = file
            .seek(SeekFrom::Start(start))
            .and_then(|_| file.by_ref().take(length as u64).read_to_end(&mut bytes));
        if read? == length { Ok(bytes) } else { Err(damaged("a record lies past its end")) }
    }

    pub fn record(&self, key: &Key) -> Reading<Vec<u8>> {
        key.unpack(&self.bytes(key.start, key.stored)?)
    }

    /// The keys of the top folder.
    pub fn keys(&self) -> Reading<Vec<Key>> {
        let header = self.bytes(0, 40)?;
        let mut header = Buffer::new(&header, 0);
        if header.bytes(4)? != b"root" {
            return Err(ReadError::bad("this is not a ROOT file"));
        }
        let (version, first_record) = (header.u32()?, header.number(4)?);
        header.skip(if version >= 1_000_000 { 24 } else { 16 })?;
        let folder = self.bytes(first_record + header.number(4)?, 42)?;
        let mut folder = Buffer::new(&folder, 0);
        let pointer = pointer_size(folder.u16()?);
        folder.skip(8)?;
        let length = folder.u32()?;
        folder.skip(4 + 2 * pointer)?;
        let list = match folder.number(pointer)? {
            0 => return Err(damaged("it was never closed")),
            start => self.bytes(start, length)?,
        };
        let mut list = Buffer::new(&list, 0);
        Key::parse(&mut list)?;
        (0..list.u32()?).map(|_| Key::parse(&mut list)).collect()
    }
}
