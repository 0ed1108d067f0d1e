//! All that lies in some folders, with what a command may do to each entry. Unlike a walk for a
//! search it also notes what is hidden, and it can be brought up to date under the rules that it
//! began with, whatever a command has written since.

mod classify;
mod findings;
mod packages;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::{AbsolutePath, Stamp, Workspace, joined, stamp};
use crate::error::{Rule, Tier};
use crate::host::{HostError, Kind};
use classify::Surroundings;
pub use findings::Finding;

/// What its owner needs to go into a folder.
const OWNER_ENTERS: u32 = 0o100;

pub struct Survey {
    workspace: Rc<Workspace>,
    /// By path, so a folder comes before all in it.
    folders: BTreeMap<String, Surveyed>,
    unlisted: Vec<Surroundings>,
    pub sources: RuleSources,
    pub repositories: Vec<Rc<Repository>>,
    /// How many entries it has met.
    pub size: usize,
}

/// The files that say what is guarded and ignored, by path. Only git's come with their bytes, since
/// no command can change the others.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RuleSources {
    files: BTreeMap<String, Vec<u8>>,
    /// Whether no other file counts any more.
    is_closed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Class {
    Ordinary,
    Ignored,
    /// An ignored folder of installed packages. Only what is guarded in it is noted.
    Packages,
    Guarded(Rule),
}

struct Surveyed {
    surroundings: Surroundings,
    stamp: Option<Stamp>,
    /// `None` if it may not be listed.
    entries: Option<Vec<Entry>>,
}

struct Entry {
    name: String,
    kind: Kind,
    class: Class,
}

impl Class {
    pub fn rule(&self) -> Option<&Rule> {
        if let Self::Guarded(rule) = self { Some(rule) } else { None }
    }

    pub fn is_hidden(&self) -> bool {
        self.rule().is_some_and(|rule| rule.tier >= Tier::Secret)
    }
}

impl Survey {
    /// Nothing is listed before [`Self::advance`]. Without `sources` the files on disk count.
    pub fn new(workspace: &Rc<Workspace>, tops: &[AbsolutePath], sources: RuleSources) -> Self {
        let mut survey = Self {
            workspace: workspace.clone(),
            folders: BTreeMap::new(),
            unlisted: vec![],
            sources,
            repositories: vec![],
            size: 0,
        };
        for top in tops {
            let surroundings = survey.surroundings_of_top(top);
            survey.unlisted.push(surroundings);
        }
        survey
    }

    /// Lists one more folder, if there is one.
    pub fn advance(&mut self) -> bool {
        let Some(surroundings) = self.unlisted.pop() else {
            self.sources.is_closed = true;
            return false;
        };
        self.list(surroundings);
        true
    }

    /// Lists again each folder that a command can have changed. Says whether there was any.
    pub fn refresh(&mut self) -> bool {
        let is_watched = |folder: &Surveyed| folder.surroundings.is_watched();
        let watched = || self.folders.iter().filter(|(_, folder)| is_watched(folder));
        let paths: String = watched().flat_map(|(path, _)| [path, "\0"]).collect();
        let outdated: Vec<String> = watched()
            .zip(self.workspace.stamps(&paths).into_iter().map(|taken| Some(taken?.stamp)))
            .filter(|((_, folder), stamp)| stamp.is_none() || *stamp != folder.stamp)
            .map(|((path, _), _)| path.clone())
            .collect();
        for path in &outdated {
            if let Some(folder) = self.folders.remove(path) {
                self.list(folder.surroundings);
                self.forget_what_left(path, folder.entries.unwrap_or_default());
            }
        }
        while self.advance() {}
        !outdated.is_empty()
    }

    /// The guarded entries of the folders that a command can write in.
    pub fn guarded(&self) -> impl Iterator<Item = (String, &Rule)> {
        let watched = self.folders.iter().filter(|(_, folder)| folder.surroundings.is_watched());
        watched.flat_map(|(path, folder)| {
            let entries = folder.entries.iter().flatten();
            entries.filter_map(|entry| {
                entry.class.rule().map(|rule| (joined(path, &entry.name), rule))
            })
        })
    }

    pub fn hidden(&self) -> impl Iterator<Item = (String, &Rule)> {
        self.folders.iter().flat_map(|(path, folder)| {
            let hidden = folder.entries.iter().flatten().filter(|entry| entry.class.is_hidden());
            hidden.filter_map(|entry| {
                entry.class.rule().map(|rule| (joined(path, &entry.name), rule))
            })
        })
    }

