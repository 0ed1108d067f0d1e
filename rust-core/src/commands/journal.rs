//! `changes`, `change_diff` and `undo`: the journal, whoever made the changes in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::review::{DiffResult, Revert};
use super::setup::Setup;
use crate::change::ChangedFile;
use crate::error::{Code, Result};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::store::history::Listed;
use crate::store::record::{Author, Header};
use crate::store::timestamp;
use crate::toolkit::capability::History;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::tools::undo::UndoResult;
use crate::undo::Wanted;
use crate::workspace::{Intent, Workspace};

const SETUP_UNDONE: &str = "This took back a `cordon setup`, so an agent may now be unguarded. \
                            `cordon doctor` shows what is set up. Undo this undo to get it back.";

pub struct Changes;
pub struct ChangeDiff;
pub struct Undo;

#[derive(Deserialize, JsonSchema)]
pub struct ChangesArgs {
    most: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangesResult {
    /// The newest first.
    changes: Vec<JournalEntry>,
    #[serde(skip)]
    has_unreadable: bool,
}

#[derive(Serialize, JsonSchema)]
struct JournalEntry {
    #[serde(flatten)]
    made: Authorship,
    files: Vec<ChangedFile>,
    is_undone: bool,
    /// Whether it takes something back, so that to undo it is to redo that.
    is_undo: bool,
}

/// Who made a change, when, and why.
#[derive(Serialize, JsonSchema)]
pub struct Authorship {
    change_id: String,
    time: String,
    tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct DiffArgs {
    change_id: Label,
}

#[derive(Deserialize, JsonSchema)]
pub struct UndoArgs {
    change_id: Option<Label>,
    /// Also undo every later change.
    #[serde(default)]
    since: bool,
    /// Several changes, in place of `change_id`. Those that are already undone are passed over.
    #[schemars(with = "Option<Vec<Label>>")]
    change_ids: Option<Vec<String>>,
    /// Answers in a chat, the newest first. The first of which anything stands is undone.
    #[schemars(with = "Option<Vec<Label>>")]
    turns: Option<Vec<String>>,
}

impl Tool for Changes {
    const NAME: &str = "changes";
    const TITLE: &str = "List the changes";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (History<'a>, &'a Workspace);
    type Args = ChangesArgs;
    type Output = ChangesResult;

    async fn plan(
        (history, workspace): Self::Uses<'_>,
        args: ChangesArgs,
    ) -> Result<Plan<'_, ChangesResult>> {
        let entry = |listed: Listed| {
            let Header { id, time, tool, author, undoes, .. } = &listed.header;
            JournalEntry {
                made: Authorship::new(id, *time, tool, author.as_ref()),
                files: listed.files(workspace),
                is_undone: listed.is_undone,
                is_undo: !undoes.is_empty() || tool == Revert::NAME,
            }
        };
        let mut changes = vec![];
        let mut unreadable = vec![];
        for record in history.all() {
            if Some(changes.len()) == args.most {
                break;
            }
            match record {
                Ok(listed) => {
                    unreadable.extend(history.damage_to(&listed));
                    changes.push(entry(listed));
                }
                Err(bad) => unreadable.push(bad),
            }
        }
        let warnings: Vec<String> =
            unreadable.iter().map(|bad| bad.error().for_the_user().to_string()).collect();
        let has_unreadable = !unreadable.is_empty();
        Ok(Plan::answer(ChangesResult { changes, has_unreadable }).warn(warnings))
    }
}

impl Tool for ChangeDiff {
    const NAME: &str = "change_diff";
    const TITLE: &str = "Show what one change did";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = History<'a>;
    type Args = DiffArgs;
    type Output = DiffResult;

    async fn plan(history: Self::Uses<'_>, args: DiffArgs) -> Result<Plan<'_, DiffResult>> {
        let listed = history.all().flatten().find(|listed| listed.header.id == *args.change_id);
        let listed = listed
            .ok_or_else(|| Code::NotFound.because("The journal no longer has that change."))?;
        Ok(Plan::answer(DiffResult { diff: history.net_diff([&listed], None)?.into() }))
    }
}

impl Tool for Undo {
    const NAME: &str = "undo";
    const TITLE: &str = "Undo changes";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = History<'a>;
    type Args = UndoArgs;
    type Output = UndoResult;

    async fn plan(history: Self::Uses<'_>, args: UndoArgs) -> Result<Plan<'_, UndoResult>> {
        let of_turn = args.turns.as_deref().map(|turns| history.ids_of_first_standing(turns));
        let several = of_turn.as_ref().or(args.change_ids.as_ref());
        let wanted = match (several, args.change_id.as_deref()) {
            (Some(ids), _) => Wanted::Several(ids),
            (None, Some(id)) if args.since => Wanted::Since(id),
            (None, Some(id)) => Wanted::One(id),
            (None, None) => Wanted::Newest,
        };
        let choice = history.choose(wanted)?;
        let changes = history.plan_undo(&choice, Intent::User)?;
        let has_setup = choice.changes().any(|listed| listed.header.tool == Setup::NAME);
        Ok(UndoResult::plan(changes).warn(has_setup.then(|| SETUP_UNDONE.to_owned())))
    }
}

impl Authorship {
    pub fn new(id: &str, time: u64, tool: &str, author: Option<&Author>) -> Self {
        Self {
            change_id: id.to_owned(),
            time: timestamp(time),
            tool: tool.to_owned(),
            author: author.map(|author| author.name.clone()),
            explanation: author.and_then(|author| author.explanation.clone()),
        }
    }
}

impl std::fmt::Display for Authorship {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.change_id, self.tool)?;
        self.author.iter().try_for_each(|author| write!(out, " by {author}"))?;
        self.explanation.iter().try_for_each(|why| write!(out, ": {why}"))
    }
}

impl Output for ChangesResult {
    fn text(&self, _: &Fence) -> String {
        let entry = |JournalEntry { made, files, is_undone, .. }: &JournalEntry| {
            let Authorship { change_id, time, tool, .. } = made;
            let files: String = files.iter().map(|file| format!("    {file}\n")).collect();
            let note = if *is_undone { "  (undone)" } else { "" };
            format!("{change_id}  {time}  {tool}{note}\n{files}")
        };
        if self.changes.is_empty() && !self.has_unreadable {
            "There are no changes in this workspace, which is --root or else the current folder.\n"
                .to_owned()
        } else {
            self.changes.iter().map(entry).collect()
        }
    }
}
