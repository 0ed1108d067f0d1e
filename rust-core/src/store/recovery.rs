//! Ends a change that an error or a crash interrupted. The lock admits one change at a time, so there is one pending
//! record at most.

use super::journal::Journal;
use super::record::{Record, Step, Stored, Unreadable};
use super::replace::{Staged, copy_path};
use super::{Lock, Store, unusable};
use crate::error::{Code, Error, Result, quoted};
use crate::host::{HostError, HostResult, Kind, Platform, read_unchecked};
use crate::workspace::AbsolutePath;

pub const MAX_BYTES: usize = 2047 << 20;

/// What is at a step's path, against what the record says.
#[derive(PartialEq)]
enum Found {
    Old,
    New,
    /// The start of the new bytes over the old ones: a write in place that was cut short.
    Torn,
    /// Somebody has changed it since.
    Other,
}

impl Lock<'_> {
    /// Rolls back a change that was just committed, and drops it from the journal. Returns notices of files that it left.
    pub fn take_back(&self, root: &str, id: &str) -> Result<Vec<String>> {
        let (store, kept) = (self.store, self.store.folder_of(root).join(&format!("journal/{id}.change")));
        store.host.rename(kept.as_str(), store.pending_path().as_str()).map_err(cannot_recover)?;
        store.read_pending()?.map_or(Ok(vec![]), |(record, _)| store.roll_back(&record).map_err(cannot_recover))
    }
}

impl Store {
    /// Whether a change may have been interrupted. Taking the lock settles it.
    pub fn has_pending(&self) -> bool {
        matches!(self.host.stat(self.pending_path().as_str()), Ok(Some(_)))
    }

    pub(super) fn pending_path(&self) -> AbsolutePath {
        self.home.join("pending.change")
    }

    /// Keeps a change whose files were all written, and undoes any other. Returns notices of files that it left.
    pub(super) fn recover(&self) -> Result<Vec<String>> {
        let Some((record, size)) = self.read_pending()? else { return Ok(vec![]) };
        let is_done = |step| self.examine(&record, step).map(|found| found == Found::New);
        let all: HostResult<Vec<bool>> = record.header.steps.iter().map(is_done).collect();
        if all.map_err(cannot_recover)?.contains(&false) {
            let notices = self.roll_back(&record).map_err(cannot_recover)?;
            let event =
                crate::session::fields_of(&serde_json::json!({ "event": "rollback", "change_id": record.header.id }));
            _ = self.audit(&record.header.root).and_then(|audit| audit.append(event));
            return Ok(notices);
        }
        let journal = Journal::open(self, &record.header.root);
        journal.keep(&self.pending_path(), &record.header.id, size, u64::MAX).map_err(unusable)?;
        Ok(vec![])
    }

    pub(super) fn roll_back_pending(&self) -> Result<()> {
        let Some((record, _)) = self.read_pending()? else { return Ok(()) };
        self.roll_back(&record).map(drop).map_err(cannot_recover)
    }

    fn read_pending(&self) -> Result<Option<(Record, usize)>> {
        let path = self.pending_path();
        if self.host.stat(path.as_str()).map_err(unusable)?.is_none() {
            return Ok(None);
        }
        let bytes = read_unchecked(&*self.host, path.as_str(), MAX_BYTES).map_err(unusable)?;
        let size = bytes.len();
        match Record::parse(bytes) {
            Ok(record) => Ok(Some((record, size))),
            // No file is touched before the record is whole.
            Err(Unreadable::Damaged) => self.host.remove_file(path.as_str()).map(|()| None).map_err(unusable),
            Err(Unreadable::Newer) => Err(Code::Unavailable.because(
                "A newer release of Cordon was interrupted in a change. Ask the user to run that release once.",
            )),
        }
    }

    fn roll_back(&self, record: &Record) -> HostResult<Vec<String>> {
        let (host, mut notices) = (&*self.host, vec![]);
        for (index, step) in record.header.steps.iter().enumerate().rev() {
            let (Step::Put { path, .. } | Step::Type { path, .. } | Step::Move { to: path, .. }) = step;
            let path = self.stored_path(path)?;
            let copy = copy_path(&path, &record.header.id, index);
            if matches!(host.stat(copy.as_str()), Ok(Some(_))) {
                host.remove_file(copy.as_str())?;
            }
            match (step, self.examine(record, step)?) {
                (Step::Type { .. }, _) | (_, Found::Old) => {}
                (Step::Move { from, to }, Found::New) => host.rename(to, from)?,
                (_, Found::New | Found::Torn) if self.restore(&path, record.sides(step), copy.clone())? => {}
                _ => notices.push(format!(
                    "Change {} was interrupted, and {} has been changed since or cannot be put back, so it was left \
                     as it is. Its earlier bytes are kept in Cordon's state folder, under `interrupted`.",
                    record.header.id,
                    quoted(path.name())
                )),
            }
        }
        let (pending, kept) =
            (self.pending_path(), self.home.join(&format!("interrupted/{}.change", record.header.id)));
        match notices.is_empty() {
            true => host.remove_file(pending.as_str())?,
            false => self.in_folder(&kept, || host.rename(pending.as_str(), kept.as_str()))?,
        }
        Ok(notices)
    }

