//! Has a worker parse the source files that a change has left, and warns of new syntax errors.

use super::pipeline::Call;
use crate::change::{ChangeSet, FileChange, Side};
use crate::error::{Result, quoted};
use crate::index::jobs::{NewSyntaxError, SyntaxCheck, SyntaxJob};
use crate::index::languages;
use crate::work::JobQueue;
use crate::workspace::Workspace;

/// The change has been made, so its result does not wait long for this.
const PATIENCE_MS: u64 = 3000;
const FILES_A_JOB: usize = 16;
const MOST_WARNINGS: usize = 20;

pub struct Parsing<'a> {
    call: &'a Call,
    /// The checks that have not been handed to a job yet.
    checks: Vec<SyntaxCheck>,
    queue: Option<JobQueue<'a>>,
}

impl<'a> Parsing<'a> {
    /// The user's own changes are not checked.
    pub fn new(call: &'a Call, workspace: &Workspace, changes: &ChangeSet) -> Self {
        let most_bytes = workspace.settings().index_file_bytes;
        let files = if call.is_user() { vec![] } else { changes.as_seen() };
        let checks = files.into_iter().filter_map(|(file, before)| check(file, before, most_bytes));
        Self { call, checks: checks.collect(), queue: None }
    }

    /// Has the workers begin before the warnings are needed.
    pub async fn send(&mut self) -> Result<()> {
        self.queue().send().await
    }

    pub async fn warnings(mut self) -> Vec<String> {
        let queue = self.queue();
        let mut errors = vec![];
        while !queue.is_idle() {
            let Ok(Some(finished)) = queue.next().await else { break };
            errors.extend(finished.output::<SyntaxJob>().unwrap_or_default());
        }
        errors.sort();
        let warning = |NewSyntaxError { path, line }| {
            format!("After this change {} has a syntax error at line {line}.", quoted(&path))
        };
        errors.into_iter().take(MOST_WARNINGS).map(warning).collect()
    }

    /// The workers' time runs from the first use of the queue.
    fn queue(&mut self) -> &mut JobQueue<'a> {
        let queue =
            self.queue.get_or_insert_with(|| JobQueue::new(self.call.workers(), PATIENCE_MS));
        while !self.checks.is_empty() {
            let checks = self.checks.split_off(self.checks.len().saturating_sub(FILES_A_JOB));
            // A check that cannot be started only costs a warning.
            _ = queue.start(SyntaxJob(checks));
        }
        queue
    }
}

fn check(file: &FileChange, before: &Side, most_bytes: usize) -> Option<SyntaxCheck> {
    languages::of(file.path.shown())?;
    let new = file.after.view().filter(|view| view.bytes().len() <= most_bytes)?;
    Some(SyntaxCheck {
        path: file.path.shown().to_owned(),
        old: before.view().map(|view| view.text().to_owned()),
        new: new.text().to_owned(),
    })
}
