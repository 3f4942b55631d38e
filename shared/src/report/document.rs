//! Headings, lines and tables, for a terminal, as Markdown or as a page of their own.

use crate::{
    chart::escape,
    table::{Cell, Table, markdown_text, printable},
};

const STYLE: &str = ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}\
    body{max-width:72rem;margin:2rem auto;padding:0 1rem}\
    .table{overflow-x:auto}table{border-collapse:collapse;font-size:.9rem}\
    th,td{padding:.25rem .6rem;border-bottom:1px solid #8884;text-align:left}\
    .number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\
    .chart{width:34rem;max-width:100%;margin:1rem 1rem 1rem 0;vertical-align:top}";

enum Block {
    Heading(String),
    Lines(Vec<String>),
    Table(Vec<String>, Vec<Vec<Cell>>),
    Chart(String),
}

#[derive(Default)]
pub struct Document(Vec<Block>);

impl Document {
    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<_> = lines.into_iter().collect();
        self.0.extend((!lines.is_empty()).then_some(Block::Lines(lines)));
    }

    /// Each row names its cells. Columns that are empty throughout are left out.
    pub fn table<N: ToString, R: IntoIterator<Item = (N, Cell)>>(
        &mut self,
        rows: impl IntoIterator<Item = R>,
    ) {
        let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.into_iter().collect()).collect();
        let Some(first) = rows.first() else { return };
        let is_used = |&column: &usize| rows.iter().any(|row| row[column].1 != Cell::from(""));
        let columns: Vec<_> = (0..first.len()).filter(is_used).collect();
        let header = columns.iter().map(|&column| first[column].0.to_string()).collect();
        let cells = rows.iter().map(|row| columns.iter().map(|&column| row[column].1.clone()).collect());
        self.0.push(Block::Table(header, cells.collect()));
    }

    /// Only HTML shows charts.
    pub(super) fn charts(&mut self, svgs: Vec<String>) {
        self.0.extend(svgs.into_iter().map(Block::Chart));
    }

    pub fn text(&self) -> String {
        self.plain(|heading| printable(heading) + "\n", |line| printable(line) + "\n", Table::text)
    }

    pub fn markdown(&self) -> String {
        let heading = |text: &str| format!("## {}\n", markdown_text(text));
        self.plain(heading, |line| format!("- {}\n", markdown_text(line)), Table::markdown)
    }

    /// One file that needs no other, and runs no script.
    pub fn html(&self, title: &str) -> String {
        let tag = |name: &str, text: &String| format!("<{name}>{}</{name}>", escape(text));
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => tag("td", text),
            Cell::Number(figure) => format!("<td class=\"number\">{}</td>", escape(figure)),
        };
        let block = |block: &Block| match block {
            Block::Heading(text) => tag("h2", text),
            Block::Lines(lines) => lines.iter().map(|line| tag("p", line)).collect(),
            Block::Table(header, rows) => {
                let header: String = header.iter().map(|name| tag("th", name)).collect();
                let row =
                    |row: &Vec<Cell>| format!("<tr>{}</tr>\n", row.iter().map(cell).collect::<String>());
                let rows: String = rows.iter().map(row).collect();
                format!("<div class=\"table\"><table><tr>{header}</tr>\n{rows}</table></div>")
            }
            Block::Chart(svg) => svg.clone(),
        };
        let (title, body) = (escape(title), self.0.iter().map(block).collect::<Vec<_>>().join("\n"));
        format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width\"><title>{title}</title>\n\
             <style>{STYLE}</style>\n<h1>{title}</h1>\n{body}\n</html>\n"
        )
    }

    fn plain(
        &self,
        heading: fn(&str) -> String,
        line: fn(&str) -> String,
        render: fn(&Table) -> String,
    ) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => Some(heading(text)),
            Block::Lines(lines) => Some(lines.iter().map(|text| line(text)).collect()),
            Block::Table(header, rows) => {
                let mut table = Table::new(header);
                rows.iter().for_each(|row| table.row(row.iter().cloned()));
                Some(render(&table))
            }
            Block::Chart(_) => None,
        };
        self.0.iter().filter_map(block).collect::<Vec<_>>().join("\n")
    }
}
