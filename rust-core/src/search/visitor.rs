//! What a tool does with the entries that a walk comes by.

use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::report::Coverage;
use crate::error::Result;
use crate::host::Stat;
use crate::work::Job;
use crate::workspace::Workspace;
use crate::workspace::listing::{Listing, Role};

pub struct Entry<'a> {
    pub role: Role,
    /// How results spell it.
    pub shown: &'a str,
    /// From the folder where the walk began.
    pub below: &'a str,
    pub(super) root: usize,
    pub(super) real: [&'a str; 2],
}

/// What a visitor makes of an entry.
pub enum Visit {
    /// On to the next, or into it if it is a folder.
    Next,
    /// Past it, and all that is in it.
    Pass,
    /// Hand the file to a worker.
    Work,
    /// The visitor has all that it has room for.
    Stop,
}

pub trait Visitor {
    /// What a worker makes of a batch of files.
    type Output: DeserializeOwned;
    const BATCH: usize = 256;
    /// Whether it is a chore, which leaves most of the workers free.
    const IS_GENTLE: bool = false;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit;

    /// Is told of each folder's listing, before its entries.
    fn enter(&mut self, _listing: &Listing) {}

    fn job(&mut self, files: Batch) -> Job {
        Job::Times(files)
    }

    /// Takes the outputs in the order of their files, and says whether to go on.
    fn take(&mut self, _output: Self::Output, _coverage: &mut Coverage) -> Result<bool> {
        Ok(true)
    }
}

impl Entry<'_> {
    pub fn name(&self) -> &str {
        self.below.rsplit('/').next().unwrap_or_default()
    }

    pub fn stat(&self, workspace: &Workspace) -> Option<Stat> {
        let mut batch = Batch::default();
        batch.push(self.root, self.shown, self.real, |_| None);
        workspace.stat_found(&batch.iter().next()?)
    }
}
