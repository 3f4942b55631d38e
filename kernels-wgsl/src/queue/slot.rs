//! The buffers of one batch.

use warpmark_shared::backend::{DeviceError, Transfer};
use wgpu::BufferUsages as Usage;

use super::{Pipelines, staging::Staging};
use crate::gpu::{Gpu, Ticket, one_line};

pub struct Slot {
    staging: Option<Staging>,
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
        // Batches of one size differ a little, and should not each need new buffers.
        let roomy = |bytes: usize| (bytes + bytes / 8 + 1).next_multiple_of(1 << 10) as u64;
        let input =
            gpu.buffer(roomy(transfer.input_bytes()), Usage::STORAGE | Usage::UNIFORM | Usage::COPY_DST);
        let output =
            gpu.buffer(roomy(transfer.output_bytes), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        Self {
            staging: Staging::new(gpu, input.size()),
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
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        transfer: &Transfer<'_>,
    ) -> Result<(), DeviceError> {
        #[cfg(not(target_arch = "wasm32"))]
        if self.view.take().is_some() {
            self.readable.unmap();
        }
        match self.staging.as_mut().filter(|staging| staging.suits(transfer)) {
            Some(staging) => staging.upload(encoder, transfer, &self.input)?,
            None => self.write(gpu, transfer),
        }
        self.output_bytes = transfer.output_bytes as u64;
        self.clear_output(encoder, self.mapped_bytes());
        Ok(())
    }

    fn write(&self, gpu: &Gpu, transfer: &Transfer<'_>) {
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
    }

    pub fn clear_output(&self, encoder: &mut wgpu::CommandEncoder, bytes: u64) {
        encoder.clear_buffer(&self.output, 0, Some(bytes));
    }

    /// Submits the commands, followed by the copy that [`Self::output`] reads.
    pub fn download(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Ticket {
        encoder.copy_buffer_to_buffer(&self.output, 0, &self.readable, 0, self.mapped_bytes());
        let ticket = gpu.submit(encoder, Some(self.readable.slice(..self.mapped_bytes())));
        self.staging.iter_mut().for_each(Staging::map_again);
        ticket
    }

    /// A batch of empty events has no output, but wgpu maps no empty range.
    fn mapped_bytes(&self) -> u64 {
        self.output_bytes.max(4)
    }

    /// Waits until the output can be read and the slot used again.
    pub async fn wait(&mut self, gpu: &Gpu, ticket: Ticket) -> Result<(), DeviceError> {
        gpu.wait(ticket).await?;
        match &mut self.staging {
            Some(staging) => staging.wait().await,
            None => Ok(()),
        }
    }

    /// Call it once, after [`Self::wait`].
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
