//! A driver's compiler on a thread of its own, so that a tuner can build its variants at once.

use std::thread;

use futures_channel::oneshot;

use super::DeviceError;

/// Compilers recurse deeply on the unrolled hash.
const STACK_BYTES: usize = 16 << 20;

/// Gives what `compile` does, and meanwhile lets the caller's other futures run.
pub async fn compile_aside<T: Send + 'static>(
    compile: impl FnOnce() -> Result<T, DeviceError> + Send + 'static,
) -> Result<T, DeviceError> {
    let (sender, compiled) = oneshot::channel();
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| _ = sender.send(compile()));
    started.map_err(|cause| DeviceError::Failed(format!("cannot start the compiler: {cause}")))?;
    compiled.await.map_err(|_| DeviceError::Build("the compiler crashed".into()))?
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use futures_util::future::join;

    use super::*;

    #[test]
    fn two_builds_run_at_once() {
        let (sender, receiver) = mpsc::channel();
        let waiting = compile_aside(move || Ok(receiver.recv_timeout(Duration::from_secs(60))));
        let sending = compile_aside(move || Ok(sender.send(7)));
        assert_eq!(pollster::block_on(join(waiting, sending)).0, Ok(Ok(7)));
    }
}
