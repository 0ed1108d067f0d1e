//! `chores`: what makes the next search quick, done while no call is. A door cancels it for a call, and starts it
//! again after: what it had done by then is kept.

use super::{Done, NoArgs};
use crate::error::Result;
use crate::search::batch::Batch;
use crate::search::report::Coverage;
use crate::search::scan::{Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{self, Walk, WalkArgs};
use crate::tools::{Capability, Context, Plan, Tool};
use crate::work::Job;

const LONGEST_SECONDS: f64 = 120.0;

pub struct Chores;

/// It only has the folders listed.
struct Lister;
struct Sketcher<'a>(Selection<'a>);

impl Tool for Chores {
    const NAME: &str = "chores";
    const TITLE: &str = "Prepare for searches";
    const NEEDS: &[Capability] = &[];

    type Args = NoArgs;
    type Output = Done;

    /// Folders are listed once an agent has made a call, and files are sketched once it has searched.
    async fn plan(context: &Context<'_>, _: NoArgs) -> Result<Plan<Done>> {
        let (setup, limit) = (context.setup, context.settings.search_cache_bytes);
        let needs_pass = setup.sketches.borrow().needs_pass;
        let walk = Walk::new(context, walk::starts(context, None).unwrap_or_default(), WalkArgs::default(), usize::MAX);
        if !needs_pass {
            walk.run_for(LONGEST_SECONDS, &mut Lister).await?;
        } else {
            let mut sketcher = Sketcher(Selection::new(setup, None, None)?);
            let round = setup.sketches.borrow().round;
            let (coverage, _) = walk.run_for(LONGEST_SECONDS, &mut sketcher).await?;
            let mut sketches = setup.sketches.borrow_mut();
            if !coverage.truncated && !sketches.has_room(limit) {
                sketches.sweep(round);
            }
            sketches.needs_pass = false;
        }
        setup.is_listed.set(true);
        Ok(Done::saying("The chores are done."))
    }
}

impl Visitor for Lister {
    type Output = ();
    const IS_GENTLE: bool = true;

    fn visit(&mut self, _: &Entry, _: &mut Coverage) -> Visit {
        Visit::Next
    }
}

impl Visitor for Sketcher<'_> {
    type Output = Scanned;
    const IS_GENTLE: bool = true;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.0.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> Job {
        self.0.job(files, Wanted::Files)
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.0.take(&mut scanned, coverage).map(|()| true)
    }
}
