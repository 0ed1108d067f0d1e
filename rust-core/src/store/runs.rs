//! A project's commands in the state folder: a folder for each that is under way, their package
//! caches, and their logs. A command's folder whose lock is free was left by a crash.

use std::rc::Rc;

use super::anchor::Disk;
use super::files::PRIVATE_FOLDER;
use super::lock::{Held, Wait, Waiter};
use super::{Store, id_of};
use crate::error::{Error, Result};
use crate::host::{HostError, HostResult, random_hex, read_unchecked};
use crate::question::Ask;
use crate::workspace::{AbsolutePath, Roots};

/// So long a command waits for the one before it, so that short ones keep their changes apart.
const TURN_PATIENCE_MS: u32 = 2_000;
/// The file that recovery works from.
pub const LEDGER: &str = "ledger";
const SIGN_OF_LIFE: &str = "alive";
const MOST_LOGS: usize = 200;
const MOST_LOG_BYTES: u64 = 128 << 20;
const MOST_FILE_BYTES: usize = 1 << 30;

/// The folder of one command, while this process has its lock.
pub struct RunFolder {
    pub(super) store: Rc<Store>,
    pub path: AbsolutePath,
    _held: Held,
}

/// Held by the command whose turn it is.
pub struct Turn {
    _held: Held,
}

impl Store {
    pub fn disk(&self) -> Disk<'_> {
        Disk { host: &*self.host, platform: self.platform }
    }

    pub fn begin_run(self: &Rc<Self>, roots: &Roots) -> Result<RunFolder> {
        let path = self.running(&first_project(roots)).join(&random_hex(&*self.host, 6));
        let folder =
            self.claim(path.clone()).ok_or_else(|| self.cannot_use(&path, HostError::Busy))?;
        folder.put(SIGN_OF_LIFE, b"")?;
        Ok(folder)
    }

    /// The commands of a project that no process is looking after.
    pub fn abandoned_runs(self: &Rc<Self>, project: &str) -> Vec<RunFolder> {
        let running = self.running(project);
        if !self.host.exists(running.as_str()) {
            return vec![];
        }
        self.names_in(&running).iter().filter_map(|id| self.claim(running.join(id))).collect()
    }

    /// `None` if another command goes on for longer than this one waits.
    pub async fn wait_for_turn(&self, roots: &Roots, door: &dyn Ask<Wait>) -> Option<Turn> {
        let path = self.project_folder(&first_project(roots)).join("turn");
        self.wait_for_lock(&path, door, TURN_PATIENCE_MS).await.map(|held| Turn { _held: held })
    }

    /// What outlasts the commands of one set of roots.
    pub fn shelf(&self, roots: &Roots) -> AbsolutePath {
        let name = id_of(&roots.real_paths().join("\0"));
        self.project_folder(&first_project(roots)).join(&format!("commands/{name}"))
    }

    /// Makes a folder that commands may write in.
    pub fn cache_folder(&self, roots: &Roots, name: &str) -> Result<AbsolutePath> {
        let path = self.shelf(roots).join(&format!("caches/{name}"));
        self.make_folders(&path).map_err(|error| self.cannot_use(&path, error))?;
        Ok(path)
    }

    /// Notes what a cache is about to be filled from. Says whether that is new.
    pub fn note_cache_source(&self, roots: &Roots, name: &str, source: u64) -> bool {
        let path = self.shelf(roots).join(&format!("caches/{name}.source"));
        let noted = read_unchecked(&*self.host, path.as_str(), size_of::<u64>());
        let is_new = noted.ok().as_deref() != Some(&source.to_le_bytes());
        if is_new {
            _ = self.overwrite(&path, &source.to_le_bytes());
        }
        is_new
    }

    /// Gives the folder that holds the log and nothing else. The oldest logs go.
    pub fn keep_log(&self, roots: &Roots, name: &str, text: &str) -> Result<AbsolutePath> {
        let logs = self.project_folder(&first_project(roots)).join("command-logs");
        let folder_name = format!("{:011x}-{}-{name}", self.host.now(), text.len());
        let folder = logs.join(&folder_name);
        let created = self.create_unflushed(&folder.join(name), [text]);
        created.map_err(|error| self.cannot_use(&folder, error))?;
        self.drop_old_logs(&logs, &folder_name);
        Ok(folder)
    }

    /// A log's folder is named `TIME-SIZE-NAME`, so one listing gives each one's age and size.
    fn drop_old_logs(&self, logs: &AbsolutePath, just_kept: &str) {
        let mut total = 0;
        for (age, name) in self.names_in(logs).iter().rev().enumerate() {
            let size = name.split('-').nth(1).and_then(|size| size.parse::<u64>().ok());
            total += size.unwrap_or(0);
            if name != just_kept && (age >= MOST_LOGS || total > MOST_LOG_BYTES) {
                _ = self.remove_all(&logs.join(name));
            }
        }
    }

    pub(super) async fn wait_for_lock(
        &self,
        guarded: &AbsolutePath,
        door: &dyn Ask<Wait>,
        patience_ms: u32,
    ) -> Option<Held> {
        let mut waiter = Waiter::new(door, patience_ms);
        loop {
            let held = self.try_lock_on(guarded);
            if held.is_some() || self.host.cancelled() || !waiter.pause().await {
                return held;
            }
        }
    }

    fn claim(self: &Rc<Self>, path: AbsolutePath) -> Option<RunFolder> {
        Some(RunFolder { store: self.clone(), _held: self.try_lock_on(&path)?, path })
    }

    fn try_lock_on(&self, guarded: &AbsolutePath) -> Option<Held> {
        let name = format!("cordon-{}", id_of(guarded.as_str()));
        self.try_lock_named(name, &self.lock_file_of(guarded)).ok()?
    }

    fn lock_file_of(&self, guarded: &AbsolutePath) -> AbsolutePath {
        self.home.join(&format!("locks/{}.command.lock", id_of(guarded.as_str())))
    }

    fn running(&self, project: &str) -> AbsolutePath {
        self.project_folder(project).join("running")
    }
}

