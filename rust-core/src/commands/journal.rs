//! `changes` and `undo`: the journal, whoever made the changes in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::ChangedFile;
use crate::error::Result;
use crate::guard::fence::Fence;
use crate::store::history::Listed;
use crate::tools::undo::{self, UndoResult};
use crate::tools::{Capability, Context, Output, Plan, Tool};
use crate::workspace::Intent;

pub struct Changes;
pub struct Undo;

#[derive(Deserialize, JsonSchema)]
pub struct ChangesArgs {
    most: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangesResult {
    /// The newest first.
    changes: Vec<JournalEntry>,
}

#[derive(Serialize, JsonSchema)]
struct JournalEntry {
    change_id: String,
    time: String,
    tool: String,
    files: Vec<ChangedFile>,
    is_undone: bool,
}

#[derive(Deserialize, JsonSchema)]
pub struct UndoArgs {
    change_id: Option<String>,
    /// Also undo every later change.
    #[serde(default)]
    since: bool,
    /// Several changes, in place of `change_id`. Those that are already undone are passed over.
    change_ids: Option<Vec<String>>,
}

impl Tool for Changes {
    const NAME: &str = "changes";
    const TITLE: &str = "List the changes";
    const NEEDS: &[Capability] = &[];

    type Args = ChangesArgs;
    type Output = ChangesResult;

    async fn plan(context: &Context<'_>, args: ChangesArgs) -> Result<Plan<ChangesResult>> {
        let entry = |Listed { header, is_undone, .. }| JournalEntry {
            time: crate::store::timestamp(header.time),
            change_id: header.id,
            tool: header.tool,
            files: header.files,
            is_undone,
        };
        let changes = context
            .shared
            .store()
            .history(context.workspace.roots())
            .take(args.most.unwrap_or(usize::MAX))
            .map(entry)
            .collect();
        Ok(Plan::answer(ChangesResult { changes }))
    }
}

impl Tool for Undo {
    const NAME: &str = "undo";
    const TITLE: &str = "Undo changes";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = UndoArgs;
    type Output = UndoResult;

    async fn plan(context: &Context<'_>, args: UndoArgs) -> Result<Plan<UndoResult>> {
        let store = context.shared.store();
        let history = store.history(context.workspace.roots());
        let changes = match args.change_id.as_deref() {
            _ if args.change_ids.is_some() => {
                let ids = args.change_ids.unwrap_or_default();
                let wanted = history.filter(|listed| ids.contains(&listed.header.id)).take(ids.len());
                let left: Vec<Listed> = wanted.filter(|listed| !listed.is_undone).collect();
                if left.is_empty() { vec![undo::pick(std::iter::empty(), None)?] } else { left }
            }
            Some(id) if args.since => {
                let later: Vec<Listed> = history.take_while(|listed| listed.header.id.as_str() >= id).collect();
                Some(later)
                    .filter(|later| later.last().is_some_and(|oldest| oldest.header.id == id))
                    .ok_or_else(|| undo::unknown(id))?
            }
            id => vec![undo::pick(history, id)?],
        };
        undo::plan(context, &changes, Intent::User)
    }
}

impl Output for ChangesResult {
    fn text(&self, _: &Fence) -> String {
        let entry = |JournalEntry { change_id, time, tool, files, is_undone }: &JournalEntry| {
            let files: String = files.iter().map(|file| format!("    {file}\n")).collect();
            format!("{change_id}  {time}  {tool}{}\n{files}", if *is_undone { "  (undone)" } else { "" })
        };
        if self.changes.is_empty() {
            "There are no changes in this workspace, which is --root or else the current folder.\n".to_owned()
        } else {
            self.changes.iter().map(entry).collect()
        }
    }
}
