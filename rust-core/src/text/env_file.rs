//! An env file that agents may not read. It gives out names, takes new values, and has no way to
//! give out an old value or a comment.

use std::collections::BTreeSet;
use std::rc::Rc;

use encoding_rs::Encoding;

use super::decoded::Decoded;
use super::dotenv::{self, Variable};
use super::encoding::Charset;
use super::env_value::{Assignment, Quoting};
use super::splice::{Replacement, Target};
use super::{lines, mask};
use crate::error::{Code, Error, Result};

pub struct EnvFile {
    plain: Decoded,
    variables: Vec<Variable>,
}

/// All that may be told of a variable.
pub struct Named<'a> {
    pub name: &'a str,
    pub line: usize,
    pub is_empty: bool,
}

/// A variable as it has just been written, without what else is on its line.
pub struct WrittenLine {
    pub line: usize,
    pub text: String,
}

impl EnvFile {
    pub fn new(bytes: Rc<Vec<u8>>, encoding: &'static Encoding) -> Self {
        Self::from(Decoded::new(bytes, encoding))
    }

    pub fn empty(charset: Charset, target: Target) -> Result<Self> {
        Decoded::create("", charset, target).map(Self::from)
    }

    /// The file's bytes, for the store. They are never to be shown.
    pub fn bytes(&self) -> Rc<Vec<u8>> {
        self.plain.bytes.clone()
    }

