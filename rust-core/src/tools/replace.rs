//! `replace`: one literal replacement across files, all or none.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Context, Output, Plan, Tool};
use crate::change::tree::Tree;
use crate::error::{Code, Result, counted, on_one_line};
use crate::guard::fence::Fence;
use crate::search::batch::Batch;
use crate::search::filter;
use crate::search::pattern::Pattern;
use crate::search::report::{Coverage, Skipped};
use crate::search::scan::{Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{self, Walk, WalkArgs};
use crate::text::splice::Replacement;
use crate::text::{find, with_plain_endings};
use crate::work::Job;
use crate::workspace::Intent;

pub struct Replace;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The text to replace, taken literally and with its letter case.
    old_string: String,
    new_string: String,
    /// The folder or file to replace in. The default is the workspace.
    path: Option<String>,
    /// Only in files that match this glob, such as `*.{ts,tsx}`.
    include: Option<String>,
    /// Match only where the text is not part of a longer word.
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
    diff: Option<String>,
    skipped: Skipped,
}

#[derive(Serialize, JsonSchema)]
struct FileMatches {
    file_path: String,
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
    const DESCRIPTION: &str = "Replaces one literal text in many files, all or none, as for a rename. Call it first without \
        expected_replacements: nothing changes, and you get the number of matches and the diff. Then call it again with \
        that number. Set whole_word for a name, and narrow it with path and include. What .gitignore lists is left out.";
    const NEEDS: &[Capability] = &[Capability::Read, Capability::Write];

    type Args = Args;
    type Output = ReplaceResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<ReplaceResult>> {
        let (old, new) = (with_plain_endings(&args.old_string), with_plain_endings(&args.new_string));
        if old.is_empty() || old == new {
            return Err(Code::InvalidArguments.because(
                "old_string is empty or the same as new_string. Send the text to replace, and its replacement.",
            ));
        }
        let (paths, skipped, warnings) = candidates(context, &args).await?;
        let is_preview = args.expected_replacements.is_none();
        let (mut tree, mut files) =
            (Tree::new(context.workspace, if is_preview { Intent::Read } else { Intent::Write }), vec![]);
        for file_path in paths {
            context.check_cancelled()?;
            let path = tree.resolve(&file_path, false)?;
            let entry = tree.open(&path)?;
            let Some(view) = entry.after.view() else { continue };
            let is_meant = |hit: &std::ops::Range<usize>| {
                !view.is_in_placeholder(hit) && (!args.whole_word || find::is_whole_word(view.text(), hit))
            };
            let matches: Vec<_> = find::literal(view.text(), &old, |hit| Some(hit).filter(is_meant)).collect();
            files.extend((!matches.is_empty()).then_some(FileMatches { file_path, replacements: matches.len() }));
            let replacements = matches.into_iter().map(|range| Replacement { range, text: (&*new).into() });
            entry.after = view
                .replace(replacements, context.target(&path))
                .map_err(|error| error.within(&on_one_line(path.shown())))?
                .into();
        }
        let (changes, found) = (tree.finish()?, files.iter().map(|file| file.replacements).sum());
        if let Some(expected) = args.expected_replacements.filter(|expected| *expected != found) {
            let (matches, spread) = (counted(expected, "match"), counted(files.len(), "file"));
            let message = format!(
                "Expected {matches} but found {found}, in {spread}. Leave out expected_replacements to see them."
            );
            return Err(Code::MatchCount.because(message).with(|details| details.found = Some(found)));
        }
        let diff = is_preview.then(|| changes.diff_to_approve(context.settings));
        let result = ReplaceResult { found, files, preview: is_preview, diff, skipped };
        Ok(if is_preview { Plan::answer(result) } else { Plan::change(result, changes) }.warn(warnings))
    }
}

/// The files that hold the text. A search that did not get through all of them is no ground for a change.
async fn candidates(context: &Context<'_>, args: &Args) -> Result<(Vec<String>, Skipped, Vec<String>)> {
    filter::check_length(&args.old_string, context.settings)?;
    let pattern = Pattern {
        text: args.old_string.clone(),
        is_literal: true,
        is_case_sensitive: true,
        is_whole_word: args.whole_word,
        is_multiline: true,
    };
    let selection = Selection::new(context.setup, Some(pattern), args.include.as_deref())?;
    let mut candidates = Candidates { selection, paths: vec![], most: context.settings.max_edits };
    let walk = Walk::new(context, walk::starts(context, args.path.as_deref())?, WalkArgs::default(), usize::MAX);
    let (coverage, warnings) = walk.run(&mut candidates).await?;
    if candidates.paths.len() > candidates.most {
        return Err(Code::TooLarge.because(format!(
            "The text is in over {} files (limits.maxEdits). Narrow it with path or include.",
            candidates.most
        )));
    }
    if coverage.truncated {
        return Err(Code::Timeout.because(
            "The search did not end within limits.searchSeconds, so nothing was changed. Narrow it with path.",
        ));
    }
    Ok((candidates.paths, coverage.skipped, warnings))
}

impl Visitor for Candidates<'_> {
    type Output = Scanned;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.selection.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> Job {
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
        let (matches, files) = (counted(self.found, "match"), counted(self.files.len(), "file"));
        let skipped = Coverage { truncated: false, skipped: self.skipped }.text("");
        match &self.diff {
            Some(_) if self.found == 0 => format!("No matches.\n{skipped}"),
            Some(diff) => format!(
                "Preview: {matches} in {files}. To replace them, call again with expected_replacements={}.\n{skipped}{}",
                self.found,
                fence.around("diff", diff)
            ),
            None => format!("Replaced {matches} in {files}.\n{skipped}"),
        }
    }
}
