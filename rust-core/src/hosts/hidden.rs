//! What is hidden in a workspace, as lines of an ignore file for a host's own rules.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::error::Rule;
use crate::workspace::Workspace;
use crate::workspace::built_in::{PUBLIC_FILES, SECRET_FILES, TEMPLATE_EXTENSIONS};
use crate::workspace::survey::{RuleSources, Survey};

/// The built-in patterns, which also cover files that are still to come, and then whatever else is
/// hidden now.
pub fn lines(workspace: &Rc<Workspace>) -> Vec<String> {
    let templates = TEMPLATE_EXTENSIONS.iter().map(|ending| format!("*[._-]{ending}"));
    let public = PUBLIC_FILES.iter().map(|pattern| (*pattern).to_owned());
    let allowed = workspace.settings().allow.iter().filter(|pattern| !pattern.starts_with('!'));
    let exceptions = templates.chain(public).chain(allowed.cloned()).map(|line| format!("!{line}"));
    let secret = SECRET_FILES.iter().map(|pattern| at_any_depth(pattern));
    secret.chain(exceptions).chain(hidden_now(workspace)).collect()
}

/// In an ignore file a pattern with a `/` only matches from the top, and `#` starts a comment.
fn at_any_depth(pattern: &str) -> String {
    if pattern.contains('/') {
        format!("**/{pattern}")
    } else if let Some(rest) = pattern.strip_prefix('#') {
        format!("[#]{rest}")
    } else {
        pattern.to_owned()
    }
}

fn hidden_now(workspace: &Rc<Workspace>) -> BTreeSet<String> {
    let Some(root) = workspace.roots().own().first() else { return BTreeSet::new() };
    let mut survey =
        Survey::new(workspace, std::slice::from_ref(&root.real), RuleSources::default());
    while survey.advance() {}
    let line = |(path, rule): (String, &Rule)| {
        // The pattern itself serves if it means the same from the top, and spares naming each file.
        let is_for_all = rule.pattern.starts_with("*.") && !rule.source.contains('/');
        let below = path.strip_prefix(root.real.as_str()).unwrap_or_default();
        if is_for_all {
            rule.pattern.clone()
        } else {
            below.replace(['[', ']', '(', ')', '\\', '*', '\n'], "?")
        }
    };
    let is_listed =
        |rule: &Rule| rule.source == "built-in" && SECRET_FILES.contains(&&*rule.pattern);
    survey.hidden().filter(|(_, rule)| !is_listed(rule)).map(line).collect()
}
