//! Ends the changes that a crash interrupted. A project's lock admits one change at a time, so it
//! has one pending record at most, which waits until that project is used again.

use super::journal::Journal;
use super::lock::{ChangeLock, Guarded};
use super::record::{Header, MOST_BYTES, Operation, Record, Unreadable};
use super::rollback::Progress;
use super::{Store, apply};
use crate::error::{Code, Error, Result, quoted};
use crate::host::{HostError, read_unchecked};
use crate::workspace::AbsolutePath;

pub(super) const PENDING_FILE: &str = "pending.change";
const MOST_NAMED: usize = 10;

/// An interrupted change that recovery could not keep.
pub struct Unfinished {
    /// Its id, if it was rolled back. One whose record is damaged cannot be.
    pub rolled_back: Option<String>,
    pub projects: Vec<String>,
    /// What could not be mended.
    pub notices: Vec<String>,
}

enum Pending {
    Absent,
    Damaged,
    Whole(Box<Record>),
}

/// One project's copy of a pending record.
pub(super) struct PendingCopy {
    pub project: String,
    pub path: AbsolutePath,
}

impl Store {
    /// Whether a change to one of the projects is under way, or was interrupted.
    pub fn has_pending(&self, projects: &[String]) -> bool {
        let has_own = |project: &String| self.host.exists(self.pending(project).path.as_str());
        projects.iter().any(has_own) || self.machine_pending_project(projects).is_some()
    }

    pub(super) fn pending(&self, project: &str) -> PendingCopy {
        let path = self.project_folder(project).join(PENDING_FILE);
        PendingCopy { project: project.to_owned(), path }
    }

    fn read_pending(&self, path: &AbsolutePath) -> Result<Pending> {
        let unusable = |error| self.cannot_use(path, error);
        if self.host.stat(path.as_str()).map_err(unusable)?.is_none() {
            return Ok(Pending::Absent);
        }
        let bytes = read_unchecked(&*self.host, path.as_str(), MOST_BYTES).map_err(unusable)?;
        match Record::parse(bytes) {
            Ok(record) => Ok(Pending::Whole(record.into())),
            Err(Unreadable::Damaged) => Ok(Pending::Damaged),
            Err(Unreadable::Newer) => {
                let message = format!(
                    "{} is an interrupted change of a newer release. \
                     Ask the user to run that release once.",
                    self.describe(path)
                );
                Err(Code::Unavailable.because(message).about_state(path.as_str()))
            }
        }
    }

    /// Nothing in a damaged record can be trusted enough to write it to a file, but a person can
    /// still get much out of it.
    fn set_aside(&self, PendingCopy { project, path }: &PendingCopy) -> Result<Unfinished> {
        let name = format!("interrupted/damaged-{:011x}.change", self.host.now());
        let kept_at = self.project_folder(project).join(&name);
        self.move_file(path, &kept_at).map_err(|error| self.cannot_use(&kept_at, error))?;
        let notice = format!(
            "A change was interrupted, and its record is damaged, so it was not rolled back and \
             may be half made. Check the files that `cordon audit list` names for that change, \
             and restore them from version control or from the record, which is kept at {}.",
            self.describe(&kept_at)
        );
        Ok(Unfinished { rolled_back: None, projects: vec![project.clone()], notices: vec![notice] })
    }

    /// Keeps a change whose files were all written, and undoes any other. `copies` are those that
    /// can be reached now. The rest come to the same end when their projects are next used.
    fn settle(&self, record: &Record, copies: &[PendingCopy]) -> Result<Option<Unfinished>> {
        let header = &record.header;
        let is_kept_by =
            |project: &String| self.host.exists(self.kept(project, &header.id).as_str());
        let is_kept_elsewhere = header.projects.iter().any(is_kept_by);
        let has_all_copies = copies.len() >= header.projects.len();
        let unrecovered = |error| self.cannot_recover(copies, error);
        if is_kept_elsewhere || has_all_copies && self.is_finished(record).map_err(unrecovered)? {
            // Its process may have died between the last write and the flush.
            apply::flush(&*self.host, &header.operations)
                .map_err(|(_, error)| unrecovered(error))?;
            for PendingCopy { project, path } in copies {
                Journal::open(self, project).keep(path, header, record.size(), u64::MAX)?;
            }
            return Ok(None);
        }
        Ok(Some(Unfinished {
            rolled_back: Some(header.id.clone()),
            projects: copies.iter().map(|copy| copy.project.clone()).collect(),
            notices: self.abandon(record, copies, Progress::Unknown)?,
        }))
    }

    /// Rolls back what lies in the copies' projects, and drops the copies. Gives a notice of any
    /// files that it left, whose earlier bytes stay in a copy under `interrupted`.
    fn abandon(
        &self,
        record: &Record,
        copies: &[PendingCopy],
        progress: Progress,
    ) -> Result<Vec<String>> {
        let id = &record.header.id;
        let unrecovered = |error| self.cannot_recover(copies, error);
        let in_reach = |operation: &Operation| {
            let holder = self.project_holding(&record.header, operation);
            holder.is_none_or(|project| copies.iter().any(|copy| copy.project == project))
        };
        let left = self.roll_back(record, progress, in_reach).map_err(unrecovered)?;
        let mut kept_at = self.home.clone();
        for PendingCopy { project, path } in copies {
            kept_at = self.project_folder(project).join(&format!("interrupted/{id}.change"));
            if !self.host.exists(path.as_str()) {
                continue;
            }
            if left.is_empty() {
                self.host.remove_file(path.as_str()).map_err(unrecovered)?;
            } else {
                self.move_file(path, &kept_at).map_err(unrecovered)?;
            }
        }
        if left.is_empty() {
            return Ok(vec![]);
        }
        Ok(vec![format!(
            "Change {id} was interrupted. Check {}: each has been changed since or cannot be put \
             back, and was left as it is. The earlier bytes are kept at {}.",
            named_in_projects(&left, copies),
            self.describe(&kept_at)
        )])
    }

