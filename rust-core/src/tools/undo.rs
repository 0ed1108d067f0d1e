//! `undo`: takes back a change that this session made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::{Action, ChangeSet, ChangedFile, in_brief};
use crate::error::{Code, Result, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::toolkit::capability::History;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::undo::Wanted;
use crate::workspace::Intent;

pub struct Undo;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The default is your newest change that stands.
    change_id: Option<Label>,
    /// A change_id: undo it and all your later changes.
    since: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub struct UndoResult {
    /// The ids of the changes that were taken back.
    #[schemars(with = "Vec<Label>")]
    undone: Vec<String>,
    /// As for `patch`.
    files: Vec<ChangedFile>,
}

impl Tool for Undo {
    const NAME: &str = "undo";
    const TITLE: &str = "Undo a change";
    const DESCRIPTION: &str = "\
        Takes back changes that you made in this session, all or none. What others have changed \
        since stays; if it is in the same lines, nothing is undone.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = History<'a>;
    type Args = Args;
    type Output = UndoResult;

    async fn plan(history: Self::Uses<'_>, args: Args) -> Result<Plan<'_, UndoResult>> {
        let mut own = history.own_ids();
        let named = args.change_id.as_ref().or(args.since.as_ref());
        if let Some(id) = named.filter(|id| !own.contains(&id.0)) {
            return Err(Code::InvalidArguments.because(format!(
                "{} is not a change of this session. Only the user can undo others.",
                quoted(id)
            )));
        }
        let wanted = match (&args.change_id, &args.since) {
            (None, None) => Wanted::NewestOf(&own),
            (Some(id), None) => Wanted::One(id),
            (None, Some(first)) => {
                own.retain(|id| *id >= first.0);
                Wanted::Several(&own)
            }
            (Some(_), Some(_)) => {
                return Err(Code::InvalidArguments.because("Send change_id or since, not both."));
            }
        };
        let choice = history.choose(wanted)?;
        Ok(UndoResult::plan(history.plan_undo(&choice, Intent::Write)?))
    }
}

impl UndoResult {
    pub fn plan<'a>(changes: ChangeSet) -> Plan<'a, Self> {
        Plan::change(Self { undone: changes.undoes.clone(), files: changes.summary() }, changes)
    }
}

impl Output for UndoResult {
    fn text(&self, _: &Fence) -> String {
        let undone = self.undone.join(", ");
        if self.files.is_empty() {
            return format!("Undid {undone}. The files were already as before.\n");
        }
        if self.needs_diff() {
            return format!("Undid {undone}.\n");
        }
        format!("Undid {undone}: {}.\n", in_brief(&self.files))
    }

    /// A file that only comes back is as the model knew it.
    fn needs_diff(&self) -> bool {
        self.files.iter().any(|file| file.action != Action::Create)
    }
}
