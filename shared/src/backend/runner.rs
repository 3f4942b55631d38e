use std::{collections::VecDeque, ops::ControlFlow};

use web_time::Instant;

use super::{Backend, Build, DeviceError, Kernel, Phases, Workload, pacer::Pacer};

/// Runs jobs of any size on one kernel. It remembers the device's pace from job to job.
pub struct Runner<W: Workload> {
    kernel: Box<dyn Kernel<W>>,
    pacer: Pacer,
    /// Batches that the kernel still holds, also after an error or a dropped future.
    in_flight: usize,
    /// Compare all output with the reference.
    pub verify: bool,
    /// If set, batches run one at a time and their phases add up here.
    pub phases: Option<Phases>,
}

impl<W: Workload> Runner<W> {
    pub fn new(kernel: Box<dyn Kernel<W>>) -> Self {
        let pacer = Pacer::new(W::FIRST_BATCH, W::STREAM_BATCH);
        Self { kernel, pacer, in_flight: 0, verify: false, phases: None }
    }

    /// Builds the workload's kernel on `backend`.
    pub async fn build(backend: &dyn Backend, build: &Build) -> Result<Self, DeviceError> {
        W::build(backend, build).await.map(Self::new)
    }

    pub fn kernel(&mut self) -> &mut dyn Kernel<W> {
        &mut *self.kernel
    }

    /// Caps the cost of a batch, in place of [`Workload::STREAM_BATCH`].
    pub fn limit_batches(&mut self, cost: u64) {
        self.pacer.cap(cost.min(W::MAX_BATCH));
    }

    /// The output of the whole input.
    pub async fn collect(&mut self, input: W::Input<'_>) -> Result<Vec<W::Item>, DeviceError> {
        let mut all = Vec::new();
        self.stream(input, |_, output| {
            all.extend_from_slice(output);
            ControlFlow::Continue(())
        })
        .await?;
        Ok(all)
    }

    /// Passes each batch and its checked output to `each`, in input order, until it breaks.
    pub async fn stream<'i>(
        &mut self,
        input: W::Input<'i>,
        mut each: impl FnMut(W::Input<'i>, &[W::Item]) -> ControlFlow<()>,
    ) -> Result<(), DeviceError> {
        self.drain().await?;
        let mut rest = input;
        // Each batch in flight, with the input from its start on, to go back to if it must be redone.
        let mut queue = VecDeque::new();
        let mut last_finish = Instant::now();
        loop {
            let depth = if self.phases.is_some() { 1 } else { self.kernel.depth() };
            while queue.len() < depth && W::cost(rest) > 0 {
                let (batch, after) = W::split(rest, self.pacer.size());
                if self.phases.is_none() {
                    match self.kernel.submit(batch) {
                        Err(DeviceError::OutOfMemory(_)) if W::cost(batch) > W::FIRST_BATCH => {
                            self.pacer.cap(W::cost(batch) / 2);
                            continue;
                        }
                        submitted => submitted?,
                    }
                    self.in_flight += 1;
                }
                queue.push_back((batch, rest));
                rest = after;
            }
            let Some((batch, from_batch)) = queue.pop_front() else { return Ok(()) };
            let output = if let Some(total) = &mut self.phases {
                let (phases, output) = self.kernel.measure(batch, 1).await?;
                *total += phases;
                output
            } else {
                self.in_flight -= 1;
                self.kernel.finish().await?
            };
            if W::overflowed(output) {
                if W::cost(batch) <= W::FIRST_BATCH {
                    return Err(DeviceError::WrongResult("more output than the batch can have".into()));
                }
                self.pacer.cap(W::cost(batch) / 2);
                self.drain().await?;
                queue.clear();
                rest = from_batch;
                continue;
            }
            W::spot_check(batch, output).map_err(DeviceError::WrongResult)?;
            if self.verify {
                W::verify(batch, output).map_err(DeviceError::WrongResult)?;
            }
            if each(batch, output).is_break() {
                return self.drain().await;
            }
            let now = Instant::now();
            self.pacer.record(W::cost(batch), now - last_finish);
            last_finish = now;
        }
    }

    async fn drain(&mut self) -> Result<(), DeviceError> {
        while self.in_flight > 0 {
            self.in_flight -= 1;
            self.kernel.finish().await?;
        }
        Ok(())
    }
}
