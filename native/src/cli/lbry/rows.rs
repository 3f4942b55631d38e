//! Rows that are printed as they come, which a `Table` cannot do. No cell needs escaping.

use crate::{
    failure::Outcome,
    output::{self, Format},
};

#[derive(Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    /// Of its widest cell.
    pub width: usize,
    /// A string in JSON.
    pub quoted: bool,
}

impl Column {
    pub const fn hex(name: &'static str, digits: usize) -> Self {
        Self { name, width: digits, quoted: true }
    }

    pub const fn plain(name: &'static str, width: usize) -> Self {
        Self { name, width, quoted: false }
    }
}

pub struct Rows {
    /// For each column, what stands before its cell and the width to fill.
    columns: Vec<(String, usize)>,
    end: String,
    /// What stands between two rows, and before the next one.
    gap: &'static str,
    next_gap: &'static str,
    /// What has not been printed yet.
    text: Vec<u8>,
}

impl Rows {
    /// One line a row, under a heading. JSON is one object a line.
    pub fn new(format: Format, columns: &[Column]) -> Self {
        let (start, between, end) = match format {
            Format::Json => return Self::json(columns),
            Format::Table => ("", "  ", "\n"),
            Format::Csv => ("", ",", "\n"),
            Format::Markdown => ("| ", " | ", " |\n"),
        };
        let layout = columns.iter().enumerate().map(|(index, column)| {
            let filled = format == Format::Markdown || format == Format::Table && index + 1 < columns.len();
            let width = if filled { column.width.max(column.name.len()) } else { 0 };
            (if index == 0 { start } else { between }.to_owned(), width)
        });
        let mut rows = Self::laid_out(layout.collect(), end.into());
        rows.push(columns.iter().map(|column| column.name));
        if format == Format::Markdown {
            let rules: Vec<_> = rows.columns.iter().map(|&(_, width)| "-".repeat(width)).collect();
            rows.push(&rules);
        }
        rows
    }

    /// One JSON array's elements, each a row's only cell.
    pub fn elements() -> Self {
        Self { gap: ",", ..Self::laid_out(vec![(String::new(), 0)], String::new()) }
    }

    /// One line a cell, for rows that are few or wide.
    pub fn stacked(columns: &[Column]) -> Self {
        let width = columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
        let layout = columns.iter().enumerate().map(|(index, Column { name, .. })| {
            (format!("{}{name:width$}  ", if index == 0 { "" } else { "\n" }), 0)
        });
        Self { gap: "\n", ..Self::laid_out(layout.collect(), "\n".into()) }
    }

    fn json(columns: &[Column]) -> Self {
        let mut closing = "";
        let layout = columns.iter().enumerate().map(|(index, &Column { name, quoted, .. })| {
            let quote = if quoted { "\"" } else { "" };
            let before = format!("{closing}{}\"{name}\":{quote}", if index == 0 { '{' } else { ',' });
            closing = quote;
            (before, 0)
        });
        let columns = layout.collect();
        Self::laid_out(columns, format!("{closing}}}\n"))
    }

    fn laid_out(columns: Vec<(String, usize)>, end: String) -> Self {
        Self { columns, end, gap: "", next_gap: "", text: Vec::new() }
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.text.extend_from_slice(std::mem::replace(&mut self.next_gap, self.gap).as_bytes());
        for ((before, width), cell) in self.columns.iter().zip(cells) {
            let cell = cell.as_ref().as_bytes();
            self.text.extend_from_slice(before.as_bytes());
            self.text.extend_from_slice(cell);
            self.text.resize(self.text.len() + width.saturating_sub(cell.len()), b' ');
        }
        self.text.extend_from_slice(self.end.as_bytes());
    }

    /// Prints the rows pushed so far.
    pub fn print(&mut self) -> Outcome {
        output::print(|out| out.write_all(&self.text))?;
        self.text.clear();
        Ok(())
    }
}
