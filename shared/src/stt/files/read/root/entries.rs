//! The numbers that a branch holds for each entry.

use std::ops::Range;

use super::{
    buffer::{Buffer, damaged},
    file::{File, Key},
    tree::{Branch, Number},
};
use crate::stt::files::read::{
    ReadError, Reading,
    columns::excerpt,
    row::{Cell, whole_from_real},
};

/// Reads a branch, and keeps the last basket.
pub struct Entries<'a> {
    file: &'a File,
    branch: &'a Branch,
    number: Number,
    loaded: Range<u64>,
    data: Vec<u8>,
    /// Where each entry starts and the last one ends. Empty if all have one size.
    offsets: Vec<usize>,
}

impl<'a> Entries<'a> {
    pub fn new(file: &'a File, branch: &'a Branch) -> Reading<Self> {
        let not_numbers =
            || ReadError::Bad(format!("branch {} does not hold plain numbers", excerpt(&branch.name)));
        let number = branch.number.ok_or_else(not_numbers)?;
        Ok(Self { file, branch, number, loaded: 0..0, data: Vec::new(), offsets: Vec::new() })
    }

    pub fn get(&mut self, entry: u64) -> Reading<Numbers<'_>> {
        if !self.loaded.contains(&entry) {
            self.load(entry)
                .map_err(|error| error.at(format_args!("branch {}", excerpt(&self.branch.name))))?;
        }
        let (place, count) =
            ((entry - self.loaded.start) as usize, (self.loaded.end - self.loaded.start) as usize);
        let start = |place: usize| {
            self.offsets.get(place).copied().unwrap_or_else(|| self.data.len() / count * place)
        };
        let bytes = self.data.get(start(place) + self.branch.prefix..start(place + 1));
        let numbers = bytes.map(|bytes| Numbers { bytes, number: self.number, scalar: self.branch.scalar });
        let whole =
            numbers.filter(|all| all.bytes.len() % all.size() == 0 && (!all.scalar || all.len() == 1));
        whole.ok_or_else(|| damaged("an entry has the wrong size"))
    }

    fn load(&mut self, entry: u64) -> Reading {
        let baskets = &self.branch.baskets;
        let basket = baskets.get(baskets.partition_point(|basket| basket.entries.end <= entry));
        let basket = basket.filter(|basket| basket.entries.contains(&entry)).ok_or_else(|| {
            ReadError::Bad(format!(
                "entry {entry} is in no written basket; rewrite the file with ROOT's hadd"
            ))
        })?;
        let stored = self.file.bytes(basket.start, basket.length)?;
        let mut header = Buffer::new(&stored, 0);
        let key = Key::parse(&mut header)?;
        // The version and two buffer sizes.
        header.skip(10)?;
        let (count, end) = (header.u32()?, header.u32()?);
        let mut data = key.unpack(&stored)?;
        let end = end.checked_sub(key.length).filter(|&end| end <= data.len() && count <= data.len());
        let end = end.filter(|_| count as u64 == basket.entries.end - basket.entries.start);
        let end = end.ok_or_else(|| damaged("a basket does not match its branch"))?;
        self.offsets.clear();
        if end < data.len() {
            let mut table = Buffer::new(&data[end..], 0);
            table.skip(4)?;
            for _ in 0..count {
                self.offsets
                    .push(table.u32()?.checked_sub(key.length).ok_or_else(|| damaged("a bad offset"))?);
            }
            self.offsets.push(end);
        }
        data.truncate(end);
        (self.data, self.loaded) = (data, basket.entries.clone());
        Ok(())
    }
}

/// One entry of one branch.
#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    bytes: &'a [u8],
    number: Number,
    /// Its one number holds for every hit of the entry.
    pub scalar: bool,
}

impl Numbers<'_> {
    fn size(&self) -> usize {
        let (Number::Signed(size) | Number::Unsigned(size) | Number::Float(size)) = self.number;
        size
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.size()
    }

    fn bits(&self, index: usize) -> u64 {
        let bytes = &self.bytes[if self.scalar { 0 } else { index * self.size() }..][..self.size()];
        bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub fn whole(&self, index: usize) -> Cell<i64> {
        let bits = self.bits(index);
        match self.number {
            Number::Signed(size) => Ok(Some((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size))),
            Number::Unsigned(_) => i64::try_from(bits).map(Some).map_err(|_| format!("{bits} is over 2^63")),
            Number::Float(_) => whole_from_real(self.real(index)),
        }
    }

    pub fn real(&self, index: usize) -> f64 {
        match self.number {
            Number::Float(4) => f32::from_bits(self.bits(index) as u32).into(),
            Number::Float(_) => f64::from_bits(self.bits(index)),
            _ => self.whole(index).ok().flatten().map_or(f64::INFINITY, |value| value as f64),
        }
    }
}
