//! Makes a file's symbols from what its language's query captures.

use std::collections::HashMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::languages::Language;
use crate::host::Host;
use crate::text::lines;

const MOST_SIGNATURE_CHARS: usize = 200;
const MOST_DEPTH: usize = 24;
/// The kinds first, in the order in which one outranks another for the same name.
const CAPTURES: &str = "function method class type module macro property constant scope name body owner";
const KINDS: [Kind; 8] =
    [Kind::Function, Kind::Method, Kind::Class, Kind::Type, Kind::Module, Kind::Macro, Kind::Property, Kind::Constant];
const SCOPE: usize = KINDS.len();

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

#[derive(Default)]
struct Captured {
    role: usize,
    whole: Range<usize>,
    name: Range<usize>,
    body: Option<usize>,
    owner: Range<usize>,
}

impl Symbol {
    pub fn name(&self) -> &str {
        self.qualified.get(self.qualified.len().saturating_sub(self.name_bytes)..).unwrap_or_default()
    }

    /// It does not change with edits elsewhere in the file.
    pub fn id(&self, path: &str) -> String {
        let ordinal = if self.ordinal > 1 { format!("~{}", self.ordinal) } else { String::new() };
        format!("{path}::{}#{}{ordinal}", self.qualified, format!("{:?}", self.kind).to_lowercase())
    }
}

/// In the order of the text. `None` if the parser gave up.
pub fn symbols(host: &dyn Host, language: &Language, text: &str) -> Option<Vec<Symbol>> {
    let mut found = captured(&host.captures(language.grammar, language.query, CAPTURES, text)?, text)?;
    found.sort_by_key(|one| (one.name.start, one.role, one.body.is_none(), one.whole.start));
    found.dedup_by_key(|one| one.name.start);
    found.sort_by_key(|one| (one.whole.start, usize::MAX - one.whole.end));
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_at = |offset: usize| newlines.partition_point(|at| *at < offset) + 1;
    // What the definition at hand is in: its end, its qualified name, and its kind unless it is a mere scope.
    let (mut symbols, mut around, mut counts) =
        (vec![], Vec::<(Range<usize>, String, Option<Kind>)>::new(), HashMap::new());
    for Captured { role, whole, name, body, owner } in found {
        around.retain(|(outer, ..)| outer.end >= whole.end && *outer != whole);
        let parent = around.last().map(|(_, qualified, kind)| (qualified.as_str(), *kind));
        let mut names: Vec<&str> = parts(&text[owner]).chain(parts(&text[name.clone()])).collect();
        if role == SCOPE {
            names.drain(..names.len().saturating_sub(1));
        }
        let is_member = match parent {
            Some((_, kind)) => matches!(kind, None | Some(Kind::Class | Kind::Type)) || language.name == "ruby",
            None => false,
        };
        let kind = KINDS
            .get(role)
            .map(|kind| if *kind == Kind::Function && (is_member || names.len() > 1) { Kind::Method } else { *kind });
        let is_local = kind == Some(Kind::Constant)
            && matches!(parent, Some((_, Some(Kind::Function | Kind::Method))))
            && language.name != "rust";
        let Some(own) = names.last().filter(|_| !is_local && around.len() < MOST_DEPTH) else { continue };
        let qualified = parent
            .map(|(qualified, _)| qualified)
            .into_iter()
            .chain(names.iter().copied())
            .collect::<Vec<_>>()
            .join(".");
        if let Some(kind) = kind {
            symbols.push(Symbol {
                name_bytes: own.len(),
                kind,
                ordinal: *counts.entry((qualified.clone(), kind)).and_modify(|count| *count += 1).or_insert(1),
                depth: around.iter().filter(|(.., kind)| kind.is_some()).count(),
                line: line_at(whole.start),
                end_line: line_at(whole.start + text[whole.clone()].trim_end().len()),
                signature: signature(text, &whole, name.end, body),
                summary: summary(text, whole.start, body.filter(|_| language.name == "python")),
                qualified: qualified.clone(),
            });
        }
        around.push((whole, qualified, kind));
    }
    Some(symbols)
}

/// Byte offsets from the parser's, which count UTF-16 units.
pub fn byte_offsets(text: &str) -> impl Fn(u32) -> Option<usize> {
    let units = |(at, character): (usize, char)| std::iter::repeat_n(at, character.len_utf16());
    let table: Vec<usize> =
        if text.is_ascii() { vec![] } else { text.char_indices().flat_map(units).chain([text.len()]).collect() };
    move |offset| {
        if table.is_empty() {
            Some(offset as usize).filter(|at| *at <= text.len())
        } else {
            table.get(offset as usize).copied()
        }
    }
}

