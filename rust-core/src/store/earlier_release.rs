//! What release 0.1.0 left in the state folder, where it may also still be running. It has one lock
//! and one pending record for the whole machine, and a journal and a log for each root.

use super::Store;
use super::lock::{Held, Wait, Waiter};
use super::recovery::PENDING_FILE;
use crate::question::Ask;
use crate::workspace::AbsolutePath;

/// Long enough for its own write of a state file, and too short to matter if it is stuck.
const PATIENCE_MS: u32 = 200;

impl Store {
    pub(super) fn machine_pending_path(&self) -> AbsolutePath {
        self.home.join(PENDING_FILE)
    }

    /// The one of these projects in which its interrupted change was made, if there is one.
    pub(super) fn machine_pending_project(&self, projects: &[String]) -> Option<String> {
        let path = self.machine_pending_path();
        if !self.host.exists(path.as_str()) {
            return None;
        }
        let project = self.project_of(&self.header(&path).ok()?.root)?;
        projects.contains(&project).then_some(project)
    }

    /// The root that its journal in `workspaces/ID` is of. Only a record names it.
    pub(super) fn earlier_root(&self, id: &str) -> Option<String> {
        let journal = self.home.join(&format!("workspaces/{id}/journal"));
        let names = self.names_in(&journal);
        let header = names.iter().find_map(|name| self.header(&journal.join(name)).ok())?;
        Some(header.root)
    }

    pub(super) fn try_machine_lock(&self) -> Option<Held> {
        let name = blake3::keyed_hash(&self.key().ok()?, b"lock").to_hex();
        self.try_lock_named(format!("cordon-{name}"), &self.home.join("lock")).ok()?
    }

    /// For a state file that both releases write. Without the lock the write goes ahead anyway.
    pub(super) async fn try_machine_lock_briefly(&self, door: &dyn Ask<Wait>) -> Option<Held> {
        let mut waiter = Waiter::new(door, PATIENCE_MS);
        loop {
            let held = self.try_machine_lock();
            if held.is_some() || !waiter.pause().await {
                return held;
            }
        }
    }
}
