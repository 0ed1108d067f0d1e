//! What no sandbox can forbid. A mount goes when its file is replaced from outside, and none can be put
//! on a link, or on a name that does not exist yet.

use std::collections::HashSet;

use super::ledger::{Category, Ledger, Shape};
use super::others::{Act, Others};
use super::policy::Guard;
use crate::error::{Tier, quoted};
use crate::host::{Host, HostResult, Kind, random_hex};
use crate::store::anchor::Disk;
use crate::store::observed::Difference;
use crate::store::record::Contents;
use crate::workspace::Workspace;
use crate::workspace::survey::{Survey, upwards};

const MOST_TAKEN_BYTES: usize = 256 << 20;

/// Something guarded that was not there before the command.
pub struct Arrival {
    pub path: String,
    tier: Tier,
    /// Where the link led that it has replaced.
    link: Option<String>,
}

#[derive(Default)]
pub struct Patrol {
    /// The arrivals that may stay while the command runs.
    tolerated: HashSet<String>,
    pub has_taken: bool,
    /// What the caller has to be told.
    pub notes: Vec<String>,
}

/// What came of some arrivals.
#[derive(Default)]
pub struct Handled {
    pub taken: Vec<Difference>,
    /// A hidden file that somebody else made, and that the command could read.
    pub exposed: Option<String>,
}

/// The first guard that no longer holds.
pub fn broken<'a>(host: &dyn Host, guards: &'a [Guard]) -> Option<&'a Guard> {
    let mounted = || guards.iter().filter(|guard| guard.stat.kind != Kind::Link);
    let paths: String = mounted().flat_map(|guard| [&guard.path, "\0"]).collect();
    for (guard, now) in mounted().zip(host.stat_all(&paths)) {
        if now.is_none_or(|now| now.identity != guard.stat.identity) {
            return Some(guard);
        }
    }
    None
}

/// Lists the folders again that the command has closed, so that it hides nothing in one.
pub fn open_closed_folders(disk: Disk, survey: &mut Survey, ledger: &Ledger) {
    let mut tried = HashSet::new();
    loop {
        survey.refresh();
        let was_open = |path: &&str| {
            ledger.items.get(*path).is_none_or(|item| item.category != Category::Guarded)
        };
        let closed = survey.closed().filter(was_open).map(str::to_owned);
        let closed: Vec<String> = closed.filter(|path| tried.insert(path.clone())).collect();
        if closed.is_empty() {
            return;
        }
        for path in closed {
            _ = disk.anchor(&path).and_then(|folder| folder.open_up());
        }
    }
}

impl Patrol {
    /// Once the command has ended, all is looked at again.
    pub fn tolerate_nothing(&mut self) {
        self.tolerated.clear();
    }

    pub fn arrivals(&self, host: &dyn Host, survey: &Survey, ledger: &Ledger) -> Vec<Arrival> {
        let was_guarded = |path: &str| {
            let mut items = upwards(path).filter_map(|path| ledger.items.get(path));
            items.any(|item| matches!(item.category, Category::Guarded | Category::Packages))
        };
        let new = survey.guarded().filter(|(path, _)| !was_guarded(path));
        let mut arrivals: Vec<Arrival> =
            new.map(|(path, rule)| Arrival { path, tier: rule.tier, link: None }).collect();
        for (path, item) in &ledger.items {
            if item.category == Category::Guarded
                && let Shape::Link(target) = &item.shape
                && host.read_link(path).ok().as_ref() != Some(target)
            {
                arrivals.push(Arrival {
                    path: path.clone(),
                    tier: Tier::ReadOnly,
                    link: Some(target.clone()),
                });
            }
        }
        arrivals.retain(|arrival| !self.tolerated.contains(&arrival.path));
        arrivals
    }

    /// A new hidden file stays, since tests make keys. The rest goes, unless somebody else made it.
    pub fn handle(
        &mut self,
        disk: Disk,
        workspace: &Workspace,
        arrivals: Vec<Arrival>,
        others: &Others,
    ) -> Handled {
        let mut handled = Handled::default();
        for Arrival { path, tier, link } in arrivals {
            let is_hidden = tier >= Tier::Secret;
            let is_others = others.maker_of(&path).is_some_and(|act| is_as_left_by(disk, act));
            if is_hidden || is_others {
                if is_hidden && is_others {
                    handled.exposed.get_or_insert_with(|| path.clone());
                }
                self.tolerated.insert(path);
                continue;
            }
            let shown = quoted(&workspace.show_absolute(&path));
            let next = if tier == Tier::Protected {
                "Use `write`, which asks the user"
            } else {
                "Leave it to the user"
            };
            self.has_taken = true;
            let note = match take_away(disk, &path, link.as_deref(), &mut handled.taken) {
                Ok(()) if link.is_some() => {
                    format!("The link {shown} is guarded, and was put back.")
                }
                Ok(()) => format!(
                    "{shown} was taken away, since no command may make a protected or read-only file. \
                     It is kept in the journal. {next}."
                ),
                Err(error) => {
                    self.tolerated.insert(path);
                    format!(
                        "The command made {shown}, which Cordon could not wholly take away: {error}. Tell the user."
                    )
                }
            };
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        handled
    }
}

/// The command may have written over what somebody else made.
fn is_as_left_by(disk: Disk, act: &Act) -> bool {
    let Act::Put { path, after: Contents::File { bytes, .. }, .. } = act else { return true };
    disk.read(path, bytes.len()).is_some_and(|(_, now)| now == *bytes)
}

/// Removes what is at `path`, notes it in `taken`, and puts back the link to `link` if there was
/// one. It first gets a name that means nothing to any program, which takes one step.
fn take_away(
    disk: Disk,
    path: &str,
    link: Option<&str>,
    taken: &mut Vec<Difference>,
) -> HostResult<()> {
    let host = disk.host;
    let (folder, name) = disk.anchor_above(path)?;
    let harmless = format!("taken-by-cordon-{}", random_hex(host, 4));
    folder.open_up()?;
    if host.exists(&folder.entry(name)) {
        host.rename(&folder.entry(name), &folder.entry(&harmless))?;
    }
    if let Some(target) = link {
        host.make_link(&folder.entry(name), target)?;
    }
    let mut found = vec![];
    let mut room = MOST_TAKEN_BYTES;
    folder.read_all(&harmless, path.to_owned(), &mut room, &mut found)?;
    let removal = |(path, before)| Difference { path, before, after: Contents::Absent };
    taken.extend(found.into_iter().map(removal));
    folder.remove(&harmless)
}
