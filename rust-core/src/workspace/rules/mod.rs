//! The one decision on what an agent may do with a path. It is made folder by folder from the top
//! of the project down, so that whatever holds for a folder holds for everything under it.

mod access;
pub mod built_in;
mod files;
mod ignored;
mod intended;
mod patterns;
mod restrictions;
pub mod review;
mod source;
pub mod syntax;
mod wildcard;

use std::rc::Rc;

pub use access::Access;
pub use files::RuleFolder;
pub use ignored::{GIT_EXCLUDES, IgnoreFiles, Ignores, read_ignore_file};
pub use patterns::{FOLDER_ALONE, Patterns};
pub use review::RuleProblem;

use super::{AbsolutePath, Root, Roots, joined, project};
use crate::error::{Result, Rule, Tier};
use crate::host::Host;
use crate::settings::Settings;
use crate::text::fold;
use files::{RuleFile, RuleFiles};
use restrictions::Restrictions;

pub struct Rules {
    /// The patterns of the user's settings, compiled for each root.
    settings: Vec<UserPatterns>,
    files: RuleFiles,
    own_folders: Vec<AbsolutePath>,
    trusted: bool,
}

struct UserPatterns {
    restrictions: Restrictions,
    allow: Patterns,
}

/// A file or folder, with what the folders above it have decided.
pub struct RuleState {
    root: usize,
    /// A folder's path from the root.
    relative: String,
    /// Its case-folded path from the outermost folder whose rule files count.
    folded: String,
    /// Where in `folded` the part under the root starts. `None` on the way down to the root, where
    /// the user's settings have no say.
    root_start: Option<usize>,
    /// Its own case-folded name.
    name: String,
    files: Vec<PassedFile>,
    /// Each rule that denies it or a folder above, the outermost first.
    denials: Vec<Denial>,
    secret: Option<Rule>,
    secret_folder: Option<&'static str>,
    /// `None` in a walk, which has no use for it.
    write_guard: Option<Access>,
    /// False in a folder of installed packages, as a command sees it.
    has_built_in_names: bool,
}

#[derive(Clone)]
struct Denial {
    rule: Rule,
    /// The length of the outermost folded path that it matches.
    at: usize,
}

/// A rule file in a folder above.
#[derive(Clone)]
struct PassedFile {
    /// Where in a folded path the part under that folder starts.
    start: usize,
    file: Rc<RuleFile>,
}

impl Rules {
    pub fn new(
        roots: &Roots,
        settings: &Settings,
        own_folders: Vec<AbsolutePath>,
        trusted: bool,
    ) -> Result<Self> {
        let for_root = |root| {
            Ok(UserPatterns {
                restrictions: Restrictions::new(settings, root)?,
                allow: Patterns::from_setting("allow", &settings.allow, root)?,
            })
        };
        let settings = roots.all.iter().map(for_root).collect::<Result<_>>()?;
        Ok(Self { settings, files: RuleFiles::default(), own_folders, trusted })
    }

    /// The strictest word of every root that holds `path`.
    pub fn access(
        &self,
        host: &dyn Host,
        roots: &Roots,
        path: &AbsolutePath,
        is_folder: bool,
    ) -> Access {
        let mut access = self.own_state(roots, path);
        for state in self.states(host, roots, path, is_folder) {
            access = access.and(self.decide(&state, is_folder));
            access = access.and(state.guard_on_rule_source(roots, path, is_folder));
        }
        access
    }

    /// What keeps writes from a file, whether or not it is also hidden.
    pub fn write_guard(&self, host: &dyn Host, roots: &Roots, path: &AbsolutePath) -> Access {
        let guard = |state: RuleState| {
            state.guard_on_rule_source(roots, path, false).and(state.write_guard())
        };
        self.states(host, roots, path, false)
            .into_iter()
            .map(guard)
            .fold(Access::default(), Access::and)
    }

    pub fn own_state(&self, roots: &Roots, path: &AbsolutePath) -> Access {
        let holds = |folder| path.under(folder, roots.platform).is_some();
        let is_own = self.own_folders.iter().any(holds);
        Access(is_own.then(|| Rule::built_in(Tier::Denied, "Cordon's own state")))
    }

    /// The state of `path` under each root that holds it.
    pub fn states(
        &self,
        host: &dyn Host,
        roots: &Roots,
        path: &AbsolutePath,
        is_folder: bool,
    ) -> Vec<RuleState> {
        let in_root = |(root, relative): (usize, &str)| {
            let mut state = self.root_state(host, roots, root);
            let mut names = relative.split_terminator('/').peekable();
            while let Some(name) = names.next() {
                self.add_rule_files(host, roots, &mut state, &|_| true);
                state = self.enter(&state, name, is_folder || names.peek().is_some());
            }
            state
        };
        roots.holding(path).into_iter().map(in_root).collect()
    }

