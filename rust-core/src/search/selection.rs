//! The session's side of a search for text: which files it looks in, and what their sketches say.

use super::batch::Batch;
use super::filter::Include;
use super::literals::Literals;
use super::pattern::Pattern;
use super::report::Coverage;
use super::scan::{ScanJob, Scanned, Wanted};
use super::visitor::{Entry, Visit};
use crate::error::{Code, Result};
use crate::session::Setup;
use crate::text::kind;
use crate::work::Job;
use crate::workspace::listing::Role;

pub struct Selection<'a> {
    setup: &'a Setup,
    include: Include,
    pattern: Option<Pattern>,
    literals: Option<Literals>,
    /// The first search leaves sketching to the background, which would otherwise double its time.
    is_first: bool,
}

impl<'a> Selection<'a> {
    /// Without a pattern, files are only sketched.
    pub fn new(setup: &'a Setup, pattern: Option<Pattern>, include: Option<&str>) -> Result<Self> {
        let literals = pattern.as_ref().map(Pattern::parse).transpose()?.and_then(|hir| Literals::of(&hir));
        let include = Include::new(include, &setup.settings)?;
        let mut sketches = setup.sketches.borrow_mut();
        sketches.begin_round(setup.settings.search_cache_bytes);
        Ok(Self { setup, include, pattern, literals, is_first: sketches.round == 1 })
    }

    pub fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        match entry.role {
            Role::Folder => self.include.note_folder(entry.name()),
            _ if !self.include.admits(entry.below, entry.shown) => {}
            Role::Secret => coverage.skipped.secret += 1,
            Role::File if kind::has_binary_extension(entry.below) => coverage.skipped.binary += 1,
            Role::File => return Visit::Work,
            _ => coverage.skipped.unreadable += 1,
        }
        Visit::Next
    }

    pub fn job(&self, files: Batch, wanted: Wanted) -> Job {
        let (sketches, limit) = (self.setup.sketches.borrow(), self.setup.settings.search_cache_bytes);
        // Where sketches can rule nothing out, stamps would only add to the reading.
        let is_useful = self.pattern.is_none() || self.literals.as_ref().is_some_and(Literals::has_grams);
        let uses_sketches = is_useful && !self.is_first && limit > 0;
        Job::Scan(ScanJob {
            query: self.pattern.clone().map(|pattern| (pattern, wanted)),
            forecasts: if uses_sketches { sketches.forecast(&files, self.literals.as_ref()) } else { vec![] },
            makes_sketches: sketches.has_room(limit),
            files,
        })
    }

    /// Takes all but the hits.
    pub fn take(&self, scanned: &mut Scanned, coverage: &mut Coverage) -> Result<()> {
        self.setup
            .sketches
            .borrow_mut()
            .keep(std::mem::take(&mut scanned.sketches), self.setup.settings.search_cache_bytes);
        coverage.skipped += scanned.skipped;
        scanned.problem.take().map_or(Ok(()), |problem| Err(Code::InvalidPattern.because(problem)))
    }
}
