//! `edit`: replaces exact text, a known number of times.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::notebook::no_notebook;
use crate::change::FileChange;
use crate::error::{Code, Error, Result, counted, quoted};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::guard::overwrite;
use crate::text::editable::Editable;
use crate::text::notebook::Notebook;
use crate::text::splice::Replacement;
use crate::text::view::View;
use crate::text::{closest, find, lines, loose, with_plain_endings};
use crate::toolkit::capability::Audience;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Draft, Workspace};

/// How many lines of matches an error has in its details, and how many in its message.
const MOST_LINES_LISTED: usize = 100;
const MOST_LINES_NAMED: usize = 10;

pub struct Edit;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    file_path: FilePath,
    #[serde(flatten)]
    edit: OneEdit,
}

#[derive(Deserialize, JsonSchema)]
pub struct OneEdit {
    /// Exactly as `read` shows it. Empty creates a file.
    old_string: Content,
    /// Taken literally.
    new_string: Content,
    /// How many must match. The default is 1.
    #[schemars(range(min = 1))]
    expected_replacements: Option<usize>,
    /// Replace every match.
    #[serde(default)]
    replace_all: bool,
    /// Not inside a longer word.
    #[serde(default)]
    whole_word: bool,
    /// Overlook indentation, trailing space and typographic variants.
    #[serde(default)]
    loose: bool,
    /// Only in this cell of a notebook.
    pub(super) cell: Option<Label>,
    /// If the file has no BOM, and is not in the workspace's.
    pub(super) encoding: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub struct EditResult {
    file_path: FilePath,
    is_new_file: bool,
    replacements_made: usize,
}

impl Tool for Edit {
    const NAME: &str = "edit";
    const TITLE: &str = "Edit a file";
    const DESCRIPTION: &str = "\
        Replaces literal text in a file, and leaves every other byte alone. Copy old_string \
        exactly from read, without line numbers, with enough around it to match once. With another \
        count of matches than expected nothing changes, and you are told where they are or the \
        closest text. For several changes to a file, use multiedit. The result has the diff, so do \
        not read the file again.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (&'a Workspace, Audience);
    type Args = Args;
    type Output = EditResult;

    async fn plan(
        (workspace, audience): Self::Uses<'_>,
        Args { file_path, edit }: Args,
    ) -> Result<Plan<'_, EditResult>> {
        let draft = workspace.draft(&file_path, edit.encoding.as_deref())?;
        let (after, replacements_made) =
            edit.apply(&Editing { workspace, draft: &draft, audience }, draft.view.as_ref())?;
        let Draft { path, view: before, .. } = draft;
        let result = EditResult {
            file_path: path.shown().into(),
            is_new_file: before.is_none(),
            replacements_made,
        };
        Ok(Plan::change(result, FileChange::text(path, before, after)))
    }
}

/// What all edits of one call have in common.
pub(super) struct Editing<'a> {
    pub workspace: &'a Workspace,
    pub draft: &'a Draft,
    pub audience: Audience,
}

impl OneEdit {
    /// The file after this edit, and the number of replacements. `view` is the file so far.
    pub(super) fn apply(&self, editing: &Editing, view: Option<&View>) -> Result<(View, usize)> {
        let Editing { workspace, draft, .. } = editing;
        let view = match view {
            Some(view) => view,
            None if self.old_string.is_empty() => {
                return Ok((workspace.new_view(&draft.path, &self.new_string, draft.charset)?, 1));
            }
            None => return Err(workspace.not_found(&draft.path)),
        };
        if self.old_string.is_empty() && !view.text().is_empty() {
            let advice = "Put the text to replace in old_string, or use write to replace all of it";
            return Err(Code::AlreadyExists.because(format!(
                "An empty old_string creates a file, but {} exists. {advice}.",
                quoted(draft.path.shown())
            )));
        }
        match (Notebook::at(draft.path.shown(), view.text()), &self.cell) {
            (None, None) => self.apply_in(editing, &Editable::whole(view)),
            (None, Some(_)) => Err(no_notebook(&draft.path)),
            (Some(notebook), None) => self.apply_to_notebook(editing, view, notebook),
            (Some(notebook), Some(cell)) => {
                let index = notebook.index_of(cell)?;
                self.apply_in(editing, &Editable::in_cells(view, notebook, Some(index)))
            }
        }
    }

    /// The text is first looked for in what the caller was shown: a model's cells, or a program's JSON.
    fn apply_to_notebook(
        &self,
        editing: &Editing,
        view: &View,
        notebook: Notebook,
    ) -> Result<(View, usize)> {
        let in_cells = self.apply_in(editing, &Editable::in_cells(view, notebook, None));
        let in_json = self.apply_in(editing, &Editable::whole(view));
        let breaks_it =
            in_json.as_ref().is_ok_and(|(after, _)| Notebook::parse(after.text()).is_none());
        let goes_by_cells = match editing.audience {
            Audience::Model => found_text(&in_cells) || !found_text(&in_json),
            Audience::Program | Audience::Both => {
                found_text(&in_cells) && (breaks_it || !found_text(&in_json))
            }
        };
        if goes_by_cells { in_cells } else { in_json }
    }

