//! Tells what has changed, of all that an index follows from, since its last walk.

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

/// The resolved paths that an index follows from.
pub(super) struct Grounds {
    pub sources: Vec<String>,
    /// Folders, and the files that say what is left out or masked.
    pub others: Vec<String>,
}

/// What a check of a proof found, where nothing but the content of some sources has changed.
pub(super) struct Edits<'a> {
    /// Each with the stamp that it has now.
    edited: Vec<(&'a Stamped, Stamp)>,
    checked: Vec<&'a Group>,
    look: Look,
}

/// Paths that have to keep their stamps.
struct Group {
    /// The one whose watch would tell of a change to any of them.
    folder: Option<String>,
    stamped: Vec<Stamped>,
    checked_at: Cell<Moment>,
}

struct Stamped {
    path: String,
    stamp: Cell<Stamp>,
    is_source: bool,
}

impl Proof {
    /// Stamps are taken as of the time when the walk `began`, so that whatever changed during it is
    /// unproven.
    pub async fn new(
        walker: Walker<'_>,
        Grounds { sources, others }: Grounds,
        (began, look): (u64, Look),
        conditions: Conditions,
        outcome: Refreshed,
    ) -> Result<Option<Self>> {
        let source_count = sources.len();
        let paths: Vec<String> = sources.into_iter().chain(others).collect();
        let Some(stamps) = stamps(walker, &paths, began).await? else { return Ok(None) };
        if stamps.iter().any(|(stamp, _)| *stamp == UNPROVEN) {
            return Ok(None);
        }
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for (index, (path, (stamp, witness))) in paths.into_iter().zip(stamps).enumerate() {
            let folder = match (witness, path.rsplit_once('/')) {
                (Witness::Itself, _) => Some(path.clone()),
                // Rule files, which are always checked, are among those with a dot.
                (Witness::Parent, Some((parent, name))) if !name.starts_with('.') => {
                    Some(parent.to_owned())
                }
                _ => None,
            };
            let stamped = Stamped { path, stamp: stamp.into(), is_source: index < source_count };
            by_folder.entry(folder).or_default().push(stamped);
        }
        let group = |(folder, stamped)| Group { folder, stamped, checked_at: look.at.into() };
        Ok(Some(Self { conditions, outcome, groups: by_folder.into_iter().map(group).collect() }))
    }

    /// `None` if more has changed than the content of sources.
    pub async fn check(&self, walker: Walker<'_>, look: Look) -> Result<Option<Edits<'_>>> {
        let is_vouched_for = |group: &Group| {
            let is_quiet =
                |folder| walker.workspace.still_holds(group.checked_at.get(), folder, look);
            group.folder.as_deref().is_some_and(is_quiet)
        };
        let checked: Vec<&Group> =
            self.groups.iter().filter(|group| !is_vouched_for(group)).collect();
        let doubted = || checked.iter().flat_map(|group| &group.stamped);
        let paths: Vec<&str> = doubted().map(|stamped| stamped.path.as_str()).collect();
        let Some(found) = stamps(walker, &paths, walker.workers.now()).await? else {
            return Ok(None);
        };
        let mut edited = vec![];
        for (stamped, (stamp, witness)) in doubted().zip(found) {
            if stamp == stamped.stamp.get() && stamp != UNPROVEN {
                continue;
            }
            if !stamped.is_source || witness != Witness::Parent {
                return Ok(None);
            }
            edited.push((stamped, stamp));
        }
        Ok(Some(Edits { edited, checked, look }))
    }
}

impl Edits<'_> {
    pub fn paths(&self) -> Vec<&str> {
        self.edited.iter().map(|(stamped, _)| stamped.path.as_str()).collect()
    }

    /// Has the proof hold again, once the index has taken the edits in.
    pub fn mend_proof(self) {
        for (stamped, stamp) in self.edited {
            stamped.stamp.set(stamp);
        }
        for group in self.checked {
            group.checked_at.set(self.look.at);
        }
    }
}

/// Takes them on the workers. `None` if the time runs out.
async fn stamps(
    walker: Walker<'_>,
    paths: &[impl AsRef<str>],
    now: u64,
) -> Result<Option<Vec<(Stamp, Witness)>>> {
    let mut queue = JobQueue::new(walker.workers, PATIENCE_MS);
    let share = paths.len().div_ceil(queue.size).max(FEWEST_STAMPS_A_JOB);
    for part in paths.chunks(share) {
        let paths = part.iter().flat_map(|path| [path.as_ref(), "\0"]).collect();
        queue.start(StampsJob { paths, now })?;
    }
    let mut all = vec![];
    while !queue.is_idle() {
        let Some(finished) = queue.next().await? else { return Ok(None) };
        all.push(finished);
    }
    all.sort_by_key(|finished| finished.id);
    let parts: Result<Vec<_>> = all.iter().map(|finished| finished.output::<StampsJob>()).collect();
    Ok(Some(parts?.concat()))
}
