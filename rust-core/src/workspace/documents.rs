//! The editor's documents with unsaved typing. They lie over the disk for every read and search.

use std::collections::HashMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{AbsolutePath, CheckedPath, Workspace};

/// The unsaved documents, by their resolved path.
pub type Documents = HashMap<String, Rc<Document>>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Document {
    /// Absolute, as the editor spells it.
    pub path: String,
    pub version: u32,
    /// A Jupyter notebook's is its JSON. Absent for an editor that has no text.
    pub text: Option<String>,
}

impl Document {
    /// Text past ASCII gets a BOM, so that it reads as UTF-8 whatever the file's encoding is.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let text = self.text.as_deref()?;
        let bom = if text.is_ascii() { "" } else { "\u{FEFF}" };
        Some([bom, text].concat().into())
    }
}

impl Workspace {
    pub fn document(&self, real: &AbsolutePath) -> Option<Rc<Document>> {
        self.documents.borrow().get(real.as_str()).cloned()
    }

    pub fn is_unsaved(&self, real: &AbsolutePath) -> bool {
        self.documents.borrow().contains_key(real.as_str())
    }

    /// How results spell a document with unsaved typing in this folder, if there is one.
    pub fn unsaved_in(&self, folder: &CheckedPath) -> Option<String> {
        let start = format!("{}/", folder.real().as_str());
        let documents = self.documents.borrow();
        let below = documents.keys().filter_map(|real| real.strip_prefix(&start)).min()?;
        Some(super::joined(folder.shown(), below))
    }

    /// How results spell the documents with unsaved typing that agents may know of.
    pub fn unsaved_files(&self) -> Vec<String> {
        let shown = |real: &String| {
            let path = self.resolve(real, super::Intent::Read).ok()?;
            Some(path.shown().to_owned())
        };
        let mut files: Vec<String> = self.documents.borrow().keys().filter_map(shown).collect();
        files.sort();
        files
    }

    pub fn document_versions(&self) -> Vec<(String, u32)> {
        let mut versions: Vec<_> = self
            .documents
            .borrow()
            .iter()
            .map(|(real, document)| (real.clone(), document.version))
            .collect();
        versions.sort();
        versions
    }

    /// What stands in for the bytes of the file at a resolved path.
    pub fn unsaved_bytes(&self, real: &str) -> Option<Vec<u8>> {
        self.documents.borrow().get(real)?.bytes()
    }
}
