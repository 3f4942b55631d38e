//! `warpmark bench`: measure, or show a saved report.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish};
use warpmark_shared::{
    bench::{EventPool, Settings},
    report::{Report, Task, Update},
    stt::files::{self, Grouping, HitBatch, Meter, ReadError, ReadOptions},
};

use super::Global;
use crate::{
    failure::{Failure, Outcome},
    input, interrupt,
    output::{self, Format, Target},
    select::{Benchmark, Tune},
};

const MAX_REPORT_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Workload {
    Lbry,
    Stt,
}

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Measure only this workload
    #[arg(ignore_case = true)]
    workload: Option<Workload>,
    /// Run the automaton on this file's events, repeated and shuffled, in place of simulated ones
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Merge K events into each one
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    overlay: u16,
    /// Also write the report to a .json, .html, .csv, .md or .txt file; may be given more than once
    #[arg(long, short_alias = 'o', alias = "output", value_name = "FILE")]
    save: Vec<PathBuf>,
    /// Show a saved JSON report and measure nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["workload", "input", "overlay", "quick", "seconds", "noise", "retune"])]
    show: Option<PathBuf>,
    /// Sample briefly, with no size sweep and no tuning
    #[arg(long)]
    quick: bool,
    /// The longest that a row is sampled [default: 0.45]
    #[arg(long, value_name = "S", value_parser = |text: &str| number_up_to(text, 3600.0))]
    seconds: Option<f64>,
    /// Stop sampling when a rate is known to this many percent [default: 0.5]
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| number_up_to(text, 100.0))]
    noise: Option<f64>,
    /// Tune the kernels again, whatever the cache holds
    #[arg(long)]
    retune: bool,
}

pub fn number_up_to(text: &str, limit: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (0.0..=limit).contains(number));
    number.ok_or_else(|| format!("expected a number from 0 to {limit}"))
}

pub fn read_report(path: &Path) -> Outcome<Report> {
    Report::from_json(&input::read_text(path, MAX_REPORT_BYTES)?)
        .map_err(|cause| Failure::at(path.display(), cause))
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    let targets: Vec<_> = args.save.iter().map(|path| args.target(path)).collect::<Outcome<_>>()?;
    let report = match &args.show {
        Some(path) => read_report(path)?,
        None => measure(args, global)?,
    };
    let render = |format| match format {
        Format::Table => report.document(global.device.timing).text(),
        Format::Markdown => report.document(global.device.timing).markdown(),
        Format::Csv => report.csv(),
        Format::Json => report.to_json() + "\n",
    };
    // A partial report is shown, but never saved as if it were whole.
    let interrupted = interrupt::requested();
    for (path, target) in args.save.iter().zip(targets).filter(|_| !interrupted) {
        let is_html = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"));
        let format = Format::of_file(path).or(global.format.filter(|_| path == "-")).unwrap_or(Format::Json);
        let text = if is_html { report.html() } else { render(format) };
        target.fill(|file| file.write_all(text.as_bytes()))?;
    }
    if !args.save.iter().any(|path| path == "-") {
        output::print(|out| out.write_all(render(global.format.unwrap_or(Format::Table)).as_bytes()))?;
    }
    if interrupted {
        return Err(Failure::Interrupted("interrupted: the report is partial, and was not saved".into()));
    }
    if args.show.is_some() { Ok(()) } else { verdict(&report) }
}

impl Args {
    fn target(&self, path: &Path) -> Outcome<Target> {
        let place = |path: &Path| path.canonicalize().ok();
        if place(path).is_some()
            && [&self.input, &self.show].into_iter().flatten().any(|read| place(read) == place(path))
        {
            return Err(Failure::at(path.display(), "saving there would overwrite the input"));
        }
        Target::create(Some(path))
    }

    fn events(&self, global: &Global) -> Outcome<Option<EventPool>> {
        let overlay = usize::from(self.overlay);
        if self.workload == Some(Workload::Lbry) && (self.input.is_some() || overlay > 1) {
            return Err(Failure::Input("--input and --overlay are for the stt workload, not lbry".into()));
        }
        let Some(path) = &self.input else { return Ok((overlay > 1).then(|| EventPool::simulated(overlay))) };
        let mut hits = HitBatch::default();
        let keep = |batch: HitBatch| {
            hits.append(&batch);
            if hits.hits() + hits.len() < EventPool::MAX_HITS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        match files::stream(
            path,
            &ReadOptions { grouping: Grouping::Whole, ..ReadOptions::default() },
            &Meter::default(),
            keep,
        ) {
            Ok(summary) => summary.notes().for_each(|note| global.note(note)),
            Err(ReadError::Stopped) => {
                global.note(format_args!("using the file's first {} events", hits.len()))
            }
            Err(cause) => return Err(Failure::Input(cause.to_string())),
        }
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let pool = EventPool::new(&name, hits.sorted(), overlay);
        pool.map(Some).ok_or_else(|| Failure::at(path.display(), "the file has no hits"))
    }
}

fn measure(args: &Args, global: &Global) -> Outcome<Report> {
    let base = if args.quick { Settings::QUICK } else { Settings::default() };
    let benchmark = Benchmark {
        options: global.device.clone(),
        task: args.workload.map(|workload| if workload == Workload::Lbry { Task::Lbry } else { Task::Stt }),
        settings: Settings {
            seconds: args.seconds.unwrap_or(base.seconds),
            noise: args.noise.map_or(base.noise, |percent| percent / 100.0),
            ..base
        },
        tune: match (args.retune, args.quick) {
            (true, _) => Tune::Always,
            (_, true) => Tune::Never,
            _ => Tune::IfMissing,
        },
        events: args.events(global)?,
    };
    interrupt::watch();
    let progress = if global.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() }
        .with_finish(ProgressFinish::AndClear);
    let mut listen = |update: &Update| match update {
        Update::Doing(step) => progress.set_message(step.clone()),
        Update::Row(row) => {
            let rate = row.per_second.map_or("wrong result".into(), |rate| row.workload.rate(rate));
            let (task, scope) = (row.workload.name(), row.scope.name());
            progress.suspend(|| global.note(format_args!("{task} on {}, {scope}: {rate}", row.label())));
        }
        _ => {}
    };
    benchmark.run(&mut listen, &interrupt::requested)
}

fn verdict(report: &Report) -> Outcome {
    if let Some(row) = report.results.iter().find(|row| !row.verified) {
        return Err(Failure::Check(format!(
            "{} on {}: {}",
            row.workload.name(),
            row.label(),
            row.warnings.join("; ")
        )));
    }
    report
        .skipped
        .iter()
        .find(|skipped| skipped.failed)
        .map_or(Ok(()), |failed| Err(Failure::Device(failed.to_string())))
}
