//! The rule files of a folder. They are read again for every call, so a saved rule binds at once; only their
//! compiled form is kept.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::access::{Rule, Tier};
use super::built_in::{DENY_FILES, READ_ONLY_FILE};
use super::patterns::Patterns;
use crate::host::{Host, HostError, Kind, Platform, read_unchecked};
use crate::workspace::AbsolutePath;

pub(super) const MAX_BYTES: usize = 1 << 20;
const MAX_COMPILED: usize = 1024;

pub struct RuleFile {
    pub(super) tier: Tier,
    shown: String,
    /// Or why there are none.
    pub(super) patterns: Result<Rc<Patterns>, String>,
    /// Where it leads, if it is a link.
    pub target: Option<AbsolutePath>,
}

/// Patterns by the bytes of their file.
#[derive(Default)]
pub(super) struct Compiled(RefCell<HashMap<Vec<u8>, Rc<Patterns>>>);

#[derive(Default)]
pub struct RuleFiles {
    compiled: Compiled,
}

impl RuleFile {
    /// `folded` is relative to the file's folder. A file that cannot be read matches everything.
    pub fn rule_for(&self, folded: &str, is_folder: bool) -> Option<Rule> {
        let (pattern, source) = match &self.patterns {
            Ok(patterns) => {
                let hit = patterns.hit(folded, is_folder)?;
                (hit.pattern, format!("{}:{}", self.shown, hit.line))
            }
            Err(reason) => ("*", format!("{} cannot be read: {reason}", self.shown)),
        };
        Some(Rule { tier: self.tier, pattern: pattern.to_owned(), source })
    }
}

impl RuleFiles {
    /// `show` spells a name in the folder as results do. Only names that `may_exist` are looked for.
    pub fn read(
        &self,
        host: &dyn Host,
        platform: Platform,
        folder: &AbsolutePath,
        may_exist: &dyn Fn(&str) -> bool,
        show: impl Fn(&str) -> String,
    ) -> Vec<RuleFile> {
        let names = DENY_FILES.iter().map(|name| (*name, Tier::Denied)).chain([(READ_ONLY_FILE, Tier::ReadOnly)]);
        let read = |(name, tier): (&str, Tier)| {
            let path = folder.join(name);
            // If the folder cannot be searched, nothing in it can be opened either.
            let stat = match host.stat(path.as_str()) {
                Err(HostError::Denied | HostError::NotAFolder | HostError::BadName) => None,
                found => found.transpose(),
            }?;
            let is_link = stat.is_ok_and(|stat| stat.kind == Kind::Link);
            let target = is_link.then(|| AbsolutePath::parse(&host.real_path(path.as_str()).ok()?, platform)).flatten();
            let bytes = read_unchecked(host, target.as_ref().unwrap_or(&path).as_str(), MAX_BYTES);
            let patterns = bytes.map_err(|error| error.to_string()).and_then(|bytes| self.compiled.get(bytes, compile));
            Some(RuleFile { tier, shown: show(name), patterns, target })
        };
        names.filter(|(name, _)| may_exist(name)).filter_map(read).collect()
    }
}

impl Compiled {
    pub fn get(
        &self,
        bytes: Vec<u8>,
        compile: impl Fn(&[u8]) -> Result<Patterns, String>,
    ) -> Result<Rc<Patterns>, String> {
        let mut compiled = self.0.borrow_mut();
        if let Some(patterns) = compiled.get(&bytes) {
            return Ok(patterns.clone());
        }
        let patterns = Rc::new(compile(&bytes)?);
        if compiled.len() >= MAX_COMPILED {
            compiled.clear();
        }
        compiled.insert(bytes, patterns.clone());
        Ok(patterns)
    }
}

fn compile(bytes: &[u8]) -> Result<Patterns, String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // An editor shows a CR alone as the end of a line, and one comment would otherwise swallow every rule.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.lines().any(|line| !line.starts_with('#') && line.contains(['\0', '\u{FFFD}'])) {
        return Err("it is not UTF-8".to_owned());
    }
    Patterns::from_text(&text)
}
