//! The listings that walks have made. One is used again only while its folder has the same stamp,
//! and the rule files that bear on it, which are read again for every walk, say the same.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::listing::{Folder, ListJob, Listing};
use super::{Place, Stamp, Workspace, found};

#[derive(Default)]
pub(super) struct Listings {
    by_place: HashMap<Place, Rc<Listing>>,
    bytes: usize,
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
        folder: impl FnOnce() -> Option<Folder>,
        job: &ListJob,
    ) -> Option<(Folder, Rc<Listing>)> {
        let listing = self.listings.borrow().by_place.get(place)?.clone();
        let mut folder = folder()?;
        let stamp = self.stamp_of(&folder)?;
        let is_named = |name: &String, wanted: &str| {
            name.split('/').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        };
        self.add_files(&mut folder, &|wanted| {
            listing.rule_files.iter().any(|name| is_named(name, wanted))
        });
        (listing.proof == Some(proof(&folder, stamp, job))).then_some((folder, listing))
    }

    pub(super) fn stamp_of(&self, folder: &Folder) -> Option<Stamp> {
        let now = self.host.now();
        found::stamp(&self.host.stat(folder.real.as_str()).ok()??, now)
    }
}

/// Stands for all that a listing follows from, once the folder has read its own rule files.
pub(super) fn proof(folder: &Folder, stamp: Stamp, job: &ListJob) -> u64 {
    let mut hasher = DefaultHasher::new();
    (stamp, job.include_ignored, &folder.real, &folder.states, &folder.ignores).hash(&mut hasher);
    let tracked = folder.tracked.as_ref().map(|tracked| tracked.digest);
    (tracked, folder.shows_only_tracked(job)).hash(&mut hasher);
    hasher.finish()
}
