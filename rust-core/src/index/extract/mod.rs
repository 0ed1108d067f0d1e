//! Makes a file's symbols from what its language's query captures.

mod describe;

pub use describe::is_decoration;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::languages::Language;
use crate::host::Host;

/// A name of this length or more is some expression that a query took for one.
const LONG_NAME_BYTES: usize = 200;
const MOST_DEPTH: usize = 24;
/// The kinds first, in the order in which one outranks another for the same name.
const CAPTURES: &str =
    "function method class type module macro property constant scope name body owner";
const KINDS: [Kind; 8] = [
    Kind::Function,
    Kind::Method,
    Kind::Class,
    Kind::Type,
    Kind::Module,
    Kind::Macro,
    Kind::Property,
    Kind::Constant,
];
/// The indexes in `CAPTURES` of those that are not kinds.
const SCOPE: usize = KINDS.len();
const NAME: usize = SCOPE + 1;
const BODY: usize = SCOPE + 2;
const OWNER: usize = SCOPE + 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SymbolKind")]
pub enum Kind {
    Function,
    Method,
    Class,
    Type,
    Module,
    Macro,
    Property,
    Constant,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Symbol {
    /// With the names of what it is in, and dots between them.
    pub qualified: String,
    pub name_bytes: usize,
    pub kind: Kind,
    /// From 1, among the file's symbols of the same name and kind.
    pub ordinal: usize,
    /// How many symbols it is in.
    pub depth: usize,
    pub line: usize,
    pub end_line: usize,
    pub signature: String,
    /// The first line of its docs.
    pub summary: String,
}

impl Symbol {
    pub fn name(&self) -> &str {
        self.qualified
            .get(self.qualified.len().saturating_sub(self.name_bytes)..)
            .unwrap_or_default()
    }

    /// It does not change with edits elsewhere in the file.
    pub fn id(&self, path: &str) -> String {
        let ordinal = if self.ordinal > 1 { format!("~{}", self.ordinal) } else { String::new() };
        format!("{path}::{}#{}{ordinal}", self.qualified, format!("{:?}", self.kind).to_lowercase())
    }
}

/// In the order of the text. `None` if the parser gave up.
pub fn symbols(host: &dyn Host, language: &Language, text: &str) -> Option<Vec<Symbol>> {
    let numbers = host.captures(language.grammar, language.query, CAPTURES, text)?;
    let mut found = definitions(&numbers, text)?;
    // Where several patterns have matched one name, the best of them stays.
    found.sort_by_key(|one| (one.name.start, one.role, one.body.is_none(), one.whole.start));
    found.dedup_by_key(|one| one.name.start);
    found.sort_by_key(|one| (one.whole.start, Reverse(one.whole.end)));

    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_at = |offset: usize| newlines.partition_point(|at| *at < offset) + 1;
    let mut symbols = vec![];
    let mut parents: Vec<Parent> = vec![];
    let mut counts = HashMap::new();
    for definition in found {
        let whole = definition.whole.clone();
        parents.retain(|parent| parent.whole.end >= whole.end && parent.whole != whole);
        let parent = parents.last();
        let names = definition.names(text);
        let Some(own_name) = names.last() else { continue };
        let kind = definition.kind(language, parent, &names);
        if is_local(kind, language, parent) || parents.len() >= MOST_DEPTH {
            continue;
        }

        let outer = parent.map(|parent| parent.qualified.as_str());
        let qualified = outer.iter().chain(&names).copied().collect::<Vec<_>>().join(".");
        if let Some(kind) = kind {
            let count = counts.entry((qualified.clone(), kind)).or_insert(0);
            *count += 1;
            let docstring = if language.name == "python" { definition.body } else { None };
            symbols.push(Symbol {
                qualified: qualified.clone(),
                name_bytes: own_name.len(),
                kind,
                ordinal: *count,
                depth: parents.iter().filter(|parent| parent.kind.is_some()).count(),
                line: line_at(whole.start),
                end_line: line_at(whole.start + text[whole.clone()].trim_end().len()),
                signature: describe::signature(text, &whole, definition.name.end, definition.body),
                summary: describe::summary(text, whole.start, docstring),
            });
        }
        parents.push(Parent { whole, qualified, kind });
    }
    Some(symbols)
}

/// Where a name stands as an identifier, in order. `None` if the parser gave up.
pub fn identifiers(
    host: &dyn Host,
    language: &Language,
    text: &str,
    name: &str,
) -> Option<Vec<usize>> {
    let query: String =
        language.identifiers.split(' ').map(|node| format!("({node}) @name\n")).collect();
    let numbers = host.captures(language.grammar, &query, CAPTURES, text)?;
    let all = definitions(&numbers, text)?.into_iter().map(|found| found.name);
    let mut starts: Vec<usize> =
        all.filter(|range| text[range.clone()] == *name).map(|range| range.start).collect();
    starts.sort_unstable();
    Some(starts)
}

/// Byte offsets from the parser's, which count UTF-16 units.
pub fn byte_offsets(text: &str) -> impl Fn(u32) -> Option<usize> {
    let units = |(at, character): (usize, char)| std::iter::repeat_n(at, character.len_utf16());
    let table: Vec<usize> = if text.is_ascii() {
        vec![]
    } else {
        text.char_indices().flat_map(units).chain([text.len()]).collect()
    };
    move |offset| {
        if table.is_empty() {
            Some(offset as usize).filter(|at| *at <= text.len())
        } else {
            table.get(offset as usize).copied()
        }
    }
}

/// What one match of a query has captured.
#[derive(Default)]
struct Definition {
    /// The index in `CAPTURES` of its kind, or `SCOPE`.
    role: usize,
    whole: Range<usize>,
    name: Range<usize>,
    /// Where its body starts.
    body: Option<usize>,
    /// What it belongs to without being in it, such as the receiver of a method in Go.
    owner: Range<usize>,
}

/// A definition that the one at hand is in.
struct Parent {
    whole: Range<usize>,
    qualified: String,
    /// `None` for a mere scope.
    kind: Option<Kind>,
}

impl Definition {
    /// The names that it adds to those of its parent. Its own is the last.
    fn names<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let owners = plain_names(&text[self.owner.clone()]);
        let mut names: Vec<&str> = owners.chain(plain_names(&text[self.name.clone()])).collect();
        if self.role == SCOPE {
            names.drain(..names.len().saturating_sub(1));
        }
        names
    }

