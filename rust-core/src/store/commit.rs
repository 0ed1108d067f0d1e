//! Makes a change set real, all or nothing. The old bytes are flushed to Cordon's folder before any
//! file is touched, and the files are flushed before the record moves into the journal.

use super::apply::{self, Halt};
use super::checked_write::Setback;
use super::journal::Journal;
use super::lock::ChangeLock;
use super::order::{self, Source};
use super::record::{Author, Body, Header, Record, VERSION};
use super::rollback::Progress;
use crate::change::{ChangeSet, ChangedFile, FileChange, Hashes, Side};
use crate::error::{Code, Error, Result, quoted};
use crate::host::{Host, HostError, HostResult};
use crate::workspace::{AbsolutePath, CheckedPath, Workspace};

const WRITE_BITS: u32 = 0o222;

/// A change that has its id, and has not touched anything yet.
pub struct Commit<'a> {
    lock: &'a ChangeLock,
    journals: Vec<Journal<'a>>,
    pub id: String,
}

pub enum Written {
    /// With the hashes of each entry of the change set.
    All(Vec<Hashes>),
    /// Another program changed a file meanwhile, so the others were rolled back.
    Nothing,
}

/// Why a change has to be rolled back.
struct Stopped {
    reached: usize,
    error: Error,
}

/// Checks each file that is to be written in place, whether or not it is renamed first.
pub fn check_writable(host: &dyn Host, workspace: &Workspace, changes: &ChangeSet) -> Result<()> {
    let renamed = changes.renamed_after_reading(workspace);
    for file in &changes.files {
        let written = match renamed.get(file.path.real()) {
            Some(origin) if file.differs_from(origin) => &origin.path,
            None if file.before.bytes().is_some() && file.after.bytes().is_some() => &file.path,
            _ => continue,
        };
        let writable = match written.stat() {
            // The system lets an administrator write a file that its owner has made read-only.
            Some(stat) if stat.mode & WRITE_BITS == 0 => Err(HostError::Denied),
            Some(_) => host.check_writable(written.real().as_str()),
            None => Ok(()),
        };
        writable.map_err(|error| cannot_change(written, error))?;
    }
    Ok(())
}

impl ChangeLock {
    /// The id comes first, so that the change can be logged before it is made.
    pub fn begin(&self) -> Commit<'_> {
        let open = |project: &String| Journal::open(&self.store, project);
        let mut journals: Vec<Journal> = self.projects.iter().map(open).collect();
        let id = Journal::next_id(&self.store, &mut journals);
        Commit { lock: self, journals, id }
    }
}

