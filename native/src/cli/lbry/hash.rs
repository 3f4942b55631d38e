use std::{ops::ControlFlow, path::PathBuf};

use const_hex::{Buffer, encode};
use warpmark_shared::lbry::{
    Digest, Digests, Header, Target,
    files::{HeaderReader, ReadError},
    reference,
};

use super::{
    input::Input,
    rows::{Column, Rows},
};
use crate::{cli::Global, failure::Outcome, output::Format, select};

const COLUMNS: [Column; 3] =
    [Column::hex("block_hash", 64), Column::hex("pow_hash", 64), Column::plain("meets_target", 5)];
const STAGES: [Column; 8] = [
    Column::hex("header", 224),
    Column::hex("header_sha256", 64),
    Column::hex("header_sha256d", 64),
    Column::hex("sha512", 128),
    Column::hex("left_ripemd160", 40),
    Column::hex("right_ripemd160", 40),
    Column::hex("joined_sha256", 64),
    Column::hex("joined_sha256d", 64),
];
/// Output leaves in pieces of this many rows, which stay in the cache.
const PIECE: usize = 1 << 10;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A header in hex, or a file of headers (raw, hex lines or JSON); - is stdin
    #[arg(value_name = "HEX|FILE")]
    input: PathBuf,
    /// Also print the output of each stage of the hash, as digested
    #[arg(long)]
    trace: bool,
}

pub fn run(args: &Args, global: &Global) -> Outcome {
    let input = Input::text_or_file(&args.input)?;
    let (cost, place) = (input.cost(), input.place);
    let mut reader = HeaderReader::new(input.bytes).map_err(|error| place.failure(error))?;
    // A file that ends badly is refused before its last chunk prints, so a short one prints nothing.
    let advance = |reader: &mut HeaderReader| {
        let more = reader.advance().and_then(|more| reader.truncation().map_or(Ok(more), Err));
        more.map_err(|error| place.failure(error))
    };
    if !advance(&mut reader)? {
        return Err(place.failure(ReadError::Empty));
    }
    let columns = [if args.trace { &STAGES[..] } else { &[] }, &COLUMNS].concat();
    let mut rows = match global.format.unwrap_or(Format::Table) {
        Format::Table if args.trace || reader.chunk().len() == 1 => Rows::stacked(&columns),
        format => Rows::new(format, &columns),
    };
    select::with_runner::<Digest, _>(global, cost, |runner| {
        loop {
            let mut printed = Ok(());
            pollster::block_on(runner.stream(reader.chunk(), |headers, digests| {
                printed = print(&mut rows, headers, digests, args.trace);
                if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            }))?;
            printed?;
            if !advance(&mut reader)? {
                return Ok(());
            }
        }
    })
}

fn print(rows: &mut Rows, headers: &[Header], digests: &[Digests], trace: bool) -> Outcome {
    let (mut block_hash, mut pow_hash) = (Buffer::<32>::new(), Buffer::<32>::new());
    for (headers, digests) in headers.chunks(PIECE).zip(digests.chunks(PIECE)) {
        for (header, digests) in headers.iter().zip(digests) {
            let meets =
                Target::from_bits(header.bits).is_some_and(|target| target.is_met_by(&digests.pow_hash));
            let cells: [&str; _] = [
                block_hash.format(&digests.block_hash.display_order()),
                pow_hash.format(&digests.pow_hash.display_order()),
                if meets { "true" } else { "false" },
            ];
            if trace {
                rows.push(stages(header).iter().map(String::as_str).chain(cells));
            } else {
                rows.push(cells);
            }
        }
        rows.print()?;
    }
    Ok(())
}

fn stages(header: &Header) -> [String; STAGES.len()] {
    let trace = reference::trace(header);
    [
        header.as_bytes(),
        &trace.header_sha256,
        &trace.block_hash.0,
        &trace.sha512,
        &trace.left_ripemd160,
        &trace.right_ripemd160,
        &trace.joined_sha256,
        &trace.pow_hash.0,
    ]
    .map(encode)
}
