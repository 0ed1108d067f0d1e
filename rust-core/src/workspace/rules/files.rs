//! The rule files of a folder. They are looked at again for every call, so a saved rule binds at once;
//! only their compiled form is kept.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use super::Access;
use super::built_in::{DENY_FILES, READ_ONLY_FILE};
use super::patterns::Patterns;
use super::source::{self, Source};
use crate::error::{Rule, Tier};
use crate::host::{Host, HostError, Kind, Platform, read_unchecked};
use crate::text::fold;
use crate::workspace::AbsolutePath;

pub(super) const MAX_BYTES: usize = 1 << 20;
const MAX_COMPILED: usize = 1024;

#[derive(Clone, Hash)]
pub struct RuleFile {
    pub(super) tier: Tier,
    shown: String,
    /// The file's patterns, or what about it makes it match everything, such as "is empty".
    pub(super) patterns: Result<Rc<Patterns>, String>,
    /// Where it leads, if it is a link.
    target: Option<AbsolutePath>,
    /// The files that it includes, by their names and after all links, whether they exist or not.
    pub(super) included: Vec<AbsolutePath>,
}

/// A folder whose rule files are read.
pub struct RuleFolder<'a> {
    pub host: &'a dyn Host,
    pub platform: Platform,
    pub real: &'a AbsolutePath,
    /// The folder as the door spells it.
    pub given: &'a AbsolutePath,
}

/// Patterns by all that they were made from.
pub(super) struct Compiled<K>(RefCell<HashMap<K, Rc<Patterns>>>);

#[derive(Default)]
pub struct RuleFiles {
    compiled: Compiled<Source>,
}

/// What one read gave.
struct Loaded {
    bytes: Result<Vec<u8>, HostError>,
    target: Option<AbsolutePath>,
}

impl RuleFile {
    /// `folded` is relative to the file's folder.
    pub fn rule_for(&self, folded: &str, is_folder: bool) -> Option<Rule> {
        let (pattern, source) = match &self.patterns {
            Ok(patterns) => {
                let hit = patterns.hit(folded, is_folder)?;
                (hit.pattern, format!("{}:{}", self.shown, hit.line))
            }
            Err(state) => ("*", format!("{} {state}", self.shown)),
        };
        Some(Rule { tier: self.tier, pattern: pattern.to_owned(), source })
    }

    /// Guards a file or link elsewhere, whose change would change what this one says.
    pub fn guard_on(&self, path: &AbsolutePath, platform: Platform) -> Access {
        if self.target.as_ref() == Some(path) {
            return Access::read_only("the target of a linked rule file");
        }
        let is_included = self.included.iter().any(|file| file.under(path, platform).is_some());
        Access(is_included.then(|| Rule {
            tier: Tier::Protected,
            pattern: "!include".to_owned(),
            source: self.shown.clone(),
        }))
    }
}

impl RuleFiles {
    /// `show` spells a name in the folder as results do. Only names that `may_exist` are looked
    /// for.
    pub fn read(
        &self,
        folder: &RuleFolder,
        may_exist: &dyn Fn(&str) -> bool,
        show: impl Fn(&str) -> String,
    ) -> Vec<RuleFile> {
        let mut files = vec![];
        for name in names().filter(|name| may_exist(name)) {
            let Some(Loaded { bytes, target }) = folder.load(&folder.real.join(name)) else {
                continue;
            };
            let source = bytes.map_err(source::unreadable).map(|bytes| folder.source(name, bytes));
            let own = RuleFile {
                tier: if name == READ_ONLY_FILE { Tier::ReadOnly } else { Tier::Denied },
                shown: show(name),
                patterns: source.clone().and_then(|source| self.compile(source)),
                target,
                included: vec![],
            };
            // The file also counts without what it includes, so that a `!` line in an included
            // file cannot undo one of its own.
            let whole = source.ok().and_then(|source| self.with_includes(folder, &own, source));
            files.push(own);
            files.extend(whole);
        }
        files
    }

    fn with_includes(
        &self,
        folder: &RuleFolder,
        own: &RuleFile,
        mut source: Source,
    ) -> Option<RuleFile> {
        let included = folder.add_includes(&mut source);
        if included.is_empty() {
            return None;
        }
        Some(RuleFile { patterns: self.compile(source), included, ..own.clone() })
    }

    fn compile(&self, source: Source) -> Result<Rc<Patterns>, String> {
        self.compiled.get(source, Source::compile)
    }
}

impl RuleFolder<'_> {
    /// A rule file of this folder, without what it includes.
    pub(super) fn source(&self, name: &'static str, bytes: Vec<u8>) -> Source {
        let folders = [self.real, self.given].map(|folder| fold::case(folder.as_str()));
        Source { name, bytes, folders, included: vec![] }
    }

    /// Reads the files that a rule file includes, and gives their paths.
    pub(super) fn add_includes(&self, source: &mut Source) -> Vec<AbsolutePath> {
        let mut paths = vec![];
        for (line, named) in source.includes() {
            let whole = format!("{}/{named}", self.real.as_str());
            let Some(path) = AbsolutePath::parse(&whole, self.platform) else { continue };
            if let Some(Loaded { bytes, .. }) = self.load(&path) {
                source.included.push((line, bytes.ok()));
            }
            paths.extend([path.clone().resolved(self.host, self.platform), path]);
        }
        paths
    }

    /// `None` if there is no such file.
    fn load(&self, path: &AbsolutePath) -> Option<Loaded> {
        // If the folder cannot be searched, nothing in it can be opened either.
        let stat = match self.host.stat(path.as_str()) {
            Err(HostError::Denied | HostError::NotAFolder | HostError::BadName) => return None,
            found => found.transpose()?,
        };
        let is_link = stat.is_ok_and(|stat| stat.kind == Kind::Link);
        let real = if is_link { self.host.real_path(path.as_str()).ok() } else { None };
        let target = real.and_then(|real| AbsolutePath::parse(&real, self.platform));
        let bytes = read_unchecked(self.host, target.as_ref().unwrap_or(path).as_str(), MAX_BYTES);
        Some(Loaded { bytes, target })
    }
}

impl<K> Default for Compiled<K> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq> Compiled<K> {
    pub fn get(
        &self,
        key: K,
        compile: impl Fn(&K) -> Result<Patterns, String>,
    ) -> Result<Rc<Patterns>, String> {
        let mut compiled = self.0.borrow_mut();
        if let Some(patterns) = compiled.get(&key) {
            return Ok(patterns.clone());
        }
        let patterns = Rc::new(compile(&key)?);
        if compiled.len() >= MAX_COMPILED {
            compiled.clear();
        }
        compiled.insert(key, patterns.clone());
        Ok(patterns)
    }
}

/// The names of all rule files.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    DENY_FILES.iter().copied().chain([READ_ONLY_FILE])
}
