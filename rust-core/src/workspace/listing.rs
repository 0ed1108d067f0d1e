//! Lists folders under the rules. It makes the same decision for each entry as the resolver would
//! for its path, but reads each rule file once on the way down.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::listings::Checked;
use super::rules::{GIT_EXCLUDES, Ignores, RuleState};
use super::tracked::Tracked;
use super::watch::{Look, Moment};
use super::{AbsolutePath, Location, Place, Workspace, built_in};
use crate::error::Tier;
use crate::host::Kind;
use crate::work::Job;

/// How long a job goes on even where it finds all listings still good.
const LONGEST_MS: u64 = 250;

/// What an entry is to a walk. Denied and ignored entries are only counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    File = b'f',
    Folder = b'd',
    /// A denied folder that holds something the user has allowed.
    Passage = b'p',
    Link = b'l',
    Secret = b's',
    Special = b'x',
}

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// Where the folder is after all links.
    pub real: String,
    /// For each entry its role's letter, its name and a `/`, in the order of the paths under them.
    entries: String,
    /// The names of the folders among them that a walk enters.
    pub folders: Vec<String>,
    pub denied: usize,
    pub ignored: usize,
    /// Whether one of those is `.git`.
    pub has_ignored_git: bool,
    /// Git's index, if it decided whether an entry is ignored.
    pub git_index: Option<String>,
    pub is_unreadable: bool,
    /// The files in it that rules were read from.
    pub rule_files: Vec<String>,
    /// Whether rules come from elsewhere too, through a link or an `!include`.
    pub has_linked_rules: bool,
    /// Absent if the folder has no stamp.
    pub(super) proof: Option<u64>,
    /// What the watch said of the folder when a walk last came by.
    #[serde(skip)]
    pub(super) quiet_since: Cell<Option<Moment>>,
    #[serde(skip)]
    pub(super) checked: RefCell<Option<Checked>>,
}

/// Lists `folders` and those under them, in order, for a slice of time. Listings that are still
/// good do not use it up.
#[derive(Serialize, Deserialize)]
pub struct ListJob {
    pub folders: Vec<Place>,
    pub include_ignored: bool,
    /// How many names the path of the folder has that the caller named.
    pub named_depth: usize,
    /// How many names the path of a listed folder may have.
    pub deepest: usize,
    pub milliseconds: u64,
    /// It lists this many, if there are so many, however long that takes.
    pub fewest_folders: usize,
    pub look: Look,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Listed {
    pub listings: Vec<(Place, Rc<Listing>)>,
    pub unfinished: Vec<Place>,
}

/// A folder, with all that the rules say on the way to it.
pub(super) struct Folder {
    pub real: AbsolutePath,
    pub states: Vec<RuleState>,
    pub ignores: Ignores,
    pub tracked: Option<Rc<Tracked>>,
    /// How many names its place has.
    depth: usize,
    /// Stands for all that it hands down, in a tree that is watched.
    pub legacy: Option<u64>,
}

/// One entry of a listing.
pub struct ListedEntry<'a> {
    pub role: Role,
    pub name: &'a str,
    /// Absent for what may not be opened, or only through the resolver.
    pub location: Option<Location<'a>>,
    /// The offset of the next entry.
    pub next: usize,
}

impl Job for ListJob {
    const NAME: &str = "list";
    type Output = Listed;
}

impl Folder {
    /// Whether it is ignored, and a walk only came in for the tracked files in it.
    pub fn shows_only_tracked(&self, job: &ListJob) -> bool {
        self.ignores.levels_inside.is_some_and(|levels| self.depth > job.named_depth + levels)
    }

    pub fn tracks(&self, name: &str) -> bool {
        self.tracked.as_ref().is_some_and(|tracked| tracked.covers(&self.real.join(name)))
    }
}

impl Listing {
    /// The entry that starts at `offset`. `root` is that of the folder's place.
    pub fn entry_at(&self, root: usize, offset: usize) -> Option<ListedEntry<'_>> {
        const ROLES: [Role; 6] =
            [Role::File, Role::Folder, Role::Passage, Role::Link, Role::Secret, Role::Special];
        let rest = self.entries.get(offset..)?;
        let letter = *rest.as_bytes().first()?;
        let role = ROLES.into_iter().find(|role| *role as u8 == letter)?;
        let end = memchr::memchr(b'/', rest.as_bytes())?;
        let name = &rest[1..end];
        let quiet_since = self.quiet_since.get();
        let location = (role == Role::File).then_some(Location {
            root,
            folder: &self.real,
            name,
            quiet_since,
        });
        Some(ListedEntry { role, name, location, next: offset + end + 1 })
    }

    /// Whether an entry is left out as ignored. What git tracks never is.
    fn ignores(&mut self, folder: &Folder, name: &str, kind: Kind, job: &ListJob) -> bool {
        let is_matched = folder.shows_only_tracked(job)
            || folder.ignores.rule_for(name, kind == Kind::Folder).is_some();
        if is_matched
            && name != ".git"
            && let Some(tracked) = &folder.tracked
        {
            self.git_index.get_or_insert_with(|| tracked.index_file.as_str().to_owned());
        }
        is_matched && !folder.tracks(name)
    }

    /// Roughly the bytes that it takes to keep.
    pub(super) fn size(&self) -> usize {
        self.entries.len() + 32 * self.folders.len() + 2 * self.real.len() + 160
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        let entries = self.entries.split_terminator('/');
        entries.filter_map(|entry| entry.strip_prefix(Role::File as u8 as char))
    }
}

