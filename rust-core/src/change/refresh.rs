//! Checks that a change set still fits the files and the rules, just before it is made.

use super::{ChangeSet, FileChange, Side};
use crate::error::Result;
use crate::host::Kind;
use crate::workspace::{CheckedPath, Intent, Workspace};

impl ChangeSet {
    /// Checks every path again, and says whether each still leads to what it was planned on.
    pub fn refresh(&mut self, workspace: &Workspace) -> Result<bool> {
        for file in &mut self.files {
            if !file.refresh(workspace)? {
                return Ok(false);
            }
        }
        let mut beneath = vec![];
        for file in &self.files {
            if let Side::Unread(from) = &file.after {
                beneath.extend(workspace.beneath(from, &file.path)?);
            }
        }
        let facts = |path: &CheckedPath| (path.real().clone(), path.protection().cloned());
        Ok(beneath.iter().map(facts).eq(self.beneath.iter().map(facts)))
    }
}

impl FileChange {
    fn refresh(&mut self, workspace: &Workspace) -> Result<bool> {
        let path = workspace.resolve_again(&self.path, Intent::Write)?;
        let is_same_file =
            path.real() == self.path.real() && path.protection() == self.path.protection();
        if !is_same_file || !self.is_still_at(workspace, &path)? {
            return Ok(false);
        }
        if let Some(on_disk) = &mut self.on_disk {
            let is_unchanged =
                workspace.load_from_disk(&path)?.as_deref() == on_disk.before.bytes();
            if !is_unchanged || !workspace.is_unsaved(path.real()) {
                return Ok(false);
            }
            on_disk.path = path.clone();
        }
        self.path = path;
        Ok(true)
    }

    fn is_still_at(&self, workspace: &Workspace, path: &CheckedPath) -> Result<bool> {
        let kind = path.stat().map(|stat| stat.kind);
        let identity = |path: &CheckedPath| path.stat().map(|stat| stat.identity);
        Ok(match &self.before {
            Side::Absent => kind.is_none() && !workspace.is_unsaved(path.real()),
            Side::Link(target) => {
                kind == Some(Kind::Link) && workspace.link_target(path)? == *target
            }
            Side::Folder => kind == Some(Kind::Folder),
            Side::Unread(planned) => self.after.is_absent() && identity(planned) == identity(path),
            _ if kind.is_some_and(|kind| kind != Kind::File) => false,
            file => workspace.holds(path, file.bytes().unwrap_or_default())?,
        })
    }
}
