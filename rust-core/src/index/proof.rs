//! Proves that nothing which an index follows from has changed since its last walk.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::Choices;
use super::jobs::{Stamp, StampsJob, UNPROVEN, Witness};
use super::refresh::Refreshed;
use crate::error::Result;
use crate::search::walk::Walker;
use crate::work::JobQueue;
use crate::workspace::watch::{Look, Moment};

const PATIENCE_MS: u64 = 10_000;
const FEWEST_STAMPS_A_JOB: usize = 512;

pub(super) struct Proof {
    pub conditions: Conditions,
    pub outcome: Refreshed,
    groups: Vec<Group>,
}

/// What an index follows from, beside the files.
#[derive(PartialEq)]
pub(super) struct Conditions {
    pub rules: String,
    pub choices: Choices,
    pub document_versions: Vec<(String, u32)>,
}

/// Paths that have to keep their stamps.
struct Group {
    /// The one whose watch would tell of a change to any of them.
    folder: Option<String>,
    stamped: Vec<(String, Stamp)>,
    checked_at: Cell<Moment>,
}

impl Proof {
    /// Stamps are taken as of the time when the walk `began`, so that whatever changed during it is
    /// unproven.
    pub async fn new(
        walker: Walker<'_>,
        paths: Vec<String>,
        (began, look): (u64, Look),
        conditions: Conditions,
        outcome: Refreshed,
    ) -> Result<Option<Self>> {
        let stamps = stamps(walker, &paths, began).await?;
        if stamps.len() < paths.len() || stamps.iter().any(|(stamp, _)| *stamp == UNPROVEN) {
            return Ok(None);
        }
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for (path, (stamp, witness)) in paths.into_iter().zip(stamps) {
            let folder = match (witness, path.rsplit_once('/')) {
                (Witness::Itself, _) => Some(path.clone()),
                // Rule files, which are always checked, are among those with a dot.
                (Witness::Parent, Some((parent, name))) if !name.starts_with('.') => {
                    Some(parent.to_owned())
                }
                _ => None,
            };
            by_folder.entry(folder).or_default().push((path, stamp));
        }
        let group = |(folder, stamped)| Group { folder, stamped, checked_at: look.at.into() };
        Ok(Some(Self { conditions, outcome, groups: by_folder.into_iter().map(group).collect() }))
    }

    pub async fn holds(&self, walker: Walker<'_>, look: Look) -> Result<bool> {
        let is_in_doubt = |group: &&Group| {
            let since =
                group.folder.as_ref().and_then(|folder| walker.workspace.quiet_since(folder, look));
            since.is_none_or(|since| group.checked_at.get() < since)
        };
        let doubted: Vec<&Group> = self.groups.iter().filter(is_in_doubt).collect();
        let (paths, expected): (Vec<&str>, Vec<Stamp>) = doubted
            .iter()
            .flat_map(|group| &group.stamped)
            .map(|(path, stamp)| (&**path, *stamp))
            .unzip();
        let found = stamps(walker, &paths, walker.workers.now()).await?;
        let holds = found.into_iter().map(|(stamp, _)| stamp).eq(expected);
        if holds {
            doubted.iter().for_each(|group| group.checked_at.set(look.at));
        }
        Ok(holds)
    }
}

/// Takes them on the workers, and gives none if the time runs out.
async fn stamps(
    walker: Walker<'_>,
    paths: &[impl AsRef<str>],
    now: u64,
) -> Result<Vec<(Stamp, Witness)>> {
    let mut queue = JobQueue::new(walker.workers, PATIENCE_MS);
    let share = paths.len().div_ceil(queue.size).max(FEWEST_STAMPS_A_JOB);
    for part in paths.chunks(share) {
        let paths = part.iter().flat_map(|path| [path.as_ref(), "\0"]).collect();
        queue.start(StampsJob { paths, now })?;
    }
    let mut all = vec![];
    while !queue.is_idle() {
        let Some(finished) = queue.next().await? else { return Ok(vec![]) };
        all.push(finished);
    }
    all.sort_by_key(|finished| finished.id);
    let parts: Result<Vec<_>> = all.iter().map(|finished| finished.output::<StampsJob>()).collect();
    Ok(parts?.concat())
}
