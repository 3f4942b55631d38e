//! `warpmark compare`: which rates of two saved reports really differ.

use std::path::PathBuf;

use warpmark_shared::{
    report::{Comparison, Verdict},
    table::printable,
};

use super::{
    Global,
    bench::{number_up_to, read_report},
};
use crate::{
    failure::{Failure, Outcome},
    output::{self, Format},
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The baseline, from `bench --save`
    old: PathBuf,
    new: PathBuf,
    /// Take a change of less than this many percent for no difference
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = |text: &str| number_up_to(text, 100.0))]
    threshold: f64,
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    let comparison =
        Comparison::new(&read_report(&args.old)?, &read_report(&args.new)?, args.threshold / 100.0);
    output::print(|out| match global.format.unwrap_or(Format::Table).render(&comparison.table()) {
        Some(text) => out.write_all(text.as_bytes()),
        None => writeln!(out, "{}", serde_json::to_string(&comparison)?),
    })?;
    let changes = &comparison.changes;
    let regressions = changes.iter().filter(|change| change.verdict.is_regression()).count();
    if regressions > 0 {
        Err(Failure::Check(format!("regression in {regressions} of {} rows", changes.len())))
    } else if let Some(change) = changes.iter().find(|change| change.verdict == Verdict::DifferentWork) {
        Err(Failure::Input(format!(
            "the reports measured different work, which is not ranked: {}",
            printable(&change.note)
        )))
    } else if changes.iter().all(|change| change.change.is_none()) {
        Err(Failure::Input("the reports have no workload and platform in common".into()))
    } else {
        Ok(())
    }
}
