//! Reads the journals of a workspace's projects as one list, the newest change first.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::record::{Header, MOST_BYTES, Record, Unreadable};
use super::{Store, observed};
use crate::change::ChangedFile;
use crate::error::{Code, Error};
use crate::host::{HostError, OpenFile, Purpose, read_unchecked};
use crate::workspace::{AbsolutePath, Roots, Workspace};

pub struct Listed {
    pub header: Header,
    /// Whether a later change took it back, and has not been taken back itself.
    pub is_undone: bool,
    /// Whether its file ends before the bytes that its header points to.
    is_cut_short: bool,
    /// A change that touched several projects has a copy in the journal of each.
    copies: Vec<AbsolutePath>,
}

/// A record of which no copy can be read, or a whole journal that cannot be listed.
pub struct BadRecord {
    /// A journal's sorts after every record's, since it may hold the newest.
    pub id: String,
    error: Error,
}

const JOURNAL_ID_START: char = '~';

/// A record's first line, and the length of what follows.
struct Opening {
    header: Header,
    body_length: u64,
}

impl Store {
    /// Records are read as they are reached.
    pub fn history(
        &self,
        roots: &Roots,
    ) -> impl Iterator<Item = Result<Listed, BadRecord>> + use<'_> {
        let mut copies_by_id: BTreeMap<String, Vec<AbsolutePath>> = BTreeMap::new();
        let mut unlisted = BTreeMap::new();
        for folder in self.record_folders(roots) {
            let journal = folder.path.join("journal");
            let entries = match self.host.list(journal.as_str()) {
                Ok(entries) => entries,
                Err(HostError::NotFound) => continue,
                Err(error) => {
                    let error = self.cannot_use(&journal, error);
                    unlisted.insert(format!("{JOURNAL_ID_START}{error}"), error);
                    continue;
                }
            };
            for (name, _) in entries {
                if let Some(id) = name.strip_suffix(".change") {
                    copies_by_id.entry(id.to_owned()).or_default().push(journal.join(&name));
                }
            }
        }
        let mut undone = HashSet::new();
        let records = copies_by_id.into_iter().rev().map(move |(id, copies)| {
            let Opening { header, body_length } =
                read_any(&id, &copies, |path| self.opening(path))?;
            let is_undone = undone.contains(&header.id);
            if !is_undone {
                undone.extend(header.undoes.iter().cloned());
            }
            let is_cut_short = body_length < header.body_length() as u64;
            Ok(Listed { header, is_undone, is_cut_short, copies })
        });
        unlisted.into_iter().map(|(id, error)| Err(BadRecord { id, error })).chain(records)
    }

    /// Says what is wrong with a record, as far as that shows without reading every one whole.
    pub fn damage_to(&self, listed: &Listed) -> Option<BadRecord> {
        if listed.is_cut_short { self.record(listed).err() } else { None }
    }

    pub fn record(&self, listed: &Listed) -> Result<Record, BadRecord> {
        read_any(&listed.header.id, &listed.copies, |path| {
            let bytes = read_unchecked(&*self.host, path.as_str(), MOST_BYTES);
            Record::parse(bytes.map_err(|_| Unreadable::Damaged)?)
        })
    }

    /// Every folder that can hold a journal or a log of these roots: their projects', their own
    /// from before a `git init` above them, and those of release 0.1.0.
    pub(super) fn record_folders(&self, roots: &Roots) -> Vec<RecordFolder> {
        let projects = roots.projects_or_none();
        let mut owners: BTreeSet<_> =
            projects.iter().flat_map(|top| self.known_roots(top)).collect();
        owners.extend(roots.real_paths().into_iter().map(str::to_owned));
        let mut folders = vec![];
        for owner in owners {
            folders.push(RecordFolder { path: self.root_folder(&owner), owner: owner.clone() });
            folders.push(RecordFolder { path: self.project_folder(&owner), owner });
        }
        folders
    }

    /// Reads no more than a record's first line.
    pub(super) fn header(&self, path: &AbsolutePath) -> Result<Header, Unreadable> {
        Ok(self.opening(path)?.header)
    }

    fn opening(&self, path: &AbsolutePath) -> Result<Opening, Unreadable> {
        let file = OpenFile::new(&*self.host, path.as_str(), Purpose::Read);
        let file = file.map_err(|_| Unreadable::Damaged)?;
        let size = self.host.stat_open(file.handle).map_err(|_| Unreadable::Damaged)?.size;
        let mut line = vec![];
        let mut chunk = [0; 8192];
        while let Ok(count @ 1..) = self.host.read(file.handle, &mut chunk) {
            let end = memchr::memchr(b'\n', &chunk[..count]);
            line.extend_from_slice(&chunk[..end.unwrap_or(count)]);
            if end.is_some() {
                let body_length = size.saturating_sub(line.len() as u64 + 1);
                return Ok(Opening { header: Header::parse(&line)?, body_length });
            }
        }
        Err(Unreadable::Damaged)
    }
}

/// Gives the first of a record's copies that can be read. There is at least one.
fn read_any<T>(
    id: &str,
    copies: &[AbsolutePath],
    read: impl Fn(&AbsolutePath) -> Result<T, Unreadable>,
) -> Result<T, BadRecord> {
    read(&copies[0]).or_else(|problem| {
        let other = copies[1..].iter().find_map(|path| read(path).ok());
        other.ok_or_else(|| BadRecord::new(id, &copies[0], problem))
    })
}

impl BadRecord {
    fn new(id: &str, path: &AbsolutePath, problem: Unreadable) -> Self {
        let cure = match problem {
            Unreadable::Damaged => {
                "The user can restore its file, or delete it to leave that change as it is"
            }
            Unreadable::Newer => "The user can undo it with that release of Cordon",
        };
        let message = format!("The journal's record `{id}.change` {problem}. {cure}.");
        Self { id: id.to_owned(), error: Code::Io.because(message).about_state(path.as_str()) }
    }

    pub fn is_whole_journal(&self) -> bool {
        self.id.starts_with(JOURNAL_ID_START)
    }

    /// Only the user is told where the file is.
    pub fn error(&self) -> Error {
        self.error.clone()
    }

    pub fn refusal(&self) -> Error {
        if self.is_whole_journal() {
            self.error()
        } else {
            self.error().within("Nothing was undone")
        }
    }
}

/// A folder of the store, and the path that it is named after.
pub(super) struct RecordFolder {
    pub path: AbsolutePath,
    pub owner: String,
}

impl Listed {
    /// Whether it is neither undone nor an undo. What the patrol took away only comes back when its
    /// own id is named.
    pub fn stands(&self) -> bool {
        self.header.tool != observed::PATROL && !self.is_undone && self.header.undoes.is_empty()
    }

    /// The files as this workspace spells them, whichever folder the change was made from.
    pub fn files(&self, workspace: &Workspace) -> Vec<ChangedFile> {
        if self.header.absolute_files.is_empty() {
            return self.header.files.clone();
        }
        let respelled = |file: &ChangedFile| ChangedFile {
            file_path: workspace.show_absolute(&file.file_path).into(),
            action: file.action,
            from: file.from.as_ref().map(|from| workspace.show_absolute(from).into()),
        };
        self.header.absolute_files.iter().map(respelled).collect()
    }
}
