//! The code index: the symbols of a workspace's or a repository's files, kept fresh file by file.

mod archive;
pub mod extract;
pub mod github;
pub mod jobs;
pub mod languages;
mod packed;
pub mod rank;
pub mod refresh;
pub mod stored;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Result, quoted};
use crate::tools::Context;
use crate::work::{Crew, Job};
use extract::Symbol;
use jobs::Stamp;
use packed::Packed;

#[derive(Default)]
pub struct Index {
    pub choices: Choices,
    /// By their path in results.
    files: BTreeMap<String, Indexed>,
    pub freshness: refresh::Freshness,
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

impl Index {
    /// The files that an answer may use after a refresh.
    pub fn fresh(&self, refreshed: &refresh::Refreshed) -> impl Iterator<Item = (&String, &Indexed)> + use<'_> {
        let round = refreshed.round;
        self.files.iter().filter(move |(_, file)| file.checked_in >= round)
    }

    pub fn clear(&mut self) {
        self.files.clear();
        self.freshness.proof = None;
    }
}

/// The index of the context's workspace or repository.
pub fn open(context: &Context) -> Rc<RefCell<Index>> {
    let name = name_of(context);
    let load = || Rc::new(RefCell::new(stored::load(&context.shared.store(), &name).unwrap_or_default()));
    context.shared.indexes.borrow_mut().entry(name.clone()).or_insert_with(load).clone()
}

/// Its name in the folder of indexes.
pub fn name_of(context: &Context) -> String {
    let roots: Vec<&str> = context.workspace.roots().own().iter().map(|root| root.real.as_str()).collect();
    match &context.setup.repository {
        Some(repository) => repository.files.clone(),
        None => format!("workspaces/{}", &blake3::hash(roots.join("\0").as_bytes()).to_hex()[..32]),
    }
}

/// The symbols of one text as it is now, without the index.
pub async fn symbols_of(context: &Context<'_>, path: &str, text: &str) -> Result<Vec<Symbol>> {
    if languages::of(path).is_none() {
        return Err(Code::InvalidArguments
            .because(format!("{} is in no language that is parsed. Use read or grep.", quoted(path))));
    }
    let mut crew =
        Crew::new(context, context.shared.host.now().saturating_add((context.settings.search_seconds * 1000.0) as u64));
    crew.start(Job::Symbols { path: path.to_owned(), text: text.to_owned() })?;
    let symbols: Option<Option<Vec<Symbol>>> = crew.next().await?.map(|handed| handed.output()).transpose()?;
    symbols.flatten().ok_or_else(|| {
        Code::Timeout.because(format!("{} could not be parsed in time. Use read or grep.", quoted(path)))
    })
}
