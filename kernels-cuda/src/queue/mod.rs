//! Keeps batches in flight, each on its own stream, so that copies overlap kernels.

mod slot;
mod staging;

use std::{collections::VecDeque, future::ready, sync::Arc};

use cust::{
    context::{Context, CurrentContext},
    error::CudaResult,
    event::{Event, EventFlags},
    function::Function,
    module::Module,
    stream::Stream,
    sys::CUdeviceptr,
};
use warpmark_shared::backend::{
    Build, DeviceError, Flags, Kernel, Pending, Phases, Transfer, Workload, compile_aside,
};

use crate::error::During;
use slot::Slot;

/// Where a launch runs.
pub struct Site<'a> {
    pub function: &'a Function<'a>,
    pub stream: &'a Stream,
    pub input: CUdeviceptr,
    /// Zeroed before the first launch.
    pub output: CUdeviceptr,
}

/// The part of a kernel's host code that is particular to its workload.
pub trait Launcher<W: Workload>: Sized + 'static {
    /// One batch uploads, one computes and one downloads while the host prepares the fourth.
    const DEPTH: usize = 4;

    /// The launcher for resolved flags, and its PTX, whose entry is named after the workload's kind.
    fn new(flags: &Flags) -> Result<(Self, String), DeviceError>;

    /// Notes what [`Self::launch`] needs to know of the batch.
    fn prepare<'a, 'i: 'a>(&'a mut self, input: W::Input<'i>) -> Transfer<'a>;

    /// # Safety
    ///
    /// The site's buffers must hold the transfer that was prepared last, until its stream is done.
    unsafe fn launch(&self, site: &Site<'_>) -> CudaResult<()>;

    fn items(output: &[u32]) -> &[W::Item] {
        bytemuck::cast_slice(output)
    }
}

// Fields drop in order: the slots wait for their streams before the rest goes, and the context is last.
pub struct Queue<L> {
    busy: VecDeque<Slot>,
    /// The last of them holds the output that was handed out last.
    idle: Vec<Slot>,
    launcher: L,
    module: Module,
    built: Build,
    context: Arc<Context>,
}

impl<L> Queue<L> {
    pub async fn new(
        context: Arc<Context>,
        launcher: L,
        flags: Flags,
        ptx: String,
    ) -> Result<Self, DeviceError> {
        if ptx.contains('\0') {
            return Err(DeviceError::Build("the PTX is not text".into()));
        }
        let (its_context, text) = (context.clone(), ptx.clone());
        let compile = move || {
            CurrentContext::set_current(&*its_context).during("selecting the device")?;
            Module::from_ptx(&text, &[]).during("compiling the PTX")
        };
        let module = compile_aside(compile).await?;
        let built = Build { flags, source: Some(ptx) };
        Ok(Self { busy: VecDeque::new(), idle: Vec::new(), launcher, module, built, context })
    }

    /// Queues a batch. `marks` are recorded before, between and after its three phases.
    fn start<W: Workload>(
        &mut self,
        input: W::Input<'_>,
        repeats: u32,
        marks: Option<&[Event; 4]>,
    ) -> CudaResult<()>
    where
        L: Launcher<W>,
    {
        CurrentContext::set_current(&*self.context)?;
        let function = self.module.get_function(W::KIND.name())?;
        let mut slot = self.idle.pop().map_or_else(Slot::new, Ok)?;
        // A measured batch is always copied, or its kernel time would not be a resident one.
        slot.stage(&self.launcher.prepare(input), marks.is_none())?;
        let mark = |slot: &Slot, nth: usize| marks.map_or(Ok(()), |marks| marks[nth].record(slot.stream()));
        mark(&slot, 0)?;
        slot.upload()?;
        mark(&slot, 1)?;
        for _ in 0..repeats {
            // SAFETY: the slot was sized for this transfer, and waits for its stream before reuse or drop.
            unsafe { self.launcher.launch(&slot.site(&function)) }?;
        }
        mark(&slot, 2)?;
        slot.download()?;
        mark(&slot, 3)?;
        self.busy.push_back(slot);
        Ok(())
    }

    fn wait(&mut self) -> Result<&[u32], DeviceError> {
        let slot = self.busy.pop_front().expect("a batch was submitted");
        CurrentContext::set_current(&*self.context)
            .and_then(|()| slot.stream().synchronize())
            .during("running a batch")?;
        // SAFETY: its stream was just waited for.
        Ok(unsafe { self.idle.push_mut(slot).output() })
    }
}

impl<L> Drop for Queue<L> {
    fn drop(&mut self) {
        // With several devices, another context may be current; the fields free memory of this one.
        let _ = CurrentContext::set_current(&*self.context);
    }
}

impl<W: Workload, L: Launcher<W>> Kernel<W> for Queue<L> {
    fn built(&self) -> &Build {
        &self.built
    }

    fn depth(&self) -> usize {
        L::DEPTH
    }

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError> {
        self.start::<W>(input, 1, None).during("starting a batch")
    }

    fn finish(&mut self) -> Pending<'_, &[W::Item]> {
        Box::pin(ready(self.wait().map(L::items)))
    }

    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])> {
        Box::pin(async move {
            CurrentContext::set_current(&*self.context).during("selecting the device")?;
            let event = || Event::new(EventFlags::DEFAULT).during("creating a timer");
            let marks = [event()?, event()?, event()?, event()?];
            self.start::<W>(input, repeats, Some(&marks)).during("starting a batch")?;
            let output = self.wait()?;
            let phase = |nth: usize| marks[nth + 1].elapsed(&marks[nth]).during("reading a timer");
            Ok((
                Phases { upload: phase(0)?, kernel: phase(1)?, download: phase(2)?, gpu_timer: true },
                L::items(output),
            ))
        })
    }
}
