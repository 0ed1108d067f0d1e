//! What the rules and git's ignore files make of each entry of a folder.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::{Class, Survey, packages};
use crate::error::{Rule, Tier};
use crate::host::Kind;
use crate::workspace::built_in::{DENY_FILES, READ_ONLY_FILE};
use crate::workspace::git::Repository;
use crate::workspace::rules::{Access, GIT_EXCLUDES, Ignores, RuleState, read_ignore_file};
use crate::workspace::{AbsolutePath, joined};

/// A folder, with all that has been decided on the way to it.
pub(super) struct Surroundings {
    pub real: AbsolutePath,
    /// What keeps writes from all in it.
    pub guard: Option<Rule>,
    states: Vec<RuleState>,
    ignores: Ignores,
    is_in_packages: bool,
    /// The repository whose tracked files count as not ignored.
    repository: Option<Rc<Repository>>,
    has_own_rules: bool,
}

impl Surroundings {
    /// Whether a command can write in it, and its changes there are of interest.
    pub fn is_writable(&self) -> bool {
        self.guard.is_none() && !self.is_in_packages
    }

    /// Stands for all that decides the classes of its entries.
    pub fn digest(&self) -> u64 {
        let Self { real, guard, states, ignores, is_in_packages, repository, has_own_rules: _ } =
            self;
        let tracked = repository.as_ref().map(|repository| (&repository.top, repository.digest));
        let all = (real, guard, states, ignores, is_in_packages, tracked);
        foldhash::quality::FixedState::default().hash_one(all)
    }
}

impl Survey {
    pub(super) fn surroundings_of_top(&mut self, top: &AbsolutePath) -> Surroundings {
        let workspace = self.workspace.clone();
        let host = &*workspace.host;
        let roots = &workspace.roots;
        let root = roots.all.iter().find(|root| root.real == *top);
        let above = root.map(|root| &root.project.top).filter(|above| *above != top);
        let repository = above.and_then(|above| workspace.git_repository(above)).map(Rc::new);
        self.repositories.extend(repository.clone());
        let ignores = root.map(|root| workspace.ignore_files.above(host, roots.platform, root));
        Surroundings {
            real: top.clone(),
            guard: None,
            states: workspace.rules.states(host, roots, top, true),
            ignores: ignores.unwrap_or_default(),
            is_in_packages: false,
            repository,
            has_own_rules: false,
        }
    }

    /// Has an effect the first time that a folder is listed.
    pub(super) fn take_in_rule_files(
        &mut self,
        folder: &mut Surroundings,
        names: &[(String, Kind)],
    ) {
        if std::mem::replace(&mut folder.has_own_rules, true) || folder.is_in_packages {
            return;
        }
        let workspace = self.workspace.clone();
        self.note_sources(&folder.real, names);
        let source = |name: &str| self.sources.files.get(&joined(folder.real.as_str(), name));
        let exists = |name: &str| source(name).is_some();
        for state in &mut folder.states {
            workspace.rules.add_rule_files(&*workspace.host, &workspace.roots, state, &exists);
        }
        let guards = folder.states.iter().map(RuleState::write_guard);
        folder.guard = folder.guard.take().or(guards.fold(Access::default(), Access::and).0);

        let is_repository = exists(".git");
        let mut read = |name: &str| source(name).cloned();
        workspace.ignore_files.add_from(&mut folder.ignores, is_repository, &mut read);
        if is_repository {
            let repository = workspace.git_repository(&folder.real).map(Rc::new);
            self.repositories.extend(repository.clone());
            let is_ignored = folder.ignores.inherited.is_some();
            folder.repository = if is_ignored { None } else { repository };
        }
    }

    fn note_sources(&mut self, folder: &AbsolutePath, names: &[(String, Kind)]) {
        if self.sources.is_closed {
            return;
        }
        let dotted = names.iter().map(|(name, _)| name).filter(|name| name.starts_with('.'));
        for name in dotted.map(|name| name.to_ascii_lowercase()) {
            let ignore_file = match name.as_str() {
                ".git" => Some(GIT_EXCLUDES),
                ".gitignore" => Some(".gitignore"),
                name if name == READ_ONLY_FILE || DENY_FILES.contains(&name) => None,
                _ => continue,
            };
            self.sources.files.insert(joined(folder.as_str(), &name), vec![]);
            if let Some(path) = ignore_file.map(|name| folder.join(name)) {
                let bytes = read_ignore_file(&*self.workspace.host, &path).unwrap_or_default();
                self.sources.files.insert(path.as_str().to_owned(), bytes);
            }
        }
    }

