//! Plans the reverse of one record's operations, each at the place where its file is now.

use std::collections::{HashMap, HashSet};

use super::conflict::Conflict;
use super::edit::Edit;
use super::masks::{self, Merge};
use super::trail::Trail;
use crate::change::tree::{Taken, Tree};
use crate::change::{FileChange, Side};
use crate::error::{Code, Error, Result};
use crate::store::record::{Contents, Identity, Operation, Record};
use crate::text::fold;
use crate::workspace::{AbsolutePath, CheckedPath, Intent, ResolveOptions, Workspace};

pub struct Reversal<'a, 'w> {
    pub workspace: &'w Workspace,
    pub intent: Intent,
    pub tree: &'a mut Tree<'w>,
    pub trail: &'a Trail,
    pub id: &'a str,
    /// Whether the record may be one of setting variables in a secret env file.
    pub opens_env_files: bool,
}

impl Reversal<'_, '_> {
    /// Gives the moves that it planned, from each old path to the new.
    pub fn plan(mut self, record: &Record) -> Result<HashMap<String, String>> {
        let mut moves = HashMap::new();
        let mut typed = HashSet::new();
        for operation in record.header.operations.iter().rev() {
            self.workspace.check_cancelled()?;
            if let Operation::Move { from, to, identity } = operation {
                moves.extend(self.move_back(from, to, identity.as_ref())?);
            }
            let Some(sides) = record.sides(operation) else { continue };
            let path = operation.path();
            match sides {
                (
                    Contents::File { bytes: old, mode: old_mode, .. },
                    Contents::File { bytes: new, mode: new_mode, .. },
                ) => {
                    let edit = Edit { old: &old, new: &new, is_text: false };
                    if let Operation::Type { disk_hash, .. } = operation {
                        typed.insert(path);
                        self.take_out_typing(path, edit, disk_hash.as_deref())?;
                    } else {
                        let mode = if old_mode == new_mode { None } else { old_mode };
                        self.take_out_write(operation, edit, mode, typed.contains(path))?;
                    }
                }
                (Contents::Folder { mode: old, .. }, Contents::Folder { mode: new, .. })
                    if old == new => {}
                (Contents::Folder { mode, .. }, Contents::Folder { .. }) => {
                    self.set_mode(path, mode)?
                }
                (Contents::Absent, Contents::Folder { .. }) => self.remove_folder(path)?,
                (Contents::Absent, created) => self.remove(path, &created)?,
                (removed, _) => self.restore(path, removed)?,
            }
        }
        Ok(moves)
    }

    /// Gives the two ends of the move that it planned, if one was needed.
    fn move_back(
        &mut self,
        from: &str,
        to: &str,
        identity: Option<&Identity>,
    ) -> Result<Option<(String, String)>> {
        let moved = self.find_unrenamed(to)?;
        let mut place = self.resolve(&self.trail.follow_folder(self.id, from))?;
        if place.real() == moved.real() {
            place = self.workspace.respelled(&place, self.intent)?;
        }
        match (self.tree.exists(&moved)?, self.tree.exists(&place)?) {
            (true, false) => self.tree.rename(&moved, &place)?,
            (true, true) => return Err(self.refusal(Conflict::CreatedAgain, from, &place)),
            // No change in the journal did that, so the user has moved it back.
            (false, true)
                if self.changed_by(from).or(self.changed_by(to)).is_none()
                    && self.is_at(&place, identity)? =>
            {
                return Ok(None);
            }
            (false, _) => return Err(self.refusal(Conflict::Gone, to, &moved)),
        }
        Ok(Some((moved.real().as_str().to_owned(), place.real().as_str().to_owned())))
    }

    /// Whether what was moved is at `place`, or a file with the very bytes that it had.
    fn is_at(&mut self, place: &CheckedPath, identity: Option<&Identity>) -> Result<bool> {
        let Some(identity) = identity else { return Ok(false) };
        if self.tree.stat(place)?.is_some_and(|stat| identity.is_that_of(&stat)) {
            return Ok(true);
        }
        Ok(identity.hash.is_some() && identity.hash == hash_of(&self.tree.open(place)?.after))
    }

    /// An edit on disk is also in a document that has been typed into since, unless the record
    /// `has_typing` of its own for that.
    fn take_out_write(
        &mut self,
        write: &Operation,
        edit: Edit,
        old_mode: Option<u32>,
        has_typing: bool,
    ) -> Result<()> {
        let recorded = write.path();
        let path = self.find_written(write)?;
        let merged = self.merge_on_disk(recorded, &path, &edit)?;
        let on_disk = merged.map_err(|conflict| self.refusal(conflict, recorded, &path))?;
        let now = self.tree.open_on_disk(&path)?.after.clone();
        if old_mode.is_none() {
            self.check_not_overwritten(recorded, &path, &now, &on_disk)?;
        }
        let entry = self.tree.open_on_disk(&path)?;
        entry.after = on_disk;
        entry.mode = old_mode.or(entry.mode);
        if self.workspace.is_unsaved(path.real()) && !has_typing {
            self.take_out_of_text(recorded, &path, edit)?;
        }
        Ok(())
    }

