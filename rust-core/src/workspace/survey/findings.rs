//! A survey's entries with their stats, and the guards that follow from where links lead.

use std::collections::{BTreeMap, HashMap};

use super::{Class, Entry, Folder, NEVER, Survey, packages, upwards};
use crate::error::{Rule, Tier};
use crate::host::{Kind, Stat};
use crate::workspace::{joined, real_path};

pub struct Finding {
    pub class: Class,
    pub stat: Stat,
}

type Findings = BTreeMap<String, Finding>;

impl Survey {
    /// By path, each with a stat taken now. No watch would do after a command, which can write through
    /// a memory map without an event.
    pub fn swept_findings(&mut self) -> Findings {
        self.sweep();
        self.findings()
    }

    /// By path, with every other way to a guarded file guarded too.
    pub fn findings_to_guard(&mut self) -> Findings {
        self.take_stats();
        let mut findings = self.findings();
        let host = &*self.workspace.host;
        // A command could open such a folder up, and nothing in it has been seen.
        let closed = Rule::built_in(Tier::Denied, "a folder that cannot be listed");
        let special = Rule::built_in(Tier::Denied, "a socket, FIFO or device");
        let shared = Rule::built_in(Tier::Protected, "packages that are hard links into a cache");
        let mut more: Vec<(String, Rule)> =
            self.closed().map(|path| (path.to_owned(), closed.clone())).collect();
        for (path, Finding { class, stat }) in &findings {
            more.extend(match (class, stat.kind) {
                (Class::Guarded(rule), Kind::Link) => {
                    real_path(host, path).ok().map(|target| (target, rule.clone()))
                }
                (_, Kind::Special) if !class.is_hidden() => Some((path.clone(), special.clone())),
                (Class::Packages, _) => {
                    packages::shared_with_cache(host, path).map(|store| (store, shared.clone()))
                }
                _ => None,
            });
        }
        for (path, rule) in more {
            self.guard(&mut findings, path, rule);
        }
        for (path, rule) in by_hard_links(&findings) {
            self.guard(&mut findings, path, rule);
        }
        findings
    }

    fn findings(&self) -> Findings {
        let mut findings = vec![];
        for (folder, Folder { entries, .. }) in &self.folders {
            for Entry { name, class, stat, .. } in entries.iter().flatten() {
                let finding = stat.map(|stat| Finding { class: class.clone(), stat });
                findings.extend(finding.map(|finding| (joined(folder, name), finding)));
            }
        }
        findings.into_iter().collect()
    }

    fn sweep(&mut self) {
        for folder in self.folders.values_mut() {
            folder.swept_at = NEVER;
        }
        self.take_stats();
    }

    /// Takes those that the watch cannot vouch for.
    fn take_stats(&mut self) {
        let mut paths = String::new();
        let mut doubted: Vec<&mut Entry> = vec![];
        let mut has_spared_any = false;
        for (path, folder) in &mut self.folders {
            let is_quiet = self.workspace.still_holds(folder.swept_at, path, self.look);
            if !is_quiet {
                folder.swept_at = self.look.at;
            }
            for entry in folder.entries.iter_mut().flatten() {
                if is_quiet && entry.is_told_of_by_its_folder() {
                    has_spared_any = true;
                    continue;
                }
                paths.extend([path.trim_end_matches('/'), "/", &entry.name, "\0"]);
                doubted.push(entry);
            }
        }
        let mut has_new_hard_link = false;
        for (entry, stat) in doubted.into_iter().zip(self.workspace.host.stat_all(&paths)) {
            let links = |stat: Option<Stat>| Some(stat.filter(Stat::has_other_names)?.hard_links);
            has_new_hard_link |= links(stat) > links(entry.stat);
            entry.stat = stat;
        }
        // The older names of a file get no event when it gains one.
        if has_new_hard_link && has_spared_any {
            self.sweep();
        }
    }

    /// Does nothing outside the survey, or where a stricter rule holds.
    fn guard(&self, findings: &mut Findings, path: String, rule: Rule) {
        let is_inside = upwards(&path).skip(1).any(|above| self.folders.contains_key(above));
        let known = findings.get(&path).and_then(|finding| finding.class.rule());
        if is_inside
            && known.is_none_or(|known| known.tier < rule.tier)
            && let Ok(Some(stat)) = self.workspace.host.stat(&path)
        {
            findings.insert(path, Finding { class: Class::Guarded(rule), stat });
        }
    }
}

impl Entry {
    /// Whether each change to it that counts is an event in its folder. Not so for what goes on inside
    /// installed packages, or under another name.
    fn is_told_of_by_its_folder(&self) -> bool {
        let is_plain = matches!(self.class, Class::Ordinary | Class::Ignored);
        is_plain && self.stat.is_some_and(|stat| !stat.has_other_names())
    }
}

/// A file shares the guard of its other names, and is protected if one of them is out of sight.
fn by_hard_links(findings: &Findings) -> Vec<(String, Rule)> {
    let mut by_file: HashMap<(u64, u64), Vec<(&String, &Finding)>> = HashMap::new();
    for (path, finding) in findings {
        if finding.stat.kind == Kind::File && finding.stat.hard_links > 1 {
            by_file.entry(finding.stat.identity).or_default().push((path, finding));
        }
    }
    let elsewhere = Rule::built_in(Tier::Protected, "a file with several hard links");
    let mut guards = vec![];
    for names in by_file.values() {
        let has_more = names[0].1.stat.hard_links as usize > names.len();
        let rules = names.iter().filter_map(|(_, finding)| finding.class.rule());
        if let Some(rule) = rules.max_by_key(|rule| rule.tier).or(has_more.then_some(&elsewhere)) {
            guards.extend(names.iter().map(|(path, _)| ((*path).clone(), rule.clone())));
        }
    }
    guards
}
