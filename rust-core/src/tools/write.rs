//! `write`: creates a file, or replaces all of its text.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::FileChange;
use crate::error::{Code, Result, counted, quoted};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::guard::overwrite;
use crate::guard::seen::Seen;
use crate::text::splice::Replacement;
use crate::text::view::View;
use crate::text::with_plain_endings;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{CheckedPath, Draft, Workspace};

pub struct Write;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    file_path: FilePath,
    /// The whole text.
    content: Content,
    /// The default is true.
    create_dirs: Option<bool>,
    /// The encoding of a new file, or of an existing one without a BOM. It never converts a file.
    encoding: Option<Label>,
    /// Overwrite even text that you have not seen. Only if the user wants that.
    #[serde(default)]
    force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct WriteResult {
    file_path: FilePath,
    is_new_file: bool,
    bytes_written: usize,
}

impl Tool for Write {
    const NAME: &str = "write";
    const TITLE: &str = "Write a file";
    const DESCRIPTION: &str = "\
        Creates a file with its folders, or replaces all of its text. For part of a file, use \
        edit. Read an existing file in full first, and send its whole new text, with no line \
        numbers and no comment in place of code. Send \\n: a file keeps its own line endings, \
        encoding and permissions.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (&'a Workspace, &'a RefCell<Seen>);
    type Args = Args;
    type Output = WriteResult;

    async fn plan((workspace, seen): Self::Uses<'_>, args: Args) -> Result<Plan<'_, WriteResult>> {
        let Draft { path, charset, view: before } =
            workspace.draft(&args.file_path, args.encoding.as_deref())?;
        let after = match &before {
            Some(view) => {
                overwritten(workspace, &seen.borrow(), &path, view, &args.content, args.force)?
            }
            None if path.missing_folders() > 0 && args.create_dirs == Some(false) => {
                let message = format!(
                    "The folder of {} does not exist. Set create_dirs to create it.",
                    quoted(path.shown())
                );
                return Err(Code::NotFound
                    .because(message)
                    .with(|details| details.suggestions = Some(vec![])));
            }
            None => workspace.new_view(&path, &args.content, charset)?,
        };
        let file_path = path.shown().into();
        let bytes_written = after.bytes().len();
        let result = WriteResult { file_path, is_new_file: before.is_none(), bytes_written };
        let change = FileChange { is_sent_whole: true, ..FileChange::text(path, before, after) };
        Ok(Plan::change(result, change))
    }
}

/// An existing file with all of its text replaced.
pub(super) fn overwritten(
    workspace: &Workspace,
    seen: &Seen,
    path: &CheckedPath,
    view: &View,
    content: &str,
    force: bool,
) -> Result<View> {
    let text = with_plain_endings(content.strip_prefix('\u{FEFF}').unwrap_or(content));
    if !force {
        overwrite::check(path.shown(), seen.knowledge(path, view.bytes()), view.text(), &text)?;
    }
    let whole = Replacement { range: 0..view.text().len(), text };
    view.replace(std::iter::once(whole), workspace.target(path))
}

impl Output for WriteResult {
    fn text(&self, _: &Fence) -> String {
        let verb = if self.is_new_file { "Created" } else { "Wrote" };
        format!("{verb} {} ({}).\n", quoted(&self.file_path), counted(self.bytes_written, "byte"))
    }
}
