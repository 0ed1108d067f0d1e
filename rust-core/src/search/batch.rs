//! The files that a walk hands to one worker. Their paths lie in one string, since a walk comes upon very many.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    /// Each path ends in a NUL, as the host takes them.
    reals: String,
    shown: String,
    /// For each file its root, and where it ends in the two strings.
    files: Vec<[usize; 3]>,
    /// The texts of documents with unsaved typing, by the file's index.
    unsaved: Vec<(usize, serde_bytes::ByteBuf)>,
}

/// A file that a walk came upon and the rules allow. It is for workers what a `CheckedPath` is for tools.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub root: usize,
    pub shown: &'a str,
    real: &'a str,
    pub unsaved: Option<&'a [u8]>,
}

impl Batch {
    /// `real` is a folder and a name in it, or a whole path and nothing.
    pub(super) fn push(
        &mut self,
        root: usize,
        shown: &str,
        real: [&str; 2],
        unsaved: impl Fn(&str) -> Option<Vec<u8>>,
    ) {
        let start = self.reals.len();
        self.reals.extend([real[0], if real[1].is_empty() || real[0].ends_with('/') { "" } else { "/" }, real[1]]);
        self.unsaved.extend(unsaved(&self.reals[start..]).map(|bytes| (self.files.len(), bytes.into())));
        self.reals.push('\0');
        self.shown.push_str(shown);
        self.files.push([root, self.reals.len(), self.shown.len()]);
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

    pub fn iter(&self) -> impl Iterator<Item = Found<'_>> {
        let mut starts = (0, 0);
        self.files.iter().enumerate().map(move |(index, &[root, real, shown])| {
            let (real_start, shown_start) = std::mem::replace(&mut starts, (real, shown));
            let unsaved = self.unsaved.iter().find(|(at, _)| *at == index).map(|(_, bytes)| bytes.as_slice());
            Found { root, shown: &self.shown[shown_start..shown], real: &self.reals[real_start..real - 1], unsaved }
        })
    }
}

impl Found<'_> {
    pub fn real(&self) -> &str {
        self.real
    }
}
