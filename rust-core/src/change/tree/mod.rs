//! The workspace as it would be after the steps planned so far. A tool that takes many steps, some
//! on the same file, takes them here, and gets their net effect as one change set.

mod finish;
mod folders;
mod removal;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use super::{FileChange, Side};
use crate::error::{Code, Result, quoted};
use crate::host::{Kind, Owner, Stat};
use crate::text::kind::{self, FileType};
use crate::workspace::{
    AbsolutePath, CheckedPath, Intent, MOST_KEPT_BYTES, ResolveOptions, Workspace,
    too_large_to_keep,
};

/// How many files of the largest size one change may load.
const MOST_LARGEST_FILES: usize = 16;

pub struct Tree<'a> {
    workspace: &'a Workspace,
    intent: Intent,
    entries: BTreeMap<AbsolutePath, FileChange>,
    /// The folders that one rename will take, from where each is on disk to where it goes.
    whole_folders: BTreeMap<AbsolutePath, CheckedPath>,
    /// How many more bytes may be loaded to be changed, if there is a limit.
    bytes_left: Option<usize>,
    /// How many more may be loaded only for the journal to keep.
    kept_bytes_left: u64,
}

/// What was taken from one place, to be put in another.
pub struct Taken {
    pub side: Side,
    pub mode: Option<u32>,
    pub owner: Option<Owner>,
    origin: Option<CheckedPath>,
}

impl From<Side> for Taken {
    fn from(side: Side) -> Self {
        Self { side, mode: None, owner: None, origin: None }
    }
}

impl<'a> Tree<'a> {
    pub fn new(workspace: &'a Workspace, intent: Intent) -> Self {
        let most_bytes = workspace.settings().max_file_bytes.saturating_mul(MOST_LARGEST_FILES);
        Self { bytes_left: Some(most_bytes), ..Self::unlimited(workspace, intent) }
    }

    /// A tree that loads any number of files, for an undo: whatever was done can be taken back.
    pub fn unlimited(workspace: &'a Workspace, intent: Intent) -> Self {
        Self {
            workspace,
            intent,
            entries: BTreeMap::new(),
            whole_folders: BTreeMap::new(),
            bytes_left: None,
            kept_bytes_left: MOST_KEPT_BYTES as u64,
        }
    }

    /// A path may lead through the place of a file that the steps so far have removed.
    pub fn resolve(&self, sent: &str, keeps_link: bool) -> Result<CheckedPath> {
        let resolve = |gone| {
            let options = ResolveOptions { keeps_link, gone, ..ResolveOptions::default() };
            self.workspace.resolve_as(sent, self.intent, options)
        };
        match resolve(vec![]) {
            Err(error) if error.code() == Code::NotADirectory => resolve(self.removed_files()),
            resolved => resolved,
        }
    }

    /// Resolves a path that held no link when it was recorded. It is not led astray by a link that
    /// the steps so far have removed.
    pub fn resolve_real(&self, real: &AbsolutePath) -> Result<CheckedPath> {
        self.resolve_real_as(real, ResolveOptions::default())
    }

    pub fn resolve_real_as(
        &self,
        real: &AbsolutePath,
        options: ResolveOptions,
    ) -> Result<CheckedPath> {
        let is_gone = |above: &AbsolutePath| self.entries.get(above).is_some_and(is_removed_file);
        let gone = real.ancestors().skip(1).filter(is_gone).collect();
        let options = ResolveOptions { keeps_link: true, gone, ..options };
        self.workspace.resolve_as(real.as_str(), self.intent, options)
    }

    /// The entry for a path, with what is there now as its `after`. A file has been read.
    pub fn open(&mut self, path: &CheckedPath) -> Result<&mut FileChange> {
        self.open_with(path, Self::read)
    }

    fn open_with(
        &mut self,
        path: &CheckedPath,
        read: fn(&mut Self, &CheckedPath) -> Result<Side>,
    ) -> Result<&mut FileChange> {
        self.touch(path)?;
        self.split(path)?;
        if let Side::Unread(origin) = &self.touch(path)?.after {
            let origin = origin.clone();
            let side = read(self, &origin)?;
            self.touch(&origin)?.before = side.clone();
            self.touch(path)?.after = side;
        }
        self.touch(path)
    }

    /// The entry of a file that has been deleted, with what was there read as its `before`.
    pub fn reopen(&mut self, path: &CheckedPath) -> Result<&mut FileChange> {
        if matches!(self.touch(path)?.before, Side::Unread(_)) {
            self.touch(path)?.before = self.read_to_keep(path)?;
        }
        self.touch(path)
    }

    /// The entry for the file on disk, also where a document with unsaved typing lies over it.
    pub fn open_on_disk(&mut self, path: &CheckedPath) -> Result<&mut FileChange> {
        if !self.workspace.is_unsaved(path.real()) {
            return self.open(path);
        }
        let on_disk = match self.open(path)?.on_disk.take() {
            Some(opened) => opened,
            None => {
                let side = match self.workspace.load_from_disk(path)? {
                    Some(bytes) => self.side_of(path, bytes)?,
                    None => Side::Absent,
                };
                FileChange::new(path.clone(), side.clone(), side).into()
            }
        };
        Ok(self.touch(path)?.on_disk.insert(on_disk))
    }