/// The host gives, for each match, the number of its captures, and for each of those its role, start and end.
fn captured(mut numbers: &[u32], text: &str) -> Option<Vec<Captured>> {
    let (mut all, byte_at) = (vec![], byte_offsets(text));
    while let [count, rest @ ..] = numbers {
        let (own, mut one) = (rest.get(..3 * *count as usize)?, Captured::default());
        for capture in own.chunks_exact(3) {
            let range = byte_at(capture[1])?..byte_at(capture[2])?;
            match (capture[0] as usize).checked_sub(SCOPE) {
                Some(1) => one.name = range,
                Some(2) => one.body = Some(range.start),
                Some(3) => one.owner = range,
                _ => (one.role, one.whole) = (capture[0] as usize, range),
            }
        }
        all.push(one);
        numbers = &rest[own.len()..];
    }
    Some(all)
}

/// `a::B<T>::c`, `*Server[T]` or `Cart.prototype` as plain names.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_operator = name.contains("operator") || !name.contains(char::is_alphanumeric) || name.starts_with('[');
    let is_between = move |character: char| {
        depth +=
            i32::from(!is_operator && "<[(".contains(character)) - i32::from(!is_operator && ">])".contains(character));
        depth == 0 && ":.\\".contains(character) && !name.starts_with('[')
    };
    let plain = move |part: &'_ str| -> usize {
        if is_operator { part.len() } else { part.find(['<', '[', '(']).filter(|at| *at > 0).unwrap_or(part.len()) }
    };
    let parts = name.split(is_between).map(move |part| part[..plain(part)].trim_matches(['"', '\'', ' ']));
    let bare =
        parts.map(move |part| if is_operator { part } else { part.rsplit(['&', '*', ' ']).next().unwrap_or(part) });
    bare.filter(|part| !part.is_empty() && part.len() < 200 && !matches!(*part, "prototype" | "this" | "self"))
}

/// From the start of its line to its body, on one line.
fn signature(text: &str, whole: &Range<usize>, name_end: usize, body: Option<usize>) -> String {
    let near = |offset: usize| lines::split_after(&text[offset..], 4 * MOST_SIGNATURE_CHARS).0;
    let lead = text[..whole.start]
        .bytes()
        .rev()
        .take(40)
        .position(|byte| byte == b'\n')
        .unwrap_or(if whole.start <= 40 { whole.start } else { 0 });
    let start = if text[whole.start - lead..whole.start].bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ')
    {
        whole.start - lead
    } else {
        whole.start
    };
    let end = body.unwrap_or_else(|| whole.end.min(name_end + lines::end_after(near(name_end), 0)));
    let own = &near(start)[..near(start).len().min(end.saturating_sub(start))];
    let code = own.lines().filter(|line| !line.trim_start().starts_with("# "));
    let words = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    lines::excerpt(words.trim_end_matches([' ', '{', ':', ';']), 0, MOST_SIGNATURE_CHARS).into_owned()
}

pub fn is_decoration(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['@', '[']) || line.starts_with("#[") || line.starts_with("template")
}

/// A docstring at `body`, or else the comment above.
fn summary(text: &str, start: usize, body: Option<usize>) -> String {
    let docstring = body.and_then(|body| {
        let rest = lines::split_after(&text[body..], 1000).0.trim_start_matches(['r', 'u']);
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
        rest[quote.len()..].split(quote).next()?.lines().map(str::trim).find(|line| !line.is_empty())
    });
    let from = (start.saturating_sub(4000)..=start).find(|at| text.is_char_boundary(*at)).unwrap_or(start);
    let is_comment =
        |line: &&str| ["//", "/*", "*", "# ", "##"].iter().any(|mark| line.starts_with(mark)) || *line == "#";
    let above = text[from..start]
        .rsplit('\n')
        .skip(1)
        .map(str::trim)
        .skip_while(|line| is_decoration(line))
        .take_while(is_comment);
    let words = above.map(|line| {
        line.trim_matches(['/', '*', '#', '!', ' '])
            .trim_start_matches("<summary>")
            .trim_end_matches("</summary>")
            .trim()
    });
    let comment = words.filter(|line| line.contains(char::is_alphabetic)).last();
    lines::excerpt(docstring.or(comment).unwrap_or_default(), 0, MOST_SIGNATURE_CHARS).into_owned()
}
