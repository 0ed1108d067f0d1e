//! The credentials in env files, which are masked in every file of their folder and below. An env
//! file counts even if it is denied or ignored: nothing of it is ever shown from here.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{AbsolutePath, Stamp, Workspace, found};
use crate::host::{Kind, read_unchecked};
use crate::text::dotenv;
use crate::text::mask::{self, Known, Values};
use crate::text::placeholder::Masking;

const MOST_FOLDERS: usize = 50_000;

/// What was last found in each folder. It is used again only while the stamps are the same.
#[derive(Default)]
pub(super) struct EnvFolders(RefCell<HashMap<AbsolutePath, EnvFolder>>);

#[derive(Default)]
struct EnvFolder {
    stamp: Option<Stamp>,
    files: Vec<AbsolutePath>,
    /// The files that `values` were read from, after links, each with its stamp.
    sources: Vec<(String, Option<Stamp>)>,
    values: Option<Rc<Values>>,
}

/// Looks up the known values of many files at one moment, and at each folder once.
pub struct EnvValues<'a> {
    workspace: &'a Workspace,
    by_folder: HashMap<AbsolutePath, Known>,
    /// The paths whose change could change an answer, but for the roots and the folders in them.
    pub consulted: Vec<String>,
}

impl Workspace {
    pub fn env_values(&self) -> EnvValues<'_> {
        EnvValues { workspace: self, by_folder: HashMap::new(), consulted: vec![] }
    }
}

impl EnvValues<'_> {
    /// How the file at a resolved path is masked.
    pub fn masking(&mut self, real: &str) -> Masking {
        Masking { key: self.workspace.mask_key.for_file(real), known: self.known_in(real) }
    }

    /// What is known in the file at a resolved path.
    pub fn known_in(&mut self, real: &str) -> Known {
        let path = AbsolutePath::parse(real, self.workspace.roots.platform);
        path.map(|path| self.known_under(&path.parent())).unwrap_or_default()
    }

    pub fn known_under(&mut self, folder: &AbsolutePath) -> Known {
        let mut known = Known::default();
        let mut new_folders = vec![];
        for folder in folder.ancestors().take_while(|folder| self.is_in_project(folder)) {
            if let Some(found) = self.by_folder.get(&folder) {
                known = found.clone();
                break;
            }
            new_folders.push(folder);
        }
        for folder in new_folders.into_iter().rev() {
            known.0.extend(self.values_of(&folder));
            self.by_folder.insert(folder, known.clone());
        }
        known
    }

    fn is_in_project(&self, folder: &AbsolutePath) -> bool {
        let roots = &self.workspace.roots;
        roots
            .all
            .iter()
            .any(|root| folder.under(root.project.outermost(), roots.platform).is_some())
    }

    fn values_of(&mut self, folder: &AbsolutePath) -> Option<Rc<Values>> {
        let workspace = self.workspace;
        let mut kept = workspace.env_folders.0.borrow_mut();
        if kept.len() >= MOST_FOLDERS {
            kept.clear();
        }
        let found = kept.entry(folder.clone()).or_default();
        found.refresh(workspace, folder);

        if workspace.roots.innermost(folder).is_none() {
            self.consulted.push(folder.as_str().to_owned());
        }
        self.consulted.extend(found.sources.iter().map(|(path, _)| path.clone()));
        found.values.clone()
    }
}

impl EnvFolder {
    fn refresh(&mut self, workspace: &Workspace, folder: &AbsolutePath) {
        let host = &*workspace.host;
        let now = host.now();
        let stamp =
            host.stat(folder.as_str()).ok().flatten().and_then(|stat| found::stamp(&stat, now));
        if stamp.is_none() || stamp != self.stamp {
            let names =
                host.list(folder.as_str()).unwrap_or_default().into_iter().map(|(name, _)| name);
            self.files = names
                .filter(|name| dotenv::is_env_file(name))
                .map(|name| folder.join(&name))
                .collect();
            self.stamp = stamp;
        }

        let sources: Vec<_> =
            self.files.iter().filter_map(|file| source(workspace, file, now)).collect();
        if sources != self.sources || sources.iter().any(|(_, stamp)| stamp.is_none()) {
            let read = |(path, _): &(String, _)| {
                read_unchecked(host, path, mask::MOST_ENV_FILE_BYTES).ok()
            };
            let files: Vec<Vec<u8>> = sources.iter().filter_map(read).collect();
            self.values = mask::values_in_env_files(&files);
            self.sources = sources;
        }
    }
}

/// The regular file that an env file is or leads to. A password manager may have put a FIFO there,
/// which asks the user as soon as it is opened.
fn source(workspace: &Workspace, file: &AbsolutePath, now: u64) -> Option<(String, Option<Stamp>)> {
    let host = &*workspace.host;
    let mut path = file.as_str().to_owned();
    let mut stat = host.stat(&path).ok()??;
    if stat.kind == Kind::Link {
        path = host.real_path(&path).ok()?;
        stat = host.stat(&path).ok()??;
    }
    (stat.kind == Kind::File).then(|| (path, found::stamp(&stat, now)))
}
