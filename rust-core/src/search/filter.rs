//! Patterns for paths, as agents write them: gitignore-style, with `{a,b}`.

use std::borrow::Cow;

use globset::{Candidate, GlobBuilder, GlobSet};

use crate::error::{Code, Result, quoted};
use crate::settings::Settings;
use crate::text::fold;

pub struct PathPattern {
    globs: GlobSet,
    /// The reading in which brackets are part of a name, and the names that have them.
    literally: Option<GlobSet>,
    bracketed: Vec<String>,
    is_case_sensitive: bool,
    /// The plain text that every match ends with.
    ending: String,
    /// Whether only the last name of a path matters.
    is_for_names: bool,
    is_for_all: bool,
    /// Whether it ends in a slash.
    pub is_for_folders: bool,
    /// How many names a matching path has at most.
    pub depth: usize,
}

/// The `include` argument: which files to look in.
pub struct Include {
    wanted: Vec<PathPattern>,
    unwanted: Vec<PathPattern>,
}

impl PathPattern {
    /// A pattern without a slash matches at any depth, unless it `is_anchored`.
    pub fn new(
        sent: &str,
        is_anchored: bool,
        is_case_sensitive: bool,
        limits: &Settings,
    ) -> Result<Self> {
        check_length(sent, limits)?;
        let body = sent.trim_end_matches('/');
        let is_for_names = !is_anchored && !body.strip_prefix("**/").unwrap_or(body).contains('/');
        let body = body.trim_start_matches("./").trim_start_matches('/');
        let body = if is_case_sensitive { body.to_owned() } else { fold::case(body) };
        let body = if is_for_names { body.trim_start_matches("**/") } else { &body };
        let literally = if body.contains('[') {
            compile(&body.replace('[', "\\[").replace(']', "\\]")).ok()
        } else {
            None
        };
        let globs = match compile(body) {
            Ok(globs) => globs,
            // A web router's `[...my-path]` is no valid class.
            Err(_) if literally.is_some() && body.contains(']') => GlobSet::empty(),
            Err(error) => {
                return Err(Code::InvalidPattern.because(format!(
                    "{} is not a glob: {}. Send one such as src/**/*.{{ts,tsx}}.",
                    quoted(sent),
                    error.kind()
                )));
            }
        };
        let bracketed = body.split('/').filter(|name| name.contains('[')).map(fold::case).collect();
        let depth =
            if is_for_names || body.contains("**") { usize::MAX } else { body.split('/').count() };
        let ending = body.rsplit(|letter| "*?[]{}\\/".contains(letter)).next().unwrap_or_default();
        Ok(Self {
            ending: ending.to_owned(),
            globs,
            literally,
            bracketed,
            is_case_sensitive,
            is_for_names,
            is_for_all: body == "**" || body == "**/*" || is_for_names && body == "*",
            is_for_folders: sent.ends_with('/'),
            depth,
        })
    }

    pub fn matches(&self, path: &str) -> bool {
        if self.is_for_all {
            return true;
        }
        if self.ends_otherwise(path) {
            return false;
        }
        let path = if self.is_for_names { path.rsplit('/').next().unwrap_or(path) } else { path };
        let is_folded = self.is_case_sensitive
            || !path.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
        let folded = if is_folded { path.into() } else { Cow::from(fold::case(path)) };
        let candidate = Candidate::from_bytes(&*folded);
        self.globs.is_match_candidate(&candidate)
            || self.literally.as_ref().is_some_and(|globs| globs.is_match_candidate(&candidate))
    }

    /// Rules out most paths for next to nothing. Folding can make ASCII of another letter, so such a
    /// one rules nothing out.
    fn ends_otherwise(&self, path: &str) -> bool {
        let from_the_end = path.bytes().rev().zip(self.ending.bytes().rev());
        let mut plain = from_the_end.take_while(|(found, _)| found.is_ascii());
        plain.any(|(found, wanted)| !found.eq_ignore_ascii_case(&wanted))
    }

    /// A part of the pattern that is the name of a folder, such as `[locale]`, is no class. Says
    /// whether it was one so far.
    pub fn note_folder(&mut self, name: &str) -> bool {
        let is_named = self.literally.is_some()
            && name.contains('[')
            && self.bracketed.contains(&fold::case(name));
        if !is_named {
            return false;
        }
        let was_class = !self.globs.is_empty();
        self.globs = GlobSet::empty();
        was_class
    }

    /// Whether it matches the path or a folder above it.
    pub fn covers(&self, path: &str, is_folder: bool) -> bool {
        let mut above = path.match_indices('/').map(|(at, _)| &path[..at]);
        (is_folder || !self.is_for_folders) && self.matches(path)
            || above.any(|folder| self.matches(folder))
    }
}

impl Include {
    /// Takes several patterns with commas between them, and `!` before those to leave out.
    pub fn new(sent: Option<&str>, limits: &Settings) -> Result<Self> {
        let sent = sent.unwrap_or_default();
        check_length(sent, limits)?;
        let mut depth = 0;
        let is_separator = |character| {
            match character {
                '{' | '[' => depth += 1,
                '}' | ']' => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0
        };
        let mut include = Self { wanted: vec![], unwanted: vec![] };
        for part in sent.split(is_separator).map(str::trim).filter(|part| !part.is_empty()) {
            let list =
                if part.starts_with('!') { &mut include.unwanted } else { &mut include.wanted };
            list.push(PathPattern::new(part.trim_start_matches('!'), false, false, limits)?);
        }
        Ok(include)
    }

    pub fn note_folder(&mut self, name: &str) {
        for pattern in self.wanted.iter_mut().chain(&mut self.unwanted) {
            pattern.note_folder(name);
        }
    }

    /// A pattern may be written from where the walk began, or from the workspace.
    pub fn admits(&self, below: &str, shown: &str) -> bool {
        let covers = |pattern: &PathPattern| {
            pattern.covers(below, false)
                || !pattern.is_for_names
                    && shown.len() > below.len()
                    && pattern.covers(shown, false)
        };
        (self.wanted.is_empty() || self.wanted.iter().any(covers))
            && !self.unwanted.iter().any(covers)
    }
}

pub fn check_length(pattern: &str, limits: &Settings) -> Result<()> {
    if pattern.chars().nth(limits.max_pattern_chars).is_none() {
        return Ok(());
    }
    let limit = limits.max_pattern_chars;
    Err(Code::TooLarge.because(format!(
        "The pattern is over {limit} characters (limits.maxPatternChars). Send a shorter one."
    )))
}

fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    let glob = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build()?;
    GlobSet::new([glob])
}
