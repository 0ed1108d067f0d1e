//! The listings that walks have made. One is used again only while its folder has the same stamp,
//! and the rule files that bear on it, which are looked at again for every walk, say the same.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::listing::{Folder, ListJob, Listing};
use super::rules::GIT_EXCLUDES;
use super::watch::Moment;
use super::{Place, Stamp, Workspace, found, joined};

#[derive(Default)]
pub(super) struct Listings {
    by_place: HashMap<Place, Rc<Listing>, foldhash::fast::FixedState>,
    bytes: usize,
}

/// That a listing was found good, which holds while its folder is quiet and has the same rules.
pub(super) struct Checked {
    folder: Rc<Folder>,
    rules: Option<RuleStamps>,
    at: Moment,
}

#[derive(PartialEq)]
struct RuleStamps {
    inherited: u64,
    own_files: Vec<Stamp>,
}

impl Workspace {
    /// Listings may take a quarter as much as the sketches. Past that all go, since some are of
    /// folders that are gone.
    pub fn keep_listings(&self, listed: &[(Place, Rc<Listing>)]) {
        let mut kept = self.listings.borrow_mut();
        let limit = self.settings.search_cache_bytes / 4;
        for (place, listing) in listed {
            // A listing that was recalled has a second owner already.
            let is_new = Rc::strong_count(listing) == 1;
            if listing.proof.is_none() || !is_new {
                continue;
            }
            let old = kept.by_place.insert(place.clone(), listing.clone());
            kept.bytes = kept.bytes + listing.size() - old.map_or(0, |old| old.size());
            if kept.bytes > limit {
                *kept = Listings::default();
            }
        }
    }

    /// `folder` has not read its own rule files yet.
    pub(super) fn recall(
        &self,
        place: &Place,
        parent: Option<&Folder>,
        folder: impl FnOnce() -> Option<Folder>,
        job: &ListJob,
    ) -> Option<(Rc<Folder>, Rc<Listing>)> {
        let listing = self.listings.borrow().by_place.get(place)?.clone();
        let quiet_since = self.quiet_since(&listing.real, job.look);
        let rules = self.rule_stamps(&listing, parent);
        let still_holds = |checked: &Checked| {
            let is_quiet = quiet_since.is_some_and(|since| checked.at >= since);
            is_quiet && rules.is_some() && rules == checked.rules
        };
        let checked = match listing.checked.take().filter(still_holds) {
            Some(checked) => checked,
            None => Checked {
                folder: self.check_again(&listing, folder()?, job)?,
                rules,
                at: job.look.at,
            },
        };
        let folder = checked.folder.clone();
        listing.checked.replace(checked.rules.is_some().then_some(checked));
        listing.quiet_since.set(quiet_since);
        Some((folder, listing))
    }

    /// Rule files are stamped even in a quiet folder, since one that is missed would show a hidden file.
    /// `None` where rules also come from elsewhere: above a root, through a link, or from git.
    fn rule_stamps(&self, listing: &Listing, parent: Option<&Folder>) -> Option<RuleStamps> {
        let inherited = parent?.legacy?;
        let is_root = self.roots.all.iter().any(|root| root.real.as_str() == listing.real);
        if is_root {
            return None;
        }
        let mut own_files = vec![];
        for name in &listing.rule_files {
            if listing.has_linked_rules || name == GIT_EXCLUDES {
                return None;
            }
            let now = self.host.now();
            let stat = self.host.stat(&joined(&listing.real, name)).ok()??;
            own_files.push(found::stamp(&stat, now)?);
        }
        Some(RuleStamps { inherited, own_files })
    }

    /// Gives the folder with its own rule files read, if the listing is still good.
    fn check_again(
        &self,
        listing: &Listing,
        mut folder: Folder,
        job: &ListJob,
    ) -> Option<Rc<Folder>> {
        let stamp = self.stamp_of(&folder)?;
        let is_named = |name: &String, wanted: &str| {
            name.split('/').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        };
        self.add_files(&mut folder, &|wanted| {
            listing.rule_files.iter().any(|name| is_named(name, wanted))
        });
        (listing.proof == Some(proof(&folder, stamp, job))).then(|| self.settle(folder, job))
    }

    /// Makes a folder that has read its own rule files ready to be entered.
    pub(super) fn settle(&self, mut folder: Folder, job: &ListJob) -> Rc<Folder> {
        folder.legacy = self.is_watched().then(|| proof(&folder, job.named_depth, job));
        Rc::new(folder)
    }

    pub(super) fn stamp_of(&self, folder: &Folder) -> Option<Stamp> {
        let now = self.host.now();
        found::stamp(&self.host.stat(folder.real.as_str()).ok()??, now)
    }
}

/// Stands for `more` and all that the rules say of a folder, once it has read its own rule files.
pub(super) fn proof(folder: &Folder, more: impl Hash, job: &ListJob) -> u64 {
    let mut hasher = DefaultHasher::new();
    (more, job.include_ignored, &folder.real, &folder.states, &folder.ignores).hash(&mut hasher);
    let tracked = folder.tracked.as_ref().map(|tracked| tracked.digest);
    (tracked, folder.shows_only_tracked(job)).hash(&mut hasher);
    hasher.finish()
}
