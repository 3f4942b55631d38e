use std::future::ready;

use web_time::Instant;

use super::{Build, DeviceError, Flags, Kernel, Pending, Phases, Workload};

type Compute<W> = dyn for<'a> FnMut(<W as Workload>::Input<'a>, &mut Vec<<W as Workload>::Item>);

/// A kernel that is a function on the host. It does its work in `submit`.
pub struct HostKernel<W: Workload> {
    built: Build,
    compute: Box<Compute<W>>,
    output: Vec<W::Item>,
}

impl<W: Workload> HostKernel<W> {
    /// `compute` replaces the vector's contents with a batch's output.
    pub fn boxed(
        flags: Flags,
        compute: impl for<'a> FnMut(W::Input<'a>, &mut Vec<W::Item>) + 'static,
    ) -> Box<dyn Kernel<W>> {
        Box::new(Self { built: flags.into(), compute: Box::new(compute), output: Vec::new() })
    }
}

impl<W: Workload> Kernel<W> for HostKernel<W> {
    fn built(&self) -> &Build {
        &self.built
    }

    fn depth(&self) -> usize {
        1
    }

    fn submit(&mut self, input: W::Input<'_>) -> Result<(), DeviceError> {
        (self.compute)(input, &mut self.output);
        Ok(())
    }

    fn finish(&mut self) -> Pending<'_, &[W::Item]> {
        Box::pin(ready(Ok(&self.output[..])))
    }

    fn measure<'a, 'i: 'a>(
        &'a mut self,
        input: W::Input<'i>,
        repeats: u32,
    ) -> Pending<'a, (Phases, &'a [W::Item])> {
        let start = Instant::now();
        for _ in 0..repeats {
            (self.compute)(input, &mut self.output);
        }
        let phases = Phases { kernel: start.elapsed(), ..Phases::default() };
        Box::pin(ready(Ok((phases, &self.output[..]))))
    }
}
