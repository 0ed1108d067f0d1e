//! Finds the files that hold a pattern, for a tool that then opens each.

use std::cell::RefCell;

use super::pattern::Pattern;
use super::report::Coverage;
use super::scan::{ScanJob, Scanned, Wanted};
use super::selection::Selection;
use super::sketches::Sketches;
use super::visitor::{Entry, Visit, Visitor};
use super::walk::{Walk, WalkArgs, Walked, Walker};
use super::{filter, starts};
use crate::error::Result;
use crate::workspace::Batch;
use crate::workspace::listing::Role;

const MOST_SECRETS_NAMED: usize = 20;

/// Where to look.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub path: Option<&'a str>,
    pub include: Option<&'a str>,
    pub include_ignored: bool,
}

pub struct Holders {
    /// The search ends once there are more than `limits.maxEdits`.
    pub paths: Vec<String>,
    /// The first of the secret files that were in scope, whatever they hold.
    pub secrets: Vec<String>,
    pub walked: Walked,
}

struct Finder<'a> {
    selection: Selection<'a>,
    paths: Vec<String>,
    secrets: Vec<String>,
    most: usize,
}

pub async fn find(
    walker: Walker<'_>,
    sketches: &RefCell<Sketches>,
    pattern: Pattern,
    Scope { path, include, include_ignored }: Scope<'_>,
) -> Result<Holders> {
    let settings = walker.workspace.settings();
    filter::check_length(&pattern.text, settings)?;
    let selection = Selection::new(settings, sketches, Some(pattern), include)?;
    let mut finder = Finder { selection, paths: vec![], secrets: vec![], most: settings.max_edits };
    let starts = starts::find(walker.workspace, path)?;
    let args = WalkArgs { include_ignored, ..WalkArgs::default() };
    let walked = Walk::new(walker, starts, args, usize::MAX).run(&mut finder).await?;
    Ok(Holders { paths: finder.paths, secrets: finder.secrets, walked })
}

impl Visitor for Finder<'_> {
    type Job = ScanJob;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        let is_skipped_secret = entry.role == Role::Secret && self.selection.admits(entry);
        if is_skipped_secret && self.secrets.len() < MOST_SECRETS_NAMED {
            self.secrets.push(entry.shown.to_owned());
        }
        self.selection.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> ScanJob {
        self.selection.job(files, Wanted::Files)
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.selection.take(&mut scanned, coverage)?;
        self.paths.extend(scanned.files.into_iter().map(|file| file.shown));
        Ok(!scanned.is_cut_short && self.paths.len() <= self.most)
    }
}
