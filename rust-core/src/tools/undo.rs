//! `undo`: takes back a change that this session made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Context, Output, Plan, Tool};
use crate::change::ChangedFile;
use crate::change::undo::Undoer;
use crate::error::{Code, Result, quoted};
use crate::guard::fence::Fence;
use crate::store::history::Listed;
use crate::workspace::Intent;

pub struct Undo;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The `change_id` of an earlier result. The default is your newest change that is not yet undone.
    change_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct UndoResult {
    /// The ids of the changes that were taken back.
    undone: Vec<String>,
    /// As for `patch`.
    files: Vec<ChangedFile>,
}

impl Tool for Undo {
    const NAME: &str = "undo";
    const TITLE: &str = "Undo a change";
    const DESCRIPTION: &str = "Takes back a change that you made in this session: your newest, or the one with the given \
        change_id. Whatever anybody has changed since stays. If the same lines were changed since, nothing is undone.";
    const NEEDS: &[Capability] = &[Capability::Read, Capability::Write];

    type Args = Args;
    type Output = UndoResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<UndoResult>> {
        let own = context.session.changes.borrow().clone();
        if let Some(id) = args.change_id.as_ref().filter(|id| !own.contains(id)) {
            return Err(Code::InvalidArguments
                .because(format!("{} is not a change of this session. Only the user can undo others.", quoted(id))));
        }
        let store = context.shared.store();
        let oldest = own.iter().min().cloned();
        let history = store
            .history(context.workspace.roots())
            .take_while(|listed| oldest.as_ref().is_some_and(|oldest| listed.header.id >= *oldest));
        let listed = pick(history.filter(|listed| own.contains(&listed.header.id)), args.change_id.as_deref())?;
        plan(context, &[listed], Intent::Write)
    }
}

/// The change with that id, or else the newest that is neither undone nor itself an undo.
pub fn pick(mut history: impl Iterator<Item = Listed>, id: Option<&str>) -> Result<Listed> {
    let Some(id) = id else {
        let newest = history.find(|listed| !listed.is_undone && listed.header.undoes.is_empty());
        return newest.ok_or_else(|| Code::NotFound.because("There is no change left to undo."));
    };
    match history.find(|listed| listed.header.id == id).ok_or_else(|| unknown(id))? {
        listed if listed.is_undone => {
            Err(Code::Stale.because(format!("Change {} has already been undone.", quoted(id))))
        }
        listed => Ok(listed),
    }
}

pub fn unknown(id: &str) -> crate::error::Error {
    Code::NotFound.because(format!(
        "The journal has no change {}. `cordon changes` lists its ids; it drops the oldest at limits.journalBytes.",
        quoted(id)
    ))
}

/// `changes` come the newest first.
pub fn plan(context: &Context, changes: &[Listed], intent: Intent) -> Result<Plan<UndoResult>> {
    let (store, mut undoer) = (context.shared.store(), Undoer::new(context.workspace, intent));
    for listed in changes {
        context.check_cancelled()?;
        undoer.take_back(&store.record(listed)?)?;
    }
    let changes = undoer.finish()?;
    Ok(Plan::change(UndoResult { undone: changes.undoes.clone(), files: changes.summary() }, changes))
}

impl Output for UndoResult {
    fn text(&self, _: &Fence) -> String {
        let rest = if self.files.is_empty() { " The files were already as before." } else { "" };
        format!("Undid {}.{rest}\n", self.undone.join(", "))
    }
}
