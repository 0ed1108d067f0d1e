//! Git's part of a policy. A hidden file looks empty, so git gets an index that has it pass over those,
//! and a list that has it ignore the untracked ones.

use std::collections::{BTreeSet, HashSet};

use super::{Builder, Inputs, Shows};
use crate::error::{Result, Tier};
use crate::host::read_unchecked;
use crate::sandbox::git_mirror::{Mirror, SHARED, Unseen};
use crate::sandbox::name_of;
use crate::text::dotenv::is_env_file;
use crate::text::mask;
use crate::workspace::git::{Index, Repository};
use crate::workspace::survey::{Class, under, upwards};
use crate::workspace::{Intent, is_within, joined, real_path};

/// The parts of a git folder that hold the files' content.
const WITH_CONTENT: &[&str] = &["objects", "lfs"];
/// With more tracked files missing from the work tree, one of them is taken to be denied.
const MOST_JUDGED: usize = 500;
/// Upkeep would go on in the background, which ends with the command.
const SETTINGS: &str = "[gc]\nauto = 0\n[maintenance]\nauto = false\n\
    [sparse]\nexpectFilesOutsideOfPatterns = true\n";

#[derive(Default)]
pub struct GitView {
    pub mirrors: Vec<Mirror>,
    pub hidden_history: Option<&'static str>,
}

impl<'a> Builder<'a> {
    pub(super) fn add_git(&mut self) -> Result<GitView> {
        let users =
            [".config/git/config", ".gitconfig"].map(|name| self.users_file(name)).join("\n");
        let mut settings = self.harmless_part(&users) + SETTINGS;
        let ignored = self.users_ignores(&users);
        let mut view = GitView::default();
        for (number, repository) in self.inputs.surveyed.survey.repositories.iter().enumerate() {
            let top = repository.top.as_str();
            if self.inputs.surveyed.holds(top) && !self.policy.shows(top) {
                continue;
            }
            let hidden = self.hidden_in(repository);
            let lines: String = hidden.iter().map(|path| ignore_line(path)).collect();
            let list =
                self.put_in_home(&format!(".config/git/{number}.ignore"), &(lines + &ignored))?;
            let text = format!("[core]\nexcludesFile = {list:?}\n");
            let own = self.put_in_home(&format!(".config/git/{number}.config"), &text)?;
            let place = format!("gitdir:{}", literal(repository.own.as_str()));
            settings += &format!("[includeIf {place:?}]\npath = {own:?}\n");
            self.add_repository(repository, &hidden, number, &mut view)?;
        }
        // A root below the top of its repository is a mount of its own.
        self.set("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
        self.put_in_home(".gitconfig", &settings)?;
        Ok(view)
    }

    fn add_repository(
        &mut self,
        repository: &Repository,
        hidden: &BTreeSet<&str>,
        number: usize,
        view: &mut GitView,
    ) -> Result<()> {
        let Repository { top, own, common, .. } = repository;
        let surveyed = self.inputs.surveyed;
        let is_whole = surveyed.holds(top.as_str());
        let is_out_of_sight = |path: &str| {
            let is_outside = !is_whole && !surveyed.holds(&joined(top.as_str(), path));
            is_outside || upwards(path).any(|path| hidden.contains(path))
        };
        let mut index = repository.index.clone();
        let skipped = index.as_mut().map(|index| index.skip(is_out_of_sight)).unwrap_or_default();
        for folder in [common.as_str(), top.join(".git").as_str()] {
            if self.policy.covering(folder).is_none_or(|mount| mount.at != folder) {
                self.policy.show(folder);
                self.pin(folder);
            }
        }

        let is_writable = !self.inputs.store.is_paused(top.as_str());
        match index {
            Some(index) if self.inputs.may_write_git && is_writable => {
                let hidden = hidden.iter().map(|path| (*path).to_owned()).collect();
                self.open_repository(repository, index, Unseen { hidden, skipped }, number, view)
            }
            index => {
                if let Some(reason) = self.reason_to_hide_history(repository, &is_out_of_sight) {
                    view.hidden_history = Some(reason);
                    WITH_CONTENT
                        .iter()
                        .for_each(|name| self.show_as_empty(common.join(name).as_str()));
                }
                let needs_copy = !skipped.is_empty() && self.can_mount();
                if needs_copy && let Some(bytes) = index.and_then(Index::into_bytes) {
                    let copy = self.inputs.folder.put(&format!("index-{number}"), &bytes)?;
                    self.policy.mount(own.join("index").as_str(), Shows::Readable(copy));
                }
                Ok(())
            }
        }
    }

    /// Git works in copies of its folders, which hold only what cannot make it run a program.
    fn open_repository(
        &mut self,
        repository: &Repository,
        index: Index,
        unseen: Unseen,
        number: usize,
        view: &mut GitView,
    ) -> Result<()> {
        let Repository { own, common, .. } = repository;
        if !self.can_mount() {
            self.policy.open_git_folders.extend([own, common].map(|path| path.as_str().to_owned()));
            return Ok(());
        }
        let Inputs { store, folder, .. } = self.inputs;
        let is_mirrored = view.mirrors.iter().any(|mirror| mirror.real == common.as_str());
        if own != common && !is_mirrored {
            let mirror =
                Mirror::new(store, folder, common.as_str(), format!("git/{number}-common"))?;
            self.mount_mirror(&mirror);
            view.mirrors.push(mirror);
        }
        view.mirrors.retain(|mirror| mirror.real != own.as_str());
        let mut mirror = Mirror::new(store, folder, own.as_str(), format!("git/{number}"))?;
        mirror.add_index(folder, index, unseen, repository.is_sha256)?;
        self.mount_mirror(&mirror);
        view.mirrors.push(mirror);
        Ok(())
    }

    fn mount_mirror(&mut self, mirror: &Mirror) {
        let copy = self.inputs.folder.path.join(&mirror.name);
        self.policy.mount(&mirror.real, Shows::Writable(copy.as_str().to_owned()));
        for name in &mirror.uncopied {
            let path = joined(&mirror.real, name);
            let is_shared = SHARED.contains(&name.as_str());
            let shows = if is_shared { Shows::Writable } else { Shows::Readable };
            self.policy.mount(&path, shows(path.clone()));
        }
    }

    fn show_as_empty(&mut self, folder: &str) {
        if self.disk.host.exists(folder) {
            let real = real_path(self.disk.host, folder).unwrap_or(folder.to_owned());
            if self.policy.shows(&real) {
                self.policy.replace(&real, Shows::EmptyFolder);
            }
        }
    }

    /// What is hidden in a work tree, by the paths from its top.
    fn hidden_in(&self, repository: &Repository) -> BTreeSet<&'a str> {
        let top = repository.top.as_str();
        let inside = under(&self.inputs.surveyed.findings, top);
        inside
            .filter(|(_, found)| found.class.is_hidden())
            .map(|(path, _)| &path[top.len() + 1..])
            .collect()
    }

