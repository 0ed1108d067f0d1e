//! The cells that one `read` shows, with their outputs cut short.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Serialize;

use super::script::{Part, Script};
use super::{Cell, CellType, Notebook, Output};
use crate::error::{counted, on_one_line};
use crate::field::{Content, Label};
use crate::settings::Settings;
use crate::text::lines;
use crate::text::window::{self, Room};

/// What the outputs of one cell may take, unless that cell alone is asked for.
const OUTPUT_CHARS: usize = 1000;
const OUTPUT_LINES: usize = 20;
const OUTPUT_LINE_CHARS: usize = 200;
/// Room for the line above a cell.
const HEADING_CHARS: usize = 60;
const MOST_ID_CHARS: usize = 64;
const MOST_MIME_TYPE_CHARS: usize = 80;

#[derive(Serialize, JsonSchema)]
pub struct ShownCell {
    /// From 1.
    pub cell: usize,
    cell_type: CellType,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Label>,
    /// The file's line of the first line of `source`.
    pub line: usize,
    pub source: Content,
    /// Cut short, and with the type alone of what is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Content>,
}

/// Which part of a notebook to show.
pub struct Wanted {
    /// The index of one cell, to show alone.
    pub only: Option<usize>,
    pub start: window::Position,
    /// How many lines of source.
    pub most_lines: usize,
}

pub struct Shown {
    pub cells: Vec<ShownCell>,
    /// The `start_line` that reads on.
    pub next_line: Option<usize>,
    /// Whether it has every source whole.
    pub is_whole: bool,
}

pub fn take(notebook: &Notebook, wanted: Wanted, mut room: Room, limits: &Settings) -> Shown {
    let Wanted { only, start: (first_line, first_column), mut most_lines } = wanted;
    let script = Script::new(notebook, |index, _| only.is_none_or(|only| only == index));
    let mut shown = Shown { cells: vec![], next_line: None, is_whole: only.is_none() };
    for Part { index, line, .. } in script.parts {
        let cell = &notebook.cells[index];
        let passed = first_line.saturating_sub(line);
        shown.is_whole &= passed == 0;
        if passed >= lines::count(&cell.source.text).max(1) {
            continue;
        }
        let start_line = line + passed;
        let start_column = if line <= first_line { first_column } else { 1 };
        let rest = &cell.source.text[lines::start_of(&cell.source.text, passed + 1)..];
        let asked = lines::span(rest, 1, most_lines);
        let window = window::take(asked, (start_line, start_column), room, limits);
        let is_cut = window.count < lines::count(rest);
        room.take(&lines::numbered(&window.content, start_line));
        let outputs = if is_cut {
            None
        } else if only.is_some() {
            outputs_of(cell, room.size / 2, usize::MAX)
        } else {
            outputs_of(cell, OUTPUT_CHARS, OUTPUT_LINES)
        };
        // Blanks stand in for the heading, since only the size of this counts.
        let besides_source =
            format!("{:HEADING_CHARS$}\n\n{}", "", outputs.as_deref().unwrap_or_default());
        // A cell that does not fit is left whole for the next window.
        if !shown.cells.is_empty() && (is_cut || !room.has_place_for(&besides_source)) {
            return Shown { next_line: Some(start_line), is_whole: false, ..shown };
        }
        room.take(&besides_source);
        most_lines -= window.count;
        shown.is_whole &= !window.has_cut_line;
        shown.cells.push(ShownCell {
            cell: index + 1,
            cell_type: cell.cell_type,
            id: cell.id.as_deref().map(|id| lines::split_after(id, MOST_ID_CHARS).0.into()),
            line: start_line,
            source: window.content.into(),
            outputs: outputs.map(Into::into),
        });
        if is_cut {
            return Shown { next_line: Some(start_line + window.count), is_whole: false, ..shown };
        }
    }
    shown
}

/// The start and the end of all that a cell has put out. An error is named at the end.
fn outputs_of(cell: &Cell, most_chars: usize, most_lines: usize) -> Option<String> {
    let mut rows: Vec<String> = vec![];
    for output in &cell.outputs {
        match output {
            Output::Text(strings) => rows.extend(strings.text.lines().map(as_last_drawn)),
            Output::Other(mime_type) => {
                let name = on_one_line(mime_type);
                rows.push(format!("[{}]", lines::excerpt(&name, 0, MOST_MIME_TYPE_CHARS)));
            }
        }
    }
    let fitting = |rows: &mut dyn Iterator<Item = &String>| {
        let mut used = 0;
        let fits = |row: &&String| {
            used += row.len() + 1;
            used <= most_chars / 2
        };
        rows.take(most_lines / 2).take_while(fits).count()
    };
    let head = fitting(&mut rows.iter());
    let tail = fitting(&mut rows[head..].iter().rev());
    let left_out = head..rows.len() - tail;
    if left_out.len() > 1 {
        let note = format!("… {}", counted(left_out.len(), "more line"));
        rows.splice(left_out, [note]);
    }
    (!rows.is_empty()).then(|| rows.join("\n") + "\n")
}

/// A progress bar draws its line again after each CR.
fn as_last_drawn(line: &str) -> String {
    let last = line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default();
    lines::excerpt(last, 0, OUTPUT_LINE_CHARS).into_owned()
}

impl ShownCell {
    /// Only a line of source has a number, so no output can pass for one.
    pub fn text(&self) -> String {
        let mut text = format!("[cell {}: {}]\n", self.cell, self.cell_type.name());
        text += &lines::numbered(&self.source, self.line);
        for row in self.outputs.iter().flat_map(|outputs| outputs.lines()) {
            _ = writeln!(text, "> {row}");
        }
        text
    }
}
