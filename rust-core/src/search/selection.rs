//! The session's side of a search for text: which files it looks in, and what their sketches say.

use std::cell::RefCell;

use super::filter::Include;
use super::literals::Literals;
use super::pattern::Pattern;
use super::report::Coverage;
use super::scan::{ScanJob, Scanned, Wanted};
use super::sketches::{self, Forecast, Sketches};
use super::visitor::{Entry, Visit};
use crate::error::{Code, Result};
use crate::settings::Settings;
use crate::text::kind;
use crate::workspace::listing::Role;
use crate::workspace::{Batch, Location};

pub struct Selection<'a> {
    sketches: &'a RefCell<Sketches>,
    /// How much memory the sketches may take.
    limit: usize,
    include: Include,
    pattern: Option<Pattern>,
    literals: Option<Literals>,
    uses_sketches: bool,
    /// Spares an allocation for each file.
    path: String,
}

impl<'a> Selection<'a> {
    /// Without a pattern, files are only sketched.
    pub fn new(
        settings: &Settings,
        sketches: &'a RefCell<Sketches>,
        pattern: Option<Pattern>,
        include: Option<&str>,
    ) -> Result<Self> {
        let parsed = pattern.as_ref().map(Pattern::parse).transpose()?;
        let literals = parsed.and_then(|hir| Literals::of(&hir));
        let include = Include::new(include, settings)?;
        let limit = settings.search_cache_bytes;
        sketches.borrow_mut().begin_round(limit);
        // The first search leaves sketching to the background, which would otherwise double its time.
        let is_first = sketches.borrow().round == 1;
        // Where sketches can rule nothing out, stamps would only add to the reading.
        let is_useful = pattern.is_none() || literals.as_ref().is_some_and(Literals::has_grams);
        let uses_sketches = is_useful && !is_first && limit > 0;
        Ok(Self { sketches, limit, include, pattern, literals, uses_sketches, path: String::new() })
    }

    pub fn admits(&self, file: &Entry) -> bool {
        self.include.admits(file.below, file.shown)
    }

    pub fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        match entry.role {
            Role::Folder => self.include.note_folder(entry.name),
            _ if !self.admits(entry) => {}
            Role::Secret => coverage.skipped.secret += 1,
            Role::File if kind::has_binary_extension(entry.below) => coverage.skipped.binary += 1,
            Role::File => match entry.location.and_then(|file| self.certainty(file)) {
                Some(Forecast::Binary) => coverage.skipped.binary += 1,
                Some(Forecast::CannotMatch) => {}
                Some(_) if self.pattern.is_none() => {}
                _ => return Visit::Work,
            },
            _ => coverage.skipped.unreadable += 1,
        }
        Visit::Next
    }

    fn certainty(&mut self, file: Location) -> Option<Forecast> {
        if !self.uses_sketches {
            return None;
        }
        let since = file.quiet_since?;
        self.path.clear();
        file.append_to(&mut self.path);
        let key = sketches::key(file.root, &self.path);
        self.sketches.borrow().certainty(key, since, self.literals.as_ref())
    }

    pub fn job(&self, files: Batch, wanted: Wanted) -> ScanJob {
        let sketches = self.sketches.borrow();
        let forecasts = if self.uses_sketches {
            sketches.forecast(&files, self.literals.as_ref())
        } else {
            vec![]
        };
        ScanJob {
            query: self.pattern.clone().map(|pattern| (pattern, wanted)),
            forecasts,
            makes_sketches: sketches.has_room(self.limit),
            files,
        }
    }

    /// Takes all but the hits.
    pub fn take(&self, scanned: &mut Scanned, coverage: &mut Coverage) -> Result<()> {
        self.sketches.borrow_mut().keep(std::mem::take(&mut scanned.learned), self.limit);
        coverage.skipped += scanned.skipped;
        match scanned.problem.take() {
            Some(problem) => Err(Code::InvalidPattern.because(problem)),
            None => Ok(()),
        }
    }
}
