//! All that lies in some folders, with what a command may do to each entry. Unlike a walk for a
//! search it also notes what is hidden, and it can be brought up to date under the rules that it
//! began with, whatever a command has written since.

mod classify;
mod earlier;
mod findings;
mod packages;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::watch::{Look, Moment, TRUST_MS};
use super::{AbsolutePath, Stamp, Workspace, joined, stamp};
use crate::error::{Rule, Tier};
use crate::host::{HostError, Kind, Stat};
use classify::Surroundings;
pub use findings::Finding;

/// What its owner needs to go into a folder.
const OWNER_ENTERS: u32 = 0o100;
/// No watch vouches for a check from this moment.
const NEVER: Moment = 0;

pub struct Survey {
    workspace: Rc<Workspace>,
    /// By path, so a folder comes before all in it.
    folders: BTreeMap<String, Folder>,
    unlisted: Vec<Surroundings>,
    /// The folders of an earlier survey that this one has not come to yet.
    earlier: BTreeMap<String, Folder>,
    look: Look,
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

struct Folder {
    surroundings: Surroundings,
    stamp: Option<Stamp>,
    /// When it was last seen to have these entries.
    checked_at: Moment,
    /// When all of their stats were last taken.
    swept_at: Moment,
    /// `None` if it may not be listed.
    entries: Option<Vec<Entry>>,
    /// The names that can bring rules, or have more under them.
    landmarks: Vec<(String, Kind)>,
}

struct Entry {
    name: String,
    kind: Kind,
    class: Class,
    stat: Option<Stat>,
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
            earlier: BTreeMap::new(),
            look: workspace.look(TRUST_MS),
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
        let Some(mut surroundings) = self.unlisted.pop() else {
            self.sources.is_closed = true;
            self.earlier.clear();
            return false;
        };
        match self.recall(&mut surroundings) {
            Some(folder) => self.take_over(Folder { surroundings, ..folder }),
            None => self.list(surroundings),
        }
        true
    }

    /// Lists again each folder that a command can have changed. Says whether there was any.
    pub fn refresh(&mut self) -> bool {
        self.look = self.workspace.look(TRUST_MS);
        let writable =
            self.folders.iter_mut().filter(|(_, folder)| folder.surroundings.is_writable());
        let outdated = earlier::outdated(&self.workspace, self.look, writable);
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
        let writable = self.folders.iter().filter(|(_, folder)| folder.surroundings.is_writable());
        writable.flat_map(|(path, folder)| {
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
        let in_folder = |(path, folder): (&String, &Folder)| -> Vec<String> {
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
            _ if stat.mode & OWNER_ENTERS == 0 => None,
            listed => listed.ok(),
        };
        let is_landmark =
            |(name, kind): &&(String, Kind)| *kind == Kind::Folder || name.starts_with('.');
        let landmarks = names.iter().flatten().filter(is_landmark).cloned().collect();
        let entries = names.map(|names| {
            self.size += names.len();
            self.take_in_rule_files(&mut surroundings, &names);
            let entry = |(name, kind)| self.entry(&surroundings, name, kind);
            names.into_iter().filter_map(entry).collect()
        });
        let folder = Folder {
            surroundings,
            stamp: stamp(&stat, now),
            checked_at: self.look.at,
            swept_at: NEVER,
            entries,
            landmarks,
        };
        self.folders.insert(path, folder);
    }

    /// Leaves out what has nothing to add to its folder, and queues a folder that has to be listed.
    fn entry(&mut self, folder: &Surroundings, name: String, kind: Kind) -> Option<Entry> {
        let (class, inside) = self.classify(folder, &name, kind);
        let is_new = |inside: &Surroundings| !self.folders.contains_key(inside.real.as_str());
        self.unlisted.extend(inside.filter(is_new));
        let is_as_folder = match &class {
            Class::Guarded(_) => folder.guard.is_some() && !class.is_hidden(),
            _ => !folder.is_writable(),
        };
        (!is_as_folder).then_some(Entry { name, kind, class, stat: None })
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