    pub fn exists(&mut self, path: &CheckedPath) -> Result<bool> {
        Ok(!self.touch(path)?.after.is_absent())
    }

    /// Describes the entry on disk that the steps so far have left at a path.
    pub fn stat(&mut self, path: &CheckedPath) -> Result<Option<Stat>> {
        Ok(self.touch(path)?.origin().stat().copied())
    }

    pub fn take(&mut self, path: &CheckedPath) -> Result<Taken> {
        let entry = self.touch(path)?;
        // A folder that has taken a file's place does not get that file's mode.
        let is_new_folder = matches!(entry.after, Side::Folder) && !entry.path.is_folder();
        let stat = if is_new_folder { None } else { entry.origin().stat() };
        let mode_on_disk = stat.map(|stat| stat.mode);
        let owner_on_disk = stat.map(|stat| stat.owner);
        let own = (!entry.before.is_absent()).then(|| entry.path.clone());
        Ok(Taken {
            side: std::mem::replace(&mut entry.after, Side::Absent),
            mode: entry.mode.take().or(mode_on_disk),
            owner: entry.owner.take().or(owner_on_disk),
            origin: entry.moved_from.take().or(own),
        })
    }

    /// Fails if something is at the path already.
    pub fn put(&mut self, path: &CheckedPath, taken: Taken) -> Result<()> {
        self.split_around(path.real())?;
        self.make_folders_above(path)?;
        let is_folder = matches!(taken.side, Side::Folder);
        if self.exists(path)? || self.holds_planned(path) && !is_folder {
            return Err(Code::AlreadyExists.because(format!(
                "{} exists, and is never overwritten this way. Change it, or delete it first.",
                quoted(path.shown())
            )));
        }
        let entry = self.touch(path)?;
        entry.is_sent_whole = taken.origin.is_none();
        entry.after = taken.side;
        entry.mode = taken.mode;
        entry.owner = taken.owner;
        entry.moved_from = taken.origin.filter(|origin| origin.real() != path.real());
        Ok(())
    }

    /// Gives a file's bytes as text where they can be shown, and otherwise as binary.
    pub fn side_of(&self, path: &CheckedPath, bytes: Vec<u8>) -> Result<Side> {
        let encoding = self.workspace.charset(path.place().root, None)?.encoding;
        let bytes = Rc::new(bytes);
        let is_large = bytes.len() > self.workspace.settings().max_file_bytes;
        if is_large || kind::of(path.real().as_str(), &bytes, encoding).0 != FileType::Text {
            return Ok(Side::Binary(bytes));
        }
        let view = self.workspace.view(path.real().as_str(), bytes.clone(), encoding);
        Ok(view.map_or(Side::Binary(bytes), Side::from))
    }

    fn removed_files(&self) -> Vec<AbsolutePath> {
        let removed = self.entries.values().filter(|entry| is_removed_file(entry));
        removed.map(|entry| entry.path.real().clone()).collect()
    }

    /// The entry for a path, which is made on first use. No file is read for it.
    fn touch(&mut self, path: &CheckedPath) -> Result<&mut FileChange> {
        self.split_around(&path.real().parent())?;
        let vacant = match self.entries.entry(path.real().clone()) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let side = match path.stat().map(|stat| stat.kind) {
            None if !self.workspace.is_unsaved(path.real()) => Side::Absent,
            Some(Kind::Folder) => Side::Folder,
            Some(Kind::Link) => Side::Link(self.workspace.link_target(path)?),
            _ => Side::Unread(path.clone().into()),
        };
        Ok(vacant.insert(FileChange::new(path.clone(), side.clone(), side)))
    }

    /// Reads a file that is to be changed. An undo may have to take a large one away.
    fn read(&mut self, path: &CheckedPath) -> Result<Side> {
        let Some(left) = self.bytes_left else { return self.read_to_keep(path) };
        let bytes = self.workspace.load(path)?.ok_or_else(|| self.workspace.not_found(path))?;
        if bytes.len() > left {
            return Err(Code::TooLarge.because(format!(
                "The files of one change may come to {MOST_LARGEST_FILES} times \
                 limits.maxFileBytes. Change fewer at a time."
            )));
        }
        self.bytes_left = Some(left - bytes.len());
        self.side_of(path, bytes)
    }

    /// Reads a file that is only taken away, and so may be a large one.
    fn read_to_keep(&mut self, path: &CheckedPath) -> Result<Side> {
        let workspace = self.workspace;
        if self.bytes_left.is_some() {
            let left = self.kept_bytes_left.checked_sub(path.stat().map_or(0, |stat| stat.size));
            self.kept_bytes_left = left.ok_or_else(|| too_large_to_keep(path.shown()))?;
        }
        let bytes = if workspace.is_large(path) {
            workspace.load_large(path)
        } else {
            workspace.load(path)
        };
        self.side_of(path, bytes?.ok_or_else(|| workspace.not_found(path))?)
    }
}

/// A link counts as a file.
fn is_removed_file(entry: &FileChange) -> bool {
    matches!(entry.after, Side::Absent | Side::Folder) && !entry.path.is_folder()
}
