//! Batches put aside in a temporary file that has no name, so that nothing is left of it after any exit.

use std::io::{self, Read, Seek, SeekFrom, Write};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{ReadError, Reading};
use crate::stt::{TubeId, files::HitBatch};

trait Store: Read + Write + Seek {}
impl<T: Read + Write + Seek> Store for T {}

#[derive(Default)]
pub struct Spill {
    store: Option<Box<dyn Store>>,
    starts: Vec<u64>,
}

impl Spill {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn push(&mut self, batch: &HitBatch) -> Reading {
        let columns: [&[u8]; 6] = [
            cast_slice(&batch.numbers),
            cast_slice(&batch.starts),
            cast_slice(&batch.tubes),
            cast_slice(&batch.isochrones),
            cast_slice(&batch.particles),
            cast_slice(&batch.momenta),
        ];
        let bytes = [cast_slice(&columns.map(<[u8]>::len)), &columns.concat()[..]].concat();
        let start = self.with_store(|store| {
            let start = store.seek(SeekFrom::End(0))?;
            store.write_all(&bytes).map(|()| start)
        })?;
        self.starts.push(start);
        Ok(())
    }

    pub fn get(&mut self, index: usize) -> Reading<HitBatch> {
        let start = self.starts[index];
        self.with_store(|store| {
            store.seek(SeekFrom::Start(start))?;
            let sizes: Vec<usize> = column(store, size_of::<[usize; 6]>())?;
            let tube = |id: u16| TubeId::new(id.into()).map_err(io::Error::other);
            Ok(HitBatch {
                numbers: column(store, sizes[0])?,
                starts: column(store, sizes[1])?,
                tubes: column(store, sizes[2])?.into_iter().map(tube).collect::<Result<_, _>>()?,
                isochrones: column(store, sizes[3])?,
                particles: column(store, sizes[4])?,
                momenta: column(store, sizes[5])?,
            })
        })
    }

    fn with_store<T>(&mut self, access: impl FnOnce(&mut dyn Store) -> io::Result<T>) -> Reading<T> {
        let store = self.store.take().map_or_else(new_store, Ok);
        let result = store.and_then(|store| access(&mut **self.store.insert(store)));
        result
            .map_err(|cause| ReadError::Bad(format!("cannot regroup the rows in a temporary file: {cause}")))
    }
}

fn new_store() -> io::Result<Box<dyn Store>> {
    #[cfg(not(target_arch = "wasm32"))]
    let store = tempfile::tempfile()?;
    #[cfg(target_arch = "wasm32")]
    let store = io::Cursor::new(Vec::new());
    Ok(Box::new(store))
}

fn column<T: Pod>(store: &mut dyn Store, bytes: usize) -> io::Result<Vec<T>> {
    let mut values = vec![T::zeroed(); bytes / size_of::<T>()];
    store.read_exact(cast_slice_mut(&mut values))?;
    Ok(values)
}
