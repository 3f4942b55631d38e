//! `warpmark stt quality`

use std::path::{Path, PathBuf};

use clap::Args;
use warpmark_shared::stt::{
    files::{Detail, ReadOptions},
    quality::{Plot, Quality, Summary},
};

use super::{Fit, input::Input, pipeline::Batch, results::Output};
use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    output::{self, Format},
};

/// After so many, the rest of a long file is not waited for.
const HITS_WITHOUT_TRUTH: usize = 1 << 17;

#[derive(Args, Debug)]
#[command(mut_arg("output", |output| output.help("Write to this file, as its extension says: .json, .csv, .md or .txt")))]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    fit: Fit,
    /// The sim file of a PandaRoot digi file [default: its name with `sim` for `digi`]
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Also save plots of the score, as SVG files in this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

pub fn run(Arguments { input, output, fit, truth, plots }: &Arguments, global: &Global) -> Outcome {
    let (format, fit) = (output.text_format(global)?.unwrap_or(Format::Table), *fit);
    [&input.file].into_iter().chain(truth).try_for_each(|file| output.protect(file))?;
    let no_truth = || {
        let hint = "it needs a particle column (--columns particle=NAME), TrackML truth files, or PandaRoot's \
                    sim file (--truth FILE)";
        Failure::at(input.file.display(), format_args!("there is no truth to score against: {hint}"))
    };
    let score = move |batch: Batch| {
        let mut quality = Quality::default();
        fit.tracks(&batch).for_each(|(event, tracks)| quality.add(&event, &tracks));
        (quality, batch.hits.hits())
    };
    input.attempt(global, ReadOptions { truth: truth.clone(), ..input.options(Detail::Truth) }, |job| {
        let target = output.create()?;
        let (mut total, mut hits) = (Quality::default(), 0);
        let timing = job.run(score, |scored| scored, &mut |(quality, more)| {
            total.merge(&quality);
            hits += more;
            if total.has_truth() || hits < HITS_WITHOUT_TRUTH { Ok(()) } else { Err(no_truth()) }
        })?;
        if hits > 0 && !total.has_truth() {
            return Err(no_truth().into());
        }
        let summary = total.summary();
        plots.as_ref().map_or(Ok(()), |folder| save_plots(&summary, folder))?;
        target.fill(|out| match format.render(&summary.table()) {
            Some(text) => out.write_all(text.as_bytes()),
            None => writeln!(out, "{}", serde_json::to_string(&summary)?),
        })?;
        Ok(timing)
    })
}

fn save_plots(summary: &Summary, folder: &Path) -> Outcome {
    let save = |plot: &Plot| output::save(&folder.join(format!("{}.svg", plot.name)), plot.svg.as_bytes());
    summary.plots().iter().try_for_each(save)
}
