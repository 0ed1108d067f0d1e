//! The code index: the symbols of a workspace's or a repository's files, kept fresh file by file.

mod archive;
pub mod extract;
pub mod github;
pub mod jobs;
pub mod languages;
mod packages;
mod packed;
mod proof;
pub mod rank;
pub mod refresh;
mod refresher;
pub mod repository;
mod stored;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Result, quoted};
use crate::search::walk::Walker;
use crate::store::indexes::{IndexFolder, index_files, index_name};
use crate::workspace::Workspace;
use extract::Symbol;
use jobs::{Stamp, SymbolsJob};
use packed::Packed;
use repository::Repository;

#[derive(Default)]
pub struct Index {
    pub choices: Choices,
    /// By their path in results.
    files: BTreeMap<String, Indexed>,
    freshness: refresh::Freshness,
}

/// What the last `index` call asked for, which later queries keep to.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub extra_ignore_patterns: Vec<String>,
    pub max_file_size: Option<usize>,
    pub max_files: Option<usize>,
    pub follow_symlinks: bool,
    pub include_ignored: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Indexed {
    stamp: Stamp,
    pub symbols: Packed,
    /// The last refresh that has seen the file as it is.
    #[serde(skip)]
    checked_in: u64,
}

/// The indexes that an engine has in memory, by their name in the store.
#[derive(Default)]
pub struct OpenIndexes(RefCell<BTreeMap<String, Rc<RefCell<Index>>>>);

/// What it takes to keep one workspace's index.
#[derive(Clone, Copy)]
pub struct Indexer<'a> {
    walker: Walker<'a>,
    folder: IndexFolder<'a>,
    open: &'a OpenIndexes,
}

impl Index {
    /// The files that an answer may use after a refresh.
    pub fn fresh(
        &self,
        refreshed: &refresh::Refreshed,
    ) -> impl Iterator<Item = (&String, &Indexed)> + use<'_> {
        let round = refreshed.round;
        self.files.iter().filter(move |(_, file)| file.checked_in >= round)
    }

    pub fn clear(&mut self) {
        self.files.clear();
        self.freshness.proof = None;
    }
}

impl Choices {
    /// They outlast the session that made them, so every answer that they narrow says so. The
    /// patterns themselves are another agent's text, and are not repeated.
    pub fn warning(&self) -> Option<String> {
        let narrowing = [
            ("extra_ignore_patterns", !self.extra_ignore_patterns.is_empty()),
            ("max_file_size", self.max_file_size.is_some()),
            ("max_files", self.max_files.is_some()),
        ];
        let names: Vec<_> =
            narrowing.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| *name).collect();
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "An earlier index call set {}, so files may be left out. \
             Call index without that to cover them again.",
            names.join(" and ")
        ))
    }
}

impl<'a> Indexer<'a> {
    pub fn new(walker: Walker<'a>, folder: IndexFolder<'a>, open: &'a OpenIndexes) -> Self {
        Self { walker, folder, open }
    }

    /// The indexer of a repository that has just been downloaded.
    pub fn of(self, workspace: &'a Workspace) -> Self {
        Self { walker: Walker { workspace, ..self.walker }, ..self }
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.walker.workspace
    }

    pub fn index(&self) -> Rc<RefCell<Index>> {
        let name = self.name();
        let load = || Rc::new(RefCell::new(stored::load(self.folder, &name).unwrap_or_default()));
        self.open.0.borrow_mut().entry(name.clone()).or_insert_with(load).clone()
    }

    /// The index's name in the store.
    pub fn name(&self) -> String {
        match self.workspace().repository() {
            Some(files) => files.to_owned(),
            None => index_name(&self.workspace().roots().real_paths()),
        }
    }

    pub fn is_stored(&self) -> bool {
        let own = index_files(&self.name());
        self.folder.names("workspaces").iter().any(|file| own.contains(file))
    }

    /// How many files the latest refresh has got through.
    pub fn progress(&self) -> usize {
        self.open.0.borrow().get(&self.name()).map_or(0, |index| index.borrow().freshness.progress)
    }

    pub fn repositories(&self) -> Vec<Repository> {
        let names = self.folder.names("repositories");
        names.iter().filter_map(|name| Repository::load(self.folder, name)).collect()
    }

    /// Drops an index or a folder of them, from memory and from the store.
    pub fn remove(&self, name: &str) {
        self.open.0.borrow_mut().retain(|open, _| !open.starts_with(name));
        for file in index_files(name) {
            self.folder.remove(&file);
        }
        self.folder.remove(name);
    }

    /// The symbols of one text as it is now, without the index.
    pub async fn symbols_of(&self, path: &str, text: &str) -> Result<Vec<Symbol>> {
        let shown = quoted(path);
        if languages::of(path).is_none() {
            let message = format!("{shown} is in no language that is parsed. Use read or grep.");
            return Err(Code::InvalidArguments.because(message));
        }
        let job = SymbolsJob { path: path.to_owned(), text: text.to_owned() };
        let patience_ms = self.workspace().settings().search_ms();
        self.walker.workers.run(job, patience_ms).await?.flatten().ok_or_else(|| {
            Code::Timeout.because(format!("{shown} could not be parsed in time. Use read or grep."))
        })
    }
}
