//! `warpmark stt`: the straw tube tracker's commands.

mod input;
mod pipeline;
mod quality;
mod results;
mod simulate;
mod timing;

use clap::{Args, Subcommand};
use warpmark_shared::stt::{
    HitEvent, Solved,
    files::{Detail, Encoded, FileFormat, Geometry, Records, Tracklets, Tracks},
    geometry,
    tracks::{self, Finder, Track},
};

use self::{input::Input, pipeline::Batch, results::Output};
use super::Global;
use crate::failure::Outcome;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the tubes and their neighbours
    Geometry(Output),
    /// Make events, with isochrones and truth
    Simulate(simulate::Arguments),
    /// Group each event's fired tubes into tracklets and clusters
    Tracklets {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        output: Output,
    },
    /// Find and fit each event's tracks
    Tracks {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        fit: Fit,
    },
    /// Score the tracks of a file that has truth
    Quality(quality::Arguments),
}

#[derive(Args, Clone, Copy, Debug)]
pub struct Fit {
    /// The magnetic field along +z, in tesla
    #[arg(long, value_name = "TESLA", default_value_t = tracks::Options::default().field)]
    #[arg(value_parser = field, allow_negative_numbers = true)]
    field: f32,
}

fn field(text: &str) -> Result<f32, &'static str> {
    let field = text.parse().ok().filter(|field: &f32| (1e-3..=1e3).contains(&field.abs()));
    field.ok_or("the field must be from 0.001 to 1000 tesla, with either sign")
}

impl Fit {
    fn tracks(self, batch: &Batch) -> impl Iterator<Item = (HitEvent, Vec<Track>)> {
        let mut finder = Finder::new(tracks::Options { field: self.field });
        batch.hits.events().zip(Solved::each(batch.events.events(), &batch.states)).map(
            move |(event, solved)| {
                let tracks = finder.find(solved, event.readings());
                (event, tracks)
            },
        )
    }
}

pub fn run(command: Command, global: &Global) -> Outcome {
    match command {
        Command::Geometry(output) => {
            let format = output.format(global, FileFormat::Table)?;
            let tubes = Geometry(geometry::tubes());
            results::write::<Geometry, _, _>(output.create()?, format, |write| {
                write(Encoded::new(&tubes, format))
            })
        }
        Command::Simulate(arguments) => simulate::run(&arguments, global),
        Command::Tracklets { input, output } => {
            convert(&input, &output, global, Detail::Tubes, |Batch { hits, events, states }| Tracklets {
                numbers: hits.numbers().to_vec(),
                events,
                states,
            })
        }
        Command::Tracks { input, output, fit } => {
            convert(&input, &output, global, Detail::Isochrones, move |batch| {
                Tracks(fit.tracks(&batch).map(|(event, tracks)| (event.number, tracks)).collect())
            })
        }
        Command::Quality(arguments) => quality::run(&arguments, global),
    }
}

/// From a file of hits to a file of results.
fn convert<R: Records>(
    input: &Input,
    output: &Output,
    global: &Global,
    detail: Detail,
    results: impl Fn(Batch) -> R + Copy + Send + 'static,
) -> Outcome {
    let format = output.format(global, FileFormat::Table)?;
    output.protect(&input.file)?;
    input.attempt(global, input.options(detail), |job| {
        let target = output.create()?;
        job.can_restart = target.is_provisional();
        job.show_progress = !target.is_terminal();
        let encode = move |records: R| Encoded::new(&records, format);
        results::write::<R, _, _>(target, format, |write| job.run(results, encode, write))
    })
}