impl RunFolder {
    /// Creates a file, with the folders above it, and gives its path.
    pub fn put(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let path = self.path.join(name);
        self.store.create_unflushed(&path, [bytes]).map_err(|error| self.unusable(error))?;
        Ok(path.as_str().to_owned())
    }

    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        read_unchecked(&*self.store.host, self.path.join(name).as_str(), MOST_FILE_BYTES).ok()
    }

    pub fn make_folder(&self, name: &str) -> Result<String> {
        let path = self.path.join(name);
        let make = || self.store.host.make_folder(path.as_str(), PRIVATE_FOLDER);
        self.store.in_folder(&path, make).map_err(|error| self.unusable(error))?;
        Ok(path.as_str().to_owned())
    }

    pub fn make_link(&self, name: &str, target: &str) -> Result<()> {
        let path = self.path.join(name);
        let make = || self.store.host.make_link(path.as_str(), target);
        self.store.in_folder(&path, make).map_err(|error| self.unusable(error))
    }

    /// The file whose time says how long the command ran.
    pub fn sign_of_life(&self) -> AbsolutePath {
        self.path.join(SIGN_OF_LIFE)
    }

    pub fn show_life(&self) {
        _ = self.store.overwrite(&self.sign_of_life(), b".");
    }

    /// Whether no other command of the project is under way, or waits for recovery.
    pub fn is_alone(&self) -> bool {
        self.store.names_in(&self.path.parent()).len() <= 1
    }

    /// What cannot be removed is tried again by a later call, which finds nothing to recover in it.
    pub fn remove(self) {
        let host = &self.store.host;
        let removed = || -> HostResult<()> {
            _ = host.remove_file(self.path.join(LEDGER).as_str());
            self.store.disk().anchor(self.path.parent().as_str())?.remove(self.path.name())?;
            _ = host.remove_file(self.store.lock_file_of(&self.path).as_str());
            host.remove_folder(self.path.parent().as_str())
        };
        _ = removed();
    }

    fn unusable(&self, error: HostError) -> Error {
        self.store.cannot_use(&self.path, error)
    }
}

fn first_project(roots: &Roots) -> String {
    roots.projects_or_none().swap_remove(0)
}
