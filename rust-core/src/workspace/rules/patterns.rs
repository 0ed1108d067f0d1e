//! A list of gitignore patterns that says which line matched.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::syntax;
use super::wildcard::{Wildcard, Wildcards};
use crate::error::{Result, quoted};
use crate::settings;
use crate::text::fold;
use crate::workspace::Root;

pub struct Patterns {
    readings: Wildcards<Reading>,
    /// Each line as it was written.
    lines: Vec<String>,
    /// Of all readings, so that a walk need not hash them again for each folder.
    hash: u64,
}

struct Reading {
    line: usize,
    is_negated: bool,
    is_for_folders: bool,
    /// Otherwise it is tried on a path's last name.
    is_anchored: bool,
}

/// A pattern as it was written, and its line from 1.
pub struct Hit<'a> {
    pub pattern: &'a str,
    pub line: usize,
}

impl Hash for Patterns {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Patterns {
    /// The lines of a rule file, for case-folded paths. The error names the first line that is not a pattern.
    pub fn from_text(text: &str) -> Result<Self, String> {
        Self::new(text.lines().map(|line| (line, syntax::readings(&fold::case(line)))))
    }

    /// The lines of a `.gitignore`, for paths as they are spelled.
    pub fn as_git_reads(text: &str) -> Result<Self, String> {
        Self::new(text.lines().map(|line| (line, syntax::as_git_reads(line).into_iter().collect())))
    }

    /// A setting's patterns as they bear on one root. They may also start with `./`, with the root's absolute path,
    /// or with its label as paths in results do.
    pub fn from_setting(key: &str, patterns: &[String], root: &Root) -> Result<Self> {
        let starts = [root.real.as_str(), root.given.as_str(), &root.label, "."];
        let readings = |pattern: &str| {
            let (sign, body) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let (folded, starts) = (fold::case(body), starts.iter().filter(|start| !start.is_empty()));
            let anchored = starts.filter_map(|start| {
                let rest = folded.strip_prefix(&fold::case(start))?;
                let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
                Some(format!("{sign}/{}", if rest.is_empty() { "**" } else { rest }))
            });
            anchored.chain([fold::case(pattern)]).flat_map(|reading| syntax::readings(&reading)).collect()
        };
        Self::new(patterns.iter().map(|pattern| (pattern.as_str(), readings(pattern.trim()))))
            .map_err(|reason| settings::invalid(key, &reason))
    }

    fn new<'a>(written: impl Iterator<Item = (&'a str, Vec<String>)>) -> Result<Self, String> {
        let (mut all, mut lines, mut hasher) = (vec![], vec![], DefaultHasher::new());
        for (line, readings) in written {
            readings.hash(&mut hasher);
            for reading in readings.iter().filter(|reading| !reading.is_empty()) {
                let body = reading.strip_prefix('!').unwrap_or(reading);
                let glob = body.strip_suffix('/').unwrap_or(body);
                let glob = glob.strip_prefix("**/").filter(|name| !name.contains('/')).unwrap_or(glob);
                let (is_negated, is_for_folders) = (body.len() < reading.len(), body.ends_with('/'));
                // In git `a/**` matches what is in `a`, and not `a` itself.
                let wildcard = Wildcard::new(
                    &[glob.trim_start_matches('/'), if glob.ends_with("/**") { "/*" } else { "" }].concat(),
                );
                let wildcard =
                    wildcard.map_err(|_| format!("{} on line {} is not a pattern", quoted(line), lines.len() + 1))?;
                all.push((
                    wildcard,
                    Reading { line: lines.len(), is_negated, is_for_folders, is_anchored: glob.contains('/') },
                ));
            }
            lines.push(line.trim_end().to_owned());
        }
        Ok(Self { readings: Wildcards::new(all), lines, hash: hasher.finish() })
    }

    /// Looks at the path alone, not at the folders above it.
    pub fn hit(&self, path: &str, is_folder: bool) -> Option<Hit<'_>> {
        self.last_word(path, is_folder).flatten()
    }

    /// As [`Self::hit`], but with `Some(None)` where the last line that matches is a `!` line.
    pub fn last_word(&self, path: &str, is_folder: bool) -> Option<Option<Hit<'_>>> {
        if self.lines.is_empty() {
            return None;
        }
        let name = &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |at| at + 1)..];
        let subject = |reading: &Reading| {
            (is_folder || !reading.is_for_folders).then_some(if reading.is_anchored { path } else { name })
        };
        let reading = self.readings.last_match(path, subject)?;
        Some((!reading.is_negated).then(|| Hit { pattern: &self.lines[reading.line], line: reading.line + 1 }))
    }

    /// Whether a pattern spells out a path into the folder.
    pub fn leads_into(&self, folded: &str) -> bool {
        let leads =
            |start: &str| start.strip_prefix(folded).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.readings
            .iter()
            .any(|(wildcard, reading)| reading.is_anchored && !reading.is_negated && leads(wildcard.start()))
    }

    /// Whether the last pattern that matches the path, or else the nearest folder above it, is a positive one.
    pub fn covers(&self, folded: &str, is_folder: bool) -> bool {
        let mut above = folded.rmatch_indices('/').map(|(at, _)| &folded[..at]);
        !self.lines.is_empty()
            && self
                .last_word(folded, is_folder)
                .or_else(|| above.find_map(|folder| self.last_word(folder, true)))
                .flatten()
                .is_some()
    }
}