    /// An edit to a document is also on disk if that has been saved since.
    fn take_out_typing(
        &mut self,
        recorded: &str,
        edit: Edit,
        disk_hash: Option<&str>,
    ) -> Result<()> {
        let path = self.find(recorded)?;
        let on_disk = self.tree.open_on_disk(&path)?.after.clone();
        let hash_now = hash_of(&on_disk);
        let is_as_then = disk_hash.is_some() && hash_now.as_deref() == disk_hash;
        let edit = Edit { is_text: true, ..edit };
        if !self.workspace.is_unsaved(path.real()) {
            let is_discarded = is_as_then && on_disk.bytes() != Some(edit.new);
            if is_discarded {
                return Ok(());
            }
            return self.take_out_of_text(recorded, &path, edit);
        }
        // A file that the edit does not come out of cleanly was written by something else.
        if disk_hash.is_some()
            && !is_as_then
            && let Ok(merged) = self.merge_on_disk(recorded, &path, &edit)?
        {
            self.tree.open_on_disk(&path)?.after = merged;
        }
        self.take_out_of_text(recorded, &path, edit)
    }

    /// Merges into what the editor would show: the document if it is unsaved, and else the file.
    fn take_out_of_text(&mut self, recorded: &str, path: &CheckedPath, edit: Edit) -> Result<()> {
        let now = self.tree.open(path)?.after.clone();
        let edit = Edit { is_text: true, ..edit };
        let merged = self.merge(recorded, path, &edit, &now)?;
        let merged = merged.map_err(|conflict| self.refusal(conflict, recorded, path))?;
        self.check_not_overwritten(recorded, path, &now, &merged)?;
        self.tree.open(path)?.after = merged;
        Ok(())
    }

    /// An edit that is gone already may be marked undone if the user took it out. If a later change
    /// did, undoing that one would bring it back.
    fn check_not_overwritten(
        &self,
        recorded: &str,
        path: &CheckedPath,
        now: &Side,
        merged: &Side,
    ) -> Result<()> {
        if now.bytes() != merged.bytes() {
            return Ok(());
        }
        let found = self.trail.follow(self.id, recorded);
        if found.changed_by.is_some() && found.journalled_hash == hash_of(now) {
            return Err(Conflict::Changed.refusal(path, found.changed_by));
        }
        Ok(())
    }

    fn merge_on_disk(
        &mut self,
        recorded: &str,
        path: &CheckedPath,
        edit: &Edit,
    ) -> Result<Result<Side, Conflict>> {
        let now = self.tree.open_on_disk(path)?.after.clone();
        self.merge(recorded, path, edit, &now)
    }

    fn merge(
        &self,
        recorded: &str,
        path: &CheckedPath,
        edit: &Edit,
        now: &Side,
    ) -> Result<Result<Side, Conflict>> {
        let merged = edit.taken_out_of(now, path, self.tree, self.workspace)?;
        if let Ok(merged) = &merged
            && self.intent != Intent::User
        {
            let edited_at = self.trail.follow_folder(self.id, recorded);
            let merge = Merge { path, edited_at: &edited_at, edit, now, merged };
            masks::check_kept(self.workspace, self.tree, &merge)?;
        }
        Ok(merged)
    }

    fn set_mode(&mut self, recorded: &str, mode: u32) -> Result<()> {
        let folder = self.resolve(&self.trail.follow(self.id, recorded).path)?;
        if let entry @ FileChange { after: Side::Folder, .. } = self.tree.open(&folder)? {
            entry.mode = Some(mode);
        }
        Ok(())
    }

    /// A folder stays if somebody has put something in it, or has renamed it.
    fn remove_folder(&mut self, recorded: &str) -> Result<()> {
        let found = self.trail.follow(self.id, recorded);
        if found.renamed_by.is_none() {
            self.tree.remove_if_empty(&self.resolve(&found.path)?)?;
        }
        Ok(())
    }

    fn remove(&mut self, recorded: &str, created: &Contents) -> Result<()> {
        let path = self.find_unrenamed(recorded)?;
        let now = &self.tree.open(&path)?.after;
        if !now.is_absent() && !holds(now, created) {
            return Err(self.refusal(Conflict::ChangedSinceCreated, recorded, &path));
        }
        self.tree.take(&path).map(drop)
    }

