//! The workspace: its roots, the rules over them, and the only way from a caller's path to a file.

mod absolute;
mod batch;
mod documents;
mod draft;
mod entries;
mod env_files;
mod env_values;
mod explain;
mod foreign;
mod found;
pub mod git;
mod links;
pub mod listing;
mod listings;
mod load;
mod place;
pub mod project;
mod projects;
mod repository;
mod resolve;
mod roots;
mod rules;
mod snapshot;
mod spelling;
mod suggest;
pub mod survey;
mod tracked;
pub mod watch;
mod windows;

use std::cell::RefCell;
use std::rc::Rc;

pub use absolute::{AbsolutePath, real_path};
pub use batch::{Batch, CheckedRef, Location};
pub use documents::{Document, Documents};
pub use draft::{Draft, not_text};
pub use env_values::EnvValues;
pub use found::{FileStamp, Stamp, Unread, stamp};
pub use load::{MOST_KEPT_BYTES, too_large_to_keep};
pub use place::Place;
pub use repository::RepositoryName;
pub use resolve::{CheckedPath, Intent, ResolveOptions};
pub use roots::{Root, RootConfig, Roots};
pub use rules::{Patterns, RuleProblem, built_in, syntax};
pub use snapshot::Snapshot;
pub use spelling::refuse_traversal;

use crate::error::{Error, Result, quoted};
use crate::host::Host;
use crate::settings::{self, Settings};
use crate::text::encoding;
use crate::text::placeholder::MaskKey;
use rules::{Access, IgnoreFiles, Rules};
use snapshot::SnapshotText;

pub struct Workspace {
    host: Rc<dyn Host>,
    roots: Roots,
    rules: Rules,
    ignore_files: IgnoreFiles,
    tracked: tracked::TrackedByTop,
    listings: RefCell<listings::Listings>,
    watch: RefCell<watch::Watch>,
    env_folders: env_values::EnvFolders,
    settings: Settings,
    mask_key: MaskKey,
    documents: Rc<RefCell<Documents>>,
    made_from: SnapshotText,
}

impl Workspace {
    pub fn new(
        host: Rc<dyn Host>,
        snapshot: Snapshot,
        documents: Rc<RefCell<Documents>>,
    ) -> Result<Self> {
        let Snapshot { roots, settings, state, trusted, mask_key, .. } = snapshot.clone();
        if !settings.encoding.is_empty() && encoding::named(&settings.encoding).is_err() {
            let reason = format!("{} is not a supported encoding", quoted(&settings.encoding));
            return Err(settings::invalid("encoding", &reason));
        }
        Ok(Self {
            rules: Rules::new(&roots, &settings, state, trusted)?,
            host,
            roots,
            ignore_files: IgnoreFiles::default(),
            tracked: Default::default(),
            listings: RefCell::default(),
            watch: RefCell::default(),
            env_folders: Default::default(),
            settings,
            mask_key,
            documents,
            made_from: snapshot.into(),
        })
    }

    /// A long loop asks this on each turn.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.host.cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Reads a path that the host gave.
    pub fn absolute(&self, path: &str) -> Option<AbsolutePath> {
        AbsolutePath::parse(path, self.roots.platform)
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
        let ours = self.roots.all.iter().map(|root| &root.real);
        let theirs = other.roots.all.iter().map(|root| &root.real);
        ours.eq(theirs)
    }

    /// How results spell a place.
    pub fn show(&self, place: &Place) -> String {
        self.roots.all[place.root].show(&place.relative)
    }

    /// How results would spell an absolute path. One outside the roots stays as it is.
    pub fn show_absolute(&self, path: &str) -> String {
        let parsed = AbsolutePath::parse(path, self.roots.platform);
        match parsed.as_ref().and_then(|path| self.roots.innermost(path)) {
            Some((root, relative)) => self.roots.all[root].show(relative),
            None => path.to_owned(),
        }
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
            [&root.given, &root.real]
                .map(|path| (format!("{}/", path.as_str()), joined(&root.label, "")))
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

/// Whether `path` is `folder` or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder.trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
