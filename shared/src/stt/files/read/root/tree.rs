//! A `TTree`'s description: its branches of numbers, and where their baskets are.

use std::ops::{Range, RangeInclusive};

use super::{
    buffer::{Buffer, damaged},
    file::{File, Key},
};
use crate::stt::files::read::{ReadError, Reading};

const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

/// ROOT's code for each type in a split class, and its names in C++. `Double32_t` is stored as a float.
const NUMBERS: [(Number, &[usize], &[&str]); 8] = [
    (Number::Signed(2), &[2], &["short"]),
    (Number::Signed(4), &[3, 6], &["int", "int32_t"]),
    (Number::Signed(8), &[4, 16], &["long", "long long", "Long64_t", "int64_t"]),
    (Number::Unsigned(2), &[12], &["unsigned short"]),
    (Number::Unsigned(4), &[13], &["unsigned int"]),
    (Number::Unsigned(8), &[14, 17], &["unsigned long", "unsigned long long", "ULong64_t"]),
    (Number::Float(4), &[5, 9], &["float"]),
    (Number::Float(8), &[8], &["double"]),
];

#[derive(Clone)]
pub struct Basket {
    pub entries: Range<u64>,
    pub start: u64,
    pub length: usize,
}

#[derive(Clone)]
pub struct Branch {
    pub name: String,
    /// `None` if the branch holds anything else.
    pub number: Option<Number>,
    /// The bytes before the numbers of each entry.
    pub prefix: usize,
    /// Each entry has one number.
    pub scalar: bool,
    pub baskets: Vec<Basket>,
}

pub struct Tree {
    pub entries: u64,
    /// At every depth.
    pub branches: Vec<Branch>,
}

fn members<'a>(
    buffer: &mut Buffer<'a>,
    class: &str,
    known: RangeInclusive<usize>,
) -> Reading<(usize, Buffer<'a>)> {
    let (version, members) = buffer.object()?;
    if known.contains(&version) {
        return Ok((version, members));
    }
    Err(ReadError::Bad(format!(
        "version {version} of ROOT's {class} is not supported; rewrite the file with ROOT 6"
    )))
}

impl Tree {
    pub fn read(file: &File, key: &Key) -> Reading<Self> {
        let record = file.record(key)?;
        let (version, mut tree) = members(&mut Buffer::new(&record, key.length), "TTree", 19..=20)?;
        // The name and three kinds of drawing style.
        (0..4).try_for_each(|_| tree.object().map(drop))?;
        let entries = tree.number(8)?;
        // Sizes and settings, then two arrays about clusters.
        tree.skip(5 * 8 + 4 * 4)?;
        let clusters = tree.u32()?;
        tree.skip(6 * 8 + 2 * (1 + 8 * clusters))?;
        if version >= 20 {
            tree.object()?;
        }
        let mut branches = Vec::new();
        // References could make a small record list its branches without end.
        let mut budget = record.len();
        read_branches(&mut tree, &mut branches, 0, &mut budget)?;
        Ok(Self { entries, branches })
    }

    pub fn branch(&self, name: &str) -> Reading<&Branch> {
        let branch = self.branches.iter().find(|branch| branch.name == name);
        branch.ok_or_else(|| ReadError::Bad(format!("there is no branch {name}")))
    }
}

fn read_branches(
    owner: &mut Buffer<'_>,
    found: &mut Vec<Branch>,
    depth: usize,
    budget: &mut usize,
) -> Reading {
    for (class, mut object) in owner.array()? {
        let mut element = match class {
            b"TBranch" => None,
            b"TBranchElement" => Some(members(&mut object, "TBranchElement", 9..=10)?),
            _ => continue,
        };
        let (version, mut branch) =
            members(element.as_mut().map_or(&mut object, |(_, rest)| rest), "TBranch", 12..=13)?;
        let name = branch.name()?;
        // The fill style, the compression and the basket size.
        branch.object()?;
        branch.skip(8)?;
        let (has_offsets, written) = (branch.u32()? != 0, branch.u32()?);
        branch.skip(8)?;
        if version >= 13 {
            branch.object()?;
        }
        branch.skip(4)?;
        let slots = branch.u32()?;
        branch.skip(4 + 4 * 8)?;
        let left =
            budget.checked_sub(64 + name.len() + 20 * slots).filter(|_| depth < MAX_DEPTH && written < slots);
        *budget = left.ok_or_else(|| damaged("a branch's description is not valid"))?;
        read_branches(&mut branch, found, depth + 1, budget)?;
        let leaves = branch.array()?;
        branch.object()?;
        let (number, prefix, single) = match (element, &leaves[..]) {
            (Some((version, element)), _) => element_type(element, version)?,
            (None, &[(class, leaf)]) => leaf_type(class, leaf)?,
            (None, _) => (None, 0, false),
        };
        let baskets = baskets(&mut branch, slots, written)?;
        found.push(Branch { name, number, prefix, scalar: single && !has_offsets, baskets });
    }
    Ok(())
}

fn baskets(branch: &mut Buffer<'_>, slots: usize, written: usize) -> Reading<Vec<Basket>> {
    let mut array = |size| {
        branch.skip(1)?;
        (0..slots).map(|_| branch.number(size)).collect::<Reading<Vec<_>>>()
    };
    let (lengths, entries, starts) = (array(4)?, array(8)?, array(8)?);
    let basket = |at: usize| Basket {
        entries: entries[at]..entries[at + 1],
        start: starts[at],
        length: lengths[at] as usize,
    };
    Ok((0..written).map(basket).collect())
}

/// A member of a split class, or a whole `std::vector` or `RVec`.
fn element_type(mut element: Buffer<'_>, version: usize) -> Reading<(Option<Number>, usize, bool)> {
    /// A size, a version and a count.
    const VECTOR_PREFIX: usize = 10;
    let (class, _parent, _clones) = (element.string()?, element.string()?, element.string()?);
    // The checksum, the class's version, the member's place and the kind of branch.
    element.skip(if version >= 10 { 14 } else { 16 })?;
    let code = element.u32()?;
    let item = ["vector<", "ROOT::VecOps::RVec<"]
        .iter()
        .find_map(|start| class.strip_prefix(start)?.strip_suffix('>'));
    let known = NUMBERS
        .iter()
        .find(|(_, codes, names)| item.map_or(codes.contains(&code), |item| names.contains(&item)));
    Ok((known.map(|known| known.0), if item.is_some() { VECTOR_PREFIX } else { 0 }, item.is_none()))
}

fn leaf_type(class: &[u8], mut leaf: Buffer<'_>) -> Reading<(Option<Number>, usize, bool)> {
    let (_, mut leaf) = leaf.object()?.1.object()?;
    leaf.object()?;
    let length = leaf.u32()?;
    leaf.skip(9)?;
    let whole = if leaf.number(1)? == 0 { Number::Signed } else { Number::Unsigned };
    let number = match class {
        b"TLeafB" => Some(whole(1)),
        b"TLeafS" => Some(whole(2)),
        b"TLeafI" => Some(whole(4)),
        b"TLeafL" | b"TLeafG" => Some(whole(8)),
        b"TLeafF" => Some(Number::Float(4)),
        b"TLeafD" => Some(Number::Float(8)),
        _ => None,
    };
    Ok((number, 0, length == 1))
}
