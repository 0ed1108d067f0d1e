//! Checked paths in bulk, for a walk and its workers. A walk comes upon very many files, so it
//! borrows their paths, and packs those for one job into two strings.

use serde::{Deserialize, Serialize};

use super::watch::Moment;
use super::{CheckedPath, Workspace};

/// A [`CheckedPath`] that is borrowed from a batch, as `&str` is from a `String`.
#[derive(Clone, Copy)]
pub struct CheckedRef<'a> {
    pub root: usize,
    pub shown: &'a str,
    real: &'a str,
    pub unsaved: Option<&'a [u8]>,
}

/// Where an entry lies that the rules allow. Only a listing or a checked path gives one.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub root: usize,
    pub(super) folder: &'a str,
    /// Empty if `folder` is the whole path.
    pub(super) name: &'a str,
    /// A check of it still holds, if it was made at this moment or later.
    pub quiet_since: Option<Moment>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    /// Of the look that the walk began with.
    pub moment: Moment,
    /// Each path ends in a NUL, as the host takes them.
    reals: String,
    shown: String,
    files: Vec<Packed>,
    /// The texts of documents with unsaved typing, by the file's index.
    unsaved: Vec<(usize, serde_bytes::ByteBuf)>,
}

/// A file's root, and where it ends in a batch's two strings.
#[derive(Serialize, Deserialize)]
struct Packed {
    root: usize,
    real_end: usize,
    shown_end: usize,
}

impl CheckedPath {
    pub fn location(&self) -> Location<'_> {
        Location {
            root: self.place().root,
            folder: self.real().as_str(),
            name: "",
            quiet_since: None,
        }
    }
}

impl CheckedRef<'_> {
    pub fn real(&self) -> &str {
        self.real
    }
}

impl Location<'_> {
    pub fn append_to(&self, path: &mut String) {
        path.push_str(self.folder);
        if !self.name.is_empty() && !self.folder.ends_with('/') {
            path.push('/');
        }
        path.push_str(self.name);
    }
}

impl Batch {
    pub fn push(&mut self, workspace: &Workspace, location: Location, shown: &str) {
        let start = self.reals.len();
        location.append_to(&mut self.reals);
        if let Some(bytes) = workspace.unsaved_bytes(&self.reals[start..]) {
            self.unsaved.push((self.files.len(), bytes.into()));
        }
        self.reals.push('\0');
        self.shown.push_str(shown);
        self.files.push(Packed {
            root: location.root,
            real_end: self.reals.len(),
            shown_end: self.shown.len(),
        });
    }

    pub fn len(&self) -> usize {
        self.files.len()
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn reals(&self) -> &str {
        &self.reals
    }

    pub fn iter(&self) -> impl Iterator<Item = CheckedRef<'_>> {
        let mut real_start = 0;
        let mut shown_start = 0;
        self.files.iter().enumerate().map(move |(index, file)| {
            let real = &self.reals[real_start..file.real_end - 1];
            let shown = &self.shown[shown_start..file.shown_end];
            real_start = file.real_end;
            shown_start = file.shown_end;
            let unsaved = self.unsaved.iter().find(|(at, _)| *at == index);
            let unsaved = unsaved.map(|(_, bytes)| bytes.as_slice());
            CheckedRef { root: file.root, shown, real, unsaved }
        })
    }
}
