//! What a tool does with the entries that a walk comes by.

use super::report::Coverage;
use crate::error::Result;
use crate::work::Job;
use crate::workspace::listing::{Listing, Role};
use crate::workspace::{Batch, Location};

pub struct Entry<'a> {
    pub role: Role,
    /// How results spell it.
    pub shown: &'a str,
    /// From the folder where the walk began.
    pub below: &'a str,
    pub name: &'a str,
    /// Absent for what may not be opened.
    pub location: Option<Location<'a>>,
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
    /// What a worker does with a batch of files.
    type Job: Job;
    const BATCH: usize = 256;
    /// A chore leaves most of the workers free, and checks what a call would still trust.
    const IS_CHORE: bool = false;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit;

    /// Is told of each folder's listing, before its entries.
    fn enter(&mut self, _listing: &Listing, _coverage: &mut Coverage) {}

    fn job(&mut self, files: Batch) -> Self::Job;

    /// Takes the outputs in the order of their files, and says whether to go on.
    fn take(
        &mut self,
        _output: <Self::Job as Job>::Output,
        _coverage: &mut Coverage,
    ) -> Result<bool> {
        Ok(true)
    }
}
