//! `review`, `review_diff`, `keep` and `revert`: what agents have changed, and the user's word on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::journal::Authorship;
use super::{Done, NoArgs};
use crate::change::{ChangeSet, ChangedFile, FileChange, Side, Wording};
use crate::error::{Result, counted, on_one_line};
use crate::field::{DiffText, FilePath, Label};
use crate::guard::fence::Fence;
use crate::review::{self, Hunk, Pending};
use crate::text::diff::UnifiedDiff;
use crate::text::lines;
use crate::toolkit::capability::Reviews;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::tools::undo::UndoResult;
use crate::workspace::{Intent, ResolveOptions, Workspace};

/// Of the changes to one file, so many of the newest are named.
const MOST_CHANGES: usize = 20;

pub struct Review;
pub struct ReviewDiff;
pub struct Keep;
pub struct Revert;

#[derive(Deserialize, JsonSchema)]
pub struct ReviewArgs {
    /// Only this file, with its hunks and its base.
    path: Option<FilePath>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReviewResult {
    files: Vec<ReviewedFile>,
}

#[derive(Serialize, JsonSchema)]
struct ReviewedFile {
    #[serde(flatten)]
    file: ChangedFile,
    /// As the editor spells it.
    absolute_path: String,
    /// These two name it, as it was listed, in a decision.
    key: String,
    newest: String,
    /// The oldest first.
    changes: Vec<Authorship>,
    /// What has changed that its lines do not show.
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: Option<String>,
    /// How many lines are added and removed. Absent if it has none to compare.
    #[serde(skip_serializing_if = "Option::is_none")]
    lines: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hunks: Option<Vec<ReviewedHunk>>,
    /// Its text without the agents' changes, unmasked.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ReviewedHunk {
    id: String,
    /// From 1. Where nothing is added, the line that follows what was removed.
    line: usize,
    added: usize,
    /// The lines that it took away.
    removed: String,
}

#[derive(Serialize, JsonSchema)]
pub struct DiffResult {
    pub diff: DiffText,
}

#[derive(Deserialize, JsonSchema)]
pub struct Decisions {
    files: Vec<Decided>,
}

#[derive(Deserialize, JsonSchema)]
struct Decided {
    key: FilePath,
    newest: Label,
    /// The id of one hunk. The default is the whole file.
    hunk: Option<Label>,
}

impl Tool for Review {
    const NAME: &str = "review";
    const TITLE: &str = "List what agents have changed and the user has not kept";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = Reviews<'a>;
    type Args = ReviewArgs;
    type Output = ReviewResult;

    async fn plan(reviews: Self::Uses<'_>, args: ReviewArgs) -> Result<Plan<'_, ReviewResult>> {
        let workspace = reviews.workspace;
        let options = ResolveOptions { keeps_link: true, ..ResolveOptions::default() };
        let resolve = |sent: FilePath| workspace.resolve_as(&sent, Intent::User, options);
        let only = args.path.map(resolve).transpose()?;
        let only = only.as_ref().map(|path| path.real().as_str());
        let pending = reviews.current()?.pending(workspace, only);
        let files =
            pending.iter().map(|file| ReviewedFile::new(workspace, file, only.is_some())).collect();
        Ok(Plan::answer(ReviewResult { files }))
    }
}

impl ReviewedFile {
    fn new(workspace: &Workspace, file: &Pending, is_detailed: bool) -> Self {
        let hunks = file.hunks();
        let added = hunks.iter().map(|hunk| lines::count(hunk.new)).sum();
        let removed = hunks.iter().map(|hunk| lines::count(hunk.old)).sum();
        let describe = |Hunk { id, line, old, new, .. }| ReviewedHunk {
            id,
            line,
            added: lines::count(new),
            removed: old.to_owned(),
        };
        let base = file.texts().map(|(base, _)| base);
        Self {
            file: file.summary(workspace),
            absolute_path: workspace.as_given(file.path.requested()).as_str().to_owned(),
            key: file.key.clone(),
            newest: file.newest().to_owned(),
            changes: newest_changes(file).collect(),
            remark: file.remark(),
            lines: base.is_some().then_some([added, removed]),
            hunks: is_detailed.then(|| hunks.into_iter().map(describe).collect()),
            base: if is_detailed { base.map(str::to_owned) } else { None },
        }
    }
}

fn newest_changes(file: &Pending) -> impl Iterator<Item = Authorship> {
    let newest = &file.changes[file.changes.len().saturating_sub(MOST_CHANGES)..];
    newest.iter().map(|made| Authorship::new(&made.id, made.time, &made.tool, Some(&made.author)))
}

impl Tool for ReviewDiff {
    const NAME: &str = "review_diff";
    const TITLE: &str = "Show all that waits for review as one diff";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = Reviews<'a>;
    type Args = NoArgs;
    type Output = DiffResult;

