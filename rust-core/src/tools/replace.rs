//! `replace`: one replacement across files, all or none.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Wording;
use crate::change::tree::Tree;
use crate::error::{Code, Result, counted, on_one_line, quoted};
use crate::field::{Content, DiffText, FilePath, Label};
use crate::guard::fence::Fence;
use crate::guard::seen::Seen;
use crate::search::holders::{self, Holders, Scope};
use crate::search::report::{Coverage, Skipped, Telling};
use crate::search::sketches::Sketches;
use crate::search::substitute::Substitution;
use crate::search::walk::{Walked, Walker};
use crate::settings::Settings;
use crate::text::editable::Editable;
use crate::text::splice::Replacement;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{CheckedPath, Intent, Workspace};

/// How many times `limits.maxFileBytes` one change may add to its files in all.
const MOST_GROWTH: usize = 16;

pub struct Replace;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    old_string: Content,
    new_string: Content,
    /// A folder or file. The default is the workspace.
    path: Option<FilePath>,
    /// A glob, such as `*.{ts,tsx}`.
    include: Option<Label>,
    /// Not inside a longer word.
    #[serde(default)]
    whole_word: bool,
    /// old_string is a regular expression, and `$1` in new_string its first group.
    #[serde(default)]
    regex: bool,
    /// Also what .gitignore lists.
    #[serde(default)]
    include_ignored: bool,
    /// How many matches there must be in all.
    #[schemars(range(min = 1))]
    expected_replacements: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReplaceResult {
    /// The number of matches.
    found: usize,
    /// Each with its `file_path` and number of `replacements`.
    files: Vec<FileMatches>,
    /// Whether this was only a preview.
    preview: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<DiffText>,
    skipped: Skipped,
    /// In a preview: the first secret files that were skipped, whatever they hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<FilePath>")]
    secret_files: Vec<String>,
    #[serde(skip)]
    coverage: Coverage,
    #[serde(skip)]
    was_previewed: bool,
}

#[derive(Serialize, JsonSchema)]
struct FileMatches {
    file_path: FilePath,
    replacements: usize,
}

/// The files that have a match, as the result lists them and as the tree knows them.
struct Counted {
    files: Vec<FileMatches>,
    paths: Vec<CheckedPath>,
}

impl Tool for Replace {
    const NAME: &str = "replace";
    const TITLE: &str = "Replace across files";
    const DESCRIPTION: &str = "\
        Replaces one text in many files, minding case, all or none. Without expected_replacements nothing \
        changes, and you get the number of matches and the diff. Then call it again with that \
        number.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (Walker<'a>, &'a RefCell<Sketches>, &'a RefCell<Seen>);
    type Args = Args;
    type Output = ReplaceResult;

