//! Keeps batches in flight, each with its own buffers.

mod pipelines;
mod slot;
mod staging;
mod timer;

use std::collections::VecDeque;

use warpmark_shared::backend::{Build, DeviceError, Flags, Kernel, Pending, Phases, Transfer, Workload};
use web_time::Instant;

use crate::gpu::{Gpu, Ticket};
use pipelines::Pipelines;
pub use pipelines::Shader;
use slot::Slot;
use timer::Timer;

/// Firefox looks for finished work only every 100 ms, so a browser needs more than that queued.
const DEPTH: usize = if cfg!(target_arch = "wasm32") { 6 } else { 3 };
const MAX_GROUPS_PER_DIMENSION: u32 = 65_535;

/// The part of a kernel's host code that is particular to its workload.
pub trait Launcher<W: Workload>: Sized + 'static {
    /// So many bytes at the start of the output count what follows, and a repeat must zero them.
    const COUNTER_BYTES: u64 = 0;

    fn new(flags: &Flags) -> (Self, Shader);

    /// Notes what [`Self::dispatches`] needs to know of the batch.
    fn prepare<'a, 'i: 'a>(&'a mut self, input: W::Input<'i>) -> Transfer<'a>;

    /// For the batch prepared last: which of the shader's pipelines to run, on how many workgroups.
    fn dispatches(&self) -> Vec<(usize, u32)>;

    fn items(output: &[u32]) -> &[W::Item] {
        bytemuck::cast_slice(output)
    }
}

pub struct Queue<L> {
    gpu: Gpu,
    launcher: L,
    pipelines: Pipelines,
    timer: Option<Timer>,
    built: Build,
    busy: VecDeque<(Slot, Ticket)>,
    /// The last of them holds the output that was handed out last.
    idle: Vec<Slot>,
}

impl<L> Queue<L> {
    pub async fn new<W: Workload>(
        gpu: Gpu,
        mut flags: Flags,
        source: Option<&str>,
    ) -> Result<Self, DeviceError>
    where
        L: Launcher<W>,
    {
        let (launcher, mut shader) = L::new(&flags);
        if let Some(source) = source.filter(|&source| source != shader.source) {
            // Only our own text is known to stay within its buffers.
            flags = flags.with(&Flags::of("checks=on"));
            shader.source = source.to_owned();
        }
        let (checked, source) = (flags.get("checks") == "on", Some(shader.source.clone()));
        let pipelines = Pipelines::new(gpu.clone(), shader, checked).await?;
        let built = Build { flags, source };
        Ok(Self {
            timer: Timer::new(&gpu),
            gpu,
            launcher,
            pipelines,
            built,
            busy: VecDeque::new(),
            idle: Vec::new(),
        })
    }

    fn upload<W: Workload>(
        &mut self,
        input: W::Input<'_>,
    ) -> Result<(Slot, wgpu::CommandEncoder), DeviceError>
    where
        L: Launcher<W>,
    {
        let transfer = self.launcher.prepare(input);
        let mut slot = match self.idle.pop().filter(|slot| slot.fits(&transfer)) {
            Some(slot) => slot,
            None => Slot::new(&self.gpu, &self.pipelines, &transfer),
        };
        self.gpu.check()?;
        let mut encoder = self.gpu.encoder();
        slot.upload(&self.gpu, &mut encoder, &transfer)?;
        Ok((slot, encoder))
    }

    fn compute<W: Workload>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        slot: &Slot,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    ) where
        L: Launcher<W>,
    {
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_bind_group(0, slot.bindings(), &[]);
        for (pipeline, groups) in self.launcher.dispatches() {
            // Even rows, so that fewer groups are spare than there are rows.
            let rows = groups.div_ceil(MAX_GROUPS_PER_DIMENSION);
            pass.set_pipeline(self.pipelines.get(pipeline));
            pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        }
    }

    async fn read(&mut self, mut slot: Slot, ticket: Ticket) -> Result<&[u32], DeviceError> {
        slot.wait(&self.gpu, ticket).await?;
        self.idle.push_mut(slot).output()
    }
}

impl<W: Workload, L: Launcher<W>> Kernel<W> for Queue<L> {
    fn built(&self) -> &Build {
        &self.built
    }

    fn depth(&self) -> usize {
        DEPTH
    }

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError> {
        let (mut slot, mut encoder) = self.upload::<W>(input)?;
        self.compute::<W>(&mut encoder, &slot, None);
        let ticket = slot.download(&self.gpu, encoder);
        self.busy.push_back((slot, ticket));
        Ok(())
    }

    fn finish(&mut self) -> Pending<'_, &[W::Item]> {
        let (slot, ticket) = self.busy.pop_front().expect("a batch was submitted");
        Box::pin(async move { self.read(slot, ticket).await.map(L::items) })
    }

    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])> {
        Box::pin(async move {
            let start = Instant::now();
            let (mut slot, encoder) = self.upload::<W>(input)?;
            self.gpu.wait(self.gpu.submit(encoder, None)).await?;
            let upload = start.elapsed();

            let mut encoder = self.gpu.encoder();
            for repeat in 0..repeats {
                if repeat > 0 && L::COUNTER_BYTES > 0 {
                    slot.clear_output(&mut encoder, L::COUNTER_BYTES);
                }
                let stamps =
                    self.timer.as_ref().and_then(|timer| timer.stamps(repeat == 0, repeat + 1 == repeats));
                self.compute::<W>(&mut encoder, &slot, stamps);
            }
            let start = Instant::now();
            let on_gpu = match &self.timer {
                Some(timer) => timer.submit_and_read(&self.gpu, encoder).await?,
                None => self.gpu.wait(self.gpu.submit(encoder, None)).await.map(|()| None)?,
            };
            let kernel = on_gpu.unwrap_or(start.elapsed());

            let start = Instant::now();
            let ticket = slot.download(&self.gpu, self.gpu.encoder());
            let output = self.read(slot, ticket).await?;
            Ok((
                Phases { upload, kernel, download: start.elapsed(), gpu_timer: on_gpu.is_some() },
                L::items(output),
            ))
        })
    }
}
