//! `move`: renames a file, a link or a folder.

use schemars::JsonSchema;
use serde::Deserialize;

use super::patch::FilesResult;
use crate::change::tree::Tree;
use crate::change::{ChangeSet, FileChange, Side};
use crate::error::{Code, Result, quoted};
use crate::field::FilePath;
use crate::toolkit::{Plan, TokenScope, Tool};
use crate::workspace::{Intent, ResolveOptions, Workspace};

pub struct Move;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    from: FilePath,
    to: FilePath,
}

impl Tool for Move {
    const NAME: &str = "move";
    const TITLE: &str = "Move or rename";
    const DESCRIPTION: &str = "\
        Moves or renames a file or a folder, and creates missing folders above the new path. Give \
        the whole new path, not only the folder to move into. It never overwrites, and it does not \
        update imports.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = &'a Workspace;
    type Args = Args;
    type Output = FilesResult;

    async fn plan(workspace: Self::Uses<'_>, args: Args) -> Result<Plan<'_, FilesResult>> {
        let resolve = |sent: &str, respells| {
            workspace.resolve_as(
                sent,
                Intent::Write,
                ResolveOptions { keeps_link: true, respells, ..ResolveOptions::default() },
            )
        };
        let from = resolve(&args.from, false)?;
        if from.stat().is_none() {
            return Err(workspace.not_found(&from));
        }
        let sent_to = if from.is_folder() && args.to.len() > 1 {
            args.to.trim_end_matches('/')
        } else {
            &*args.to
        };
        let mut to = resolve(sent_to, false)?;
        // Where letter case makes no difference, the new name leads to the file itself.
        if to.real() == from.real() {
            to = resolve(sent_to, true)?;
        }
        if to.stat().is_some() {
            return Err(Code::AlreadyExists.because(format!(
                "{} exists, and a move never overwrites. Send the whole new path.",
                quoted(to.shown())
            )));
        }
        if from.place().depth() == 0 {
            return Err(Code::InvalidArguments
                .because("The workspace's own folder cannot be moved. Move what is in it."));
        }
        let is_inside = to.real().parent().under(from.real(), workspace.roots().platform).is_some();
        if is_inside && from.is_folder() {
            return Err(Code::InvalidArguments
                .because("A folder cannot be moved into itself. Send a path outside it."));
        }
        let beneath = workspace.beneath(&from, &to)?;
        if !workspace.is_on_one_disk(&from, &to) {
            let mut tree = Tree::new(workspace, Intent::Write);
            tree.rename(&from, &to)?;
            return Ok(FilesResult::plan(tree.finish()?));
        }
        let moved = Side::Unread(from.clone().into());
        let arrival = FileChange {
            moved_from: Some(from.clone()),
            ..FileChange::new(to, Side::Absent, moved.clone())
        };
        Ok(FilesResult::plan(ChangeSet {
            files: vec![FileChange::new(from, moved, Side::Absent), arrival],
            beneath,
            ..ChangeSet::default()
        }))
    }
}