    async fn plan(
        (walker, sketches, seen): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, ReplaceResult>> {
        let workspace = walker.workspace;
        let settings = workspace.settings();
        let substitution =
            Substitution::new(&args.old_string, &args.new_string, args.regex, args.whole_word)?;
        let scope = Scope {
            path: args.path.as_deref(),
            include: args.include.as_deref(),
            include_ignored: args.include_ignored,
        };
        let holders = holders::find(walker, sketches, substitution.pattern.clone(), scope).await?;
        check_complete(&holders, settings)?;
        let Holders { paths, secrets, walked: Walked { coverage, warnings } } = holders;
        let is_preview = args.expected_replacements.is_none();
        let intent = if is_preview { Intent::Read } else { Intent::Write };
        let mut tree = Tree::new(workspace, intent);

        // All is counted before any new file is made, so that a refusal costs little.
        let Counted { files, paths } = count_matches(workspace, &mut tree, paths, &substitution)?;
        let found: usize = files.iter().map(|file| file.replacements).sum();
        check_count(args.expected_replacements, found, files.len())?;

        for path in paths {
            workspace.check_cancelled()?;
            let entry = tree.open(&path)?;
            let Some(view) = entry.after.view() else { continue };
            let editable = Editable::of(path.shown(), view);
            let after = editable
                .replace(substitution.within(&editable), workspace.target(&path))
                .map_err(|error| error.within(&on_one_line(path.shown())))?;
            entry.after = after.into();
        }
        let changes = tree.finish()?;
        let hash = changes.hash();
        let was_previewed = seen.borrow().previewed.as_ref() == Some(&hash);
        if is_preview {
            seen.borrow_mut().previewed = Some(hash);
        }
        let result = ReplaceResult {
            found,
            files,
            preview: is_preview,
            diff: is_preview.then(|| changes.unified_diff(Wording::AsSent, settings).into()),
            skipped: coverage.skipped,
            secret_files: if is_preview { secrets } else { vec![] },
            coverage,
            was_previewed,
        };
        let plan = if is_preview { Plan::answer(result) } else { Plan::change(result, changes) };
        Ok(plan.warn(warnings))
    }
}

fn count_matches(
    workspace: &Workspace,
    tree: &mut Tree,
    candidates: Vec<String>,
    substitution: &Substitution,
) -> Result<Counted> {
    let mut files = vec![];
    let mut paths = vec![];
    let mut growth = 0;
    for file_path in candidates {
        workspace.check_cancelled()?;
        let path = tree.resolve(&file_path, false)?;
        let Some(view) = tree.open(&path)?.after.view() else { continue };
        let mut replacements = 0;
        for Replacement { range, text } in substitution.within(&Editable::of(&file_path, view)) {
            replacements += 1;
            growth = text.len().saturating_sub(range.len()).saturating_add(growth);
            check_growth(growth, workspace.settings())?;
        }
        if replacements > 0 {
            files.push(FileMatches { file_path: file_path.into(), replacements });
            paths.push(path);
        }
    }
    Ok(Counted { files, paths })
}

/// Refuses a change that would add too many bytes to its files. A short request can ask for
/// gigabytes, each file within its own limit.
pub(super) fn check_growth(added_bytes: usize, settings: &Settings) -> Result<()> {
    if added_bytes <= settings.max_file_bytes.saturating_mul(MOST_GROWTH) {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!(
        "One change may add {MOST_GROWTH} times limits.maxFileBytes to its files, and this would \
         add more. Change less at a time."
    )))
}

fn check_count(expected: Option<usize>, found: usize, files: usize) -> Result<()> {
    let Some(expected) = expected else { return Ok(()) };
    if expected == found {
        return Ok(());
    }
    let message = format!(
        "Expected {} but found {found}, in {}. Leave out expected_replacements to see them.",
        counted(expected, "match"),
        counted(files, "file")
    );
    Err(Code::MatchCount.because(message).with(|details| details.found = Some(found)))
}

/// A search that did not get through all of the files is no ground for a change.
fn check_complete(holders: &Holders, settings: &Settings) -> Result<()> {
    if holders.paths.len() > settings.max_edits {
        return Err(Code::TooLarge.because(format!(
            "The text is in over {} files (limits.maxEdits). Narrow it with path or include.",
            settings.max_edits
        )));
    }
    if holders.walked.coverage.truncated {
        return Err(Code::Timeout.because(
            "The search did not end within limits.searchSeconds, so nothing was changed. \
             Narrow it with path.",
        ));
    }
    Ok(())
}

impl Output for ReplaceResult {
    fn text(&self, fence: &Fence) -> String {
        let matches = counted(self.found, "match");
        let files = counted(self.files.len(), "file");
        let telling =
            Telling { can_follow_links: false, counts_binaries: self.found == 0, ..Telling::ALL };
        let mut skipped = self.coverage.text("", telling);
        if !self.secret_files.is_empty() {
            let names: Vec<String> = self.secret_files.iter().map(|path| quoted(path)).collect();
            skipped +=
                &format!("[Secret, so neither searched nor changed: {}.]\n", names.join(", "));
        }
        match &self.diff {
            Some(_) if self.found == 0 => format!("No matches.\n{skipped}"),
            Some(diff) => format!(
                "Preview: {matches} in {files}. \
                 To replace them, call again with expected_replacements={}.\n{skipped}{}",
                self.found,
                fence.around_diff(diff)
            ),
            None if self.was_previewed => format!("Replaced {matches} in {files}, as previewed.\n"),
            None => format!("Replaced {matches} in {files}.\n{skipped}"),
        }
    }

    fn needs_diff(&self) -> bool {
        !self.was_previewed
    }
}