    fn cannot_recover(&self, copies: &[PendingCopy], error: HostError) -> Error {
        let trouble = format!(
            "holds an interrupted change that could not be undone yet: {error}. Ask the user to \
             free some space, or to check the files' permissions. Cordon tries again at each call."
        );
        self.trouble_with(copies.first().map_or(&self.home, |copy| &copy.path), &trouble)
    }

    /// The innermost of a change's projects that holds an operation's path.
    fn project_holding<'a>(&self, header: &'a Header, operation: &Operation) -> Option<&'a str> {
        let path = AbsolutePath::parse(operation.path(), self.platform)?;
        path.ancestors().find_map(|folder| {
            header.projects.iter().map(String::as_str).find(|top| *top == folder.as_str())
        })
    }

    fn kept(&self, project: &str, id: &str) -> AbsolutePath {
        self.project_folder(project).join(&format!("journal/{id}.change"))
    }
}

impl ChangeLock {
    /// Afterwards no interrupted change is left in the locked projects.
    pub fn recover(&self) -> Result<Vec<Unfinished>> {
        let mut unfinished = vec![];
        unfinished.extend(self.recover_for_earlier_release()?);
        for project in &self.projects {
            unfinished.extend(self.recover_project(project)?);
        }
        Ok(unfinished)
    }

    /// Rolls back a change that was just committed, and drops it from the journals. Gives notices
    /// of the files that it left.
    pub fn take_back(&self, id: &str) -> Result<Vec<String>> {
        let store = &self.store;
        let copies = self.pending_copies();
        for PendingCopy { project, path } in &copies {
            let kept = store.kept(project, id);
            store.move_file(&kept, path).map_err(|error| store.cannot_use(&kept, error))?;
        }
        let Some(first) = copies.first() else { return Ok(vec![]) };
        match store.read_pending(&first.path)? {
            Pending::Absent => Ok(vec![]),
            Pending::Damaged => Ok(store.set_aside(first)?.notices),
            Pending::Whole(record) => {
                self.abandon(&record, Progress::Reached(record.header.operations.len()))
            }
        }
    }

    /// Rolls back the change that this lock's holder was making.
    pub(super) fn abandon(&self, record: &Record, progress: Progress) -> Result<Vec<String>> {
        self.store.abandon(record, &self.pending_copies(), progress)
    }

    fn pending_copies(&self) -> Vec<PendingCopy> {
        self.projects.iter().map(|top| self.store.pending(top)).collect()
    }

    /// The change's other projects are only tried, since one that is stuck or gone must not matter.
    fn recover_project(&self, project: &str) -> Result<Option<Unfinished>> {
        let store = &self.store;
        let own = store.pending(project);
        let record = match store.read_pending(&own.path)? {
            Pending::Absent => return Ok(None),
            Pending::Damaged => return store.set_aside(&own).map(Some),
            Pending::Whole(record) => record,
        };
        let mut copies = vec![own];
        let mut other_locks = vec![];
        for other in record.header.projects.iter().filter(|other| *other != project) {
            if !self.projects.contains(other) {
                let Ok(Some(lock)) = store.try_lock(other, Guarded::Changes) else { continue };
                other_locks.push(lock);
            }
            let copy = store.pending(other);
            let is_same =
                store.header(&copy.path).is_ok_and(|header| header.id == record.header.id);
            if is_same && store.host.exists(other) {
                copies.push(copy);
            }
        }
        store.settle(&record, &copies)
    }

    /// While that release holds its lock, its change is not interrupted but under way.
    fn recover_for_earlier_release(&self) -> Result<Option<Unfinished>> {
        let store = &self.store;
        if store.machine_pending_project(&self.projects).is_none() {
            return Ok(None);
        }
        let Some(_lock) = store.try_machine_lock() else { return Ok(None) };
        // It may have finished that change and died in another, before the lock was taken.
        let Some(project) = store.machine_pending_project(&self.projects) else { return Ok(None) };
        let copy = PendingCopy { project, path: store.machine_pending_path() };
        match store.read_pending(&copy.path)? {
            Pending::Absent => Ok(None),
            Pending::Damaged => store.set_aside(&copy).map(Some),
            Pending::Whole(record) => store.settle(&record, &[copy]),
        }
    }
}

/// The first few paths, each from the top of its project.
fn named_in_projects(paths: &[AbsolutePath], copies: &[PendingCopy]) -> String {
    let named = |path: &AbsolutePath| {
        let below = |copy: &PendingCopy| path.as_str().strip_prefix(&format!("{}/", copy.project));
        quoted(copies.iter().find_map(below).unwrap_or(path.name()))
    };
    let names = paths.iter().take(MOST_NAMED).map(named).collect::<Vec<_>>().join(", ");
    match paths.len().saturating_sub(MOST_NAMED) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