    fn reason_to_hide_history(
        &self,
        repository: &Repository,
        is_out_of_sight: &dyn Fn(&str) -> bool,
    ) -> Option<&'static str> {
        let Some(index) = &repository.index else { return Some("Cordon cannot read its index") };
        let surveyed = self.inputs.surveyed;
        let mut missing = vec![];
        let top = repository.top.as_str();
        let open =
            under(&surveyed.findings, top).filter(|(_, found)| found.class == Class::Ordinary);
        let ordinary: HashSet<&str> = open.map(|(path, _)| &path[top.len() + 1..]).collect();
        for relative in index.paths().filter(|path| !ordinary.contains(path)) {
            let path = joined(top, relative);
            if !surveyed.holds(&path) {
                return Some("it tracks files outside the workspace");
            }
            if !is_out_of_sight(relative) {
                if !self.is_accounted_for(&path) {
                    missing.push(path);
                }
                continue;
            }
            let rules = upwards(&path).filter_map(|path| surveyed.findings.get(path)?.class.rule());
            if rules.map(|rule| rule.tier).max() == Some(Tier::Denied) {
                return Some("it tracks a denied file");
            }
            if self.is_env_file_with_credential(&path) {
                return Some("it tracks an env file that holds a credential");
            }
        }
        let refusal = |path: &String| self.inputs.workspace.resolve(path, Intent::Read).err();
        let is_hidden =
            |path: &String| refusal(path).is_some_and(|error| error.0.details.rule.is_some());
        let is_any_hidden = missing.len() > MOST_JUDGED || missing.iter().any(is_hidden);
        is_any_hidden.then_some("it may track a hidden file that is gone from the work tree")
    }

    /// Whether the survey found it, or left it out as one of many in a read-only folder.
    fn is_accounted_for(&self, path: &str) -> bool {
        let findings = &self.inputs.surveyed.findings;
        let is_guarded =
            |folder| findings.get(folder).is_some_and(|found| found.class.rule().is_some());
        findings.contains_key(path) || upwards(path).any(is_guarded)
    }

    fn is_env_file_with_credential(&self, path: &str) -> bool {
        let is_env_file = is_env_file(name_of(path));
        let read = || read_unchecked(self.disk.host, path, mask::MOST_ENV_FILE_BYTES);
        is_env_file && read().is_ok_and(|bytes| !mask::credentials_in_env_file(&bytes).is_empty())
    }

    /// The user's own list for all repositories, which the one for hidden files would displace.
    fn users_ignores(&self, settings: &str) -> String {
        let named = settings.lines().rev().find_map(|line| {
            let (key, path) = line.split_once('=')?;
            key.trim().eq_ignore_ascii_case("excludesfile").then(|| path.trim().trim_matches('"'))
        });
        match named.unwrap_or("~/.config/git/ignore") {
            path if is_within(path, "~") => self.users_file(path.trim_start_matches(['~', '/'])),
            path => self.read_settings(path),
        }
    }
}

fn ignore_line(path: &str) -> String {
    format!("/{}\n", literal(path).replace(' ', "\\ ").replace('\n', "?"))
}

/// A path as a pattern of git's that matches only it.
fn literal(path: &str) -> String {
    let mut pattern = String::new();
    for letter in path.chars() {
        if "\\*?[".contains(letter) {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}