impl Commit<'_> {
    /// The change set has been refreshed under the lock.
    pub fn write(
        self,
        workspace: &Workspace,
        changes: &ChangeSet,
        tool: &str,
        author: Author,
    ) -> Result<Written> {
        let hashes: Vec<Hashes> = changes.files.iter().map(FileChange::hashes).collect();
        let mut body = Body::default();
        let planned = order::in_order(changes, &hashes, workspace, &mut body);
        let (operations, sources): (Vec<_>, Vec<_>) =
            planned.into_iter().map(|planned| (planned.operation, planned.source)).unzip();
        let header = Header {
            version: VERSION,
            id: self.id.clone(),
            time: self.lock.store.host.now(),
            tool: tool.to_owned(),
            root: changes.first_root(workspace).to_owned(),
            projects: self.lock.projects.clone(),
            undoes: changes.undoes.clone(),
            files: changes.summary(),
            absolute_files: absolute_summary(workspace, changes),
            author: Some(author),
            operations,
        };
        let line = header.line();
        body.parts.insert(0, line.as_bytes());

        let lock = self.lock;
        let journal_limit = workspace.settings().journal_bytes;
        match self.record_and_apply(&header, &sources, &body, journal_limit) {
            Ok(()) => Ok(Written::All(hashes)),
            Err(stopped) => give_up(lock, &body, stopped),
        }
    }

    /// Journals a change that is on disk already. Its record is never pending, so nothing rolls it back.
    pub(super) fn keep_as_made(
        self,
        header: &Header,
        body: Body,
        journal_limit: u64,
    ) -> Result<()> {
        let line = header.line();
        let parts = [&[line.as_bytes()], &body.parts[..]].concat();
        let size = parts.iter().map(|part| part.len()).sum();
        let store = &self.lock.store;
        for (journal, project) in self.journals.into_iter().zip(&header.projects) {
            let path = store.project_folder(project).join("made.change");
            store.put_file(&path, &parts).map_err(|error| store.cannot_record(&path, error))?;
            journal.keep(&path, header, size, journal_limit)?;
        }
        Ok(())
    }

    /// Each project gets a whole copy of the record, so none depends on another being there.
    fn record_and_apply(
        self,
        header: &Header,
        sources: &[Source],
        body: &Body,
        journal_limit: u64,
    ) -> Result<(), Stopped> {
        let store = &self.lock.store;
        let paths: Vec<_> = header.projects.iter().map(|top| store.pending(top).path).collect();
        for path in &paths {
            let unrecorded =
                |error| Stopped { reached: 0, error: store.cannot_record(path, error) };
            self.write_record(path, body).map_err(unrecorded)?;
        }
        apply::apply(&*store.host, header, sources).map_err(|halt| stopped_by(halt, sources))?;
        let size = body.parts.iter().map(|part| part.len()).sum();
        for (index, (journal, path)) in self.journals.into_iter().zip(&paths).enumerate() {
            let kept = journal.keep(path, header, size, journal_limit);
            // Once one journal has it, the change stands, and recovery moves the other copies.
            if index == 0
                && let Err(error) = kept
            {
                return Err(Stopped { reached: sources.len(), error });
            }
        }
        Ok(())
    }

    /// The record gets its name only once it is whole, so a damaged one is never taken for one that
    /// a crash cut short before any file was touched.
    fn write_record(&self, path: &AbsolutePath, body: &Body) -> HostResult<()> {
        let store = &self.lock.store;
        let draft = path.parent().join("pending.draft");
        if store.host.exists(draft.as_str()) {
            store.host.remove_file(draft.as_str())?;
        }
        store.put_through(&draft, path, &body.parts)?;
        store.host.flush_folder(path.parent().as_str())
    }
}

fn stopped_by(Halt { index, reached, setback }: Halt, sources: &[Source]) -> Stopped {
    let file = sources[index].file;
    let path = &file.path;
    let error = match setback {
        Setback::Failed(HostError::Busy) => cannot_change(file.origin(), HostError::Busy),
        Setback::Failed(error) => cannot_change(path, error),
        Setback::Outdated | Setback::Overtaken => Code::Stale
            .because(format!("Another program changed {} meanwhile.", quoted(path.shown())))
            .about(path.shown()),
    };
    Stopped { reached, error }
}

/// Rolls back from the record in memory, since the stored one may be what has failed.
fn give_up(lock: &ChangeLock, body: &Body, Stopped { reached, error }: Stopped) -> Result<Written> {
    let Ok(record) = Record::parse(body.parts.concat()) else { return Err(error) };
    let notices = lock.abandon(&record, Progress::Reached(reached))?;
    if !notices.is_empty() {
        return Err(error.code().because(format!("{error} {}", notices.join(" "))));
    }
    if error.code() == Code::Stale { Ok(Written::Nothing) } else { Err(error) }
}

fn absolute_summary(workspace: &Workspace, changes: &ChangeSet) -> Vec<ChangedFile> {
    let absolute = |path: &CheckedPath| workspace.spell(path.requested()).as_str().into();
    let summary = |(file, _): (&FileChange, &Side)| ChangedFile {
        file_path: absolute(&file.path),
        from: file.moved_from.as_ref().map(absolute),
        ..file.summary()
    };
    changes.as_seen().into_iter().map(summary).collect()
}

fn cannot_change(path: &CheckedPath, error: HostError) -> Error {
    Error::from_host(error, &format!("change {}", quoted(path.shown())))
}
