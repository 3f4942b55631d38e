use std::{
    io::{self, Read},
    ops::ControlFlow,
    path::PathBuf,
};

use warpmark_shared::{
    lbry::{
        Digest,
        chain::{Network, Report, VerifyError, VerifyJob},
    },
    table::{Cell, Table},
};

use super::input::Input;
use crate::{
    cli::Global,
    failure::{Failure, Outcome},
    output::{self, Format},
    progress::Progress,
    select,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Headers in order of height: the wallet's raw file, hex lines or JSON; - is stdin
    file: PathBuf,
    /// Whose rules apply
    #[arg(long, value_name = "main|test|regtest", default_value_t)]
    network: Network,
    /// The height of the first header [default: the one that JSON states, or else 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    start_height: Option<u32>,
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    let input = Input::file(&args.file)?;
    let (cost, place) = (input.cost(), input.place);
    let job = VerifyJob { network: args.network, start_height: args.start_height };
    let report = select::with_runner::<Digest, _>(global, cost, |runner| {
        let bytes = Counted { bytes: input.bytes, progress: Progress::new(global, input.size, "B") };
        pollster::block_on(job.run(bytes, runner, |_| ControlFlow::Continue(()))).map_err(|error| match error
        {
            VerifyError::Read(error) => place.failure(error),
            VerifyError::Device(error) => error.into(),
        })
    })?;
    let format = global.format.unwrap_or(Format::Table);
    output::print(|out| match format {
        Format::Json => writeln!(out, "{}", serde_json::to_string(&report)?),
        Format::Table => {
            report.facts().iter().try_for_each(|(label, value)| writeln!(out, "{label:16}  {value}"))
        }
        Format::Csv => out.write_all(one_row(&report).csv().as_bytes()),
        Format::Markdown => out.write_all(fact_table(&report).markdown().as_bytes()),
    })?;
    let Some(reason) = report.reason else { return Ok(()) };
    let height = report.first_bad_height.map(|height| format!("height {height}: ")).unwrap_or_default();
    Err(Failure::Check(format!("{}: {height}{reason}", place.name())))
}

fn fact_table(report: &Report) -> Table {
    let mut table = Table::new(["fact", "value"]);
    for (label, value) in report.facts() {
        table.row([label.into(), value.into()]);
    }
    table
}

/// The same columns whatever the result, for a script to read.
fn one_row(report: &Report) -> Table {
    let cells: [(_, Cell); _] = [
        ("valid", report.valid.into()),
        ("status", report.status.name().into()),
        ("checked", report.checked.into()),
        ("missing", report.missing.into()),
        ("first_bad_height", report.first_bad_height.into()),
        ("reason", report.reason.as_ref().into()),
        ("expected", report.expected.as_ref().into()),
        ("found", report.found.as_ref().into()),
        ("unchecked", report.unchecked.to_string().into()),
    ];
    let mut table = Table::new(cells.iter().map(|&(name, _)| name));
    table.row(cells.map(|(_, cell)| cell));
    table
}

/// Moves the bar as the file is read. Bytes, unlike headers, are known in advance in every format.
struct Counted {
    bytes: Box<dyn Read>,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&count| self.progress.advance(count as u64))
    }
}