    /// Also gives the surroundings of a folder in which there can be more to find.
    pub(super) fn classify(
        &self,
        folder: &Surroundings,
        name: &str,
        kind: Kind,
    ) -> (Class, Option<Surroundings>) {
        let is_folder = kind == Kind::Folder;
        let rules = &self.workspace.rules;
        let enter = |state| rules.enter(state, name, is_folder);
        let states: Vec<RuleState> = folder.states.iter().map(enter).collect();
        let decisions = states.iter().map(|state| rules.decide(state, is_folder));
        let access = decisions.fold(Access::default(), Access::and);
        if is_folder {
            return self.classify_folder(folder, name, states, access);
        }

        let path = folder.real.join(name);
        let as_source =
            |state: &RuleState| state.guard_on_rule_source(&self.workspace.roots, &path, false);
        let access = states.iter().map(as_source).fold(access, Access::and);
        let is_ignored = || folder.ignores(name, false) && !folder.tracks(&path, false);
        let class = match access.0 {
            Some(rule) if packages::is_compiled_from_source(&rule, name) && is_ignored() => {
                Class::Ignored
            }
            Some(rule) => Class::Guarded(rule),
            None if folder.is_in_packages || is_ignored() => Class::Ignored,
            None => Class::Ordinary,
        };
        (class, None)
    }

    fn classify_folder(
        &self,
        above: &Surroundings,
        name: &str,
        mut states: Vec<RuleState>,
        access: Access,
    ) -> (Class, Option<Surroundings>) {
        let host = &*self.workspace.host;
        let roots = &self.workspace.roots;
        let rules = &self.workspace.rules;
        let real = above.real.join(name);
        if let Access(Some(own_state)) = rules.own_state(roots, &real) {
            return (Class::Guarded(own_state), None);
        }
        let is_passage =
            access.is_denied() && states.iter().any(|state| rules.allows_inside(state));
        let guard = if is_passage { None } else { access.0 };
        if let Some(rule) =
            guard.as_ref().filter(|rule| rule.tier == Tier::Denied || name == ".git")
        {
            return (Class::Guarded(rule.clone()), None);
        }
        let nested = roots.own().iter().position(|root| root.real == real);
        states.extend(nested.map(|root| rules.root_state(host, roots, root)));

        let is_unwanted = above.ignores(name, true) || packages::is_always_installed(name);
        let is_ignored = is_unwanted && !above.tracks(&real, true);
        let holds_packages = is_ignored && nested.is_none() && packages::is_installed(&real);
        let is_in_packages = above.is_in_packages || holds_packages;
        let class = match &guard {
            Some(rule) => Class::Guarded(rule.clone()),
            None if is_in_packages => Class::Packages,
            None if is_ignored => Class::Ignored,
            None => Class::Ordinary,
        };
        if is_in_packages {
            if !states.iter().any(|state| rules.has_written_rules_in(state)) {
                return (class, None);
            }
            states = states.into_iter().map(RuleState::without_built_in_names).collect();
        }
        let inside = Surroundings {
            real,
            guard: guard.or(above.guard.clone()),
            states,
            ignores: above.ignores.enter(name),
            is_in_packages,
            repository: above.repository.clone(),
            has_own_rules: false,
        };
        (class, Some(inside))
    }
}

impl Surroundings {
    fn ignores(&self, name: &str, is_folder: bool) -> bool {
        self.ignores.inherited.is_some() || self.ignores.rule_for(name, is_folder).is_some()
    }

    fn tracks(&self, path: &AbsolutePath, is_folder: bool) -> bool {
        let repository = self.repository.as_ref();
        repository.is_some_and(|repository| repository.tracks(path.as_str(), is_folder))
    }
}
