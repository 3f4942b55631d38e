//! The options that say what to read.

use std::path::PathBuf;

use clap::Args;
use warpmark_shared::stt::files::{Detail, Grouping, Overrides, ReadOptions};

use super::{
    pipeline::{Job, Stop},
    timing::Timing,
};
use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    output,
};

#[derive(Args, Debug)]
pub struct Input {
    /// Hits as CSV, JSON Lines, Parquet or ROOT, a TrackML folder, or - for text on stdin
    pub file: PathBuf,
    /// Name columns, as in 'event=evt,tube=straw'. The roles are event, tube, isochrone, particle, px, py,
    /// pz, x, y, volume and hit. With an empty name, a role is not read
    #[arg(long, value_name = "ROLE=NAME,...")]
    columns: Option<Overrides>,
    /// Read all of the input before writing, and join all rows that have one event number
    #[arg(long)]
    regroup: bool,
}

impl Input {
    pub fn options(&self, detail: Detail) -> ReadOptions {
        let grouping = if self.regroup { Grouping::Forced } else { Grouping::Streaming };
        ReadOptions { detail, columns: self.columns.clone().unwrap_or_default(), grouping, truth: None }
    }

    /// Runs `attempt`, and once more from the start if an event's rows turn out to lie far apart.
    pub fn attempt(
        &self,
        global: &Global,
        options: ReadOptions,
        mut attempt: impl FnMut(&mut Job<'_>) -> Result<Timing, Stop>,
    ) -> Outcome {
        let mut job = Job { global, path: &self.file, options, can_restart: true, show_progress: true };
        let rereadable = self.file != *"-" && (self.file.is_file() || self.file.is_dir());
        let timing = loop {
            match attempt(&mut job) {
                Ok(timing) => break timing,
                Err(Stop::Failed(failure)) => return Err(failure),
                Err(Stop::Scattered(_)) if rereadable && job.can_restart => {
                    job.options.grouping = Grouping::Whole
                }
                Err(Stop::Scattered(error)) => {
                    return Err(Failure::Input(format!(
                        "{error}; discard them, and run again with --regroup"
                    )));
                }
            }
        };
        timing.read.notes().for_each(|note| global.note(note));
        if global.device.timing {
            output::tell(timing);
        }
        Ok(())
    }
}
