//! What the rules say of a path, and what it would take to change that, for the user.

use std::collections::HashMap;

use super::rules::{FOLDER_ALONE, RuleFolder, RuleProblem, review};
use super::{CheckedPath, Patterns, Place, Workspace, syntax};
use crate::error::{Result, Rule};
use crate::text::fold;

impl Workspace {
    /// The strictest rule that matches a path, the ignored tier included.
    pub fn rule_for(&self, path: &CheckedPath) -> Option<Rule> {
        self.access_to(path.requested(), path.real(), path.stat()).0.or_else(|| self.ignoring(path))
    }

    /// The setting `allow`, changed so that it opens this file, or lifts the rule on this folder.
    pub fn allow_with(&self, path: &CheckedPath) -> Vec<String> {
        let ending = if path.is_folder() { FOLDER_ALONE } else { "" };
        let mut allow = self.allow_apart_from(path);
        for place in path.places() {
            allow.push(format!("{}{ending}", self.pattern_for(place)));
        }
        allow
    }

    /// The setting `allow`, changed so that it opens neither this path nor anything under it.
    pub fn allow_without(&self, path: &CheckedPath) -> Result<Vec<String>> {
        let place = path.requested();
        let pattern = self.pattern_for(place);
        let mut allow = self.allow_apart_from(path);
        allow.retain(|entry| !entry.starts_with(&format!("{pattern}/")));
        // A wider pattern stays for the other files that it opens.
        let rest = Patterns::from_setting("allow", &allow, &self.roots.all[place.root])?;
        let folded = fold::case(&place.relative);
        if rest.covers(&folded, path.is_folder()) {
            allow.push(format!("!{pattern}"));
        }
        if path.is_folder() && rest.may_match_inside(&folded) {
            allow.push(format!("!{pattern}/**"));
        }
        Ok(allow)
    }

    /// What is wrong with a rule file, as the editor has it now.
    pub fn review_rules(&self, file: &CheckedPath) -> Result<Vec<RuleProblem>> {
        let Some((parent, name)) = file.requested().split() else { return Ok(vec![]) };
        let Some(bytes) = self.load(file)? else { return Ok(vec![]) };
        let folder = RuleFolder {
            host: &*self.host,
            platform: self.roots.platform,
            real: &self.spell(&parent),
            given: &self.as_given(&parent),
        };
        Ok(review::problems(&folder, name, bytes))
    }

    /// The setting `allow` without the entries that were made for this very path.
    fn allow_apart_from(&self, path: &CheckedPath) -> Vec<String> {
        let mut allow = self.settings.allow.clone();
        for place in path.places() {
            let pattern = self.pattern_for(place);
            allow.retain(|entry| {
                let ending = entry.trim_start_matches('!').strip_prefix(&pattern);
                !matches!(ending, Some("" | "/**" | FOLDER_ALONE))
            });
        }
        allow
    }

    /// A pattern for a setting that matches this place and no other.
    fn pattern_for(&self, place: &Place) -> String {
        let root = &self.roots.all[place.root].real;
        root.join(&syntax::escaped(&place.relative)).as_str().to_owned()
    }

    fn ignoring(&self, path: &CheckedPath) -> Option<Rule> {
        let (parent, name) = path.requested().split()?;
        let mut folder = self.reach(&parent, &mut HashMap::new())?;
        self.add_files(&mut folder, &|_| true);
        if folder.tracks(name) {
            return None;
        }
        folder.ignores.inherited.clone().or_else(|| folder.ignores.rule_for(name, path.is_folder()))
    }
}
