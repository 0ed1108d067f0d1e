//! A survey's entries with their stats, and the guards that follow from where links lead.

use std::collections::{BTreeMap, HashMap};

use super::{Class, Survey, packages, upwards};
use crate::error::{Rule, Tier};
use crate::host::{Kind, Stat};
use crate::workspace::{joined, real_path};

pub struct Finding {
    pub class: Class,
    pub stat: Stat,
}

type Findings = BTreeMap<String, Finding>;

impl Survey {
    /// By path.
    pub fn findings(&self) -> Findings {
        let mut classes: Vec<(String, &Class)> = vec![];
        for (path, folder) in &self.folders {
            let entries = folder.entries.iter().flatten();
            classes.extend(entries.map(|entry| (joined(path, &entry.name), &entry.class)));
        }
        let paths: String = classes.iter().flat_map(|(path, _)| [path, "\0"]).collect();
        let stats = self.workspace.host.stat_all(&paths);
        let found = |((path, class), stat): ((String, &Class), Option<Stat>)| {
            Some((path, Finding { class: class.clone(), stat: stat? }))
        };
        classes.into_iter().zip(stats).filter_map(found).collect()
    }

    /// As [`Self::findings`], with every other way to a guarded file guarded too.
    pub fn findings_to_guard(&self) -> Findings {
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