    async fn plan(reviews: Self::Uses<'_>, _: NoArgs) -> Result<Plan<'_, DiffResult>> {
        let workspace = reviews.workspace;
        let mut unified = UnifiedDiff::whole();
        for file in reviews.current()?.pending(workspace, None) {
            unified.note(&format!("# {}", file.summary(workspace)));
            for change in newest_changes(&file) {
                unified.note(&format!("#   {}", on_one_line(&change.to_string())));
            }
            if let Some(remark) = file.remark() {
                unified.note(&format!("#   {remark}"));
            }
            match masked(workspace, &file) {
                Some(changes) => {
                    changes.file_diffs(Wording::AsSent).for_each(|diff| diff.write_to(&mut unified))
                }
                None if file.moved_from.is_some() => {}
                None => unified.note("#   Its lines are not shown."),
            }
        }
        Ok(Plan::answer(DiffResult { diff: unified.finish().into() }))
    }
}

/// A terminal may be an agent's, so the file is shown as `read` would show it, or not at all.
fn masked(workspace: &Workspace, file: &Pending) -> Option<ChangeSet> {
    let path = workspace.resolve(file.path.real().as_str(), Intent::Read).ok()?;
    let (base, now) = file.texts()?;
    let side = |text: &str, is_there: bool| {
        if !is_there {
            return Some(Side::Absent);
        }
        let bytes = text.as_bytes().to_vec();
        let view = workspace.view(path.real().as_str(), bytes, encoding_rs::UTF_8).ok()?;
        Some(Side::from(view))
    };
    let (was_there, is_there) = file.is_there();
    let before = side(base, was_there)?;
    let after = side(now, is_there)?;
    Some(FileChange::new(path, before, after).into())
}

impl Tool for Keep {
    const NAME: &str = "keep";
    const TITLE: &str = "Keep hunks or files that wait for review";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Reviews<'a>;
    type Args = Decisions;
    type Output = Done;

    async fn plan(reviews: Self::Uses<'_>, args: Decisions) -> Result<Plan<'_, Done>> {
        let mut files = vec![];
        for (file, hunk) in args.find(&reviews)? {
            let rest = hunk.map(|id| file.keeping(id)).transpose()?.flatten();
            files.push((file.key, rest));
        }
        let through = reviews.as_last_seen();
        Ok(Done::effect(async move |cleared| {
            reviews.keep(cleared, &through, &files).await?;
            Ok(format!("Kept changes in {}.", counted(files.len(), "file")))
        }))
    }
}

impl Tool for Revert {
    const NAME: &str = review::REVERT;
    const TITLE: &str = "Undo hunks or files that wait for review";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Reviews<'a>;
    type Args = Decisions;
    type Output = UndoResult;

    async fn plan(reviews: Self::Uses<'_>, args: Decisions) -> Result<Plan<'_, UndoResult>> {
        Ok(UndoResult::plan(reviews.plan_undo(&args.find(&reviews)?)?))
    }
}

impl Decisions {
    fn find(&self, reviews: &Reviews) -> Result<Vec<(Pending, Option<&str>)>> {
        let replay = reviews.current()?;
        let mut found = vec![];
        for Decided { key, newest, hunk } in &self.files {
            found.push((replay.decided(reviews.workspace, key, newest)?, hunk.as_deref()));
        }
        Ok(found)
    }
}

impl Output for ReviewResult {}

impl Output for DiffResult {
    fn text(&self, _: &Fence) -> String {
        if self.diff.is_empty() {
            "Nothing waits for review.\n".to_owned()
        } else {
            self.diff.to_string()
        }
    }
}
