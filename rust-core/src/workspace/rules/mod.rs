//! The one decision on what an agent may do with a path. It is made folder by folder from the root down, so that
//! whatever holds for a folder holds for everything under it.

mod access;
pub mod built_in;
mod files;
mod ignored;
mod patterns;
pub mod syntax;
mod wildcard;

use std::rc::Rc;

pub use access::{Access, Rule, Tier};
pub use ignored::{IgnoreFiles, Ignores};
pub use patterns::Patterns;

use super::{AbsolutePath, Root, Roots, joined};
use crate::error::Result;
use crate::host::Host;
use crate::settings::Settings;
use crate::text::fold;
use files::{RuleFile, RuleFiles};

pub struct Rules {
    /// For each root.
    settings: Vec<UserPatterns>,
    files: RuleFiles,
    state: Vec<AbsolutePath>,
    trusted: bool,
}

struct UserPatterns {
    deny: Patterns,
    read_only: Patterns,
    allow: Patterns,
}

/// A file or folder under a root, with what the folders above it have decided.
pub struct Scope {
    root: usize,
    relative: String,
    folded: String,
    /// Its own case-folded name.
    name: String,
    /// Each with the length of the part of `folded` that leads to its folder.
    files: Vec<(usize, Rc<RuleFile>)>,
    denied: Option<Rule>,
    secret: Option<Rule>,
    secret_folder: Option<&'static str>,
    /// `None` in a walk, which has no use for it.
    write_guard: Option<Access>,
}

impl Rules {
    pub fn new(roots: &Roots, settings: &Settings, state: Vec<AbsolutePath>, trusted: bool) -> Result<Self> {
        let for_root = |root| {
            Ok(UserPatterns {
                deny: Patterns::from_setting("deny", &settings.deny, root)?,
                read_only: Patterns::from_setting("readOnly", &settings.read_only, root)?,
                allow: Patterns::from_setting("allow", &settings.allow, root)?,
            })
        };
        let settings = roots.all.iter().map(for_root).collect::<Result<_>>()?;
        Ok(Self { settings, files: RuleFiles::default(), state, trusted })
    }

    /// The strictest word of every root that holds `path`.
    pub fn access(&self, host: &dyn Host, roots: &Roots, path: &AbsolutePath, is_folder: bool) -> Access {
        let decide = |scope: Scope| {
            let is_rule_file = scope.files.iter().any(|(_, file)| file.target.as_ref() == Some(path));
            let linked = is_rule_file.then(|| Rule::built_in(Tier::ReadOnly, "the target of a linked rule file"));
            self.decide(&scope, is_folder).and(Access(linked))
        };
        self.scopes(host, roots, path, is_folder).into_iter().map(decide).fold(self.own_state(roots, path), Access::and)
    }

    pub fn own_state(&self, roots: &Roots, path: &AbsolutePath) -> Access {
        Access(
            self.state
                .iter()
                .find_map(|folder| path.under(folder, roots.platform))
                .map(|_| Rule::built_in(Tier::Denied, "Cordon's own state")),
        )
    }

    /// One for each root that holds `path`.
    pub fn scopes(&self, host: &dyn Host, roots: &Roots, path: &AbsolutePath, is_folder: bool) -> Vec<Scope> {
        let in_root = |(root, relative): (usize, &str)| {
            let mut scope = self.root_scope(roots, root);
            let mut names = relative.split_terminator('/').peekable();
            while let Some(name) = names.next() {
                self.add_rule_files(host, roots, &mut scope, &|_| true);
                scope = self.enter(&scope, name, is_folder || names.peek().is_some());
            }
            scope
        };
        roots.holding(path).into_iter().map(in_root).collect()
    }

