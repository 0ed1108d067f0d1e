//! The paths that git tracks. No ignore pattern applies to them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::{AbsolutePath, Workspace};
use crate::host::Platform;
use crate::text::fold;

pub(super) struct Tracked {
    top: AbsolutePath,
    platform: Platform,
    pub index_file: AbsolutePath,
    /// That of the index file.
    fingerprint: u64,
    /// From the top, sorted, and in lower case where case makes no difference.
    paths: Vec<Box<str>>,
    /// Stays the same where git has only refreshed its index.
    pub digest: u64,
}

/// By the top of each work tree. Git replaces its index whole, so a fingerprint proves it unchanged.
#[derive(Default)]
pub(super) struct TrackedByTop(RefCell<HashMap<AbsolutePath, Rc<Tracked>>>);

impl Workspace {
    /// `None` where `top` has no repository of its own.
    pub(super) fn tracked_under(&self, top: &AbsolutePath) -> Option<Rc<Tracked>> {
        let folders = self.git_folders(top)?;
        let index_file = folders.own.join("index");
        let stat = self.host.stat(index_file.as_str()).ok().flatten();
        let fingerprint = stat.map_or(0, |stat| stat.fingerprint());
        let mut kept = self.tracked.0.borrow_mut();
        if let Some(tracked) = kept.get(top).filter(|tracked| tracked.fingerprint == fingerprint) {
            return Some(tracked.clone());
        }
        let platform = self.roots.platform;
        let all = folders.tracked_paths(&*self.host);
        let mut paths: Vec<Box<str>> =
            all.into_iter().map(|path| spelled(path, platform).into()).collect();
        paths.sort();
        let mut hasher = DefaultHasher::new();
        paths.hash(&mut hasher);
        let digest = hasher.finish();
        let tracked =
            Rc::new(Tracked { top: top.clone(), platform, index_file, fingerprint, paths, digest });
        kept.insert(top.clone(), tracked.clone());
        Some(tracked)
    }
}

impl Tracked {
    /// Whether it is a tracked file or a submodule, or a folder that holds one.
    pub fn covers(&self, real: &AbsolutePath) -> bool {
        let Some(relative) = real.under(&self.top, self.platform) else { return false };
        let path = spelled(relative.to_owned(), self.platform);
        let first_from =
            |start: &str| self.paths.get(self.paths.partition_point(|path| **path < *start));
        let inside = format!("{path}/");
        first_from(&path).is_some_and(|first| **first == *path)
            || first_from(&inside).is_some_and(|first| first.starts_with(&inside))
    }
}

fn spelled(path: String, platform: Platform) -> String {
    if platform == Platform::Linux { path } else { fold::case(&path) }
}
