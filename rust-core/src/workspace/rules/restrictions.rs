//! The `deny` and `readOnly` lists of the user's settings, and of each editor's, for one root.

use super::Patterns;
use crate::error::{Result, Rule, Tier};
use crate::settings::Settings;
use crate::workspace::Root;

/// Each list is matched alone, so a `!` pattern can undo one of its own list and no other.
pub struct Restrictions(Vec<List>);

struct List {
    tier: Tier,
    source: String,
    patterns: Patterns,
}

impl Restrictions {
    pub fn new(settings: &Settings, root: &Root) -> Result<Self> {
        let mut lists = Vec::from(compile(&settings.deny, &settings.read_only, root)?);
        for rules in &settings.editor_rules {
            let place = rules.place();
            let compiled = compile(&rules.deny, &rules.read_only, root);
            for list in compiled.map_err(|error| error.within(&place))? {
                lists.push(List { source: format!("{} in {place}", list.source), ..list });
            }
        }
        Ok(Self(lists))
    }

    pub fn may_match_inside(&self, folder: &str) -> bool {
        self.0.iter().any(|list| list.patterns.may_match_inside(folder))
    }

    /// `path` is case-folded, and starts at the root.
    pub fn rule_for(&self, tier: Tier, path: &str, is_folder: bool) -> Option<Rule> {
        self.0.iter().filter(|list| list.tier == tier).find_map(|list| {
            let pattern = list.patterns.hit(path, is_folder)?.pattern.to_owned();
            Some(Rule { tier, pattern, source: list.source.clone() })
        })
    }
}

fn compile(deny: &[String], read_only: &[String], root: &Root) -> Result<[List; 2]> {
    let list = |tier, key, written| -> Result<List> {
        let patterns = Patterns::from_protecting_setting(key, written, root)?;
        Ok(List { tier, source: format!("the setting {key}"), patterns })
    };
    Ok([list(Tier::Denied, "deny", deny)?, list(Tier::ReadOnly, "readOnly", read_only)?])
}
