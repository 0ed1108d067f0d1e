//! What a changing tool returns. Approval, journal, writing and diff are written once, for change sets.

mod describe;
pub mod tree;
pub mod undo;

use std::rc::Rc;

pub use describe::ChangedFile;

use crate::error::Result;
use crate::host::Kind;
use crate::text::view::View;
use crate::workspace::{CheckedPath, Intent, Workspace};

#[derive(Default)]
pub struct ChangeSet {
    /// No two are at the same place.
    pub files: Vec<FileChange>,
    /// What lies in a folder that is moved, under its old and its new name. Grants have to cover these too.
    pub beneath: Vec<CheckedPath>,
    /// The ids of the changes that this one takes back.
    pub undoes: Vec<String>,
}

pub struct FileChange {
    pub path: CheckedPath,
    pub before: Side,
    pub after: Side,
    /// The permission bits afterwards, where they are not the old ones or those of any new file.
    pub mode: Option<u32>,
    /// The entry of the set whose content this one carries on.
    pub moved_from: Option<CheckedPath>,
    /// Whether the caller sent all of the new text, and so knows it.
    pub is_sent_whole: bool,
}

/// What is at a path.
#[derive(Clone)]
pub enum Side {
    Absent,
    Text(Rc<View>),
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
        Self { path, before, after, mode: None, moved_from: None, is_sent_whole: false }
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

    fn is_still_at(&self, workspace: &Workspace, path: &CheckedPath, will_be_absent: bool) -> Result<bool> {
        let kind = path.stat().map(|stat| stat.kind);
        Ok(match self {
            Self::Absent => kind.is_none() && !workspace.is_unsaved(path.real()),
            Self::Link(target) => kind == Some(Kind::Link) && workspace.link_target(path)? == *target,
            Self::Folder => kind == Some(Kind::Folder),
            Self::Unread(planned) => {
                will_be_absent && planned.stat().map(|stat| stat.identity) == path.stat().map(|stat| stat.identity)
            }
            file => {
                kind.is_none_or(|kind| kind == Kind::File)
                    && workspace
                        .load(path)?
                        .as_deref()
                        .zip(file.bytes())
                        .is_some_and(|(now, planned)| crate::text::lines::same(now, planned))
            }
        })
    }
}

impl ChangeSet {
    pub fn paths(&self) -> impl Iterator<Item = &CheckedPath> {
        self.files.iter().map(|file| &file.path).chain(&self.beneath)
    }

    /// Each path, and whether it is a folder. One that only comes or goes with the files in it needs no grant.
    pub fn to_be_granted(&self) -> impl Iterator<Item = (&CheckedPath, bool)> {
        let holds_others =
            |folder: &CheckedPath| self.files.iter().any(|file| file.path.real().parent() == *folder.real());
        let own = self.files.iter().filter_map(move |FileChange { path, before, after, moved_from, .. }| {
            let is_folder = path.is_folder()
                || matches!(after, Side::Folder)
                || moved_from.as_ref().is_some_and(CheckedPath::is_folder);
            let is_incidental = is_folder
                && before.bytes().is_none()
                && after.bytes().is_none()
                && path.protection().is_none()
                && holds_others(path);
            (!is_incidental).then_some((path, is_folder))
        });
        own.chain(self.beneath.iter().map(|path| (path, false)))
    }

    /// Checks every path again, and says whether each still leads to what the change was planned on.
    pub fn refresh(&mut self, workspace: &Workspace) -> Result<bool> {
        for file in &mut self.files {
            let path = workspace.resolve_again(&file.path, Intent::Write)?;
            let is_same_file = path.real() == file.path.real() && path.protection() == file.path.protection();
            if !is_same_file || !file.before.is_still_at(workspace, &path, file.after.is_absent())? {
                return Ok(false);
            }
            file.path = path;
        }
        let mut beneath = vec![];
        for file in &self.files {
            if let Side::Unread(from) = &file.after {
                beneath.extend(workspace.beneath(from, &file.path)?);
            }
        }
        let facts = |path: &CheckedPath| (path.real().clone(), path.protection().cloned());
        Ok(beneath.iter().map(facts).eq(self.beneath.iter().map(facts)))
    }

    /// Stands for exactly this change: its places, and what is there before and after.
    pub fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for FileChange { path, before, after, mode, .. } in &self.files {
            let describe = |side: &Side| match side {
                Side::Absent => "absent".to_owned(),
                Side::Link(target) => format!("link {target:?}"),
                Side::Folder => "folder".to_owned(),
                Side::Unread(path) => format!("as {:?}", path.real()),
                file => blake3::hash(file.bytes().unwrap_or_default()).to_string(),
            };
            hasher.update(format!("{:?} {} {} {mode:?}\n", path.real(), describe(before), describe(after)).as_bytes());
        }
        hasher.finalize().to_string()
    }
}
