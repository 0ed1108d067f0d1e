//! The workspace's part of a policy: its folders, and what is hidden or read-only in them.

use std::collections::BTreeMap;

use super::home::OWN;
use super::{Builder, Shows};
use crate::error::{Rule, Tier};
use crate::host::{Kind, Stat};
use crate::sandbox::name_of;
use crate::text::dotenv::is_env_file;
use crate::workspace::survey::{Finding, Survey, under, upwards};
use crate::workspace::{AbsolutePath, is_within};

/// A folder of at least so many files, all of them secret, is hidden whole.
const FEWEST_HIDDEN_TOGETHER: usize = 16;

/// Some folders, as they were before the command.
pub struct Surveyed {
    pub tops: Vec<AbsolutePath>,
    pub survey: Survey,
    pub findings: BTreeMap<String, Finding>,
}

/// Something that a command cannot change, or cannot read either.
pub struct Guard {
    pub path: String,
    pub rule: Rule,
    pub is_hidden: bool,
    pub stat: Stat,
}

impl Surveyed {
    pub fn holds(&self, path: &str) -> bool {
        self.tops.iter().any(|top| is_within(path, top.as_str()))
    }

    /// `opened` are the secret files that this command may read.
    fn guards(&self, opened: &[String]) -> Vec<Guard> {
        let mut guards: BTreeMap<&str, Guard> = BTreeMap::new();
        for (path, Finding { class, stat }) in &self.findings {
            let Some(rule) = class.rule().or_else(|| self.rule_on_all_in(path, stat, opened))
            else {
                continue;
            };
            let is_opened = rule.tier == Tier::Secret && opened.contains(path);
            let is_hidden = rule.tier >= Tier::Secret && !is_opened;
            let mut above = upwards(path).filter_map(|folder| guards.get(folder));
            let is_covered = above.any(|folder| folder.is_hidden || !is_hidden);
            if !is_covered {
                let guard =
                    Guard { path: path.clone(), rule: rule.clone(), is_hidden, stat: *stat };
                guards.insert(path, guard);
            }
        }
        guards.into_values().collect()
    }

    /// The rule under which a folder is hidden whole, if it is.
    fn rule_on_all_in(&self, folder: &str, stat: &Stat, opened: &[String]) -> Option<&Rule> {
        if stat.kind != Kind::Folder || opened.iter().any(|file| is_within(file, folder)) {
            return None;
        }
        let inside = || under(&self.findings, folder).map(|(_, finding)| &finding.class);
        if !inside().all(|class| class.is_hidden()) {
            return None;
        }
        inside().nth(FEWEST_HIDDEN_TOGETHER - 1)?.rule()
    }
}

impl Builder<'_> {
    pub(super) fn add_workspace(&mut self) -> Vec<Guard> {
        let inputs = self.inputs;
        let mut guards = vec![];
        for granted in inputs.granted {
            let is_outside = |guard: &Guard| !inputs.surveyed.holds(&guard.path);
            granted.tops.iter().for_each(|top| self.policy.show(top.as_str()));
            guards.extend(granted.guards(&inputs.places.secrets).into_iter().filter(is_outside));
        }
        for top in &inputs.surveyed.tops {
            let path = top.as_str().to_owned();
            let is_guarded = inputs.surveyed.survey.guard_on(top).is_some();
            let shows = if is_guarded { Shows::Readable(path) } else { Shows::Writable(path) };
            self.policy.mount(top.as_str(), shows);
        }
        guards.extend(inputs.surveyed.guards(&inputs.places.secrets));
        for guard in &guards {
            self.add_guard(guard);
        }
        self.keep_paused_projects();
        for root in &inputs.workspace.roots().all {
            self.pin(root.real.as_str());
            if root.given != root.real
                && self.can_mount()
                && !self.policy.shows(root.given.as_str())
            {
                self.policy.mount(root.given.as_str(), Shows::Link(root.real.as_str().to_owned()));
            }
        }
        guards
    }

    /// Nothing can be mounted on a link. Its target is guarded, and the link itself is patrolled.
    fn add_guard(&mut self, Guard { path, is_hidden, stat, .. }: &Guard) {
        match (stat.kind, is_hidden) {
            (Kind::Link, _) => {}
            (Kind::Folder, true) => self.policy.mount(path, Shows::EmptyFolder),
            (_, true) => self.policy.mount(path, Shows::EmptyFile),
            (_, false) => self.policy.show(path),
        }
        self.pin(upwards(path).nth(1).unwrap_or_default());
    }

    /// Pins a folder and those above it, as far as they lie in one of the workspace's.
    pub(super) fn pin(&mut self, folder: &str) {
        let surveyed = self.inputs.surveyed;
        let is_top = |folder: &str| surveyed.tops.iter().any(|top| top.as_str() == folder);
        let inside = upwards(folder).take_while(|folder| surveyed.holds(folder) && !is_top(folder));
        self.policy.pinned.extend(inside.map(str::to_owned));
    }

    /// A project inside a root has a pause of its own.
    fn keep_paused_projects(&mut self) {
        let inputs = self.inputs;
        for repository in &inputs.surveyed.survey.repositories {
            let top = repository.top.as_str();
            if inputs.store.is_paused(top) && self.policy.shows(top) {
                self.policy.show(top);
                self.pin(top);
            }
        }
    }

    /// An env file that is a link to outside would lead nowhere, and a program would trip over it. The
    /// link is only read, so nothing is told of what exists there.
    pub(super) fn end_links_to_env_files(&mut self, guards: &[Guard]) {
        let is_env_link =
            |guard: &&Guard| guard.stat.kind == Kind::Link && is_env_file(name_of(&guard.path));
        for Guard { path, .. } in guards.iter().filter(is_env_link) {
            let target = self.disk.host.read_link(path).unwrap_or_default();
            let spelled =
                if target.starts_with('/') { target } else { format!("{path}/../{target}") };
            let Some(target) = self.inputs.workspace.absolute(&spelled) else { continue };
            let target = target.as_str();
            let is_free = self.policy.covering(target).is_none_or(|mount| self.is_scratch(mount))
                && !self.policy.has_mount_within(target);
            let is_reserved = ["/dev", "/proc", OWN].iter().any(|own| is_within(target, own));
            if self.can_mount() && is_free && !is_reserved {
                self.policy.mount(target, Shows::EmptyFile);
            }
        }
    }

    /// A write beside a root then fails, where it would have gone to a scratch folder unnoticed.
    pub(super) fn fence_roots(&mut self) {
        for top in self.inputs.surveyed.tops.iter().map(AbsolutePath::parent) {
            let above = self.policy.covering(top.as_str()).filter(|mount| mount.at != top.as_str());
            let is_scratch = above.is_some_and(|mount| self.is_scratch(mount));
            if is_scratch && !self.policy.shows(top.as_str()) {
                self.policy.mount(top.as_str(), Shows::EmptyFolder);
            }
        }
    }
}
