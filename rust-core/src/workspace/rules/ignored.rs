//! The ignored tier, as git reads it: the deepest file that has a word on a path decides.

use std::rc::Rc;

use super::files::{Compiled, MAX_BYTES};
use super::patterns::Patterns;
use crate::error::{Rule, Tier};
use crate::host::{Host, Platform, read_unchecked};
use crate::text::fold;
use crate::workspace::{AbsolutePath, Root, joined};

/// A repository's own ignore file, from its top.
pub const GIT_EXCLUDES: &str = ".git/info/exclude";

#[derive(Default)]
pub struct IgnoreFiles(Compiled<Vec<u8>>);

/// What is ignored in one folder.
#[derive(Clone, Default, Hash)]
pub struct Ignores {
    /// The folder, from the top of its repository or else from its root.
    path: String,
    /// Git turns on `core.ignoreCase` on the file systems that macOS and Windows come with.
    folds_case: bool,
    files: Vec<IgnoreFile>,
    /// The rule by which this folder or one above it is ignored.
    pub inherited: Option<Rule>,
    /// How many names it lies below the innermost ignored folder of its repository.
    pub levels_inside: Option<usize>,
}

#[derive(Clone, Hash)]
struct IgnoreFile {
    /// The length of the part of a path that leads to its folder.
    start: usize,
    name: &'static str,
    patterns: Rc<Patterns>,
}

impl IgnoreFiles {
    /// The files of the repository that a root lies in also bear on it.
    pub fn above(&self, host: &dyn Host, platform: Platform, root: &Root) -> Ignores {
        let mut ignores = Ignores { folds_case: platform != Platform::Linux, ..Ignores::default() };
        let mut folder = root.project.top.clone();
        for name in root.real.under(&folder, platform).unwrap_or_default().split_terminator('/') {
            self.add(host, &folder, &mut ignores, &|_| true);
            ignores = ignores.enter(name);
            folder.push(name);
        }
        Ignores { inherited: None, levels_inside: None, ..ignores }
    }

    /// Reads a folder's own files. Like git, it follows no link, and passes over a file that it
    /// cannot read. Says whether the folder is the top of a repository.
    pub fn add(
        &self,
        host: &dyn Host,
        folder: &AbsolutePath,
        ignores: &mut Ignores,
        may_exist: &dyn Fn(&str) -> bool,
    ) -> bool {
        let is_repository =
            may_exist(".git") && matches!(host.stat(folder.join(".git").as_str()), Ok(Some(_)));
        let mut read = |name: &str| {
            let is_wanted = name != ".gitignore" || may_exist(name);
            is_wanted.then(|| read_ignore_file(host, &folder.join(name)))?
        };
        self.add_from(ignores, is_repository, &mut read);
        is_repository
    }

    /// `read` gives the bytes of a file by its path from the folder.
    pub fn add_from(
        &self,
        ignores: &mut Ignores,
        is_repository: bool,
        read: &mut dyn FnMut(&str) -> Option<Vec<u8>>,
    ) {
        if is_repository {
            ignores.files.clear();
            ignores.levels_inside = None;
        }
        let start = ignores.path.len() + usize::from(!ignores.path.is_empty());
        let excludes = is_repository.then_some(GIT_EXCLUDES);
        for name in excludes.into_iter().chain([".gitignore"]) {
            let Some(bytes) = read(name) else { continue };
            let compile = |bytes: &Vec<u8>| {
                Patterns::as_git_reads(&ignores.spelled(&encoding_rs::UTF_8.decode(bytes).0))
            };
            if let Ok(patterns) = self.0.get(bytes, compile) {
                ignores.files.push(IgnoreFile { start, name, patterns });
            }
        }
    }
}

pub fn read_ignore_file(host: &dyn Host, path: &AbsolutePath) -> Option<Vec<u8>> {
    read_unchecked(host, path.as_str(), MAX_BYTES).ok()
}

impl Ignores {
    pub fn rule_for(&self, name: &str, is_folder: bool) -> Option<Rule> {
        if name == ".git" || is_folder && name == "node_modules" {
            return Some(Rule::built_in(Tier::Ignored, name));
        }
        if self.files.is_empty() {
            return None;
        }
        let path = joined(&self.path, &self.spelled(name));
        let mut words = self.files.iter().rev().filter_map(|file| {
            Some((file, file.patterns.last_word(&path[file.start..], is_folder)?))
        });
        let (file, hit) = words.next()?;
        hit.map(|hit| Rule {
            tier: Tier::Ignored,
            pattern: hit.pattern.to_owned(),
            source: format!("{}{}:{}", &path[..file.start], file.name, hit.line),
        })
    }

    /// In an ignored folder that is named, the rules that ignore it are meant to be off.
    pub fn enter(&self, name: &str) -> Self {
        let rule = self.rule_for(name, true);
        Self {
            path: joined(&self.path, &self.spelled(name)),
            folds_case: self.folds_case,
            files: if rule.is_some() { vec![] } else { self.files.clone() },
            levels_inside: if rule.is_some() {
                Some(0)
            } else {
                self.levels_inside.map(|up| up + 1)
            },
            inherited: self.inherited.clone().or(rule),
        }
    }

    fn spelled<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        if self.folds_case { fold::case(text).into() } else { text.into() }
    }
}
