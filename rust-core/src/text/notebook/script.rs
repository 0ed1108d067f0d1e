//! The sources of a notebook's cells as one text, in which each line has the number that it has in
//! the file. Where a file stores several lines on one, the later ones move down.

use std::ops::Range;

use super::{Cell, CellType, Notebook};
use crate::text::lines;
use crate::text::splice::Replacement;

/// IPython's marks of a cell that is not in the notebook's own language.
const OTHER_LANGUAGES: &[&str] = &["%%bash", "%%sh", "%%html", "%%sql", "%%writefile", "%%script"];

pub struct Script {
    pub text: String,
    /// One for each cell that it has, in order.
    pub parts: Vec<Part>,
}

pub struct Part {
    /// Among the notebook's cells.
    pub index: usize,
    pub line: usize,
    /// The source, and a newline after it.
    pub range: Range<usize>,
}

impl Script {
    /// The cells that are not wanted leave blank lines.
    pub fn new(notebook: &Notebook, is_wanted: impl Fn(usize, &Cell) -> bool) -> Self {
        let places = notebook.cells.iter().map(|cell| cell.source.place_of(0));
        let first_lines = lines::numbers_at(notebook.json, places);
        let mut script = Self { text: String::new(), parts: vec![] };
        let mut next_line = 1;
        let mut lines_written = 0;
        for (index, (cell, first_line)) in notebook.cells.iter().zip(first_lines).enumerate() {
            let line = first_line.max(next_line);
            next_line = line + lines::newlines(&cell.source.text) + 1;
            if is_wanted(index, cell) {
                script.text.extend(std::iter::repeat_n('\n', line - 1 - lines_written));
                let start = script.text.len();
                script.text.extend([&cell.source.text, "\n"]);
                script.parts.push(Part { index, line, range: start..script.text.len() });
                lines_written = next_line - 1;
            }
        }
        script
    }

    /// The code for a parser, without the lines that are commands to IPython.
    pub fn code(notebook: &Notebook) -> String {
        let is_code = |cell: &Cell| {
            let starts_with = |magic: &&str| cell.source.text.starts_with(magic);
            cell.cell_type == CellType::Code && !OTHER_LANGUAGES.iter().any(starts_with)
        };
        let script = Self::new(notebook, |_, cell| is_code(cell));
        let is_command = |line: &str| line.starts_with(['%', '!']);
        lines::each(&script.text).map(|line| if is_command(line) { "\n" } else { line }).collect()
    }

    /// Whether a range lies in one cell.
    pub fn holds(&self, range: &Range<usize>) -> bool {
        let next = self.parts.partition_point(|part| part.range.end <= range.start);
        let part = self.parts.get(next);
        part.is_some_and(|part| part.range.start <= range.start && range.end <= part.range.end)
    }

    /// The replacements in the notebook's JSON that have the effect of these, each of which it holds.
    pub fn in_json<'a>(
        &self,
        notebook: &Notebook,
        replacements: impl Iterator<Item = Replacement<'a>>,
    ) -> Vec<Replacement<'static>> {
        let mut replacements = replacements.peekable();
        let mut in_json = vec![];
        for Part { index, range: own, .. } in &self.parts {
            let mut source = String::new();
            let mut copied = own.start;
            while let Some(Replacement { range, text }) =
                replacements.next_if(|next| next.range.start < own.end)
            {
                source.extend([&self.text[copied..range.start], &text]);
                copied = range.end;
            }
            source.push_str(&self.text[copied..own.end]);
            let source = source.strip_suffix('\n').unwrap_or(&source);
            if source != notebook.cells[*index].source.text {
                in_json.push(notebook.with_source(*index, source));
            }
        }
        in_json
    }
}
