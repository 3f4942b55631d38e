//! The stream and the buffers of one batch.

use cust::{
    error::CudaResult,
    function::Function,
    memory::{AsyncCopyDestination, DeviceBuffer, LockedBuffer},
    stream::{Stream, StreamFlags},
    sys::CUdeviceptr,
};

use warpmark_shared::backend::Transfer;

use super::{Site, staging::copy};

/// Up to this much output, a kernel works on the host's memory: that beats queueing three more commands.
const IN_PLACE_BYTES: usize = 16 << 10;
/// Pinned host memory and its twin on the device.
struct Mirrored {
    host: LockedBuffer<u32>,
    device: DeviceBuffer<u32>,
    /// The words that the present batch uses.
    used: usize,
}

impl Mirrored {
    fn new(words: usize) -> CudaResult<Self> {
        // SAFETY: the device's copy is always written, by an upload or a fill, before it is read.
        let device = unsafe { DeviceBuffer::uninitialized(words) }?;
        Ok(Self { host: LockedBuffer::new(&0, words)?, device, used: 0 })
    }

    fn fit(&mut self, bytes: usize) -> CudaResult<()> {
        let words = bytes.div_ceil(size_of::<u32>());
        if words > self.host.len() {
            *self = Self::new(words.next_power_of_two())?;
        }
        self.used = words;
        Ok(())
    }

    /// With unified addressing, the device reaches pinned memory at the host's address.
    fn address(&self, in_place: bool) -> CUdeviceptr {
        if in_place { self.host.as_ptr() as CUdeviceptr } else { self.device.as_device_ptr().as_raw() }
    }
}

pub struct Slot {
    stream: Stream,
    input: Mirrored,
    output: Mirrored,
    in_place: bool,
}

impl Slot {
    pub fn new() -> CudaResult<Self> {
        let words = IN_PLACE_BYTES / size_of::<u32>();
        let stream = Stream::new(StreamFlags::NON_BLOCKING, None)?;
        Ok(Self { stream, input: Mirrored::new(words)?, output: Mirrored::new(words)?, in_place: false })
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Copies the input to pinned memory. The stream must be idle.
    pub fn stage(&mut self, transfer: &Transfer<'_>, allow_in_place: bool) -> CudaResult<()> {
        self.input.fit(transfer.input_bytes())?;
        self.output.fit(transfer.output_bytes)?;
        self.in_place = allow_in_place && transfer.output_bytes <= IN_PLACE_BYTES;
        let mut free: &mut [u8] = bytemuck::cast_slice_mut(&mut self.input.host);
        for part in transfer.input {
            copy(part, free.split_off_mut(..part.len()).expect("the buffer was made to fit"));
        }
        Ok(())
    }

    /// Also zeroes the output, so that an earlier batch's cannot pass for this one's.
    pub fn upload(&mut self) -> CudaResult<()> {
        let Self { stream, input, output, in_place } = self;
        if *in_place {
            output.host[..output.used].fill(0);
            return Ok(());
        }
        // SAFETY: the slot owns these buffers, and leaves them alone until its stream is done.
        unsafe {
            if input.used > 0 {
                input.device.index(..input.used).async_copy_from(&input.host[..input.used], stream)?;
            }
            output.device.index(..output.used).set_8_async(0, stream)
        }
    }

    pub fn site<'a>(&'a self, function: &'a Function<'a>) -> Site<'a> {
        let (input, output) = (self.input.address(self.in_place), self.output.address(self.in_place));
        Site { function, stream: &self.stream, input, output }
    }

    pub fn download(&mut self) -> CudaResult<()> {
        let Self { stream, output, in_place, .. } = self;
        if *in_place {
            return Ok(());
        }
        // SAFETY: as in `upload`.
        unsafe { output.device.index(..output.used).async_copy_to(&mut output.host[..output.used], stream) }
    }

    /// # Safety
    ///
    /// The stream must be idle, or the device may still be writing here.
    pub unsafe fn output(&self) -> &[u32] {
        &self.output.host[..self.output.used]
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // The device may still use the buffers. If waiting fails, the context is dead and it does not.
        let _ = self.stream.synchronize();
    }
}
