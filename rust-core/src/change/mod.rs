//! What a changing tool returns. Approval, journal, writing and diff are written once, for change
//! sets.

mod describe;
mod diffs;
pub mod masks;
mod part;
mod rebase;
mod refresh;
mod sealed;
pub mod tree;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use describe::{Action, ChangedFile, in_brief};
pub use diffs::{FileDiff, Wording};
pub use part::{LeftOut, Unticked};
pub use sealed::{Sealed, SentLines};

use crate::host::Owner;
use crate::text::view::View;
use crate::workspace::{AbsolutePath, CheckedPath, Workspace};

#[derive(Default)]
pub struct ChangeSet {
    /// No two are at the same place.
    pub files: Vec<FileChange>,
    /// What lies in a folder that is moved, under its old and its new name. Grants have to cover
    /// these too.
    pub beneath: Vec<CheckedPath>,
    /// The ids of the changes that this one takes back.
    pub undoes: Vec<String>,
    /// The projects that the user's own change reaches into, beyond the roots.
    pub outside: Vec<String>,
    /// The projects whose journals hold what it undoes, and so have to learn of it.
    pub projects: BTreeSet<String>,
}

/// The hashes of a file's bytes, where it has any.
#[derive(Clone, Copy)]
pub struct Hashes {
    pub before: Option<blake3::Hash>,
    pub after: Option<blake3::Hash>,
}

pub struct FileChange {
    pub path: CheckedPath,
    pub before: Side,
    pub after: Side,
    /// The permission bits afterwards, where they are not the old ones or those of any new file.
    pub mode: Option<u32>,
    /// Whom a file or folder belonged to that is made anew, after a deletion or in a move.
    pub owner: Option<Owner>,
    /// The entry of the set whose content this one carries on.
    pub moved_from: Option<CheckedPath>,
    /// Whether the caller sent all of the new text, and so knows it.
    pub is_sent_whole: bool,
    /// Where the sides are those of a document with unsaved typing, what becomes of the file under
    /// it. Only an undo and the user's own rule change both.
    pub on_disk: Option<Box<FileChange>>,
    /// What is told in place of a diff, for an env file whose lines are not shown.
    pub sealed: Option<Box<Sealed>>,
}

/// What is at a path.
#[derive(Clone)]
pub enum Side {
    Absent,
    Text(Rc<View>),
    /// Bytes that are never shown.
    Binary(Rc<Vec<u8>>),
    Link(String),
    Folder,
    /// Whatever is at this path now. It is only ever renamed, so it has not been read.
    Unread(Box<CheckedPath>),
}

impl From<FileChange> for ChangeSet {
    fn from(file: FileChange) -> Self {
        Self { files: vec![file], ..Self::default() }
    }
}

impl From<View> for Side {
    fn from(view: View) -> Self {
        Self::Text(view.into())
    }
}

impl FileChange {
    pub fn new(path: CheckedPath, before: Side, after: Side) -> Self {
        Self {
            path,
            before,
            after,
            mode: None,
            owner: None,
            moved_from: None,
            is_sent_whole: false,
            on_disk: None,
            sealed: None,
        }
    }

    /// Where the file was before the change.
    pub fn origin(&self) -> &CheckedPath {
        self.moved_from.as_ref().unwrap_or(&self.path)
    }

    /// Whether its own two sides are the same, whatever `on_disk` does.
    pub fn changes_nothing(&self) -> bool {
        !self.differs_from(self)
    }

    /// Whether what it leaves differs from what `origin` had before.
    pub fn differs_from(&self, origin: &Self) -> bool {
        let old_mode = origin.path.stat().map(|stat| stat.mode);
        let keeps_mode = self.mode.is_none() || old_mode.is_none() || self.mode == old_mode;
        let is_same = match (&origin.before, &self.after) {
            (Side::Absent, Side::Absent) | (Side::Unread(_), Side::Unread(_)) => true,
            (Side::Folder, Side::Folder) => keeps_mode,
            (Side::Link(old), Side::Link(new)) => old == new,
            (old, new) => new.bytes().is_some() && old.bytes() == new.bytes() && keeps_mode,
        };
        !is_same
    }

    pub fn hashes(&self) -> Hashes {
        Hashes {
            before: self.before.bytes().map(blake3::hash),
            after: self.after.bytes().map(blake3::hash),
        }
    }