    fn restore(&mut self, recorded: &str, removed: Contents) -> Result<()> {
        let path = self.resolve(&self.trail.follow_folder(self.id, recorded))?;
        // The same file from a later change would go again when that one is undone.
        let is_from_later_change =
            !matches!(removed, Contents::Folder { .. }) && self.changed_by(recorded).is_some();
        let now = &self.tree.open_on_disk(&path)?.after;
        if holds(now, &removed) && !is_from_later_change {
            return Ok(());
        }
        if !now.is_absent() {
            return Err(self.refusal(Conflict::CreatedAgain, recorded, &path));
        }
        let (side, mode, owner) = match removed {
            Contents::Absent => return Ok(()),
            Contents::File { bytes, mode, owner } => {
                (self.tree.side_of(&path, bytes)?, mode, owner)
            }
            Contents::Link(target) => (Side::Link(target), None, None),
            Contents::Folder { mode, owner } => (Side::Folder, Some(mode), owner),
        };
        if self.workspace.is_unsaved(path.real()) {
            let on_disk = self.tree.open_on_disk(&path)?;
            on_disk.after = side;
            on_disk.mode = mode;
            on_disk.owner = owner;
            return Ok(());
        }
        let mut taken = Taken::from(side);
        taken.mode = mode;
        taken.owner = owner;
        self.tree.put(&path, taken)
    }

    /// Where the file is now that the change left at `recorded`. What has taken the place of a
    /// removed file is another file.
    fn find(&self, recorded: &str) -> Result<CheckedPath> {
        let found = self.trail.follow(self.id, recorded);
        match found.removed_by {
            None => self.resolve(&found.path),
            Some(later) => Err(self.moved_or_deleted(recorded, later)),
        }
    }

    /// The user may have moved a file back that was also edited. Undoing the move checks that it is
    /// the same file.
    fn find_written(&mut self, write: &Operation) -> Result<CheckedPath> {
        let path = self.find(write.path())?;
        let Some(from) = write.moved_from() else { return Ok(path) };
        if self.tree.exists(&path)? {
            return Ok(path);
        }
        let old_place = self.resolve(&self.trail.follow_folder(self.id, from))?;
        Ok(if self.tree.exists(&old_place)? { old_place } else { path })
    }

    /// Taking a file from where a later change has moved it would leave that one with no way back.
    fn find_unrenamed(&self, recorded: &str) -> Result<CheckedPath> {
        let found = self.trail.follow(self.id, recorded);
        match found.renamed_by.or(found.removed_by) {
            None => self.resolve(&found.path),
            Some(later) => Err(self.moved_or_deleted(recorded, later)),
        }
    }

    fn moved_or_deleted(&self, recorded: &str, later: String) -> Error {
        match self.resolve(&self.trail.follow_folder(self.id, recorded)) {
            Ok(path) => Conflict::Gone.refusal(&path, Some(later)),
            Err(error) => error,
        }
    }

    /// A link that has since been put in the way is not followed.
    fn resolve(&self, real: &str) -> Result<CheckedPath> {
        let parsed = AbsolutePath::parse(real, self.workspace.roots().platform);
        let options =
            ResolveOptions { opens_env_file: self.opens_env_files, ..ResolveOptions::default() };
        match parsed.map(|path| self.tree.resolve_real_as(&path, options)) {
            Some(Ok(path)) if fold::case(path.real().as_str()) == fold::case(real) => Ok(path),
            Some(Err(error)) if error.0.details.rule.is_some() => Err(error),
            _ => Err(Code::Stale.because(
                "A path of the change now leads elsewhere, or is in a folder that is not open. \
                 Nothing was undone.",
            )),
        }
    }

    fn changed_by(&self, recorded: &str) -> Option<String> {
        self.trail.follow(self.id, recorded).changed_by
    }

    fn refusal(&self, conflict: Conflict, recorded: &str, path: &CheckedPath) -> Error {
        let found = self.trail.follow(self.id, recorded);
        let in_the_way = match conflict {
            Conflict::Gone => found.changed_by.or(found.renamed_by),
            _ => found.changed_by,
        };
        conflict.refusal(path, in_the_way)
    }
}

fn hash_of(side: &Side) -> Option<String> {
    Some(blake3::hash(side.bytes()?).to_string())
}

fn holds(side: &Side, stored: &Contents) -> bool {
    match (side, stored) {
        (Side::Link(target), Contents::Link(stored)) => target == stored,
        (Side::Folder, Contents::Folder { .. }) => true,
        (side, Contents::File { bytes, .. }) => side.bytes() == Some(bytes),
        _ => false,
    }
}
