//! Knows since when nothing has changed in each folder of a large tree, so that what was checked
//! after that need not be checked again. Whatever it cannot vouch for is checked as ever.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Workspace;

/// The system reports no write through a memory map, or through a hard link that was made after the
/// file was checked. So no check stands for longer than this.
pub const TRUST_MS: u64 = 60_000;
/// In a pause, what is older than this is checked again.
pub const SWEEP_MS: u64 = 15_000;

/// Milliseconds since 1970, except that no two looks have the same.
pub type Moment = u64;

/// One catching up with the system's events. What is checked after it is checked `at` its moment.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Look {
    pub at: Moment,
    /// No check from before this counts.
    oldest: Moment,
}

#[derive(Default)]
pub(super) struct Watch {
    /// Tells the host's watches from those of an earlier watch or workspace.
    id: u32,
    /// Device and inode. No event says that a folder above a root was renamed.
    roots: Vec<Option<(u64, u64)>>,
    /// By resolved path.
    quiet_since: HashMap<String, Moment, foldhash::fast::FixedState>,
    latest: Moment,
    next_sweep: Moment,
}

impl Workspace {
    /// Takes in every event from before now.
    pub fn look(&self, trust_ms: u64) -> Look {
        let mut watch = self.watch.borrow_mut();
        let at = self.host.now().max(watch.latest + 1);
        watch.latest = at;
        if !watch.quiet_since.is_empty() {
            let changed = self.host.changed_folders(watch.id);
            let has_same_roots = watch.roots == self.root_identities();
            match changed {
                Some(changed) if has_same_roots => watch.note(changed.split_terminator('\0'), at),
                _ => *watch = Watch { latest: at, ..Watch::default() },
            }
            let documents = self.documents.borrow();
            watch.note(documents.keys().filter_map(|real| Some(real.rsplit_once('/')?.0)), at);
        }
        Look { at, oldest: at.saturating_sub(trust_ms) }
    }

    /// A check of the folder or its entries still holds, if it was made at this moment or later.
    pub fn quiet_since(&self, folder: &str, look: Look) -> Option<Moment> {
        self.watch.borrow().quiet_since.get(folder).map(|since| look.oldest.max(*since))
    }

    /// Whether a check of the folder or its entries from the moment `checked_at` still holds.
    pub fn still_holds(&self, checked_at: Moment, folder: &str, look: Look) -> bool {
        self.quiet_since(folder, look).is_some_and(|since| checked_at >= since)
    }

    pub fn is_watched(&self) -> bool {
        !self.watch.borrow().quiet_since.is_empty()
    }

    /// `folders` are those of a whole walk, each after its parent.
    pub fn watch(&self, folders: Vec<String>) {
        let mut watch = self.watch.borrow_mut();
        if watch.quiet_since.is_empty() {
            let mut id = [0; 4];
            self.host.random(&mut id);
            watch.id = u32::from_le_bytes(id);
            watch.roots = self.root_identities();
        }
        let is_new = |folder: &String| !watch.quiet_since.contains_key(folder);
        let new: Vec<String> = folders.into_iter().filter(is_new).collect();
        if !new.is_empty() && self.host.watch(watch.id, &(new.join("\0") + "\0")) {
            // The next look waits until the host has begun.
            let since = watch.latest + 1;
            watch.quiet_since.extend(new.into_iter().map(|folder| (folder, since)));
        }
    }

    /// Whether a pause should go to finding new folders, and what no event told of.
    pub fn is_sweep_due(&self) -> bool {
        self.host.now() >= self.watch.borrow().next_sweep
    }

    pub fn note_sweep(&self, can_watch: bool) {
        let next = if can_watch { self.host.now() + SWEEP_MS } else { Moment::MAX };
        self.watch.borrow_mut().next_sweep = next;
    }

    fn root_identities(&self) -> Vec<Option<(u64, u64)>> {
        let identity =
            |root: &super::Root| Some(self.host.stat(root.real.as_str()).ok()??.identity);
        self.roots.own().iter().map(identity).collect()
    }
}

impl Watch {
    fn note<'a>(&mut self, changed: impl Iterator<Item = &'a str>, at: Moment) {
        for folder in changed {
            if let Some(since) = self.quiet_since.get_mut(folder) {
                *since = at;
            }
        }
    }
}
