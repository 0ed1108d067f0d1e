//! A notebook, as its cells.

use schemars::JsonSchema;
use serde::Serialize;

use super::text::read_on;
use super::{ReadResult, Reading};
use crate::error::{Result, quoted};
use crate::guard::fence::Fence;
use crate::text::notebook::script::Script;
use crate::text::notebook::shown::{self, ShownCell, Wanted};
use crate::text::notebook::{self, Notebook};
use crate::text::view::View;
use crate::text::window::Room;
use crate::text::{hidden, lines};
use crate::toolkit::Outcome;
use crate::toolkit::capability::Audience;
use crate::tools::notebook::no_notebook;
use crate::workspace::CheckedPath;

#[derive(Serialize, JsonSchema)]
pub struct CellsShown {
    /// Of a notebook: each with `cell`, `cell_type`, `id`, `line`, `source` and `outputs`.
    cells: Vec<ShownCell>,
    total_cells: usize,
    /// The `start_line` that gives the next of its cells, if more follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cell_line: Option<usize>,
}

impl Reading<'_> {
    /// A program still gets the lines of the JSON.
    pub(super) fn text_or_cells(
        &self,
        path: &CheckedPath,
        view: &View,
        room: Room,
        result: ReadResult,
    ) -> Result<Outcome<ReadResult>> {
        let Some(notebook) = Notebook::at(path.shown(), view.text()) else {
            if self.args.cell.is_some() {
                return Err(no_notebook(path));
            }
            let mut outcome = self.text(path, view, room, result)?;
            if notebook::has_extension(path.shown()) && !view.text().is_empty() {
                outcome.warnings.push(no_notebook(path).to_string());
            }
            return Ok(outcome);
        };
        let only = self.args.cell.as_deref().map(|cell| notebook.index_of(cell)).transpose()?;
        let last_line =
            lines::count(&Script::new(&notebook, |_, _| true).text).max(view.line_count());
        let wanted =
            Wanted { only, start: self.start(path, last_line)?, most_lines: self.most_lines() };
        let shown = shown::take(&notebook, wanted, room, self.workspace.settings());
        let mut outcome = match self.audience {
            Audience::Model => {
                let hidden =
                    shown.cells.iter().find_map(|cell| hidden::warning(&cell.source, cell.line));
                Outcome {
                    output: result,
                    warnings: view.decoding_warning().into_iter().chain(hidden).collect(),
                }
            }
            Audience::Program | Audience::Both => self.text(path, view, room, result)?,
        };
        if self.audience != Audience::Program {
            let total_lines = view.line_count();
            let seen = shown.is_whole.then_some((1, 1)..(total_lines + 1, 1));
            self.seen.borrow_mut().note_read(
                path,
                view.bytes(),
                total_lines,
                seen.into_iter().collect(),
            );
        }
        let total_cells = notebook.cells.len();
        outcome.output.cells =
            Some(CellsShown { cells: shown.cells, total_cells, next_cell_line: shown.next_line });
        Ok(outcome)
    }
}

impl CellsShown {
    pub(super) fn text(&self, file_path: &str, fence: &Fence) -> String {
        let path = quoted(file_path);
        let total = self.total_cells;
        let (Some(first), Some(last)) = (self.cells.first(), self.cells.last()) else {
            return match total {
                0 => format!("{path} is a notebook without cells.\n"),
                _ => format!("{path} has no source from that line on.\n"),
            };
        };
        let cells: String = self.cells.iter().map(ShownCell::text).collect();
        format!(
            "{path}, cells {}-{} of {total}, with outputs behind >:\n{}{}",
            first.cell,
            last.cell,
            fence.around(file_path, &cells),
            read_on(self.next_cell_line)
        )
    }
}