    /// `before` is `None` for a new file, whose text the caller knows whole.
    pub fn text(path: CheckedPath, before: Option<View>, after: View) -> Self {
        Self {
            is_sent_whole: before.is_none(),
            ..Self::new(path, before.map_or(Side::Absent, Side::from), after.into())
        }
    }
}

impl Side {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn view(&self) -> Option<&View> {
        if let Self::Text(view) = self { Some(view) } else { None }
    }

    /// A file's bytes.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(view) => Some(view.bytes()),
            Self::Binary(bytes) => Some(bytes),
            _ => None,
        }
    }
}

impl ChangeSet {
    /// Whether it leaves neither a file changed nor a change marked as undone.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.undoes.is_empty()
    }

    /// The projects that lock, log and journal it, in the order of their paths.
    pub fn projects_to_keep_it(&self, workspace: &Workspace) -> Vec<String> {
        let mut projects = self.projects.clone();
        projects.extend(workspace.projects_holding(self.files.iter().map(|file| &file.path)));
        if projects.is_empty() { workspace.projects() } else { projects.into_iter().collect() }
    }

    /// The files that are both moved and read, by their new paths, each with the entry that it
    /// leaves. One rename takes each, and any new bytes are then written in place.
    pub fn renamed_after_reading(
        &self,
        workspace: &Workspace,
    ) -> HashMap<&AbsolutePath, &FileChange> {
        let is_vacated =
            |file: &&FileChange| file.before.bytes().is_some() && file.after.is_absent();
        let vacated: HashMap<_, _> =
            self.files.iter().filter(is_vacated).map(|file| (file.path.real(), file)).collect();
        let mut renamed = HashMap::new();
        for arrival in &self.files {
            if let Some(origin) = vacated.get(arrival.origin().real())
                && arrival.before.is_absent()
                && arrival.after.bytes().is_some()
                && workspace.is_on_one_disk(&origin.path, &arrival.path)
            {
                renamed.insert(arrival.path.real(), *origin);
            }
        }
        renamed
    }

    /// The resolved root of its first file, or the workspace's first if it has no file.
    pub fn first_root<'a>(&self, workspace: &'a Workspace) -> &'a str {
        match self.files.first() {
            Some(file) => workspace.root_of(&file.path).real.as_str(),
            None => workspace.roots().first_path(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &CheckedPath> {
        self.files.iter().map(|file| &file.path).chain(&self.beneath)
    }

    /// The env files whose lines are not shown. No write grant covers them.
    pub fn sealed(&self) -> impl Iterator<Item = (&CheckedPath, &Sealed)> {
        self.files.iter().filter_map(|file| Some((&file.path, file.sealed.as_deref()?)))
    }

    /// Each path that needs a write grant, and whether it is a folder. One that only comes or goes
    /// with the files in it needs none.
    pub fn to_be_granted(&self) -> impl Iterator<Item = (&CheckedPath, bool)> {
        let parents: BTreeSet<_> =
            self.files.iter().map(|file| file.path.real().parent()).collect();
        let mut own = vec![];
        for file in self.files.iter().filter(|file| file.sealed.is_none()) {
            let FileChange { path, before, after, moved_from, .. } = file;
            let is_folder = path.is_folder()
                || matches!(after, Side::Folder)
                || moved_from.as_ref().is_some_and(CheckedPath::is_folder);
            let is_incidental = is_folder
                && before.bytes().is_none()
                && after.bytes().is_none()
                && path.protection().is_none()
                && parents.contains(path.real());
            if !is_incidental {
                own.push((path, is_folder));
            }
        }
        own.into_iter().chain(self.beneath.iter().map(|path| (path, false)))
    }

    /// Stands for exactly this change: its places, and what is there before and after.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let on_disk = self.files.iter().filter_map(|file| file.on_disk.as_deref());
        for FileChange { path, before, after, mode, .. } in self.files.iter().chain(on_disk) {
            let describe = |side: &Side| match side {
                Side::Absent => "absent".to_owned(),
                Side::Link(target) => format!("link {target:?}"),
                Side::Folder => "folder".to_owned(),
                Side::Unread(path) => format!("as {:?}", path.real()),
                file => blake3::hash(file.bytes().unwrap_or_default()).to_string(),
            };
            let line =
                format!("{:?} {} {} {mode:?}\n", path.real(), describe(before), describe(after));
            hasher.update(line.as_bytes());
        }
        hasher.finalize().to_string()
    }
}
