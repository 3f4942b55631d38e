//! The GPU's own clock, where the adapter offers it.

use std::time::Duration;

use warpmark_shared::backend::DeviceError;
use wgpu::BufferUsages as Usage;

use crate::gpu::{Gpu, one_line};

pub struct Timer {
    stamps: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            stamps: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer(16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
        })
    }

    /// What a pass must write if it starts the timed work, ends it, or both.
    pub fn stamps(&self, starts: bool, ends: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (starts || ends).then_some(wgpu::ComputePassTimestampWrites {
            query_set: &self.stamps,
            beginning_of_pass_write_index: starts.then_some(0),
            end_of_pass_write_index: ends.then_some(1),
        })
    }

    /// `None` if the clock did not advance: a browser's steps by 100 µs.
    pub async fn submit_and_read(
        &self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
    ) -> Result<Option<Duration>, DeviceError> {
        let readable = gpu.buffer(16, Usage::MAP_READ | Usage::COPY_DST);
        encoder.resolve_query_set(&self.stamps, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &readable, 0, 16);
        gpu.wait(gpu.submit(encoder, Some(readable.slice(..)))).await?;
        let view = readable.get_mapped_range(..).map_err(|error| DeviceError::Lost(one_line(error)))?;
        let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&view);
        let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
        Ok((end > start).then(|| Duration::from_nanos(nanoseconds as u64)))
    }
}
