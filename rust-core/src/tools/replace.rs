//! `replace`: one literal replacement across files, all or none.

use std::cell::RefCell;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Wording;
use crate::change::tree::Tree;
use crate::error::{Code, Result, counted, on_one_line};
use crate::field::{Content, DiffText, FilePath, Label};
use crate::guard::fence::Fence;
use crate::search::pattern::Pattern;
use crate::search::report::{Coverage, Skipped};
use crate::search::scan::{ScanJob, Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::sketches::Sketches;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::search::{filter, starts};
use crate::settings::Settings;
use crate::text::splice::Replacement;
use crate::text::view::View;
use crate::text::{find, with_plain_endings};
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Batch, Intent};

/// How many times `limits.maxFileBytes` one change may add to its files in all.
const MOST_GROWTH: usize = 16;

pub struct Replace;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The text to replace, taken literally and with its letter case.
    old_string: Content,
    new_string: Content,
    /// The folder or file to replace in. The default is the workspace.
    path: Option<FilePath>,
    /// Only in files that match this glob, such as `*.{ts,tsx}`.
    include: Option<Label>,
    /// Not inside a longer word.
    #[serde(default)]
    whole_word: bool,
    /// How many matches there must be in all. Without it, nothing is changed and you get a preview.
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
}

#[derive(Serialize, JsonSchema)]
struct FileMatches {
    file_path: FilePath,
    replacements: usize,
}

struct Candidates<'a> {
    selection: Selection<'a>,
    paths: Vec<String>,
    most: usize,
}

impl Tool for Replace {
    const NAME: &str = "replace";
    const TITLE: &str = "Replace across files";
    const DESCRIPTION: &str = "\
        Replaces one literal text in many files, all or none, as for a rename. Call it first \
        without expected_replacements: nothing changes, and you get the number of matches and the \
        diff. Then call it again with that number. Set whole_word for a name, and narrow it with \
        path and include. What .gitignore lists is left out.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (Walker<'a>, &'a RefCell<Sketches>);
    type Args = Args;
    type Output = ReplaceResult;

    async fn plan(
        (walker, sketches): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, ReplaceResult>> {
        let workspace = walker.workspace;
        let old = with_plain_endings(&args.old_string);
        let new = with_plain_endings(&args.new_string);
        if old.is_empty() || old == new {
            return Err(Code::InvalidArguments.because(
                "old_string is empty or the same as new_string. \
                 Send the text to replace, and its replacement.",
            ));
        }
        let (paths, Walked { coverage, warnings }) = candidates(walker, sketches, &args).await?;
        let is_preview = args.expected_replacements.is_none();
        let intent = if is_preview { Intent::Read } else { Intent::Write };
        let mut tree = Tree::new(workspace, intent);

        // All is counted before any new text is made, so that a refusal costs little.
        let mut files = vec![];
        let mut to_change = vec![];
        for file_path in paths {
            workspace.check_cancelled()?;
            let path = tree.resolve(&file_path, false)?;
            let Some(view) = tree.open(&path)?.after.view() else { continue };
            let replacements = matches_in(view, &old, args.whole_word).count();
            if replacements > 0 {
                files.push(FileMatches { file_path: file_path.into(), replacements });
                to_change.push(path);
            }
        }
        let found: usize = files.iter().map(|file| file.replacements).sum();
        check_count(args.expected_replacements, found, files.len())?;
        let growth = new.len().saturating_sub(old.len());
        check_growth(found.saturating_mul(growth), workspace.settings())?;

        for path in to_change {
            workspace.check_cancelled()?;
            let entry = tree.open(&path)?;
            let Some(view) = entry.after.view() else { continue };
            let replacements = matches_in(view, &old, args.whole_word)
                .map(|range| Replacement { range, text: (&*new).into() });
            let after = view
                .replace(replacements, workspace.target(&path))
                .map_err(|error| error.within(&on_one_line(path.shown())))?;
            entry.after = after.into();
        }
        let changes = tree.finish()?;
        let diff =
            is_preview.then(|| changes.unified_diff(Wording::AsSent, workspace.settings()).into());
        let skipped = coverage.skipped;
        let result = ReplaceResult { found, files, preview: is_preview, diff, skipped };
        let plan = if is_preview { Plan::answer(result) } else { Plan::change(result, changes) };
        Ok(plan.warn(warnings))
    }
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

fn matches_in<'a>(
    view: &'a View,
    old: &'a str,
    whole_word: bool,
) -> impl Iterator<Item = Range<usize>> {
    let text = view.text();
    find::literal(text, old, move |hit| {
        let is_part_of_word = whole_word && !find::is_whole_word(text, &hit);
        if is_part_of_word || view.is_in_placeholder(&hit) { None } else { Some(hit) }
    })
}

/// The files that hold the text. A search that did not get through all of them is no ground for a
/// change.
async fn candidates(
    walker: Walker<'_>,
    sketches: &RefCell<Sketches>,
    args: &Args,
) -> Result<(Vec<String>, Walked)> {
    let workspace = walker.workspace;
    filter::check_length(&args.old_string, workspace.settings())?;
    let pattern = Pattern {
        text: args.old_string.to_string(),
        is_literal: true,
        is_case_sensitive: true,
        is_whole_word: args.whole_word,
        is_multiline: true,
    };
    let selection =
        Selection::new(workspace.settings(), sketches, Some(pattern), args.include.as_deref())?;
    let mut candidates =
        Candidates { selection, paths: vec![], most: workspace.settings().max_edits };
    let starts = starts::find(workspace, args.path.as_deref())?;
    let walk = Walk::new(walker, starts, WalkArgs::default(), usize::MAX);
    let walked = walk.run(&mut candidates).await?;
    if candidates.paths.len() > candidates.most {
        return Err(Code::TooLarge.because(format!(
            "The text is in over {} files (limits.maxEdits). Narrow it with path or include.",
            candidates.most
        )));
    }
    if walked.coverage.truncated {
        return Err(Code::Timeout.because(
            "The search did not end within limits.searchSeconds, so nothing was changed. \
             Narrow it with path.",
        ));
    }
    Ok((candidates.paths, walked))
}

impl Visitor for Candidates<'_> {
    type Job = ScanJob;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.selection.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> ScanJob {
        self.selection.job(files, Wanted::Files)
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.selection.take(&mut scanned, coverage)?;
        self.paths.extend(scanned.files.into_iter().map(|file| file.shown));
        Ok(!scanned.is_cut_short && self.paths.len() <= self.most)
    }
}

impl Output for ReplaceResult {
    fn text(&self, fence: &Fence) -> String {
        let matches = counted(self.found, "match");
        let files = counted(self.files.len(), "file");
        let skipped = Coverage { truncated: false, skipped: self.skipped }.text("");
        match &self.diff {
            Some(_) if self.found == 0 => format!("No matches.\n{skipped}"),
            Some(diff) => format!(
                "Preview: {matches} in {files}. \
                 To replace them, call again with expected_replacements={}.\n{skipped}{}",
                self.found,
                fence.around_diff(diff)
            ),
            None => format!("Replaced {matches} in {files}.\n{skipped}"),
        }
    }
}
