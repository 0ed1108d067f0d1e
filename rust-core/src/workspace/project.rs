//! Finds the project that a folder belongs to: the top of the git work tree that holds it, or else
//! the folder itself. Every door comes here, so all agree on whose rules, pause and journal count.

use serde::{Deserialize, Serialize};

use super::AbsolutePath;
use super::built_in::{DENY_FILES, READ_ONLY_FILE};
use crate::host::{Host, Platform, read_unchecked};

const MOST_GIT_FILE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Project {
    pub top: AbsolutePath,
    /// The projects that it is a submodule of, the nearest first. Their rules and pauses bind it.
    pub parents: Vec<AbsolutePath>,
}

impl Project {
    pub fn holding(host: &dyn Host, platform: Platform, folder: &AbsolutePath) -> Self {
        let mut project = Self::alone(top_of(host, folder));
        while let Some(parent) = superproject(host, platform, project.outermost()) {
            project.parents.push(parent);
        }
        project
    }

    pub fn alone(top: AbsolutePath) -> Self {
        Self { top, parents: vec![] }
    }

    /// The folder from which rule files count.
    pub fn outermost(&self) -> &AbsolutePath {
        self.parents.last().unwrap_or(&self.top)
    }
}

pub fn top_of(host: &dyn Host, folder: &AbsolutePath) -> AbsolutePath {
    work_tree(host, folder).unwrap_or_else(|| folder.clone())
}

/// The top of the innermost git work tree that holds a folder.
pub fn work_tree(host: &dyn Host, folder: &AbsolutePath) -> Option<AbsolutePath> {
    folder.ancestors().find(|folder| is_work_tree(host, folder))
}

pub fn is_work_tree(host: &dyn Host, folder: &AbsolutePath) -> bool {
    has(host, folder, ".git")
}

/// Whether `git worktree add` made this folder. Only such a git folder names a common one.
pub fn is_linked_worktree(host: &dyn Host, platform: Platform, folder: &AbsolutePath) -> bool {
    git_folder(host, platform, folder).is_some_and(|git| has(host, &git, "commondir"))
}

/// What `root` is in the linked worktree that holds `folder`, if git lists that with the root's own
/// repository and it is not the root's own checkout.
pub fn in_checkout_of(
    host: &dyn Host,
    platform: Platform,
    root: &AbsolutePath,
    folder: &AbsolutePath,
) -> Option<AbsolutePath> {
    let resolved = |path: &AbsolutePath| path.clone().resolved(host, platform);
    let root = resolved(root);
    let own_top = work_tree(host, &root)?;
    let other_top = work_tree(host, &resolved(folder))?;
    let linked = |top| {
        git_folder(host, platform, top)
            .filter(|git| has(host, git, "commondir"))
            .map(|git| resolved(&git))
    };
    let own_common = match linked(&own_top) {
        Some(git) => git.parent().parent(),
        None => resolved(&git_folder(host, platform, &own_top).unwrap_or(own_top.join(".git"))),
    };
    let is_sibling = own_top != other_top && linked(&other_top)?.parent().parent() == own_common;
    is_sibling.then(|| root.under(&own_top, platform).map(|below| other_top.join(below)))?
}

/// The root for a door that only knows a folder in it. That is the outermost repository with a rule
/// file, since it binds those inside it; else the project; else, without git, the outermost folder
/// with a rule file of Cordon's.
pub fn root_around(host: &dyn Host, folder: &AbsolutePath) -> AbsolutePath {
    let has_any =
        |folder: &AbsolutePath, names: &[&str]| names.iter().any(|name| has(host, folder, name));
    let is_ruled_repository = |folder: &AbsolutePath| {
        is_work_tree(host, folder)
            && (has_any(folder, DENY_FILES) || has(host, folder, READ_ONLY_FILE))
    };
    let has_own_rules = |folder: &AbsolutePath| has_any(folder, &[DENY_FILES[0], READ_ONLY_FILE]);
    let ruled_repository = folder.ancestors().filter(is_ruled_repository).last();
    ruled_repository
        .or_else(|| work_tree(host, folder))
        .or_else(|| folder.ancestors().filter(has_own_rules).last())
        .unwrap_or_else(|| folder.clone())
}

/// Git keeps a submodule's repository in its parent's `modules`, unless it was cloned there first
/// and added later. Then only `.gitmodules` tells.
fn superproject(host: &dyn Host, platform: Platform, top: &AbsolutePath) -> Option<AbsolutePath> {
    let parent = work_tree(host, &top.ancestors().nth(1)?)?;
    if is_linked_worktree(host, platform, top) {
        return None;
    }
    let is_kept_by_parent = git_folder(host, platform, top)
        .is_some_and(|git| git.names().any(|name| name == "modules"));
    let relative = top.under(&parent, platform)?;
    let names_it = |line: &str| {
        let Some((key, value)) = line.split_once('=') else { return false };
        key.trim().eq_ignore_ascii_case("path") && value.trim().trim_matches('"') == relative
    };
    let is_listed = read_text(host, &parent.join(".gitmodules")).lines().any(names_it);
    (is_kept_by_parent || is_listed).then_some(parent)
}

/// Where a `.git` that is a file leads.
pub(super) fn git_folder(
    host: &dyn Host,
    platform: Platform,
    top: &AbsolutePath,
) -> Option<AbsolutePath> {
    let text = read_text(host, &top.join(".git"));
    let target = text.strip_prefix("gitdir:")?.trim();
    let path = AbsolutePath::parse(target, platform)
        .or_else(|| AbsolutePath::parse(&format!("{}/{target}", top.as_str()), platform))?;
    // Merely looking at another network share sends it the user's credentials.
    let is_foreign_share = path.anchor().starts_with("//") && path.anchor() != top.anchor();
    (!is_foreign_share).then_some(path)
}

/// Empty for what is missing, or no file.
pub(super) fn read_text(host: &dyn Host, path: &AbsolutePath) -> String {
    let bytes = read_unchecked(host, path.as_str(), MOST_GIT_FILE_BYTES).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn has(host: &dyn Host, folder: &AbsolutePath, name: &str) -> bool {
    host.exists(folder.join(name).as_str())
}
