//! A buffer that stays mapped for writing between batches. `write_buffer` allocates anew each time,
//! which makes a large upload three to five times slower in a browser.

use futures_channel::oneshot;
use warpmark_shared::backend::{DeviceError, Transfer};
use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, one_line};

/// Below this, mapping costs more than it saves.
const LEAST_BYTES: u64 = 128 << 10;

pub struct Staging {
    buffer: wgpu::Buffer,
    state: State,
}

enum State {
    Mapped,
    Filled,
    Mapping(oneshot::Receiver<bool>),
}

impl Staging {
    pub fn new(gpu: &Gpu, size: u64) -> Option<Self> {
        let usage = Usage::MAP_WRITE | Usage::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: true };
        (size >= LEAST_BYTES)
            .then(|| Self { buffer: gpu.device.create_buffer(&descriptor), state: State::Mapped })
    }

    /// A browser sends the whole buffer when it is unmapped, however little was written.
    pub fn suits(&self, transfer: &Transfer<'_>) -> bool {
        2 * transfer.input_bytes() as u64 >= self.buffer.size()
    }

    pub fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        transfer: &Transfer<'_>,
        target: &wgpu::Buffer,
    ) -> Result<(), DeviceError> {
        self.write(transfer.input).map_err(DeviceError::Lost)?;
        self.buffer.unmap();
        self.state = State::Filled;
        encoder.copy_buffer_to_buffer(
            &self.buffer,
            0,
            target,
            0,
            transfer.input_bytes().next_multiple_of(4) as u64,
        );
        Ok(())
    }

    /// Call it when the upload has been submitted.
    pub fn map_again(&mut self) {
        if let State::Filled = self.state {
            let (sender, mapped) = oneshot::channel();
            self.buffer.map_async(wgpu::MapMode::Write, .., |result| _ = sender.send(result.is_ok()));
            self.state = State::Mapping(mapped);
        }
    }

    /// Call it when the batch has finished.
    pub async fn wait(&mut self) -> Result<(), DeviceError> {
        if let State::Mapping(mapped) = std::mem::replace(&mut self.state, State::Mapped)
            && mapped.await != Ok(true)
        {
            return Err(DeviceError::Lost("an upload buffer could not be mapped".into()));
        }
        Ok(())
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn write(&self, [first, second]: [&[u8]; 2]) -> Result<(), String> {
        let mut view = self.buffer.get_mapped_range_mut(..).map_err(one_line)?;
        view.slice(..first.len()).copy_from_slice(first);
        view.slice(first.len()..first.len() + second.len()).copy_from_slice(second);
        Ok(())
    }

    /// wgpu's own view would copy the buffer into wasm memory and back.
    #[cfg(target_arch = "wasm32")]
    fn write(&self, [first, second]: [&[u8]; 2]) -> Result<(), String> {
        let raw = self.buffer.as_webgpu().expect("a browser's buffers are WebGPU's");
        let mapped = raw.get_mapped_range().map_err(|error| one_line(format_args!("{error:?}")))?;
        for (offset, part) in [(0, first), (first.len(), second)] {
            js_sys::Uint8Array::new_with_byte_offset_and_length(&mapped, offset as u32, part.len() as u32)
                .copy_from(part);
        }
        Ok(())
    }
}
