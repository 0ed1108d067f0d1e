//! The one walk. Workers list folders ahead of its cursor, and do a visitor's jobs behind it.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Deserialize;

use super::cursor::{Cursor, Halt};
use super::report::Coverage;
use super::visitor::Visitor;
use crate::error::Result;
use crate::work::{Finished, JobQueue, Workers};
use crate::workspace::listing::ListJob;
use crate::workspace::watch::{SWEEP_MS, TRUST_MS};
use crate::workspace::{CheckedPath, Workspace};

/// A small tree is listed within this time on the session's own thread, and then starts no worker.
const FIRST_SLICE_MS: u64 = 5;
const SLICE_MS: u64 = 12;
const MOST_FOLDERS_A_JOB: usize = 64;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct WalkArgs {
    /// Those that stay in the workspace.
    #[serde(default)]
    pub follow_symlinks: bool,
    /// Also what git ignores, node_modules and .git.
    #[serde(default)]
    pub include_ignored: bool,
}

/// What it takes to walk a workspace.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    pub workspace: &'a Workspace,
    pub workers: Workers<'a>,
}

pub struct Walk<'a> {
    walker: Walker<'a>,
    cursor: Cursor<'a>,
    has_ended: bool,
    /// The visitor's jobs that it has not taken yet, in the order of their files.
    batches: VecDeque<BatchJob>,
}

/// What a walk left out.
#[derive(Default)]
pub struct Walked {
    pub coverage: Coverage,
    pub warnings: Vec<String>,
}

struct BatchJob {
    id: u32,
    finished: Option<Finished>,
}

impl<'a> Walk<'a> {
    /// `depth` is how many levels below each start are gone through.
    pub fn new(walker: Walker<'a>, starts: Vec<CheckedPath>, args: WalkArgs, depth: usize) -> Self {
        let cursor = Cursor::new(walker.workspace, starts, args, depth);
        Self { walker, cursor, has_ended: false, batches: VecDeque::new() }
    }

    pub async fn run<V: Visitor>(self, visitor: &mut V) -> Result<Walked> {
        let seconds = self.walker.workspace.settings().search_seconds;
        self.run_for(seconds, visitor).await
    }

    pub async fn run_for<V: Visitor>(mut self, seconds: f64, visitor: &mut V) -> Result<Walked> {
        let Walker { workspace, workers } = self.walker;
        let patience_ms = (seconds * 1000.0) as u64;
        let mut queue = JobQueue::new(workers, patience_ms).under(workspace.snapshot());
        if V::IS_CHORE {
            queue.size = queue.size.div_ceil(4);
        }
        self.cursor.look = workspace.look(if V::IS_CHORE { SWEEP_MS } else { TRUST_MS });
        let first = self.cursor.list_job(usize::MAX, FIRST_SLICE_MS);
        self.cursor.accept(workspace.list(&first));
        let is_late = self.work_through(&mut queue, visitor).await?;
        let Cursor { mut coverage, mut warnings, .. } = self.cursor;
        if is_late {
            coverage.truncated = true;
            warnings.push(format!(
                "The search stopped after {seconds} s (limits.searchSeconds). \
                 Narrow it with `path`."
            ));
        }
        Ok(Walked { coverage, warnings })
    }

    /// Says whether the time ran out.
    async fn work_through<V: Visitor>(
        &mut self,
        queue: &mut JobQueue<'_>,
        visitor: &mut V,
    ) -> Result<bool> {
        loop {
            self.start_jobs(queue, visitor)?;
            if self.is_done() || queue.is_idle() {
                return Ok(false);
            }
            let Some(finished) = queue.next().await? else { return Ok(true) };
            match self.batches.iter_mut().find(|batch| batch.id == finished.id) {
                Some(batch) => batch.finished = Some(finished),
                None => self.cursor.accept(finished.output::<ListJob>()?),
            }
            if !self.hand_over(visitor)? {
                self.cursor.coverage.truncated = true;
                return Ok(queue.is_late());
            }
            if queue.is_late() && !self.is_done() {
                return Ok(true);
            }
        }
    }

    fn start_jobs<V: Visitor>(&mut self, queue: &mut JobQueue, visitor: &mut V) -> Result<()> {
        while queue.has_room() && !self.has_ended {
            match self.cursor.advance(visitor) {
                Halt::Ended => self.has_ended = true,
                Halt::BatchIsFull => {}
                Halt::NeedsListing if self.cursor.wanted.is_empty() => break,
                Halt::NeedsListing => {
                    let share = self.cursor.wanted.len().div_ceil(queue.size);
                    queue.start(self.cursor.list_job(share.min(MOST_FOLDERS_A_JOB), SLICE_MS))?;
                    continue;
                }
            }
            if !self.cursor.batch.is_empty() {
                let mut files = std::mem::take(&mut self.cursor.batch);
                files.moment = self.cursor.look.at;
                let id = queue.start(visitor.job(files))?;
                self.batches.push_back(BatchJob { id, finished: None });
            }
        }
        Ok(())
    }

    /// Gives the visitor the outputs whose turn has come, and says whether it wants more.
    fn hand_over<V: Visitor>(&mut self, visitor: &mut V) -> Result<bool> {
        while let Some(finished) = self.batches.front_mut().and_then(|batch| batch.finished.take())
        {
            self.batches.pop_front();
            let output = finished.output::<V::Job>()?;
            if !visitor.take(output, &mut self.cursor.coverage)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_done(&self) -> bool {
        self.has_ended && self.batches.is_empty()
    }
}
