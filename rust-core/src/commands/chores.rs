//! `chores`: what makes the next search quick, done while no call is. A door cancels it for a call,
//! and starts it again after: what it had done by then is kept.

use std::cell::RefCell;

use super::{Done, NoArgs};
use crate::error::Result;
use crate::host::Platform;
use crate::search::report::Coverage;
use crate::search::scan::{ScanJob, Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::sketches::Sketches;
use crate::search::starts;
use crate::search::times::TimesJob;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::toolkit::{Plan, TokenScope, Tool};
use crate::workspace::Batch;
use crate::workspace::listing::Listing;

const LONGEST_SECONDS: f64 = 120.0;

pub struct Chores;

/// A visitor that takes no file, so that its walk only lists the folders.
#[derive(Default)]
struct Lister {
    folders: Vec<String>,
    entries: usize,
}

struct Sketcher<'a>(Selection<'a>);

impl Tool for Chores {
    const NAME: &str = "chores";
    const TITLE: &str = "Prepare for searches";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (Walker<'a>, &'a RefCell<Sketches>);
    type Args = NoArgs;
    type Output = Done;

    /// Folders are listed and watched once an agent has made a call, and files are sketched once it has
    /// searched.
    async fn plan((walker, sketches): Self::Uses<'_>, _: NoArgs) -> Result<Plan<'_, Done>> {
        let workspace = walker.workspace;
        let settings = workspace.settings();
        let can_watch = workspace.roots().platform == Platform::Linux;
        if workspace.is_sweep_due() {
            let mut lister = Lister::default();
            whole_walk(walker).run_for(LONGEST_SECONDS, &mut lister).await?;
            if can_watch && lister.entries > settings.swept_entries {
                workspace.watch(lister.folders);
            }
            workspace.note_sweep(can_watch);
            let mut sketches = sketches.borrow_mut();
            sketches.needs_pass |= workspace.is_watched() && sketches.round > 0;
        }
        if sketches.borrow().needs_pass {
            let mut sketcher = Sketcher(Selection::new(settings, sketches, None, None)?);
            let round = sketches.borrow().round;
            let Walked { coverage, .. } =
                whole_walk(walker).run_for(LONGEST_SECONDS, &mut sketcher).await?;
            let mut sketches = sketches.borrow_mut();
            if !coverage.truncated && !sketches.has_room(settings.search_cache_bytes) {
                sketches.sweep(round);
            }
            sketches.needs_pass = false;
        }
        Ok(Plan::answer(Done::saying("The chores are done.")))
    }
}

fn whole_walk(walker: Walker) -> Walk {
    let starts = starts::find(walker.workspace, None).unwrap_or_default();
    Walk::new(walker, starts, WalkArgs::default(), usize::MAX)
}

impl Visitor for Lister {
    type Job = TimesJob;
    const IS_CHORE: bool = true;

    fn enter(&mut self, listing: &Listing, _: &mut Coverage) {
        if !listing.is_unreadable {
            self.folders.push(listing.real.clone());
        }
    }

    fn visit(&mut self, _: &Entry, _: &mut Coverage) -> Visit {
        self.entries += 1;
        Visit::Next
    }

    fn job(&mut self, files: Batch) -> TimesJob {
        TimesJob(files)
    }
}

impl Visitor for Sketcher<'_> {
    type Job = ScanJob;
    const IS_CHORE: bool = true;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.0.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> ScanJob {
        self.0.job(files, Wanted::Files)
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.0.take(&mut scanned, coverage).map(|()| true)
    }
}