    /// A name that has the form of a credential is left out.
    pub fn names(&self) -> impl Iterator<Item = Named<'_>> {
        let all = self.variables.iter().map(|variable| Named {
            name: self.name(variable),
            line: variable.line,
            is_empty: variable.value.is_empty(),
        });
        all.filter(|named| mask::find_by_format(named.name.as_bytes()).is_empty())
    }

    /// Whether any library could find this name here, in any letter case. One that goes line by
    /// line also finds what lies inside a long value.
    pub fn may_have(&self, name: &str) -> bool {
        let assigns = |line: &str| {
            dotenv::assigned_name(line).is_some_and(|(at, _)| line[at].eq_ignore_ascii_case(name))
        };
        self.plain.text().split(['\n', '\r']).any(assigns)
    }

    /// The names that this file has and `other` lacks.
    pub fn names_beyond(&self, other: &Self) -> Vec<String> {
        let others: BTreeSet<&str> = other.entries().map(|(name, _)| name).collect();
        let names = self.entries().map(|(name, _)| name);
        names.filter(|name| !others.contains(name)).map(str::to_owned).collect()
    }

    /// Whether the two have the same variables, apart from those with these names.
    pub fn is_same_apart_from(&self, other: &Self, names: &[&str]) -> bool {
        let is_kept = |(name, _): &(&str, &str)| !names.contains(name);
        self.entries().filter(is_kept).eq(other.entries().filter(is_kept))
    }

    /// Replaces each name's value wherever the file sets it, since libraries disagree on which
    /// counts, and adds the other names at the end. A shell script needs them exported.
    pub fn set(&self, all: &[Assignment], is_script: bool, target: Target) -> Result<Self> {
        let names: Vec<&str> = all.iter().map(Assignment::name).collect();
        for quoting in [Quoting::WhereNeeded, Quoting::Always] {
            let mut replacements = self.replacements(all, quoting)?;
            replacements.push(self.additions(all, quoting, is_script));
            let changed = Self::from(self.plain.replace(replacements.into_iter(), target)?);
            let reads_back = all.iter().all(|assignment| changed.has_only(assignment));
            if reads_back && changed.is_same_apart_from(self, &names) {
                return Ok(changed);
            }
        }
        let unclosed = self.variables.iter().find(|variable| !variable.is_closed);
        Err(unclear(unclosed.map(|variable| variable.line)))
    }

    /// The lines of a file that `set` has made, which hold these assignments.
    pub fn written_lines(&self, all: &[Assignment]) -> Vec<WrittenLine> {
        let is_set = |variable: &&Variable| all.iter().any(|one| one.name() == self.name(variable));
        let written = |variable: &Variable| WrittenLine {
            line: variable.line,
            text: format!("{}={}\n", self.name(variable), self.written(variable)),
        };
        self.variables.iter().filter(is_set).map(written).collect()
    }

    fn replacements(&self, all: &[Assignment], quoting: Quoting) -> Result<Vec<Replacement<'_>>> {
        let mut replacements = vec![];
        for variable in &self.variables {
            let Some(assignment) = all.iter().find(|one| one.name() == self.name(variable)) else {
                continue;
            };
            if !self.has_clear_end(variable) {
                return Err(unclear(Some(variable.line)));
            }
            // A comment could run into a bare value, or be taken for an empty one.
            let text = self.plain.text();
            let rest = &text[variable.written.end..lines::end_after(text, variable.written.end)];
            let needs_quotes = rest.starts_with('#') || assignment.is_empty() && !rest.is_empty();
            let written = assignment.written(if needs_quotes { Quoting::Always } else { quoting });
            replacements
                .push(Replacement { range: variable.written.clone(), text: written.into() });
        }
        Ok(replacements)
    }

    fn additions(&self, all: &[Assignment], quoting: Quoting, is_script: bool) -> Replacement<'_> {
        let text = self.plain.text();
        let is_exported = |variable: &Variable| {
            let start = lines::start_before(text, variable.name.start);
            text[start..variable.name.start].contains("export")
        };
        let exports_all = !self.variables.is_empty() && self.variables.iter().all(is_exported);
        let export = if is_script || exports_all { "export " } else { "" };
        let is_new = |one: &&Assignment| self.entries().all(|(name, _)| name != one.name());
        let line = |one: &Assignment| format!("{export}{}={}\n", one.name(), one.written(quoting));
        let mut added: String = all.iter().filter(is_new).map(line).collect();
        if !added.is_empty() && !text.is_empty() && !text.ends_with('\n') {
            added.insert(0, '\n');
        }
        Replacement { range: text.len()..text.len(), text: added.into() }
    }

    /// Whether all libraries end the value at the same line. If not, replacing it could remove
    /// what some of them take for other variables.
    fn has_clear_end(&self, variable: &Variable) -> bool {
        let text = self.plain.text();
        let value = &text[variable.value.clone()];
        let quote = &text[variable.written.start..variable.value.start];
        if !value.contains(['\n', '\r']) {
            return true;
        }
        let is_escaped = |(at, _): (usize, &str)| value[..at].ends_with('\\');
        variable.is_closed && !quote.is_empty() && value.match_indices(quote).all(is_escaped)
    }

    /// Whether the file sets the name, and to nothing but this value.
    fn has_only(&self, assignment: &Assignment) -> bool {
        let spellings = [Quoting::WhereNeeded, Quoting::Always].map(|how| assignment.written(how));
        let mut own = self.entries().filter(|(name, _)| *name == assignment.name()).peekable();
        own.peek().is_some() && own.all(|(_, written)| spellings.iter().any(|one| one == written))
    }

    /// Each name, with its value as it is written.
    fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|variable| (self.name(variable), self.written(variable)))
    }

    fn name(&self, variable: &Variable) -> &str {
        &self.plain.text()[variable.name.clone()]
    }

    fn written(&self, variable: &Variable) -> &str {
        &self.plain.text()[variable.written.clone()]
    }

    fn from(plain: Decoded) -> Self {
        Self { variables: dotenv::parse(plain.text()), plain }
    }
}

fn unclear(line: Option<usize>) -> Error {
    let which = line.map_or("a value".to_owned(), |line| format!("the value at line {line}"));
    let message = format!(
        "It is not clear where {which} of the env file ends, so nothing was set. \
         Ask the user to check its quotes."
    );
    Code::InvalidArguments.because(message)
}
