//! An open device, with wgpu's panics and callbacks turned into results.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, PoisonError},
};

use futures_channel::oneshot;
use warpmark_shared::backend::DeviceError;
use wgpu::{Features, util::DeviceExt};

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    fault: Fault,
}

/// The first error since the last check. A lost device stays lost.
#[derive(Clone, Default)]
struct Fault(Arc<Mutex<Option<DeviceError>>>);

impl Fault {
    fn note(&self, error: DeviceError) {
        let mut fault = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if fault.is_none() || matches!(error, DeviceError::Lost(_)) {
            *fault = Some(error);
        }
    }

    fn take(&self) -> Option<DeviceError> {
        let mut fault = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        fault.take_if(|error| !matches!(error, DeviceError::Lost(_))).or_else(|| fault.clone())
    }
}

/// wgpu's messages span many lines; ours are one.
pub fn one_line(error: impl ToString) -> String {
    error.to_string().split_whitespace().take(80).collect::<Vec<_>>().join(" ")
}

impl Gpu {
    pub async fn open(adapter: &wgpu::Adapter) -> Result<Self, DeviceError> {
        // All else stays at WebGPU's defaults, so that every adapter runs the kernels as they are tested.
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_compute_invocations_per_workgroup: offered.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: offered.max_compute_workgroup_size_x,
            ..wgpu::Limits::defaults().or_worse_values_from(&offered)
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & Features::TIMESTAMP_QUERY,
            required_limits,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| DeviceError::Failed(one_line(error)))?;
        let fault = Fault::default();
        let (errors, losses) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            errors.note(match error {
                wgpu::Error::OutOfMemory { .. } => {
                    DeviceError::OutOfMemory("a buffer could not be made".into())
                }
                _ => DeviceError::Failed(one_line(error)),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            losses.note(DeviceError::Lost(one_line(format_args!("{reason:?} {message}"))));
        });
        Ok(Self { device, queue, fault })
    }

    pub fn check(&self) -> Result<(), DeviceError> {
        self.fault.take().map_or(Ok(()), Err)
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    pub fn buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn constant_buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Submits the commands. The ticket is met when they have run and `mapped` can be read.
    pub fn submit(&self, encoder: wgpu::CommandEncoder, mapped: Option<wgpu::BufferSlice<'_>>) -> Ticket {
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, done) = oneshot::channel();
        // Sending fails only if nobody waits any more.
        match mapped {
            Some(slice) => slice.map_async(wgpu::MapMode::Read, |result| _ = sender.send(result.is_ok())),
            None => self.queue.on_submitted_work_done(|| _ = sender.send(true)),
        }
        Ticket { submission, done }
    }

    pub async fn wait(&self, ticket: Ticket) -> Result<(), DeviceError> {
        // Native wgpu runs callbacks only when polled; a browser says that it cannot wait. It panics
        // if the driver reports a loss while it waits.
        let wait = wgpu::PollType::Wait { submission_index: ticket.submission, timeout: None };
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(wait)));
        self.check()?;
        if !matches!(polled, Ok(Ok(_) | Err(wgpu::PollError::CantWait))) {
            return Err(DeviceError::Lost("the driver gave up on a batch".into()));
        }
        let met = ticket.done.await == Ok(true);
        self.check()?;
        met.then_some(()).ok_or_else(|| DeviceError::Lost("a batch's output could not be read".into()))
    }
}

pub struct Ticket {
    submission: Option<wgpu::SubmissionIndex>,
    done: oneshot::Receiver<bool>,
}
