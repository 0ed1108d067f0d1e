//! Spares a survey the folders that have not changed since an earlier one. The rules are read anew
//! on the way down, and a folder is only taken over where they say the same.

use std::rc::Rc;

use super::classify::Surroundings;
use super::{Folder, Survey};
use crate::host::Kind;
use crate::workspace::Workspace;
use crate::workspace::watch::Look;

impl Survey {
    /// Has this survey, which has not begun, take over what still holds of an `earlier` one.
    pub fn build_on(&mut self, earlier: Survey) {
        // Another workspace has other settings, and a watch of its own.
        if !Rc::ptr_eq(&self.workspace, &earlier.workspace) {
            return;
        }
        let mut folders = earlier.folders;
        for path in outdated(&self.workspace, self.look, folders.iter_mut()) {
            folders.remove(&path);
        }
        self.earlier = folders;
    }

    /// Has `surroundings` take in the folder's own rule files, if it was surveyed before.
    pub(super) fn recall(&mut self, surroundings: &mut Surroundings) -> Option<Folder> {
        let folder = self.earlier.remove(surroundings.real.as_str())?;
        folder.entries.as_ref()?;
        self.take_in_rule_files(surroundings, &folder.landmarks);
        let has_same_rules = surroundings.digest() == folder.surroundings.digest();
        has_same_rules.then_some(folder)
    }

    pub(super) fn take_over(&mut self, folder: Folder) {
        for (name, _) in folder.landmarks.iter().filter(|(_, kind)| *kind == Kind::Folder) {
            let (_, inside) = self.classify(&folder.surroundings, name, Kind::Folder);
            self.unlisted.extend(inside);
        }
        self.size += folder.entries.as_ref().map_or(0, Vec::len);
        self.folders.insert(folder.surroundings.real.as_str().to_owned(), folder);
    }
}

/// The folders whose entries may have come or gone. Those that the watch cannot vouch for are stamped.
pub(super) fn outdated<'a>(
    workspace: &Workspace,
    look: Look,
    folders: impl Iterator<Item = (&'a String, &'a mut Folder)>,
) -> Vec<String> {
    let doubted: Vec<(&String, &mut Folder)> = folders
        .filter(|(path, folder)| !workspace.still_holds(folder.checked_at, path, look))
        .collect();
    let paths: String = doubted.iter().flat_map(|(path, _)| [path, "\0"]).collect();
    let mut outdated = vec![];
    for ((path, folder), taken) in doubted.into_iter().zip(workspace.stamps(&paths)) {
        if taken.is_some_and(|taken| Some(taken.stamp) == folder.stamp) {
            folder.checked_at = look.at;
        } else {
            outdated.push(path.clone());
        }
    }
    outdated
}
