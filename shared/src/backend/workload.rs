use super::{Backend, Build, Kernel, KernelKind, Pending};

/// A kind of batch: its input, its output, how to cut it and how to check it.
///
/// Sizes are in *cost*: the workload's own unit, roughly proportional to run time.
pub trait Workload: Sized + 'static {
    type Input<'a>: Copy + Send + Sync;
    type Item: bytemuck::Pod + Send + Sync;

    const KIND: KernelKind;
    /// The largest batch that every kernel accepts. It fits WebGPU's default limits.
    const MAX_BATCH: u64;
    /// The largest batch worth streaming: past it, copies and kernels stop overlapping.
    const STREAM_BATCH: u64;
    /// A batch that even a software adapter finishes in a moment.
    const FIRST_BATCH: u64;

    fn build<'a>(backend: &'a dyn Backend, build: &'a Build) -> Pending<'a, Box<dyn Kernel<Self>>>;

    /// Zero only for an input with nothing in it.
    fn cost(input: Self::Input<'_>) -> u64;

    /// Cuts a non-empty batch of at most `cost` off the front, or the least that can be cut.
    fn split(input: Self::Input<'_>, cost: u64) -> (Self::Input<'_>, Self::Input<'_>);

    /// Replaces `output` with the reference's answer.
    fn reference(input: Self::Input<'_>, output: &mut Vec<Self::Item>);

    /// The output did not fit the kernel's buffer, so the batch must be cut smaller and run again.
    fn overflowed(_output: &[Self::Item]) -> bool {
        false
    }

    /// A check cheap enough for every batch, which a kernel that did not run fails.
    fn spot_check(input: Self::Input<'_>, output: &[Self::Item]) -> Result<(), String>;

    /// Compares all of the output with the reference, and describes the first difference.
    fn verify(input: Self::Input<'_>, output: &[Self::Item]) -> Result<(), String>;
}

pub fn check_length<T>(output: &[T], wanted: usize) -> Result<(), String> {
    if output.len() == wanted { Ok(()) } else { Err(format!("{} results for {wanted} inputs", output.len())) }
}