    /// Says whether the place was free for what had been there.
    fn restore(&self, path: &AbsolutePath, sides: Option<(Stored, Stored)>, copy: AbsolutePath) -> HostResult<bool> {
        let (host, Some((before, after))) = (&*self.host, sides) else { return Ok(false) };
        let Ok(now) = host.stat(path.as_str()) else { return Ok(false) };
        match (before, after) {
            // A folder that somebody has put a file in stays.
            (Stored::Absent, Stored::Folder { .. }) => _ = host.remove_folder(path.as_str()),
            (Stored::Absent, _) => host.remove_file(path.as_str())?,
            (_, Stored::Absent) if now.is_some() => return Ok(false),
            (Stored::File { bytes, mode }, _) => {
                Staged::new(host, path, now.as_ref(), &bytes, mode, copy)?.install(host, &|| Ok(()))?
            }
            (Stored::Link(target), _) => match host.make_link(path.as_str(), &target) {
                // On Windows a user may be able to delete a link and not to make one, and no later try would differ.
                Err(HostError::Denied) => return Ok(false),
                made => made?,
            },
            (Stored::Folder { mode }, _) => host.make_folder(path.as_str(), mode)?,
        }
        Ok(true)
    }

    fn examine(&self, record: &Record, step: &Step) -> HostResult<Found> {
        let (path, (before, after)) = match (step, record.sides(step)) {
            (Step::Put { path, .. }, Some(sides)) => (self.stored_path(path)?, sides),
            (Step::Move { from, to }, _) => {
                return Ok(match (self.is_spelled_so(from)?, self.is_spelled_so(to)?) {
                    (true, false) => Found::Old,
                    (false, true) => Found::New,
                    _ => Found::Other,
                });
            }
            _ => return Ok(Found::New),
        };
        // A link that has since been put in the way is not followed.
        if super::resolved(&*self.host, self.platform, path.parent()) != path.parent() {
            return Ok(Found::Other);
        }
        let now = match self.host.stat(path.as_str()) {
            Ok(None) | Err(HostError::NotAFolder | HostError::BadName) => Stored::Absent,
            Ok(Some(stat)) if stat.kind == Kind::File => {
                Stored::File { bytes: read_unchecked(&*self.host, path.as_str(), MAX_BYTES)?, mode: Some(stat.mode) }
            }
            Ok(Some(stat)) if stat.kind == Kind::Link => Stored::Link(self.host.read_link(path.as_str())?),
            Ok(Some(stat)) => Stored::Folder { mode: stat.mode },
            Err(error) => return Err(error),
        };
        let is_kind_of = |stored: &Stored| std::mem::discriminant(&now) == std::mem::discriminant(stored);
        Ok(match (&now, &before, &after) {
            (
                Stored::File { bytes, mode },
                Stored::File { bytes: old, mode: old_mode },
                Stored::File { bytes: new, mode: new_mode },
            ) => {
                let has_mode = |wanted| old_mode == new_mode || mode == wanted;
                match bytes {
                    _ if bytes == new && has_mode(new_mode) => Found::New,
                    _ if bytes == old && has_mode(old_mode) => Found::Old,
                    _ if is_torn(bytes, old, new) => Found::Torn,
                    _ => Found::Other,
                }
            }
            (_, Stored::File { .. }, Stored::File { .. }) => Found::Other,
            // What is of another kind belongs to the step that takes or leaves the same place.
            (_, Stored::Absent, made) if !is_kind_of(made) => Found::Old,
            (_, removed, Stored::Absent) if !is_kind_of(removed) => Found::New,
            (Stored::File { bytes, .. }, _, Stored::File { bytes: new, .. }) if bytes != new => Found::Other,
            (_, Stored::Absent, _) => Found::New,
            _ => Found::Old,
        })
    }

    /// Whether something has this very name, also where letter case makes no difference.
    fn is_spelled_so(&self, path: &str) -> HostResult<bool> {
        let path = self.stored_path(path)?;
        let is_listed = || {
            self.host.list(path.parent().as_str()).is_ok_and(|names| names.iter().any(|(name, _)| name == path.name()))
        };
        Ok(matches!(self.host.stat(path.as_str()), Ok(Some(_))) && (self.platform == Platform::Linux || is_listed()))
    }

    fn stored_path(&self, path: &str) -> HostResult<AbsolutePath> {
        AbsolutePath::parse(path, self.platform).ok_or(HostError::BadName)
    }
}

/// Whether each byte is the old or the new one, in a file no shorter than the shorter of the two. An interrupted
/// write in place leaves that, and so does an interrupted recovery from one.
fn is_torn(now: &[u8], old: &[u8], new: &[u8]) -> bool {
    let is_ours = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte);
    now.len() >= old.len().min(new.len()) && now.iter().enumerate().all(is_ours)
}

fn cannot_recover(error: HostError) -> Error {
    let next = "Cordon keeps its old bytes, and tries again before the next change. Tell the user";
    Code::Io.because(format!("An interrupted change could not be undone yet: {error}. {next}."))
}