impl Workspace {
    pub fn list(&self, job: &ListJob) -> Listed {
        let mut listed = Listed::default();
        let mut above = HashMap::new();
        let mut stack: Vec<(Place, Option<Rc<Folder>>)> =
            job.folders.iter().rev().map(|place| (place.clone(), None)).collect();
        let started = self.host.now();
        let mut spent = 0;
        while let Some((place, parent)) = stack.pop() {
            let may_stop = listed.listings.len() >= job.fewest_folders;
            let mut folder = || {
                let entered = parent
                    .as_ref()
                    .zip(place.split())
                    .map(|(parent, (_, name))| self.enter(parent, name));
                entered.or_else(|| self.reach(&place, &mut above))
            };
            let mut read = self.recall(&place, parent.as_deref(), &mut folder, job);
            let now = self.host.now();
            if may_stop && read.is_none() && spent >= job.milliseconds {
                listed.unfinished.push(place);
                continue;
            }
            if read.is_none() {
                read = folder().and_then(|folder| self.read(folder, job));
                spent += self.host.now().saturating_sub(now);
            }
            let Some((folder, listing)) = read else {
                let unreadable = Listing { is_unreadable: true, ..Listing::default() };
                listed.listings.push((place, Rc::new(unreadable)));
                continue;
            };
            if place.depth() < job.deepest {
                stack.extend(
                    listing
                        .folders
                        .iter()
                        .rev()
                        .map(|name| (place.join(name), Some(folder.clone()))),
                );
            }
            listed.listings.push((place, listing));
            if may_stop && now > started + LONGEST_MS {
                break;
            }
        }
        listed.unfinished.extend(stack.into_iter().map(|(place, _)| place));
        listed
    }

    /// The files above the roots that could ignore or hide something in them.
    pub fn rule_files_above(&self) -> Vec<String> {
        let names = [&[".gitignore", GIT_EXCLUDES], built_in::DENY_FILES].concat();
        let mut files = vec![];
        for root in self.roots.own() {
            let outermost = root.project.outermost();
            for folder in root.real.ancestors().skip(1) {
                if folder.under(outermost, self.roots.platform).is_none() {
                    break;
                }
                files.extend(names.iter().map(|name| folder.join(name).as_str().to_owned()));
            }
        }
        files
    }

    /// The folder at a place, before its own rule files are read. `above` keeps those that were
    /// passed on the way.
    pub(super) fn reach(
        &self,
        place: &Place,
        above: &mut HashMap<Place, Rc<Folder>>,
    ) -> Option<Folder> {
        // A loop, since a tree can be deeper than the stack.
        let mut way_down = vec![];
        while let Some((parent, _)) = way_down.last().unwrap_or(place).split()
            && !above.contains_key(&parent)
        {
            way_down.push(parent);
        }
        for passed in way_down.into_iter().rev() {
            let mut folder = self.reach_from_parent(&passed, above)?;
            self.add_files(&mut folder, &|_| true);
            above.insert(passed, Rc::new(folder));
        }
        self.reach_from_parent(place, above)
    }

    /// `above` holds the parent, unless the place is a root.
    fn reach_from_parent(
        &self,
        place: &Place,
        above: &HashMap<Place, Rc<Folder>>,
    ) -> Option<Folder> {
        let states = |path: &AbsolutePath| {
            self.rules
                .states(&*self.host, &self.roots, path, true)
                .into_iter()
                .map(RuleState::for_reading)
        };
        let Some((parent, name)) = place.split() else {
            let root = &self.roots.all[place.root];
            let ignores = self.ignore_files.above(&*self.host, self.roots.platform, root);
            let is_below_top = root.project.top != root.real;
            return Some(Folder {
                real: root.real.clone(),
                states: states(&root.real).collect(),
                ignores,
                tracked: is_below_top.then(|| self.tracked_under(&root.project.top)).flatten(),
                depth: 0,
                legacy: None,
            });
        };
        let mut folder = self.enter(above.get(&parent)?, name);
        if self.host.stat(folder.real.as_str()).ok()??.kind == Kind::Link {
            folder.real = self.follow(place, &super::ResolveOptions::default()).ok()?.0.real;
            folder.states.extend(states(&folder.real));
        }
        Some(folder)
    }

