use warpmark_shared::job::{Decoder, Event, Fault};

/// Follows one job's stream, from a worker or from the server.
#[derive(Default)]
pub struct Replies(Decoder);

impl Replies {
    /// Passes on the events that `bytes` complete. Gives the job's outcome once it has ended.
    pub fn feed(&mut self, bytes: &[u8], each: &mut dyn FnMut(Event)) -> Option<Result<(), Fault>> {
        self.0.feed(bytes);
        loop {
            match self.0.take().transpose()? {
                Ok(Event::Done) => return Some(Ok(())),
                Ok(Event::Failed(fault)) => return Some(Err(fault)),
                Ok(event) => each(event),
                Err(cause) => return Some(Err(Fault::Device(format!("its answer cannot be read: {cause}")))),
            }
        }
    }
}
