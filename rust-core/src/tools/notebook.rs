//! `notebook`: replaces, inserts or deletes one cell of a Jupyter notebook.

use std::iter::once;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::error::{Code, Error, Result, counted, quoted};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::text::notebook::{self, CellType, Notebook};
use crate::text::splice::Replacement;
use crate::text::with_plain_endings;
use crate::toolkit::capability::Clock;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{CheckedPath, Draft, Workspace};

const ID_BYTES: usize = 4;

pub struct EditNotebook;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    file_path: FilePath,
    /// The default is `replace`.
    action: Option<CellAction>,
    /// Its number from 1, or its id. `insert` makes the new cell that number, or else the last.
    cell: Option<Label>,
    cell_type: Option<CellType>,
    source: Option<Content>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CellAction {
    Replace,
    Insert,
    Delete,
}

#[derive(Serialize, JsonSchema)]
pub struct NotebookResult {
    file_path: FilePath,
    action: CellAction,
    /// The cell's number.
    cell: usize,
    total_cells: usize,
}

impl Tool for EditNotebook {
    const NAME: &str = "notebook";
    const TITLE: &str = "Change a notebook's cell";
    const DESCRIPTION: &str = "\
        Replaces, inserts or deletes a whole cell of a Jupyter notebook. For a part of a cell, use \
        edit.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (&'a Workspace, Clock<'a>);
    type Args = Args;
    type Output = NotebookResult;

    async fn plan(
        (workspace, clock): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, NotebookResult>> {
        let Draft { path, charset, view: before } = workspace.draft(&args.file_path, None)?;
        let action = args.action.unwrap_or(CellAction::Replace);
        let empty;
        let view = match &before {
            Some(view) if !view.text().is_empty() => view,
            None if action != CellAction::Insert => return Err(workspace.not_found(&path)),
            _ => {
                empty = workspace.new_view(&path, notebook::EMPTY, charset)?;
                &empty
            }
        };
        let notebook = Notebook::at(path.shown(), view.text()).ok_or_else(|| no_notebook(&path))?;
        let count = notebook.cells.len();
        let (index, replacement, total_cells) = match action {
            CellAction::Replace => {
                let index = args.existing(&notebook)?;
                (index, args.replacing(&notebook, index)?, count)
            }
            CellAction::Insert => {
                let index = args.place_for_new(&notebook)?;
                let source = args.source.as_deref().ok_or_else(|| missing("source"))?;
                let cell_type = args.cell_type.unwrap_or(CellType::Code);
                let id = clock.random_hex(ID_BYTES);
                let source = with_plain_endings(source);
                (index, notebook.with_new_cell(index, cell_type, &id, &source), count + 1)
            }
            CellAction::Delete => {
                let index = args.existing(&notebook)?;
                (index, notebook.without_cell(index), count - 1)
            }
        };
        let after = view.replace(once(replacement), workspace.target(&path))?;
        let result =
            NotebookResult { file_path: path.shown().into(), action, cell: index + 1, total_cells };
        Ok(Plan::change(result, FileChange::text(path, before, after)))
    }
}

impl Args {
    fn existing(&self, notebook: &Notebook) -> Result<usize> {
        notebook.index_of(self.cell.as_deref().ok_or_else(|| missing("cell"))?)
    }

    fn place_for_new(&self, notebook: &Notebook) -> Result<usize> {
        let end = notebook.cells.len();
        match self.cell.as_deref() {
            Some(sent) if sent.parse() != Ok(end + 1) => notebook.index_of(sent),
            _ => Ok(end),
        }
    }

    fn replacing(&self, notebook: &Notebook, index: usize) -> Result<Replacement<'static>> {
        let old = &notebook.cells[index];
        let source = self.source.as_deref().map(with_plain_endings);
        match (self.cell_type.filter(|new| *new != old.cell_type), source.as_deref()) {
            (Some(cell_type), source) => {
                Ok(notebook.with_type(index, cell_type, source.unwrap_or(&old.source.text)))
            }
            (None, Some(source)) => Ok(notebook.with_source(index, source)),
            (None, None) => Err(missing("source")),
        }
    }
}

fn missing(name: &str) -> Error {
    Code::InvalidArguments.because(format!("This action of notebook needs the argument {name}."))
}

pub(super) fn no_notebook(path: &CheckedPath) -> Error {
    let problem = match notebook::has_extension(path.shown()) {
        true => "is not valid JSON with a list of cells",
        false => "is not an .ipynb file",
    };
    Code::InvalidArguments.because(format!(
        "{} {problem}, so it has no cells. Read and edit it as text.",
        quoted(path.shown())
    ))
}

impl Output for NotebookResult {
    fn text(&self, _: &Fence) -> String {
        let done = match self.action {
            CellAction::Replace => "Replaced",
            CellAction::Insert => "Inserted",
            CellAction::Delete => "Deleted",
        };
        let total = counted(self.total_cells, "cell");
        format!("{done} cell {} of {}, which has {total}.\n", self.cell, quoted(&self.file_path))
    }
}
