//! What `replace` looks for in a text, and what it puts in the place of each match.

use std::borrow::Cow;
use std::ops::Range;

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;

use super::pattern::Pattern;
use crate::error::{Code, Error, Result, counted};
use crate::text::editable::Editable;
use crate::text::splice::Replacement;
use crate::text::{find, with_plain_endings};

pub struct Substitution {
    pub pattern: Pattern,
    kind: Kind,
}

enum Kind {
    Literal(String),
    Regex(Regex, Vec<Part>),
}

/// A piece of the new text.
enum Part {
    Text(String),
    Group(usize),
}

impl Substitution {
    /// As in an editor, a regular expression only spans lines if it has a newline.
    pub fn new(old: &str, new: &str, is_regex: bool, is_whole_word: bool) -> Result<Self> {
        let text = with_plain_endings(old).into_owned();
        let new = with_plain_endings(new).into_owned();
        if text.is_empty() || text == new {
            return Err(Code::InvalidArguments.because(
                "old_string is empty or the same as new_string. \
                 Send the text to replace, and its replacement.",
            ));
        }
        let without_exclusions = text.replace(r"[^\n", "[^");
        let has_newline = ["\n", r"\n", "(?s"].iter().any(|sign| without_exclusions.contains(sign));
        let pattern = Pattern {
            text,
            is_literal: !is_regex,
            is_case_sensitive: true,
            is_whole_word,
            is_multiline: !is_regex || has_newline,
        };
        if !is_regex {
            return Ok(Self { pattern, kind: Kind::Literal(new) });
        }
        let without_literal = |error: Error| {
            error.code().because(error.to_string().replace("set literal", "leave out regex"))
        };
        let regex = pattern.compile().map_err(without_literal)?.regex;
        let parts = parts_of(&new, &regex)?;
        Ok(Self { pattern, kind: Kind::Regex(regex, parts) })
    }

    /// The replacements, in order.
    pub fn within<'a>(
        &'a self,
        editable: &'a Editable,
    ) -> Box<dyn Iterator<Item = Replacement<'a>> + 'a> {
        let text = editable.text();
        let may_match =
            |range: &Range<usize>| editable.holds(range) && !editable.is_in_placeholder(range);
        match &self.kind {
            Kind::Literal(new) => Box::new(find::literal(text, &self.pattern.text, move |range| {
                let is_part_of_word =
                    self.pattern.is_whole_word && !find::is_whole_word(text, &range);
                (!is_part_of_word && may_match(&range))
                    .then(|| Replacement { range, text: new.into() })
            })),
            Kind::Regex(regex, parts) => {
                Box::new(regex.captures_iter(text).filter_map(move |found| {
                    let range = found.get_match()?.range();
                    // A final newline starts no line.
                    let is_past_the_end = range.start == text.len() && text.ends_with('\n');
                    let is_wanted = !is_past_the_end && may_match(&range);
                    is_wanted.then(|| Replacement { range, text: filled(parts, &found, text) })
                }))
            }
        }
    }
}

fn filled<'a>(parts: &[Part], found: &Captures, text: &str) -> Cow<'a, str> {
    let mut filled = String::new();
    for part in parts {
        filled.push_str(match part {
            Part::Text(own) => own,
            Part::Group(index) => found.get_group(*index).map_or("", |span| &text[span.range()]),
        });
    }
    filled.into()
}

/// The library's own expansion reads `$1_old` as one name, and drops a `$name` that is no group,
/// which in PHP, a shell or a template is code. Here those mean what they do in an editor.
fn parts_of(mut new: &str, regex: &Regex) -> Result<Vec<Part>> {
    let groups = regex.group_info();
    let count = groups.group_len(Default::default());
    let is_as_in_sed =
        (1..count).any(|group| new.contains(&format!(r"\{group}"))) || new.contains(r"\g<");
    if is_as_in_sed && !new.contains('$') {
        return Err(Code::InvalidArguments
            .because(r"In new_string a group is written $1 or ${name}, not \1."));
    }
    let mut parts = vec![];
    while let Some((before, after)) = new.split_once('$') {
        parts.push(Part::Text(before.to_owned()));
        let (name, rest) = reference(after);
        let number = if name == "&" { Some(0) } else { name.parse().ok() };
        if number.is_some_and(|number| number >= count) {
            return Err(Code::InvalidArguments.because(format!(
                "new_string has ${name}, but the pattern has {}. Write $$ for a dollar sign.",
                counted(count - 1, "group")
            )));
        }
        let (part, next) = match number.or_else(|| groups.to_index(Default::default(), name)) {
            Some(index) => (Part::Group(index), rest),
            None => (Part::Text("$".to_owned()), after.strip_prefix('$').unwrap_or(after)),
        };
        parts.push(part);
        new = next;
    }
    parts.push(Part::Text(new.to_owned()));
    Ok(parts)
}

/// Splits what follows a `$` into the name that it could be, and the rest.
fn reference(text: &str) -> (&str, &str) {
    let end_of = |belongs: fn(char) -> bool| text.find(|next| !belongs(next)).unwrap_or(text.len());
    match text.chars().next() {
        Some('{') => text[1..].split_once('}').unwrap_or(("", text)),
        Some('&') => text.split_at(1),
        Some('0'..='9') => text.split_at(end_of(|next| next.is_ascii_digit())),
        _ => text.split_at(end_of(|next| next.is_alphanumeric() || next == '_')),
    }
}