    /// `None` for a mere scope. A function that belongs to something is a method.
    fn kind(&self, language: &Language, parent: Option<&Parent>, names: &[&str]) -> Option<Kind> {
        let kind = *KINDS.get(self.role)?;
        let is_member = parent.is_some_and(|parent| {
            matches!(parent.kind, None | Some(Kind::Class | Kind::Type)) || language.name == "ruby"
        });
        if kind == Kind::Function && (is_member || names.len() > 1) {
            return Some(Kind::Method);
        }
        Some(kind)
    }
}

/// Except in Rust, a constant in a function is only a local variable.
fn is_local(kind: Option<Kind>, language: &Language, parent: Option<&Parent>) -> bool {
    let is_in_function =
        parent.is_some_and(|parent| matches!(parent.kind, Some(Kind::Function | Kind::Method)));
    kind == Some(Kind::Constant) && is_in_function && language.name != "rust"
}

/// The host gives, for each match, the number of its captures, and for each of those its role,
/// start and end.
fn definitions(mut numbers: &[u32], text: &str) -> Option<Vec<Definition>> {
    let byte_at = byte_offsets(text);
    let mut all = vec![];
    while let [count, rest @ ..] = numbers {
        let (own, later) = rest.split_at_checked(3 * *count as usize)?;
        let (captures, _) = own.as_chunks();
        let mut definition = Definition::default();
        for &[role, start, end] in captures {
            let range = byte_at(start)?..byte_at(end)?;
            match role as usize {
                NAME => definition.name = range,
                BODY => definition.body = Some(range.start),
                OWNER => definition.owner = range,
                role => {
                    definition.role = role;
                    definition.whole = range;
                }
            }
        }
        all.push(definition);
        numbers = later;
    }
    Some(all)
}

/// The plain names in `a::B<T>::c`, `*Server[T]` or `Cart.prototype`.
fn plain_names(name: &str) -> impl Iterator<Item = &str> {
    // Such as `[Symbol.iterator]`, which is one name.
    let is_computed = name.starts_with('[');
    // The marks in an operator's name are neither brackets nor pointers.
    let is_verbatim =
        is_computed || name.contains("operator") || !name.contains(char::is_alphanumeric);
    let mut depth = 0;
    let is_separator = move |character: char| {
        match character {
            '<' | '[' | '(' if !is_verbatim => depth += 1,
            '>' | ']' | ')' if !is_verbatim => depth -= 1,
            _ => {}
        }
        depth == 0 && matches!(character, ':' | '.' | '\\') && !is_computed
    };
    name.split(is_separator)
        .map(move |part| if is_verbatim { unquoted(part) } else { bare_name(part) })
        .filter(|part| !part.is_empty() && part.len() < LONG_NAME_BYTES)
        .filter(|part| !matches!(*part, "prototype" | "this" | "self"))
}

/// The name without the arguments after it, and without `*` or `&mut` before it.
fn bare_name(part: &str) -> &str {
    let end = part.find(['<', '[', '(']).filter(|at| *at > 0).unwrap_or(part.len());
    let name = unquoted(&part[..end]);
    name.rsplit(['&', '*', ' ']).next().unwrap_or(name)
}

fn unquoted(name: &str) -> &str {
    name.trim_matches(['"', '\'', ' '])
}
