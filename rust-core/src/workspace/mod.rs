//! The workspace: its roots, the rules over them, and the only way from a caller's path to a file.

mod absolute;
mod documents;
mod entries;
mod explain;
mod foreign;
mod found;
mod links;
pub mod listing;
mod listings;
mod load;
mod place;
mod resolve;
mod roots;
mod rules;
mod spelling;
mod suggest;
mod windows;

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use absolute::AbsolutePath;
pub use documents::{Document, Documents};
pub use found::{Stamp, Unread};
pub use place::Place;
pub use resolve::{CheckedPath, Intent, Manner};
pub use roots::{Root, RootConfig, Roots};
pub use rules::{Patterns, Rule, Tier, built_in, syntax};
pub use spelling::refuse_traversal;

use crate::error::Result;
use crate::host::Host;
use crate::settings::Settings;
use crate::text::placeholder::MaskKey;
use rules::{Access, IgnoreFiles, Rules};

pub struct Workspace {
    host: Rc<dyn Host>,
    roots: Roots,
    rules: Rules,
    ignore_files: IgnoreFiles,
    listings: RefCell<listings::Listings>,
    settings: Settings,
    mask_key: MaskKey,
    documents: Rc<RefCell<Documents>>,
}

/// All that a workspace is made from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub roots: Roots,
    pub settings: Settings,
    /// Cordon's own folders, which are denied wherever they lie.
    pub state: Vec<AbsolutePath>,
    pub trusted: bool,
    pub mask_key: MaskKey,
}

impl Workspace {
    pub fn new(
        host: Rc<dyn Host>,
        Snapshot { roots, settings, state, trusted, mask_key }: Snapshot,
        documents: Rc<RefCell<Documents>>,
    ) -> Result<Self> {
        let rules = Rules::new(&roots, &settings, state, trusted)?;
        Ok(Self {
            host,
            roots,
            rules,
            ignore_files: IgnoreFiles::default(),
            listings: RefCell::default(),
            settings,
            mask_key,
            documents,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn roots(&self) -> &Roots {
        &self.roots
    }

    pub fn root_of(&self, path: &CheckedPath) -> &Root {
        &self.roots.all[path.place().root]
    }

    pub fn has_roots_of(&self, other: &Self) -> bool {
        self.roots.all.iter().map(|root| &root.real).eq(other.roots.all.iter().map(|root| &root.real))
    }

    /// How results spell a place.
    pub fn show(&self, place: &Place) -> String {
        self.roots.all[place.root].show(&place.relative)
    }

    /// A place under its root's resolved path.
    pub fn spell(&self, place: &Place) -> AbsolutePath {
        self.roots.all[place.root].real.join(&place.relative)
    }

    /// A place as the editor spells it.
    pub fn as_given(&self, place: &Place) -> AbsolutePath {
        self.roots.all[place.root].given.join(&place.relative)
    }

    /// Text from elsewhere, with paths in the workspace spelled as results do.
    pub fn without_roots(&self, text: &str) -> String {
        let starts = self.roots.own().iter().flat_map(|root| {
            [&root.given, &root.real].map(|path| (format!("{}/", path.as_str()), joined(&root.label, "")))
        });
        starts.fold(text.to_owned(), |text, (absolute, label)| text.replace(&absolute, &label))
    }

    fn access(&self, path: &AbsolutePath, is_folder: bool) -> Access {
        self.rules.access(&*self.host, &self.roots, path, is_folder)
    }
}

/// A name under a path, which may be empty.
pub fn joined(folder: &str, name: &str) -> String {
    let mut path = String::with_capacity(folder.len() + 1 + name.len());
    path.push_str(folder);
    if !folder.is_empty() && !folder.ends_with('/') {
        path.push('/');
    }
    path + name
}
