//! One table, as aligned text, CSV or Markdown.

use std::{borrow::Cow, fmt::Display, iter::once};

/// A table's cell. Text is escaped for where it goes; a number is written as it is, aligned right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    Text(String),
    Number(String),
}

impl Cell {
    /// A figure that the program formatted itself, with or without a unit.
    pub fn number(figure: impl Display) -> Self {
        Self::Number(figure.to_string())
    }

    fn shown(&self, escape: fn(&str) -> String) -> Cow<'_, str> {
        match self {
            Self::Text(text) => escape(text).into(),
            Self::Number(figure) => figure.into(),
        }
    }
}

macro_rules! cells_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Self::$variant(value.to_string())
            }
        }
    )*};
}
cells_from!(Text: &str, &String, String, bool);
cells_from!(Number: u8, u16, u32, u64, usize, i32, i64);

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Text(String::new()), Into::into)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    header: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(|name| Cell::Text(name.into())).collect(), rows: Vec::new() }
    }

    /// Adds a row. Cells missing at its end are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<_> = cells.into_iter().collect();
        assert!(row.len() <= self.header.len(), "a row is wider than its table");
        row.resize(self.header.len(), "".into());
        self.rows.push(row);
    }

    pub fn text(&self) -> String {
        self.aligned(printable).iter().map(|row| row.join("  ").trim_end().to_owned() + "\n").collect()
    }

    pub fn markdown(&self) -> String {
        let mut rows = self.aligned(markdown_text);
        let rule = rows[0].iter().enumerate().map(|(column, name)| {
            "-".repeat(name.chars().count().max(3) - 1) + if self.is_numeric(column) { ":" } else { "-" }
        });
        rows.insert(1, rule.map(Cow::from).collect());
        rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in self.shown(spreadsheet_text) {
            writer.write_record(row.iter().map(|cell| cell.as_bytes())).expect("rows are equally long");
        }
        String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("cells are text")
    }

    fn shown(&self, escape: fn(&str) -> String) -> Vec<Vec<Cow<'_, str>>> {
        let rows = once(&self.header).chain(&self.rows);
        rows.map(|row| row.iter().map(|cell| cell.shown(escape)).collect()).collect()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| matches!(row[column], Cell::Number(_)))
    }

    fn aligned(&self, escape: fn(&str) -> String) -> Vec<Vec<Cow<'_, str>>> {
        let mut rows = self.shown(escape);
        for column in 0..self.header.len() {
            let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            let numeric = self.is_numeric(column);
            for cell in rows.iter_mut().map(|row| &mut row[column]) {
                *cell = if numeric { format!("{cell:>width$}") } else { format!("{cell:<width$}") }.into();
            }
        }
        rows
    }
}

/// `text` without the line breaks and escape codes that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `text` so that Markdown shows it and does not act on it.
pub fn markdown_text(text: &str) -> String {
    let escaped = |letter| "\\`*_[]<>|&~$".contains(letter).then_some('\\').into_iter().chain([letter]);
    printable(text).chars().flat_map(escaped).collect()
}

/// A spreadsheet takes a cell for a formula by its first letter, unless an apostrophe stands before it.
fn spreadsheet_text(text: &str) -> String {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if formula { "'" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Table {
        let mut table = Table::new(["name", "change"]);
        table.row(["=1+1, <b>|\x1b".into(), (-5).into()]);
        table.row(["é".into()]);
        table
    }

    #[test]
    fn text_is_aligned_and_has_no_escape_codes() {
        assert_eq!(sample().text(), "name         change\n=1+1, <b>|       -5\né\n");
    }

    #[test]
    fn csv_keeps_text_from_becoming_a_formula_and_leaves_numbers_alone() {
        assert_eq!(sample().csv(), "name,change\n\"'=1+1, <b>|\x1b\",-5\né,\n");
    }

    #[test]
    fn markdown_escapes_markup() {
        let lines: Vec<_> = sample().markdown().lines().map(str::to_owned).collect();
        assert_eq!(lines[1..3], ["| -------------- | -----: |", r"| =1+1, \<b\>\|  |     -5 |"]);
    }
}
