use std::{ops::ControlFlow, path::PathBuf, time::Instant};

use const_hex::Buffer;
use serde_json::json;
use warpmark_shared::lbry::{
    Header, NonceRange, Search, SearchJob, SearchStep, Target,
    files::{self, ReadError},
    reference,
};

use super::{
    input::{self, Input},
    rows::{Column, Rows},
};
use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    interrupt,
    output::{self, Format},
    progress::Progress,
    select,
};

const NONCE: [Column; 2] = [Column::plain("nonce", 10), Column::hex("hex", 10)];
const FINISHED: [Column; 3] =
    [Column::hex("block_hash", 64), Column::hex("pow_hash", 64), Column::hex("header", 224)];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A header in hex, or a file with one header (raw, hex or JSON); - is stdin
    #[arg(value_name = "HEX|FILE")]
    input: PathBuf,
    /// The first nonce to try, in decimal or as 0x...
    #[arg(long, value_name = "N", default_value = "0", value_parser = input::number, allow_negative_numbers = true)]
    start: u64,
    /// How many nonces to try [default: up to the last, 0xffffffff]
    #[arg(long, value_name = "N", value_parser = input::number, allow_negative_numbers = true)]
    count: Option<u64>,
    /// The largest hash that matches, most significant digit first [default: from the header's bits]
    #[arg(long, value_name = "HEX")]
    target: Option<Target>,
    /// Stop at the lowest match and print the finished header
    #[arg(long)]
    first: bool,
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    let job = args.job()?;
    let mut listing = Listing::new(job, args.first, global.format.unwrap_or(Format::Table));
    select::with_runner::<Search, _>(global, args.cost(&job), |runner| {
        interrupt::watch();
        let started = Instant::now();
        let progress = Progress::new(global, Some(job.range.count()), "H");
        listing.open()?;
        let mut printed = Ok(());
        let searched = pollster::block_on(job.run(runner, |step| {
            printed = listing.add(&step, &progress);
            let stop = printed.is_err() || listing.is_complete() || interrupt::requested();
            if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }));
        drop(progress);
        printed?;
        listing.close()?;
        searched?;
        if !listing.is_complete() {
            let (next, left) = (listing.next, job.range.end() - listing.next);
            return Err(Failure::Interrupted(format!(
                "interrupted; resume with --start {next} --count {left}"
            )));
        }
        let (tried, seconds) = (listing.next - job.range.start(), started.elapsed().as_secs_f64());
        global.note(format_args!("{} found in {tried} nonces, {seconds:.2} s", listing.found));
        Ok(())
    })
}

impl Args {
    fn job(&self) -> Outcome<SearchJob> {
        let range =
            NonceRange::new(self.start, self.count).map_err(|cause| Failure::Input(cause.to_string()))?;
        let Input { bytes, place, .. } = Input::text_or_file(&self.input)?;
        let header = files::read_one(bytes).map_err(|error| match error {
            ReadError::Several => Failure::at(place.name(), format_args!("{error}; a search takes one")),
            _ => place.failure(error),
        })?;
        let target = self.target.or(Target::from_bits(header.bits)).ok_or_else(|| {
            let cause =
                format!("its bits, 0x{:08x}, are negative, zero or too large; give --target", header.bits);
            Failure::at(place.name(), cause)
        })?;
        Ok(SearchJob { header, range, target })
    }

    /// How many nonces the search can be expected to try.
    fn cost(&self, job: &SearchJob) -> u64 {
        let per_match = (1 << 32) / (u64::from(job.target.0.top_word()) + 1);
        if self.first { job.range.count().min(per_match) } else { job.range.count() }
    }
}

/// Prints matches as they come. The JSON is one object, which is closed even after Ctrl-C.
struct Listing {
    job: SearchJob,
    first_only: bool,
    format: Format,
    rows: Rows,
    found: u64,
    /// With `first_only`, the header with the lowest match.
    finished: Option<Header>,
    /// Every nonce of the range below this one is done.
    next: u64,
}

impl Listing {
    fn new(job: SearchJob, first_only: bool, format: Format) -> Self {
        let columns = [&NONCE[..], if first_only { &FINISHED } else { &[] }].concat();
        let rows = match format {
            Format::Json => Rows::elements(),
            Format::Table if first_only => Rows::stacked(&columns),
            _ => Rows::new(format, &columns),
        };
        Self { job, first_only, format, rows, found: 0, finished: None, next: job.range.start() }
    }

    fn is_complete(&self) -> bool {
        self.finished.is_some() || self.next == self.job.range.end()
    }

    fn open(&self) -> Outcome {
        if self.format != Format::Json {
            return Ok(());
        }
        let SearchJob { range, target, .. } = self.job;
        let (start, count) = (range.start(), range.count());
        output::print(|out| {
            write!(out, r#"{{"target":"{target}","start":{start},"count":{count},"nonces":["#)
        })
    }

    fn add(&mut self, step: &SearchStep<'_>, progress: &Progress) -> Outcome {
        self.next = step.next;
        progress.set(step.next - self.job.range.start());
        let Some(&lowest) = step.matches.first() else { return Ok(()) };
        let mut matches = step.matches;
        let mut details = Vec::new();
        if self.first_only {
            let header = self.job.header.with_nonce(lowest);
            (matches, details) = (&matches[..1], finished_cells(&header).into());
            (self.finished, self.next) = (Some(header), u64::from(lowest) + 1);
        }
        let (mut decimal, mut hex) = (itoa::Buffer::new(), Buffer::<4, true>::new());
        for nonce in matches {
            let cells: [&str; _] = [decimal.format(*nonce), hex.format(&nonce.to_be_bytes())];
            self.rows.push(cells.into_iter().chain(details.iter().map(String::as_str)));
        }
        self.found += matches.len() as u64;
        progress.say(format!("{} found", self.found));
        progress.suspend(|| self.rows.print())
    }

    fn close(&mut self) -> Outcome {
        self.rows.print()?;
        if self.format != Format::Json {
            return Ok(());
        }
        let mut rest = json!({ "complete": self.is_complete(), "next": self.next });
        if self.first_only {
            for (index, column) in FINISHED.iter().enumerate() {
                rest[column.name] =
                    json!(self.finished.as_ref().map(|header| finished_cells(header)[index].clone()));
            }
        }
        output::print(|out| writeln!(out, "],{}", rest.to_string().trim_start_matches('{')))
    }
}

fn finished_cells(header: &Header) -> [String; FINISHED.len()] {
    let digests = reference::digests(header);
    [digests.block_hash.to_string(), digests.pow_hash.to_string(), const_hex::encode(header.as_bytes())]
}
