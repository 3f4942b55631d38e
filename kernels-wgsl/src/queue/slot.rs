//! The buffers of one batch.

use warpmark_shared::backend::{DeviceError, Transfer};
use wgpu::BufferUsages as Usage;

use super::Pipelines;
use crate::gpu::{Gpu, Ticket, one_line};

pub struct Slot {
    input: wgpu::Buffer,
    output: wgpu::Buffer,
    readable: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    output_bytes: u64,
    /// Natively the output is read where it is mapped. A browser's must be copied into wasm memory.
    #[cfg(not(target_arch = "wasm32"))]
    view: Option<wgpu::BufferView>,
    #[cfg(target_arch = "wasm32")]
    copy: Vec<u32>,
}

impl Slot {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, transfer: &Transfer<'_>) -> Self {
        let roomy = |bytes: usize| bytes.max(1 << 10).next_power_of_two() as u64;
        let input =
            gpu.buffer(roomy(transfer.input_bytes()), Usage::STORAGE | Usage::UNIFORM | Usage::COPY_DST);
        let output =
            gpu.buffer(roomy(transfer.output_bytes), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        Self {
            bindings: pipelines.bind(gpu, &input, &output),
            readable: gpu.buffer(output.size(), Usage::MAP_READ | Usage::COPY_DST),
            input,
            output,
            output_bytes: 0,
            #[cfg(not(target_arch = "wasm32"))]
            view: None,
            #[cfg(target_arch = "wasm32")]
            copy: Vec::new(),
        }
    }

    pub fn fits(&self, transfer: &Transfer<'_>) -> bool {
        transfer.input_bytes() as u64 <= self.input.size()
            && transfer.output_bytes as u64 <= self.output.size()
    }

    pub fn bindings(&self) -> &wgpu::BindGroup {
        &self.bindings
    }

    /// Also zeroes the output, so that an earlier batch's cannot pass for this one's.
    pub fn upload(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, transfer: &Transfer<'_>) {
        #[cfg(not(target_arch = "wasm32"))]
        if self.view.take().is_some() {
            self.readable.unmap();
        }
        // Writes come in whole words, and an odd number of tube ids ends in half of one.
        let (words, rest) = transfer.input[1].as_chunks::<4>();
        let last_word: [u8; 4] = std::array::from_fn(|byte| rest.get(byte).copied().unwrap_or(0));
        let mut offset = 0;
        for part in [transfer.input[0], words.as_flattened(), &last_word[..rest.len().next_multiple_of(4)]] {
            if !part.is_empty() {
                gpu.queue.write_buffer(&self.input, offset, part);
            }
            offset += part.len() as u64;
        }
        self.output_bytes = transfer.output_bytes as u64;
        self.clear_output(encoder, self.mapped_bytes());
    }

    pub fn clear_output(&self, encoder: &mut wgpu::CommandEncoder, bytes: u64) {
        encoder.clear_buffer(&self.output, 0, Some(bytes));
    }

    /// Submits the commands, followed by the copy that [`Self::output`] reads.
    pub fn download(&self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Ticket {
        encoder.copy_buffer_to_buffer(&self.output, 0, &self.readable, 0, self.mapped_bytes());
        gpu.submit(encoder, Some(self.readable.slice(..self.mapped_bytes())))
    }

    /// A batch of empty events has no output, but wgpu maps no empty range.
    fn mapped_bytes(&self) -> u64 {
        self.output_bytes.max(4)
    }

    /// Call it once, when the download's ticket is met.
    pub fn output(&mut self) -> Result<&[u32], DeviceError> {
        let view = self
            .readable
            .get_mapped_range(..self.mapped_bytes())
            .map_err(|error| DeviceError::Lost(one_line(error)))?;
        #[cfg(not(target_arch = "wasm32"))]
        let words: &[u32] = bytemuck::cast_slice(self.view.insert(view));
        #[cfg(target_arch = "wasm32")]
        let words = {
            self.copy.resize(self.mapped_bytes() as usize / 4, 0);
            view.as_uint8array().copy_to(bytemuck::cast_slice_mut(&mut self.copy));
            drop(view);
            self.readable.unmap();
            &self.copy
        };
        Ok(&words[..self.output_bytes as usize / 4])
    }
}
