//! Takes journalled changes back. Whatever anybody has done since stays, or else nothing is
//! changed.

mod choice;
mod conflict;
mod edit;
mod masks;
mod net;
mod reversal;
mod trail;

pub use choice::{Choice, Wanted};
pub use net::Net;

use crate::change::ChangeSet;
use crate::change::tree::Tree;
use crate::error::Result;
use crate::store::Store;
use crate::store::record::{Operation, Record};
use crate::workspace::{Intent, Workspace};
use reversal::Reversal;
use trail::Trail;

/// The set has no files if all is as before already, and still marks the changes as undone.
pub fn plan(
    workspace: &Workspace,
    store: &Store,
    choice: &Choice,
    intent: Intent,
) -> Result<ChangeSet> {
    let mut tree = Tree::unlimited(workspace, intent);
    let mut trail = Trail::new(choice);
    for listed in choice.changes() {
        let record = store.record(listed).map_err(|bad| bad.refusal())?;
        let id = &listed.header.id;
        let opens_env_files = intent != Intent::User && may_set_variables(&record);
        let reversal =
            Reversal { workspace, intent, tree: &mut tree, trail: &trail, id, opens_env_files };
        let moves = reversal.plan(&record)?;
        trail.add_reversal(id, moves);
    }
    let mut changes = tree.finish()?;
    for file in &mut changes.files {
        file.is_sent_whole = false;
        let is_moved = file.moved_from.is_some();
        // Its old text came back at one place, and has to be masked by the env files of the place
        // that it goes to.
        if is_moved && let Some(view) = file.after.view() {
            let bytes = view.bytes().to_vec();
            file.after = Tree::unlimited(workspace, intent).side_of(&file.path, bytes)?;
        }
        if !is_moved && workspace.is_hidden_env_file(&file.path) {
            file.seal(workspace);
        }
    }
    changes.undoes = choice.ids.clone();
    changes.projects = choice.changes().flat_map(|listed| listed.header.projects.clone()).collect();
    Ok(changes)
}

/// Whether `env` made the record, or it may undo one that did. Taking back a move could carry a
/// secret file to where it can be read.
fn may_set_variables(Record { header, .. }: &Record) -> bool {
    let is_move = |operation: &Operation| matches!(operation, Operation::Move { .. });
    matches!(header.tool.as_str(), "env" | "undo") && !header.operations.iter().any(is_move)
}
