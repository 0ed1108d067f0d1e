//! Turns a tree into the change set that has its net effect.

use std::collections::BTreeSet;

use super::Tree;
use crate::change::{ChangeSet, FileChange, Side};
use crate::error::Result;
use crate::workspace::{AbsolutePath, CheckedPath};

impl Tree<'_> {
    pub fn finish(mut self) -> Result<ChangeSet> {
        let unread = self.read_what_no_rename_takes()?;
        self.read_what_is_lost(&unread)?;
        let mut changes = ChangeSet::default();
        for mut entry in self.entries.into_values() {
            entry.on_disk.take_if(|on_disk| on_disk.changes_nothing());
            // That a secret value is as before would confirm a guess at it.
            let is_untold = entry.path.opens_env_file()
                && entry.after.bytes().is_some()
                && self.workspace.is_hidden_env_file(&entry.path);
            if entry.changes_nothing() && entry.on_disk.is_none() && !is_untold {
                continue;
            }
            if let Side::Unread(origin) = &entry.after {
                changes.beneath.extend(self.workspace.beneath(origin, &entry.path)?);
            }
            changes.files.push(entry);
        }
        Ok(changes)
    }

    /// Gives the places on disk of all that stays unread.
    fn read_what_no_rename_takes(&mut self) -> Result<BTreeSet<AbsolutePath>> {
        let mut unread = BTreeSet::new();
        let mut to_read = vec![];
        for entry in self.entries.values() {
            let Side::Unread(origin) = &entry.after else { continue };
            if origin.real() == entry.path.real() || self.is_renamed(origin, entry) {
                unread.insert(origin.real().clone());
            } else {
                to_read.push(entry.path.clone());
            }
        }
        for path in to_read {
            self.open_with(&path, Self::read_to_keep)?;
        }
        Ok(unread)
    }

    /// A rename takes a file to a free place on its own disk, and leaves its own place free.
    fn is_renamed(&self, origin: &CheckedPath, arrival: &FileChange) -> bool {
        arrival.before.is_absent()
            && self.entries[origin.real()].after.is_absent()
            && self.workspace.is_on_one_disk(origin, &arrival.path)
    }

    /// The journal needs the bytes of each file that is deleted or overwritten.
    fn read_what_is_lost(&mut self, unread: &BTreeSet<AbsolutePath>) -> Result<()> {
        let is_lost = |entry: &&FileChange| {
            matches!(entry.before, Side::Unread(_)) && !unread.contains(entry.path.real())
        };
        let lost = self.entries.values().filter(is_lost);
        let paths: Vec<CheckedPath> = lost.map(|entry| entry.path.clone()).collect();
        for path in paths {
            self.reopen(&path)?;
        }
        Ok(())
    }
}