    fn apply_in(&self, editing: &Editing, editable: &Editable) -> Result<(View, usize)> {
        let Editing { workspace, draft, .. } = editing;
        let path = quoted(draft.path.shown());
        let old = with_plain_endings(&self.old_string);
        let new = with_plain_endings(&self.new_string);
        let text = editable.text();
        if old == new {
            let message = "old_string and new_string are the same, so nothing would change. \
                           Send the changed text.";
            return Err(Code::InvalidArguments.because(message));
        }
        // Blank space alone would fold to nothing.
        let is_loose = self.loose && !old.trim().is_empty();
        let mut matches = if is_loose {
            loose::find(text, &old, self.whole_word)
        } else {
            self.find_exactly(text, &old)
        };
        matches.retain(|hit| editable.holds(hit));
        // A word such as "secret" is meant where the file has it, unless only a placeholder does.
        if !matches.iter().all(|hit| editable.is_in_placeholder(hit)) {
            matches.retain(|hit| !editable.is_in_placeholder(hit));
        }
        if matches.is_empty() {
            return Err(self.no_match(workspace, editable, &old, &path));
        }
        let by_default = if self.replace_all { matches.len() } else { 1 };
        let expected = self.expected_replacements.unwrap_or(by_default);
        if matches.len() != expected {
            return Err(wrong_count(text, &matches, expected, &path));
        }
        let restater = is_loose.then(|| loose::Restater::new(text, &old, &new));
        let replacements = matches.into_iter().map(|range| {
            let text = match &restater {
                Some(restater) => restater.restate(&range).into(),
                None => (&*new).into(),
            };
            Replacement { range, text }
        });
        let after = editable.replace(replacements, workspace.target(&draft.path))?;
        Ok((after, expected))
    }

    fn find_exactly(&self, text: &str, old: &str) -> Vec<Range<usize>> {
        if old.is_empty() {
            return std::iter::once(0..0).collect();
        }
        let accept = |hit| {
            let is_part_of_word = self.whole_word && !find::is_whole_word(text, &hit);
            if is_part_of_word { None } else { Some(hit) }
        };
        find::literal(text, old, accept).collect()
    }

    fn no_match(&self, workspace: &Workspace, editable: &Editable, old: &str, path: &str) -> Error {
        let text = editable.text();
        let loosely = if self.loose {
            None
        } else {
            loose::find(text, old, self.whole_word).first().map(|hit| hit.start)
        };
        let closest = closest::find(text, old, loosely, workspace.settings());
        let next = if loosely.is_some() {
            "Copy the file's own text, or set loose to overlook spacing and typography."
        } else if self.whole_word && text.contains(old) {
            "It only occurs inside longer words: leave out whole_word to match those."
        } else if overwrite::has_line_numbers(old, text) {
            "Leave out the line numbers that read shows."
        } else {
            "Read the file again, and copy the text exactly."
        };
        let hints = [
            closest.as_ref().map(ToString::to_string),
            Some(next.to_owned()),
            editable.view.decoding_warning(),
        ];
        let hints = hints.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let message = format!("old_string was not found in {path}. {hints}");
        Code::MatchCount.because(message).with(|details| {
            details.found = Some(0);
            details.closest = closest;
        })
    }
}

/// Whether an edit found its text at all, even if it then failed.
fn found_text(outcome: &Result<(View, usize)>) -> bool {
    !matches!(outcome, Err(error) if error.0.details.found == Some(0))
}

fn wrong_count(text: &str, matches: &[Range<usize>], expected: usize, path: &str) -> Error {
    let starts = matches.iter().take(MOST_LINES_LISTED).map(|hit| hit.start);
    let found = matches.len();
    let numbers: Vec<usize> = lines::numbers_at(text, starts).collect();
    let named: Vec<String> = numbers.iter().take(MOST_LINES_NAMED).map(usize::to_string).collect();
    let more = if found > MOST_LINES_NAMED { ", …" } else { "" };
    let narrow = if found > expected {
        "Add surrounding text to old_string to pick one, or set"
    } else {
        "Set"
    };
    let message = format!(
        "Expected {} of old_string in {path} but found {found}, at line {}{more}. \
         {narrow} expected_replacements to {found}.",
        counted(expected, "match"),
        named.join(", ")
    );
    Code::MatchCount.because(message).with(|details| {
        details.found = Some(found);
        details.lines = Some(numbers);
    })
}

impl Output for EditResult {
    fn text(&self, _: &Fence) -> String {
        let path = quoted(&self.file_path);
        if self.is_new_file {
            return format!("Created {path}.\n");
        }
        format!("Made {} in {path}.\n", counted(self.replacements_made, "replacement"))
    }
}