    /// The unignored entries whose names are not UTF-8, and so cannot be opened.
    pub fn unnamable(&self) -> BTreeSet<String> {
        let is_garbled = |entry: &&Entry| {
            entry.class == Class::Ordinary && entry.name.contains(char::REPLACEMENT_CHARACTER)
        };
        let in_folder = |(path, folder): (&String, &Surveyed)| -> Vec<String> {
            folder
                .entries
                .iter()
                .flatten()
                .filter(is_garbled)
                .map(|entry| joined(path, &entry.name))
                .collect()
        };
        self.folders
            .iter()
            .flat_map(in_folder)
            .filter(|path| !self.workspace.host.exists(path))
            .collect()
    }

    /// The folders that may not be listed.
    pub fn closed(&self) -> impl Iterator<Item = &str> {
        let closed = self.folders.iter().filter(|(_, folder)| folder.entries.is_none());
        closed.map(|(path, _)| path.as_str())
    }

    /// The workspace's own folders.
    pub fn roots(&self) -> Vec<String> {
        self.workspace.roots.real_paths().into_iter().map(str::to_owned).collect()
    }

    /// What keeps writes from all of a top.
    pub fn guard_on(&self, top: &AbsolutePath) -> Option<&Rule> {
        self.folders.get(top.as_str())?.surroundings.guard.as_ref()
    }

    fn list(&mut self, mut surroundings: Surroundings) {
        let host = self.workspace.host.clone();
        let path = surroundings.real.as_str().to_owned();
        let now = host.now();
        let Ok(Some(stat)) = host.stat(&path) else { return };
        let names = match host.list(&path) {
            _ if stat.kind != Kind::Folder => return,
            Err(HostError::NotFound | HostError::NotAFolder | HostError::BadName) => return,
            listed => listed.ok().filter(|_| stat.mode & OWNER_ENTERS != 0),
        };
        let entries = names.map(|names| {
            self.size += names.len();
            self.take_in_rule_files(&mut surroundings, &names);
            let entry = |(name, kind)| self.entry(&surroundings, name, kind);
            names.into_iter().filter_map(entry).collect()
        });
        self.folders.insert(path, Surveyed { surroundings, stamp: stamp(&stat, now), entries });
    }

    /// Leaves out what has nothing to add to its folder, and queues a folder that has to be listed.
    fn entry(&mut self, folder: &Surroundings, name: String, kind: Kind) -> Option<Entry> {
        let (class, inside) = self.classify(folder, &name, kind);
        let is_new = |inside: &Surroundings| !self.folders.contains_key(inside.real.as_str());
        self.unlisted.extend(inside.filter(is_new));
        let is_as_folder = match &class {
            Class::Guarded(_) => folder.guard.is_some() && !class.is_hidden(),
            _ => !folder.is_watched(),
        };
        (!is_as_folder).then_some(Entry { name, kind, class })
    }

    /// Drops the folders that were among `old` entries and are no more, with all under them. A link
    /// may have taken the place of one.
    fn forget_what_left(&mut self, path: &str, old: Vec<Entry>) {
        let is_folder = |entry: &&Entry| entry.kind == Kind::Folder;
        let now = self.folders.get(path).and_then(|folder| folder.entries.as_ref());
        let stayed: HashSet<&str> =
            now.into_iter().flatten().filter(is_folder).map(|entry| &*entry.name).collect();
        let left = old.iter().filter(is_folder).filter(|entry| !stayed.contains(&*entry.name));
        for gone in left.map(|entry| joined(path, &entry.name)).collect::<Vec<_>>() {
            let below: Vec<String> =
                under(&self.folders, &gone).map(|(path, _)| path.clone()).collect();
            for path in below.iter().chain([&gone]) {
                self.folders.remove(path);
            }
        }
    }
}

/// The entries of a map by path that lie under a folder.
pub fn under<'a, T>(
    by_path: &'a BTreeMap<String, T>,
    folder: &str,
) -> impl DoubleEndedIterator<Item = (&'a String, &'a T)> + use<'a, T> {
    // The digit 0 sorts right after the slash.
    by_path.range(format!("{folder}/")..format!("{folder}0"))
}

/// A path itself, and then each folder above it.
pub fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