    fn enter(&self, parent: &Folder, name: &str) -> Folder {
        let real = parent.real.join(name);
        let mut states: Vec<RuleState> =
            parent.states.iter().map(|state| self.rules.enter(state, name, true)).collect();
        let nested = self.roots.all.iter().position(|root| root.real == real);
        states.extend(
            nested.map(|root| self.rules.root_state(&*self.host, &self.roots, root).for_reading()),
        );
        let ignores = parent.ignores.enter(name);
        Folder {
            real,
            states,
            ignores,
            tracked: parent.tracked.clone(),
            depth: parent.depth + 1,
            legacy: None,
        }
    }

    pub(super) fn add_files(&self, folder: &mut Folder, may_exist: &dyn Fn(&str) -> bool) {
        for state in &mut folder.states {
            self.rules.add_rule_files(&*self.host, &self.roots, state, may_exist);
        }
        if self.ignore_files.add(&*self.host, &folder.real, &mut folder.ignores, may_exist) {
            folder.tracked = self.tracked_under(&folder.real);
        }
    }

    fn read(&self, mut folder: Folder, job: &ListJob) -> Option<(Rc<Folder>, Rc<Listing>)> {
        let stamp = self.stamp_of(&folder);
        let mut entries = self.host.list(folder.real.as_str()).ok()?;
        // A folder above it may have been renamed in between.
        let is_same_folder = stamp.is_some() && self.stamp_of(&folder) == stamp;
        let stamp = if is_same_folder { stamp } else { None };
        let dotted: Vec<&str> = entries
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| name.starts_with('.'))
            .collect();
        self.add_files(&mut folder, &|wanted| {
            dotted.iter().any(|name| name.eq_ignore_ascii_case(wanted))
        });
        // With its slash, a folder sorts where the paths under it do.
        for (name, kind) in &mut entries {
            if *kind == Kind::Folder {
                name.push('/');
            }
        }
        entries.sort_unstable();
        let mut listing = Listing {
            real: folder.real.as_str().to_owned(),
            proof: stamp.map(|stamp| super::listings::proof(&folder, stamp, job)),
            has_linked_rules: folder.states.iter().any(RuleState::has_includes),
            ..Listing::default()
        };
        for (name, kind) in &entries {
            let name = name.trim_end_matches('/');
            let mut rule_names = built_in::DENY_FILES.iter().chain(&[
                built_in::READ_ONLY_FILE,
                ".gitignore",
                ".git",
            ]);
            if name.starts_with('.') && rule_names.any(|known| known.eq_ignore_ascii_case(name)) {
                let rule_file = if name == ".git" { GIT_EXCLUDES } else { name };
                listing.rule_files.push(rule_file.to_owned());
                listing.has_linked_rules |= *kind == Kind::Link;
            }
            let Some(role) = self.role(&folder, name, *kind) else {
                listing.denied += 1;
                continue;
            };
            if role != Role::Secret
                && !job.include_ignored
                && listing.ignores(&folder, name, *kind, job)
            {
                listing.ignored += 1;
                listing.has_ignored_git |= name == ".git";
                continue;
            }
            listing.denied += usize::from(role == Role::Passage);
            listing.entries.push(char::from(role as u8));
            listing.entries.extend([name, "/"]);
            if matches!(role, Role::Folder | Role::Passage) {
                listing.folders.push(name.to_owned());
            }
        }
        Some((self.settle(folder, job), listing.into()))
    }

    /// `None` for a denied entry.
    fn role(&self, folder: &Folder, name: &str, kind: Kind) -> Option<Role> {
        let is_folder = kind == Kind::Folder;
        if is_folder && self.rules.own_state(&self.roots, &folder.real.join(name)).is_denied() {
            return None;
        }
        let mut role = match kind {
            Kind::File => Role::File,
            Kind::Folder => Role::Folder,
            Kind::Link => Role::Link,
            Kind::Special => Role::Special,
        };
        for state in folder.states.iter().map(|state| self.rules.enter(state, name, is_folder)) {
            match self.rules.decide(&state, is_folder).tier() {
                Some(Tier::Denied) if is_folder && self.rules.allows_inside(&state) => {
                    role = Role::Passage
                }
                Some(Tier::Denied) => return None,
                Some(Tier::Secret) => role = Role::Secret,
                _ => {}
            }
        }
        Some(role)
    }
}
