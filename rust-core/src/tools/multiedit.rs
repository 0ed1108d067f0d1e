//! `multiedit`: several edits to one file, in one write.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::{Editing, OneEdit};
use crate::change::FileChange;
use crate::error::{Code, EditOutcome, EditReport, Error, Result, counted, quoted};
use crate::field::{FilePath, Label};
use crate::guard::fence::Fence;
use crate::text::lines;
use crate::toolkit::capability::Audience;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Draft, Workspace};

pub struct MultiEdit;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    file_path: FilePath,
    edits: Vec<OneEdit>,
    fail_fast: Option<bool>,
    /// For each edit that names none.
    cell: Option<Label>,
    /// If the file has no BOM, and is not in the workspace's.
    encoding: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub struct MultiEditResult {
    file_path: FilePath,
    is_new_file: bool,
    #[serde(flatten)]
    report: EditReport,
}

impl Tool for MultiEdit {
    const NAME: &str = "multiedit";
    const TITLE: &str = "Make several edits to a file";
    const DESCRIPTION: &str = "\
        Makes several edits to one file in one write. Each works as in edit, on the result of the \
        one before. If one fails, none is made, unless fail_fast is false.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (&'a Workspace, Audience);
    type Args = Args;
    type Output = MultiEditResult;

    async fn plan(
        (workspace, audience): Self::Uses<'_>,
        mut args: Args,
    ) -> Result<Plan<'_, MultiEditResult>> {
        for edit in &mut args.edits {
            edit.cell = edit.cell.take().or_else(|| args.cell.clone());
        }
        args.check_count(workspace.settings().max_edits)?;
        let draft = workspace.draft(&args.file_path, args.one_encoding()?)?;
        let editing = Editing { workspace, draft: &draft, audience };
        let mut after = None;
        let mut report = EditReport::default();
        let mut first_error = None;
        // Half of a result is shared out among the edits' messages.
        let error_width = workspace.settings().max_result_chars / 2 / args.edits.len();
        for (number, edit) in (1..).zip(&args.edits) {
            workspace.check_cancelled()?;
            match edit.apply(&editing, after.as_ref().or(draft.view.as_ref())) {
                Ok((view, occurrences)) => {
                    after = Some(view);
                    report.edits_successful += 1;
                    report.edit_results.push(EditOutcome {
                        success: true,
                        occurrences,
                        error: None,
                    });
                }
                Err(error) => {
                    let occurrences = error.0.details.found.unwrap_or(0);
                    let message = &error.0.error;
                    let message = Some(lines::excerpt(message, 0, error_width).as_ref().into());
                    report.edits_failed += 1;
                    report.edit_results.push(EditOutcome {
                        success: false,
                        occurrences,
                        error: message,
                    });
                    first_error.get_or_insert(
                        error.within(&format!("Edit {number} failed, and no edit was made")),
                    );
                    if args.fail_fast != Some(false) {
                        after = None;
                        break;
                    }
                }
            }
        }
        let Some(after) = after else {
            let error = first_error.unwrap_or_else(Error::cancelled);
            return Err(error.with(|details| details.edits = Some(report)));
        };
        let Draft { path, view: before, .. } = draft;
        let result = MultiEditResult {
            file_path: path.shown().into(),
            is_new_file: before.is_none(),
            report,
        };
        Ok(Plan::change(result, FileChange::text(path, before, after)))
    }

    fn complete(error: Error) -> Error {
        error.with(|details| _ = details.edits.get_or_insert_default())
    }
}

impl Args {
    fn check_count(&self, max_edits: usize) -> Result<()> {
        if self.edits.is_empty() {
            return Err(Code::InvalidArguments.because("edits is empty. Send at least one edit."));
        }
        if self.edits.len() > max_edits {
            return Err(Code::TooLarge.because(format!(
                "There are {} edits, over the limit of {max_edits} (limits.maxEdits). Send them in \
                 several calls.",
                self.edits.len()
            )));
        }
        Ok(())
    }

    /// The encoding that the call and its edits name, which has to be the same.
    fn one_encoding(&self) -> Result<Option<&str>> {
        let mut named =
            self.edits.iter().map(|edit| &edit.encoding).chain([&self.encoding]).flatten();
        let first = named.next();
        if named.any(|other| Some(other) != first) {
            return Err(Code::InvalidArguments
                .because("The edits name different encodings. A file has one: send it once."));
        }
        Ok(first.map(|name| &**name))
    }
}

impl Output for MultiEditResult {
    fn text(&self, _: &Fence) -> String {
        let EditReport { edit_results, edits_successful, .. } = &self.report;
        let all = counted(edit_results.len(), "edit");
        let heading = format!("Made {edits_successful} of {all} in {}.\n", quoted(&self.file_path));
        let failures = (1..).zip(edit_results).filter_map(|(number, edit): (usize, _)| {
            Some(format!("Edit {number} failed: {}\n", edit.error.as_ref()?))
        });
        std::iter::once(heading).chain(failures).collect()
    }
}
