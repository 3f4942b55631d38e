//! Launches `automaton.cu`, once for each size class of a batch.

use cust::{context::CurrentContext, error::CudaResult, launch, memory::DeviceBuffer};
use warpmark_shared::{
    backend::{DeviceError, Flags, Transfer},
    stt::{
        Automaton, Events,
        packed::{self, CLASS_LIMITS, CLASSES, Directory},
        windows,
    },
};

use crate::{
    error::During,
    queue::{Launcher, Site},
};

const FEW_EVENTS: u32 = 16;

pub struct AutomatonLauncher {
    table: DeviceBuffer<u32>,
    threads: [u32; CLASSES],
    events_per_block: [u32; CLASSES],
    directory: Directory,
}

impl Launcher<Automaton> for AutomatonLauncher {
    fn new(flags: &Flags) -> Result<(Self, String), DeviceError> {
        // The copy may return before it is done, and our streams would not wait for it.
        let table = DeviceBuffer::from_slice(windows::table().as_flattened())
            .and_then(|table| CurrentContext::synchronize().map(|()| table))
            .during("uploading the neighbour table")?;
        let (threads, events_per_block) = packed::group_shapes(flags);
        let launcher = Self { table, threads, events_per_block, directory: Directory::default() };
        Ok((launcher, include_str!("automaton.ptx").to_owned()))
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, events: Events<'i>) -> Transfer<'a> {
        self.directory.pack(events)
    }

    unsafe fn launch(&self, &Site { function, stream, input, output }: &Site<'_>) -> CudaResult<()> {
        let tubes = input + self.directory.size_in_bytes() as u64;
        for class in self.directory.classes() {
            let blocks = class.events.div_ceil(self.events_per_block[class.index]);
            // Too few events to fill the device: then only the time of each counts.
            let threads = if class.events < FEW_EVENTS {
                CLASS_LIMITS[class.index].min(1024)
            } else {
                self.threads[class.index]
            };
            let parent_bytes = 4 * CLASS_LIMITS[class.index];
            let events = input + 4 * u64::from(class.start_word);
            // SAFETY: the arguments are the kernel's, and no event of the class outgrows `parent_bytes`.
            unsafe {
                launch!(function<<<blocks, threads, parent_bytes, stream>>>(
                    self.table.as_device_ptr(), events, class.events, tubes, output
                ))
            }?;
        }
        Ok(())
    }
}
