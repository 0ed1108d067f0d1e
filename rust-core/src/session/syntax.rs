//! Has a worker parse the source files that a change has left, and warns of new syntax errors.

use crate::change::ChangeSet;
use crate::error::quoted;
use crate::index::jobs::SyntaxCheck;
use crate::index::languages;
use crate::tools::Context;
use crate::work::{Crew, Job};

/// The change has been made, so its result does not wait long for this.
const PATIENCE_MS: u64 = 3000;
const FILES_A_JOB: usize = 16;

/// Its jobs go out when the crew is next sent or waited for.
pub fn crew<'a>(context: &'a Context<'a>, changes: &ChangeSet) -> Crew<'a> {
    let checks = changes.as_seen().into_iter().filter_map(|(file, before)| {
        let new = file.after.view().filter(|view| {
            languages::of(file.path.shown()).is_some() && view.bytes().len() <= context.settings.index_file_bytes
        })?;
        Some(SyntaxCheck {
            path: file.path.shown().to_owned(),
            old: before.view().map(|view| view.text().to_owned()),
            new: new.text().to_owned(),
        })
    });
    let (mut crew, mut checks) = (Crew::new(context, context.shared.host.now() + PATIENCE_MS), checks.peekable());
    while checks.peek().is_some() && crew.start(Job::Syntax(checks.by_ref().take(FILES_A_JOB).collect())).is_ok() {}
    crew
}

pub async fn warnings(mut crew: Crew<'_>) -> Vec<String> {
    let mut found = vec![];
    while !crew.is_idle() {
        let Ok(Some(handed)) = crew.next().await else { break };
        found.extend(handed.output::<Vec<(String, usize)>>().unwrap_or_default());
    }
    found.sort();
    found
        .into_iter()
        .take(20)
        .map(|(path, line)| format!("After this change {} has a syntax error at line {line}.", quoted(&path)))
        .collect()
}