    /// A root's own name counts, so opening `.aws` or `.git` as a folder lifts nothing.
    pub fn root_scope(&self, roots: &Roots, root: usize) -> Scope {
        let Root { real, is_granted, .. } = &roots.all[root];
        let name = fold::case(real.name());
        let untrusted = (!self.trusted).then_some("an untrusted workspace");
        let whole = untrusted.or(is_granted.then_some("a folder that is only granted for reading"));
        let named = built_in::write_guard(&fold::case(real.parent().name()), &name);
        Scope {
            root,
            relative: String::new(),
            folded: String::new(),
            files: vec![],
            denied: None,
            secret: None,
            secret_folder: built_in::SECRET_FOLDERS.iter().copied().find(|folder| *folder == name),
            write_guard: Some(Access(whole.map(|what| Rule::built_in(Tier::ReadOnly, what))).and(Access(named))),
            name,
        }
    }

    pub fn add_rule_files(&self, host: &dyn Host, roots: &Roots, folder: &mut Scope, may_exist: &dyn Fn(&str) -> bool) {
        let root = &roots.all[folder.root];
        let show = |name: &str| root.show(&joined(&folder.relative, name));
        let found = self.files.read(host, roots.platform, &root.real.join(&folder.relative), may_exist, show);
        let start = folder.folded.len() + usize::from(!folder.folded.is_empty());
        folder.files.extend(found.into_iter().map(|file| (start, Rc::new(file))));
    }

    pub fn enter(&self, folder: &Scope, spelled: &str, is_folder: bool) -> Scope {
        let name = fold::case(spelled);
        let named = built_in::SECRET_FOLDERS.iter().copied().find(|folder| is_folder && *folder == name);
        let mut scope = Scope {
            root: folder.root,
            relative: if is_folder { joined(&folder.relative, spelled) } else { String::new() },
            folded: joined(&folder.folded, &name),
            files: folder.files.clone(),
            denied: folder.denied.clone(),
            secret: if is_folder { None } else { built_in::secret(&folder.name, &name, folder.secret_folder) },
            secret_folder: folder.secret_folder.or(named),
            write_guard: folder
                .write_guard
                .clone()
                .map(|guard| guard.and(Access(built_in::write_guard(&folder.name, &name)))),
            name,
        };
        let user = &self.settings[folder.root];
        let from_settings = [(&user.deny, Tier::Denied, "deny"), (&user.read_only, Tier::ReadOnly, "readOnly")];
        let from_settings = from_settings.into_iter().filter_map(|(patterns, tier, key)| {
            let pattern = patterns.hit(&scope.folded, is_folder)?.pattern.to_owned();
            Some(Rule { tier, pattern, source: format!("the setting {key}") })
        });
        // Each file is matched alone, so a `!` line can undo a line of its own file and nothing else.
        let from_files =
            folder.files.iter().filter_map(|(start, file)| file.rule_for(&scope.folded[*start..], is_folder));
        for rule in from_settings.chain(from_files) {
            if rule.tier == Tier::Denied {
                scope.denied.get_or_insert(rule);
            } else {
                scope.write_guard = scope.write_guard.map(|guard| guard.and(Access(Some(rule))));
            }
        }
        scope
    }

    pub fn decide(&self, scope: &Scope, is_folder: bool) -> Access {
        let is_lifted = self.settings[scope.root].allow.covers(&scope.folded, is_folder);
        let hidden = scope.denied.as_ref().or(scope.secret.as_ref()).filter(|_| !is_lifted);
        Access(hidden.cloned()).and(scope.write_guard.clone().unwrap_or_default())
    }

    /// Whether the user has allowed something inside a denied folder by its path.
    pub fn allows_inside(&self, folder: &Scope) -> bool {
        self.settings[folder.root].allow.leads_into(&folder.folded)
    }
}

/// What is hidden in a folder follows from its place, and from the files that deny.
impl std::hash::Hash for Scope {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.root, &self.folded).hash(state);
        self.files
            .iter()
            .filter(|(_, file)| file.tier == Tier::Denied)
            .for_each(|(start, file)| (start, file.patterns.as_ref().ok()).hash(state));
    }
}

impl Scope {
    pub fn for_reading(self) -> Self {
        Self { write_guard: None, ..self }
    }
}
