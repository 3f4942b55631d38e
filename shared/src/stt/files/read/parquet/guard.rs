//! The parquet crate trusts a file: it allocates what a header claims, and may panic on damaged data.

use std::{
    cell::Cell,
    fs::File,
    io::{Cursor, Read, Seek, SeekFrom},
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::{Arc, Mutex, Once, PoisonError},
};

use bytes::Bytes;
use parquet::{
    column::page::{Page, PageMetadata, PageReader},
    errors::{ParquetError, Result},
    file::{
        reader::{ChunkReader, Length},
        serialized_reader::SerializedPageReader,
    },
};

use crate::stt::files::read::Reading;

/// The most that a page or the footer may take. Writers aim at pages of 1 MiB.
const MAX_PART_BYTES: u64 = 128 << 20;
/// The schema is read by recursion, and each field may nest in the one before.
const MAX_FIELDS: u64 = 2000;
/// Enough for the header of a page of numbers, with its statistics.
const HEADER_BYTES: u64 = 1 << 10;

/// A file that any thread may read, and that gives out no part past the limit.
#[derive(Clone)]
pub struct CheckedFile {
    file: Arc<Mutex<File>>,
    length: u64,
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes <= MAX_PART_BYTES {
        return Ok(());
    }
    Err(ParquetError::General(format!(
        "a part claims {bytes} bytes; the limit is {} MiB",
        MAX_PART_BYTES >> 20
    )))
}

fn varint(bytes: &[u8]) -> u64 {
    let length = bytes.iter().take(8).take_while(|&&byte| byte >= 0x80).count() + 1;
    bytes.iter().take(length).rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f))
}

impl CheckedFile {
    pub fn open(path: &Path) -> Reading<Self> {
        let file = File::open(path)?;
        Ok(Self { length: file.metadata()?.len(), file: Arc::new(file.into()) })
    }
}

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for CheckedFile {
    type T = Cursor<Bytes>;

    /// This is called for a page's header, and for the last 8 bytes of the file.
    fn get_read(&self, start: u64) -> Result<Self::T> {
        let header = self.get_bytes(start, self.length.saturating_sub(start).min(HEADER_BYTES) as usize)?;
        // In Thrift: field 1, the page's type, then field 2, its unpacked size as a zigzag varint.
        if let [0x15, _, 0x15, size @ ..] = &header[..]
            && header.len() > 8
        {
            check_size(varint(size) >> 1)?;
        }
        Ok(Cursor::new(header))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        check_size(length as u64)?;
        if start.saturating_add(length as u64) > self.length {
            return Err(ParquetError::General("a part lies past its end".into()));
        }
        let mut bytes = Vec::with_capacity(length);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(length as u64).read_to_end(&mut bytes)?;
        // The footer: field 1, the version, then field 2, the schema as a long list.
        if let [0x15, _, 0x19, 0xfc, fields @ ..] = &bytes[..]
            && start + length as u64 + 8 == self.length
            && varint(fields) > MAX_FIELDS
        {
            return Err(ParquetError::General(format!(
                "it has over {MAX_FIELDS} fields, which is the limit"
            )));
        }
        Ok(bytes.into())
    }
}

/// Refuses a dictionary that claims more entries than it has bytes for.
pub struct CheckedPages(pub SerializedPageReader<CheckedFile>);

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.0.get_next_page()? {
            Some(Page::DictionaryPage { buf, num_values, .. }) if num_values as usize > buf.len() / 4 => {
                Err(ParquetError::General(format!(
                    "a dictionary claims {num_values} values in {} bytes",
                    buf.len()
                )))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// Turns a panic in `decode` into an error, and keeps its report off stderr.
pub fn without_panic<T>(decode: impl FnOnce() -> Reading<T>) -> Reading<T> {
    thread_local!(static DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !DECODING.get() {
                report(panic);
            }
        }));
    });
    DECODING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    result.unwrap_or_else(|_| Err(ParquetError::General("it is damaged".into()).into()))
}
