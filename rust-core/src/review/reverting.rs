//! Plans the user's undo of hunks and files that wait for review.

use super::content::Content;
use super::replay::path_of;
use super::{Pending, Replay, changed_meanwhile, resolve};
use crate::change::tree::{Taken, Tree};
use crate::change::{ChangeSet, Side};
use crate::error::{Code, Result, quoted};
use crate::store::Store;
use crate::store::history::Listed;
use crate::store::record::{Contents, Record};
use crate::workspace::{CheckedPath, Intent, Workspace};

struct Reverting<'a> {
    workspace: &'a Workspace,
    store: &'a Store,
    tree: Tree<'a>,
    /// The newest first, back to the oldest that is needed.
    history: Vec<Listed>,
    last_record: Option<Record>,
}

/// Each file comes with the id of one hunk, or else is taken back whole.
pub fn plan_undo(
    workspace: &Workspace,
    store: &Store,
    replay: &Replay,
    decided: &[(Pending, Option<&str>)],
) -> Result<ChangeSet> {
    let originals = decided.iter().filter_map(|(file, _)| file.content.as_ref()?.original.as_ref());
    let oldest = originals.map(|(id, _)| id).min();
    let is_needed = |listed: &Listed| oldest.is_some_and(|oldest| listed.header.id >= *oldest);
    let history = store.history(workspace.roots()).flatten().take_while(is_needed).collect();
    let tree = Tree::unlimited(workspace, Intent::User);
    let mut reverting = Reverting { workspace, store, tree, history, last_record: None };

    let mut whole = vec![];
    for (file, hunk_id) in decided {
        match hunk_id.map(|id| file.without(id)).transpose()? {
            Some(text) if file.hunks().len() > 1 || file.moved_from.is_some() => {
                reverting.write(&file.path, &text)?
            }
            _ => whole.push(file),
        }
    }
    reverting.take_back(&mut whole)?;
    for file in whole {
        reverting.remove_new_folders_above(file, replay)?;
    }

    let mut changes = reverting.tree.finish()?;
    for file in &mut changes.files {
        if workspace.is_hidden_env_file(&file.path) && file.moved_from.is_none() {
            file.seal(workspace);
        }
    }
    Ok(changes)
}

impl Reverting<'_> {
    /// Takes whole files back, and leaves them sorted with the latest changed first. A deleted file
    /// only gets its place back once what was moved there has left.
    fn take_back(&mut self, files: &mut [&Pending]) -> Result<()> {
        let (displaced, in_place): (Vec<&Pending>, Vec<&Pending>) =
            files.iter().partition(|file| file.key != path_of(&file.key));
        in_place.iter().try_for_each(|file| self.restore(file))?;
        files.sort_by(|a, b| b.newest().cmp(a.newest()));
        files.iter().try_for_each(|file| self.move_back(file))?;
        displaced.iter().try_for_each(|file| self.restore(file))
    }

    /// Removes the folders that agents have made above a file, if nothing is left in them.
    fn remove_new_folders_above(&mut self, file: &Pending, replay: &Replay) -> Result<()> {
        let above = file.path.real().ancestors().skip(1);
        for folder in above.take_while(|folder| replay.new_folders.contains(folder.as_str())) {
            self.tree.remove_if_empty(&resolve(self.workspace, folder.as_str())?)?;
        }
        Ok(())
    }

    /// Gives a file its base again: the very bytes, if the user has changed nothing beside the agents.
    fn restore(&mut self, file: &Pending) -> Result<()> {
        let Some(content) = file.content.as_ref().filter(|content| content.differs()) else {
            return Ok(());
        };
        let path = &file.path;
        if content.base.is_absent() {
            return self.tree.take(path).map(drop);
        }
        let is_typed_into = self.workspace.is_unsaved(path.real());
        match (self.original(content), content.base.text()) {
            (Some(original), _) if !is_typed_into => {
                self.put_back(path, original, content.now.is_absent())?
            }
            (_, Some(text)) => self.write(path, text)?,
            (_, None) => {
                let message =
                    format!("The journal no longer has what {} held before.", quoted(path.shown()));
                return Err(Code::NotFound.because(message));
            }
        }
        if let Some(mode) = content.mode_to_restore() {
            self.tree.open(path)?.mode = Some(mode);
        }
        Ok(())
    }

    fn original(&mut self, content: &Content) -> Option<Contents> {
        let (id, index) = content.original.as_ref()?;
        if self.last_record.as_ref().is_none_or(|record| record.header.id != *id) {
            let listed = self.history.iter().find(|listed| listed.header.id == *id)?;
            self.last_record = self.store.record(listed).ok();
        }
        let record = self.last_record.as_ref()?;
        let operation = record.header.operations.get(*index)?;
        let (before, _) = record.sides(operation)?;
        Some(before)
    }

    fn put_back(
        &mut self,
        path: &CheckedPath,
        original: Contents,
        was_deleted: bool,
    ) -> Result<()> {
        let mut taken = Taken::from(Side::Absent);
        match original {
            Contents::File { bytes, mode, owner } => {
                taken.side = self.tree.side_of(path, bytes)?;
                taken.mode = mode;
                taken.owner = owner;
            }
            Contents::Link(target) => taken.side = Side::Link(target),
            Contents::Absent | Contents::Folder { .. } => return Ok(()),
        }
        if was_deleted {
            return self.tree.put(path, taken);
        }
        self.tree.open(path)?.after = taken.side;
        Ok(())
    }

    fn write(&mut self, path: &CheckedPath, text: &str) -> Result<()> {
        if !self.tree.exists(path)? {
            let side = self.tree.side_of(path, vec![])?;
            self.tree.put(path, side.into())?;
        }
        let entry = self.tree.open(path)?;
        let view = entry.after.view().ok_or_else(|| changed_meanwhile(path.shown()))?;
        entry.after = view.with_unmasked(text, self.workspace.target(path))?.into();
        Ok(())
    }

    fn move_back(&mut self, file: &Pending) -> Result<()> {
        let Some(from) = &file.moved_from else { return Ok(()) };
        self.tree.rename(&file.path, &resolve(self.workspace, from)?)
    }
}
