//! ROOT trees: PandaRoot's digi files, and flat trees with an entry for each event or each hit.
//!
//! Only branches of plain numbers are needed, so this reads no class descriptions. (The oxyroot crate
//! must read them all to open a file, and panics on PandaRoot's.)

mod buffer;
mod entries;
mod file;
mod tree;
mod truth;

use std::{cmp::Reverse, ops::Range, path::Path, sync::Arc};

use entries::{Entries, Numbers};
use file::{File, Key};
use tree::{Branch, Tree};
use truth::Truth;

use super::{
    Detail, MAX_EVENT_HITS, ReadError, Reading,
    columns::{Columns, Role},
    intake::{Intake, Piece},
    row::{Cell, Cells, Row},
};

/// The trees that are looked for first. Other trees follow by name.
const USUAL_TREES: [&str; 3] = ["pndsim", "cbmsim", "hits"];
const PANDAROOT_PREFIX: &str = "STTHit.";
/// A piece is as many baskets of tube ids as take this much of the file.
const PIECE_BYTES: usize = 1 << 16;

/// The newest cycle of each tree, the likeliest first. There is at least one.
fn trees(file: &File) -> Reading<Vec<Key>> {
    let mut keys = file.keys()?;
    keys.retain(|key| key.class == "TTree");
    keys.sort_by_key(|key| (!USUAL_TREES.contains(&&*key.name), key.name.clone(), Reverse(key.cycle)));
    keys.dedup_by(|a, b| a.name == b.name);
    if keys.is_empty() {
        Err(ReadError::bad("the top folder of this ROOT file has no TTree"))
    } else {
        Ok(keys)
    }
}

struct Source {
    file: File,
    /// One for each column.
    branches: Vec<Branch>,
    columns: Columns,
    truth: Option<Truth>,
}

pub fn read(path: &Path, intake: &mut Intake<'_>) -> Reading {
    let (file, options) = (File::open(path)?, intake.options);
    let tree = Tree::read(&file, &trees(&file)?[0])?;
    let digi_member = |branch: &Branch| {
        let name = branch.name.strip_prefix(PANDAROOT_PREFIX)?.to_owned();
        Some(Branch { name, ..branch.clone() })
    };
    let mut branches: Vec<_> = tree.branches.iter().filter_map(digi_member).collect();
    let mut truth = None;
    if branches.is_empty() {
        if tree.branch("STTPoint").is_ok() {
            return Err(ReadError::bad(
                "this is a PandaRoot sim file, which has no STTHit; give its digi file",
            ));
        }
        branches = tree.branches;
    } else if options.detail == Detail::Truth {
        let sim = options.truth.clone().or_else(|| truth::beside(path));
        truth = sim.map(|sim| Truth::open(&sim, &tree)).transpose()?;
    }
    let names: Vec<_> = branches.iter().map(|branch| branch.name.clone()).collect();
    let hit_entries = options.columns.tube(&names).is_some_and(|tube| branches[tube].scalar);
    let columns = Columns::find(names, options, hit_entries)?;
    let baskets = branches[columns.get(Role::Tube).unwrap_or_default()].baskets.clone();
    let source = Arc::new(Source { file, branches, columns, truth });

    intake.meter.set_size(tree.entries);
    let (mut first, mut bytes) = (0, 0);
    let full = baskets.iter().filter_map(|basket| {
        bytes = if bytes >= PIECE_BYTES { 0 } else { bytes } + basket.length;
        (bytes >= PIECE_BYTES).then_some(basket.entries.end)
    });
    for end in full.chain([tree.entries]) {
        let (source, entries) = (source.clone(), first..end.clamp(first, tree.entries));
        first = entries.end;
        intake.submit(first, move || source.piece(entries))?;
    }
    Ok(())
}

/// A hit of an entry. Only the columns that are read have numbers.
struct HitRow<'a>(&'a [Option<Numbers<'a>>], usize);

impl Row for HitRow<'_> {
    fn whole(&self, column: usize) -> Cell<i64> {
        self.0[column].map_or(Ok(None), |numbers| numbers.whole(self.1))
    }

    fn real(&self, column: usize) -> Cell<f64> {
        Ok(self.0[column].map(|numbers| numbers.real(self.1)))
    }
}

impl Source {
    fn piece(&self, entries: Range<u64>) -> Reading<Piece> {
        let Self { file, branches, columns, truth } = self;
        let reader = |column| Ok((column, Entries::new(file, &branches[column])?));
        let mut readers = columns.used().map(reader).collect::<Reading<Vec<_>>>()?;
        let mut piece = Piece::new(columns);
        for entry in entries.clone() {
            let mut numbers = vec![None; readers.last().map_or(0, |(column, _)| column + 1)];
            for (column, reader) in &mut readers {
                numbers[*column] = Some(reader.get(entry)?);
            }
            self.add_entry(entry, &numbers, &mut piece)?;
        }
        truth.as_ref().map_or(Ok(()), |truth| truth.add(file, entries, &mut piece.hits))?;
        Ok(piece)
    }

    fn add_entry(&self, entry: u64, numbers: &[Option<Numbers<'_>>], piece: &mut Piece) -> Reading {
        let columns = &self.columns;
        let mut lengths = numbers.iter().flatten().filter(|numbers| !numbers.scalar).map(Numbers::len);
        let hits = lengths.next().unwrap_or(1);
        if lengths.any(|length| length != hits) {
            return Err(ReadError::Bad(format!("entry {entry}: the branches differ in length")));
        }
        if hits > MAX_EVENT_HITS {
            return Err(ReadError::too_many_hits(entry as i64));
        }
        // An event without hits is still an event, unless only its hits would have had its number.
        if columns.get(Role::Event).and_then(|column| numbers[column]).is_none_or(|event| event.scalar) {
            let event = Cells { columns, row: &HitRow(numbers, 0) }.needed(Role::Event);
            piece.hits.open(
                event.map_err(|bad| bad.at(format_args!("entry {entry}"), columns))?.unwrap_or(entry as i64),
            );
        }
        (0..hits).try_for_each(|hit| {
            let added = piece.add(columns, &HitRow(numbers, hit), entry as i64);
            added.map_err(|bad| bad.at(format_args!("entry {entry}, hit {hit}"), columns))
        })
    }
}