    /// Goes from the top of the project down to a root, so opening a subfolder lifts nothing.
    pub fn root_state(&self, host: &dyn Host, roots: &Roots, root: usize) -> RuleState {
        let Root { real, given, project, is_granted, .. } = &roots.all[root];
        let mut folder = project.outermost().clone();
        let mut state = RuleState::at_top(root, &folder);
        let way_down = real.under(&folder, roots.platform).unwrap_or_default();
        let names: Vec<&str> = way_down.split_terminator('/').collect();
        for (index, name) in names.iter().enumerate() {
            let way_up = "../".repeat(names.len() - index);
            let show = |name: &str| roots.all[root].show(&format!("{way_up}{name}"));
            let given = given.ancestors().nth(names.len() - index).unwrap_or(folder.clone());
            let above = RuleFolder { host, platform: roots.platform, real: &folder, given: &given };
            state.add_files(self.files.read(&above, &|_| true, show));
            folder.push(name);
            state = self.enter(&state, name, true);
        }
        state.relative.clear();
        state.root_start = Some(state.inner_start());
        if !self.trusted {
            state.guard_writes(Access::read_only("an untrusted workspace"));
        } else if *is_granted {
            state.guard_writes(Access::read_only("a folder that is only granted for reading"));
        }
        state
    }

    /// Takes in what a folder itself says of its entries.
    pub fn add_rule_files(
        &self,
        host: &dyn Host,
        roots: &Roots,
        folder: &mut RuleState,
        may_exist: &dyn Fn(&str) -> bool,
    ) {
        let root = &roots.all[folder.root];
        let real = root.real.join(&folder.relative);
        let show = |name: &str| root.show(&joined(&folder.relative, name));
        let given = root.given.join(&folder.relative);
        let place = RuleFolder { host, platform: roots.platform, real: &real, given: &given };
        let found = self.files.read(&place, may_exist, show);
        folder.add_files(found);
        // Agents keep their worktrees in their own protected folders, and work in them.
        let is_protected =
            folder.write_guard.as_ref().and_then(Access::tier) == Some(Tier::Protected);
        if is_protected && project::is_linked_worktree(host, roots.platform, &real) {
            folder.write_guard = Some(Access::default());
        }
    }

    pub fn enter(&self, folder: &RuleState, spelled: &str, is_folder: bool) -> RuleState {
        let mut state = folder.child(spelled, is_folder);
        if let Some(path) = state.under_root() {
            let restrictions = &self.settings[folder.root].restrictions;
            let denied = restrictions.rule_for(Tier::Denied, path, is_folder);
            let read_only = restrictions.rule_for(Tier::ReadOnly, path, is_folder);
            state.apply(denied);
            state.apply(read_only);
        }
        // Each file is matched alone, so a `!` line can undo a line of its own file and no other.
        for PassedFile { start, file } in &folder.files {
            state.apply(file.rule_for(&state.folded[*start..], is_folder));
        }
        state
    }

    pub fn decide(&self, state: &RuleState, is_folder: bool) -> Access {
        match self.hiding(state, is_folder) {
            Some(rule) => Access(Some(rule.clone())),
            None => state.write_guard(),
        }
    }

    /// The secret or denied rule that the setting `allow` leaves in force. A pattern for a denied
    /// folder lifts the rules on that folder, and none that only holds for something in it.
    fn hiding<'s>(&self, state: &'s RuleState, is_folder: bool) -> Option<&'s Rule> {
        let outermost = state.denials.first();
        let strictest = outermost.map(|denial| &denial.rule).or(state.secret.as_ref())?;
        let path = state.under_root().unwrap_or_default();
        let Some((allowed, hit)) = self.settings[state.root].allow.covering(path, is_folder) else {
            return Some(strictest);
        };
        let allowed_end = state.folded.len() - (path.len() - allowed.len());
        let is_on_allowed = |denial: &Denial| denial.at <= allowed_end;
        let is_denied_folder = allowed != path && outermost.is_some_and(is_on_allowed);
        if !is_denied_folder && !hit.pattern.ends_with(FOLDER_ALONE) {
            return None;
        }
        let further_in = state.denials.iter().find(|denial| !is_on_allowed(denial));
        further_in.map(|denial| &denial.rule).or(state.secret.as_ref())
    }

    /// Whether a rule file or a setting could match something in a folder.
    pub fn has_written_rules_in(&self, folder: &RuleState) -> bool {
        let in_file = |PassedFile { start, file }: &PassedFile| {
            let below = folder.folded.get(*start..).unwrap_or_default();
            file.patterns.as_ref().ok().is_none_or(|patterns| patterns.may_match_inside(below))
        };
        let restrictions = &self.settings[folder.root].restrictions;
        folder.files.iter().any(in_file)
            || restrictions.may_match_inside(folder.under_root().unwrap_or_default())
    }

    /// Whether the user has allowed something inside a denied folder by its path.
    pub fn allows_inside(&self, folder: &RuleState) -> bool {
        self.settings[folder.root].allow.leads_into(folder.under_root().unwrap_or_default())
    }
}

