//! What was at a path at some moment, as far as a review has to know.

use std::rc::Rc;

use crate::host::Kind;
use crate::store::record::{Contents, Entry};
use crate::text::{self, kind};
use crate::workspace::{CheckedPath, Workspace};

#[derive(Clone)]
pub enum Version {
    Absent,
    Link(String),
    /// Each is absent where it is not known. A binary or a large file has no text.
    File {
        hash: Option<String>,
        text: Option<Rc<str>>,
        mode: Option<u32>,
    },
}

impl Version {
    /// `contents` is absent if the record is too large to load. A folder counts as nothing.
    pub fn recorded(
        workspace: &Workspace,
        path: &str,
        entry: Option<&Entry>,
        contents: Option<&Contents>,
    ) -> Self {
        match entry {
            None | Some(Entry::Folder { .. }) => Self::Absent,
            Some(Entry::Link { target }) => Self::Link(target.clone()),
            Some(Entry::File { hash, mode, .. }) => {
                let text = contents
                    .and_then(Contents::bytes)
                    .and_then(|bytes| text_of(workspace, path, bytes));
                Self::File { hash: Some(hash.clone()), text, mode: *mode }
            }
        }
    }

    /// With any unsaved typing.
    pub fn on_disk(workspace: &Workspace, path: &CheckedPath) -> Self {
        if path.stat().is_some_and(|stat| stat.kind == Kind::Link) {
            return Self::Link(workspace.link_target(path).unwrap_or_default());
        }
        let mode = path.stat().map(|stat| stat.mode);
        match workspace.load(path) {
            Ok(Some(bytes)) => {
                let hash = Some(blake3::hash(&bytes).to_string());
                Self::File { hash, text: text_of(workspace, path.real().as_str(), &bytes), mode }
            }
            Err(_) if !path.is_folder() => Self::File { hash: None, text: None, mode },
            _ => Self::Absent,
        }
    }

    pub fn of_text(text: &str, mode: Option<u32>) -> Self {
        Self::File { hash: None, text: Some(text.into()), mode }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::File { text, .. } = self { text.as_deref() } else { None }
    }

    pub fn text_or_nothing(&self) -> Option<&str> {
        if self.is_absent() { Some("") } else { self.text() }
    }

    pub fn hash(&self) -> Option<&str> {
        if let Self::File { hash, .. } = self { hash.as_deref() } else { None }
    }

    pub fn mode(&self) -> Option<u32> {
        if let Self::File { mode, .. } = self { *mode } else { None }
    }

    /// Whether both have the same bytes. A file that is too large to load is taken to be unchanged.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Link(ours), Self::Link(theirs)) => ours == theirs,
            (Self::File { .. }, Self::File { .. }) => match self.hash().zip(other.hash()) {
                Some((ours, theirs)) => ours == theirs,
                None => self.text() == other.text(),
            },
            _ => false,
        }
    }
}

fn text_of(workspace: &Workspace, real: &str, bytes: &[u8]) -> Option<Rc<str>> {
    let encoding = workspace.charset_at(real).ok()?.encoding;
    let is_text =
        bytes.len() <= workspace.settings().max_file_bytes && kind::is_text(real, bytes, encoding);
    is_text.then(|| text::unmasked(bytes, encoding).into())
}
