//! The locks between processes. A project has two: one for the length of a change, and one for the
//! moment in which its log or a small state file is written. So a long change holds up no read.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Store, id_of, timestamp};
use crate::error::{Code, Error, Result, on_one_line, quoted};
use crate::host::{Host, read_unchecked};
use crate::question::{Ask, Question};
use crate::workspace::AbsolutePath;

const CHANGE_PATIENCE_MS: u32 = 30_000;
const BRIEF_PATIENCE_MS: u32 = 500;
const RECORDS_PATIENCE_MS: u32 = 10_000;
const LONGEST_PAUSE_MS: u32 = 25;
const HOLDER_BYTES: usize = 256;

/// Let this much time pass. Other calls are served meanwhile.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Wait {
    pub milliseconds: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Waited {}

impl Question for Wait {
    type Answer = Waited;
}

/// Proof that no other call changes these projects' files or journals.
pub struct ChangeLock {
    pub(super) store: Rc<Store>,
    pub projects: Vec<String>,
    _held: Vec<Held>,
}

/// Proof that no other call writes these projects' logs or their roots' state files.
pub struct RecordsLock<'a> {
    pub(super) store: &'a Store,
    pub(super) projects: &'a [String],
    _held: Vec<Held>,
}

/// One of the system's locks. It is freed when this is dropped, or when the process dies.
pub(super) struct Held {
    host: Rc<dyn Host>,
    name: String,
}

/// How long a call waits for the lock on changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// For a call that can go on without it.
    Brief,
    UntilCancelled,
    /// For what has to be done even if the call is cancelled.
    Regardless,
}

/// Counts the time that a call has spent waiting. It reads no clock, which may be set back.
pub(super) struct Waiter<'a> {
    door: &'a dyn Ask<Wait>,
    patience_ms: u32,
    waited_ms: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guarded {
    Changes,
    Records,
}

/// The last to have taken a lock.
#[derive(Serialize, Deserialize)]
struct Holder {
    process: String,
    /// Milliseconds since 1970.
    since: u64,
}

impl Store {
    /// Before a change is made under it, the lock has to `recover`.
    pub async fn lock_changes(
        self: &Rc<Self>,
        projects: &[String],
        door: &dyn Ask<Wait>,
        patience: Patience,
    ) -> Result<ChangeLock> {
        let patience_ms = match patience {
            Patience::Brief => BRIEF_PATIENCE_MS,
            Patience::UntilCancelled | Patience::Regardless => CHANGE_PATIENCE_MS,
        };
        let mut waiter = Waiter::new(door, patience_ms);
        loop {
            let busy = match self.try_lock_all(projects, Guarded::Changes)? {
                Ok(held) => {
                    let projects = projects.to_vec();
                    return Ok(ChangeLock { store: self.clone(), projects, _held: held });
                }
                Err(busy) => busy,
            };
            if patience != Patience::Regardless && self.host.cancelled() {
                return Err(Error::cancelled());
            }
            if !waiter.pause().await {
                return Err(self.still_held(busy, Guarded::Changes));
            }
        }
    }

    /// It is waited for even by a cancelled call, which still has to be logged. Its holder waits
    /// for no other lock of a project, so it can be taken under a [`ChangeLock`].
    pub async fn lock_records<'a>(
        &'a self,
        projects: &'a [String],
        door: &dyn Ask<Wait>,
    ) -> Result<RecordsLock<'a>> {
        let mut waiter = Waiter::new(door, RECORDS_PATIENCE_MS);
        loop {
            match self.try_lock_all(projects, Guarded::Records)? {
                Ok(held) => return Ok(RecordsLock { store: self, projects, _held: held }),
                Err(_) if waiter.pause().await => {}
                Err(busy) => return Err(self.still_held(busy, Guarded::Records)),
            }
        }
    }

    pub fn try_lock_records<'a>(&'a self, projects: &'a [String]) -> Option<RecordsLock<'a>> {
        let held = self.try_lock_all(projects, Guarded::Records).ok()?.ok()?;
        Some(RecordsLock { store: self, projects, _held: held })
    }

    /// Takes the locks in the order given, or else none and names the project that is busy. So a
    /// call that waits for a stuck project holds up no other.
    fn try_lock_all<'p>(
        &self,
        projects: &'p [String],
        guarded: Guarded,
    ) -> Result<Result<Vec<Held>, &'p str>> {
        let mut held = vec![];
        for project in projects {
            match self.try_lock(project, guarded)? {
                Some(lock) => held.push(lock),
                None => return Ok(Err(project)),
            }
        }
        Ok(Ok(held))
    }

    /// The name follows from paths alone, so it stays the same if the state folder is deleted.
    pub(super) fn try_lock(&self, project: &str, guarded: Guarded) -> Result<Option<Held>> {
        let path = self.lock_path(project, guarded, "lock");
        let name = format!("cordon-{}", id_of(path.as_str()));
        let Some(held) = self.try_lock_named(name, &path)? else { return Ok(None) };
        let holder = Holder { process: self.process.clone(), since: self.host.now() };
        let text = format!("{:HOLDER_BYTES$}", serde_json::json!(holder).to_string());
        // The note only serves a message, so a full disk does not keep the lock from being taken.
        _ = self.overwrite(&self.lock_path(project, guarded, "holder"), text.as_bytes());
        Ok(Some(held))
    }

    pub(super) fn try_lock_named(&self, name: String, path: &AbsolutePath) -> Result<Option<Held>> {
        let tried = self.in_folder(path, || self.host.try_lock(&name, path.as_str()));
        let is_taken = tried.map_err(|error| self.cannot_use(path, error))?;
        Ok(is_taken.then(|| Held { host: self.host.clone(), name }))
    }

    fn lock_path(&self, project: &str, guarded: Guarded, extension: &str) -> AbsolutePath {
        let what = match guarded {
            Guarded::Changes => "changes",
            Guarded::Records => "records",
        };
        self.home.join(&format!("locks/{}.{what}.{extension}", id_of(project)))
    }

    fn still_held(&self, project: &str, guarded: Guarded) -> Error {
        let path = self.lock_path(project, guarded, "holder");
        let note = read_unchecked(&*self.host, path.as_str(), 4 * HOLDER_BYTES).unwrap_or_default();
        let holder = match serde_json::from_slice(&note) {
            Ok(Holder { process, since }) => {
                format!("{} since {}", on_one_line(&process), timestamp(since))
            }
            Err(_) => "another Cordon process".to_owned(),
        };
        let name = project.rsplit('/').next().unwrap_or_default();
        Code::Timeout.because(format!(
            "The project {} is locked by {holder}. If that process is stuck, ask the user to end it.",
            quoted(name)
        ))
    }
}

impl<'a> Waiter<'a> {
    pub fn new(door: &'a dyn Ask<Wait>, patience_ms: u32) -> Self {
        Self { door, patience_ms, waited_ms: 0 }
    }

    /// Waits a little, and longer each time. Says whether there was any patience left.
    pub async fn pause(&mut self) -> bool {
        if self.waited_ms >= self.patience_ms {
            return false;
        }
        let milliseconds = (self.waited_ms / 16).clamp(1, LONGEST_PAUSE_MS);
        self.waited_ms += milliseconds;
        self.door.ask(Wait { milliseconds }).await.is_ok()
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.host.unlock(&self.name);
    }
}