impl RuleState {
    pub fn for_reading(self) -> Self {
        Self { write_guard: None, ..self }
    }

    /// From this folder down, only what the user wrote counts.
    pub fn without_built_in_names(self) -> Self {
        Self { has_built_in_names: false, ..self }
    }

    /// What keeps writes from it, whether it is hidden or not.
    pub fn write_guard(&self) -> Access {
        self.write_guard.clone().unwrap_or_default()
    }

    /// Guards it if a rule file above takes its lines from it. `path` is its own.
    pub fn guard_on_rule_source(
        &self,
        roots: &Roots,
        path: &AbsolutePath,
        is_folder: bool,
    ) -> Access {
        if is_folder {
            return Access::default();
        }
        let guards = self.files.iter().map(|passed| passed.file.guard_on(path, roots.platform));
        guards.fold(Access::default(), Access::and)
    }

    /// Whether a rule file above includes another file.
    pub fn has_includes(&self) -> bool {
        self.files.iter().any(|passed| !passed.file.included.is_empty())
    }

    /// The top's own name counts, so opening `.aws` or `.git` as a folder lifts nothing.
    fn at_top(root: usize, top: &AbsolutePath) -> Self {
        let name = fold::case(top.name());
        let write_guard = built_in::write_guard(&fold::case(top.parent().name()), &name);
        Self {
            root,
            relative: String::new(),
            folded: String::new(),
            root_start: None,
            files: vec![],
            denials: vec![],
            secret: None,
            secret_folder: secret_folder(&name),
            write_guard: Some(Access(write_guard)),
            has_built_in_names: true,
            name,
        }
    }

    /// An entry of this folder, under the built-in rules alone.
    fn child(&self, spelled: &str, is_folder: bool) -> Self {
        let name = fold::case(spelled);
        let by_name =
            || self.has_built_in_names.then(|| built_in::write_guard(&self.name, &name))?;
        let guarded = |above: &Access| above.clone().and(Access(by_name()));
        let mut child = Self {
            root: self.root,
            relative: String::new(),
            folded: joined(&self.folded, &name),
            root_start: self.root_start,
            files: self.files.clone(),
            denials: self.denials.clone(),
            secret: None,
            secret_folder: self.secret_folder,
            write_guard: self.write_guard.as_ref().map(guarded),
            has_built_in_names: self.has_built_in_names,
            name,
        };
        if is_folder {
            child.relative = joined(&self.relative, spelled);
            child.secret_folder = self.secret_folder.or(secret_folder(&child.name));
        } else if self.has_built_in_names {
            let folder = if self.folded.is_empty() { &self.name } else { &self.folded };
            child.secret = built_in::secret(folder, &child.name, self.secret_folder);
        }
        child
    }

    fn under_root(&self) -> Option<&str> {
        self.folded.get(self.root_start?..)
    }

    /// Where the part under this folder starts, in the folded path of anything in it.
    fn inner_start(&self) -> usize {
        if self.folded.is_empty() { 0 } else { self.folded.len() + 1 }
    }

    fn add_files(&mut self, found: Vec<RuleFile>) {
        let start = self.inner_start();
        self.files.extend(found.into_iter().map(|file| PassedFile { start, file: Rc::new(file) }));
    }

    fn apply(&mut self, rule: Option<Rule>) {
        match rule {
            Some(rule) if self.denials.iter().any(|denial| denial.rule == rule) => {}
            Some(rule) if rule.tier == Tier::Denied => {
                self.denials.push(Denial { rule, at: self.folded.len() });
            }
            Some(rule) => self.guard_writes(Access(Some(rule))),
            None => {}
        }
    }

    fn guard_writes(&mut self, more: Access) {
        self.write_guard = self.write_guard.take().map(|guard| guard.and(more));
    }
}

/// What holds in a folder follows from its place, and from the rule files above it.
impl std::hash::Hash for RuleState {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.root, &self.folded, self.has_built_in_names).hash(hasher);
        self.write_guard.as_ref().map(|Access(rule)| rule).hash(hasher);
        for PassedFile { start, file } in &self.files {
            (start, file).hash(hasher);
        }
    }
}

fn secret_folder(name: &str) -> Option<&'static str> {
    built_in::SECRET_FOLDERS.iter().copied().find(|folder| *folder == name)
}
