//! A text that a notebook stores as one JSON string or a list of them, and where each piece of it
//! lies in the file.

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::ast::Value;

use super::{indentation, range_of};

const ESCAPE: char = '\u{1B}';

#[derive(Default)]
pub struct Strings {
    /// `\n`-ended, and for an output without a terminal's colour codes.
    pub text: String,
    /// The JSON value.
    pub(super) range: Range<usize>,
    /// Each string, with its quotes.
    literals: Vec<Range<usize>>,
    pieces: Vec<Piece>,
    has_returns: bool,
}

/// A run of text that is stored as it is, or one escaped character.
struct Piece {
    text: Range<usize>,
    json: Range<usize>,
}

impl Strings {
    pub(super) fn of_source(json: &str, value: &Value) -> Option<Self> {
        Self::new(json, value, "", false)
    }

    /// `between` is what stands between two of its strings.
    pub(super) fn of_output(json: &str, value: &Value, between: &str) -> Option<Self> {
        Self::new(json, value, between, true)
    }

    /// Where in the file the text at an offset is stored.
    pub fn place_of(&self, offset: usize) -> usize {
        let next = self.pieces.partition_point(|piece| piece.text.end <= offset);
        match self.pieces.get(next) {
            Some(piece) => piece.json_of(offset..piece.text.end).start,
            None => self.literals.last().map_or(self.range.start, |last| last.end - 1),
        }
    }

    /// Where a part of the text is stored: one stretch of the file for each string that it is in.
    pub(super) fn places_of(&self, part: Range<usize>) -> Vec<Range<usize>> {
        let first = self.pieces.partition_point(|piece| piece.text.end <= part.start);
        let touched = self.pieces[first..].iter().take_while(|piece| piece.text.start < part.end);
        let mut places: Vec<Range<usize>> =
            touched.map(|piece| piece.json_of(part.clone())).collect();
        let literal_at = |at: usize| self.literals.partition_point(|literal| literal.end <= at);
        places.dedup_by(|next, last| {
            let is_one_string = literal_at(next.start) == literal_at(last.start);
            if is_one_string {
                last.end = next.end;
            }
            is_one_string
        });
        places
    }

    /// Another text as the JSON to stand in this one's place. A line that stays keeps its bytes.
    pub(super) fn respelled(&self, json: &str, text: &str, step: &str) -> String {
        let text = if self.has_returns { text.replace('\n', "\r\n") } else { text.to_owned() };
        if !json[self.range.clone()].starts_with('[') {
            return quote(&text);
        }
        let spellings = self.literals.iter().map(|literal| &json[literal.clone()]);
        let known: HashMap<String, &str> = spellings
            .filter_map(|spelled| Some((serde_json::from_str(spelled).ok()?, spelled)))
            .collect();
        let spell = |line: &str| known.get(line).map_or_else(|| quote(line), ToString::to_string);
        let lines: Vec<String> = text.split_inclusive('\n').map(spell).collect();
        if lines.is_empty() || self.literals.is_empty() {
            return list(&lines, indentation(json, self.range.start), step);
        }
        let first = &self.literals[0];
        let last = &self.literals[self.literals.len() - 1];
        let opening = &json[self.range.start..first.start];
        let comma = match self.literals.get(1) {
            Some(second) => json[first.end..second.start].to_owned(),
            None => opening.replacen('[', ",", 1),
        };
        [opening, &lines.join(&comma), &json[last.end..self.range.end]].concat()
    }

    fn new(json: &str, value: &Value, between: &str, drops_colours: bool) -> Option<Self> {
        let items = value.as_array().map_or(std::slice::from_ref(value), |list| &list.elements);
        let literals = items.iter().map(|item| item.as_string_lit().map(range_of));
        let literals: Vec<Range<usize>> = literals.collect::<Option<_>>()?;
        let mut strings = Self { range: range_of(value), ..Self::default() };
        for (index, literal) in literals.iter().enumerate() {
            if index > 0 {
                strings.text.push_str(between);
            }
            strings.decode(json, literal.start + 1..literal.end - 1, drops_colours)?;
        }
        Some(Self { literals, ..strings })
    }

    fn decode(&mut self, json: &str, inside: Range<usize>, drops_colours: bool) -> Option<()> {
        let mut at = inside.start;
        while at < inside.end {
            let rest = &json[at..inside.end];
            if !rest.starts_with('\\') {
                let run = &rest[..rest.find('\\').unwrap_or(rest.len())];
                self.push(run, at..at + run.len());
                at += run.len();
                continue;
            }
            let (character, length) = unescaped(rest)?;
            match character {
                '\r' if rest[length..].starts_with(r"\n") => self.has_returns = true,
                ESCAPE if drops_colours => at += colour_code_length(&rest[length..]),
                _ => self.push(character.encode_utf8(&mut [0; 4]), at..at + length),
            }
            at += length;
        }
        Some(())
    }

    fn push(&mut self, text: &str, json: Range<usize>) {
        self.pieces.push(Piece { text: self.text.len()..self.text.len() + text.len(), json });
        self.text.push_str(text);
    }
}

impl Piece {
    /// Where its share of a part of the text is stored.
    fn json_of(&self, part: Range<usize>) -> Range<usize> {
        if self.text.len() != self.json.len() {
            return self.json.clone();
        }
        let place = |at: usize| {
            self.json.start + at.clamp(self.text.start, self.text.end) - self.text.start
        };
        place(part.start)..place(part.end)
    }
}

/// A JSON list with an item on each line, or all on one if there is no `step` to indent by.
pub(super) fn list(items: &[String], outer: &str, step: &str) -> String {
    if items.is_empty() || step.is_empty() {
        return format!("[{}]", items.join(","));
    }
    let before = format!("\n{outer}{step}");
    format!("[{before}{}\n{outer}]", items.join(&format!(",{before}")))
}

pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The character that the escape at the start of `json` stands for, and that escape's length.
fn unescaped(json: &str) -> Option<(char, usize)> {
    const UNIT: usize = r"\u0000".len();
    let decoded = |length: usize| {
        let text: String = serde_json::from_str(&format!("\"{}\"", json.get(..length)?)).ok()?;
        Some((text.chars().next()?, length))
    };
    match json.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'u' => decoded(UNIT)
            .or_else(|| decoded(2 * UNIT))
            .or(Some((char::REPLACEMENT_CHARACTER, UNIT))),
        _ => decoded(2),
    }
}

fn colour_code_length(after_escape: &str) -> usize {
    let Some(code) = after_escape.strip_prefix('[') else { return 0 };
    let rest = code.trim_start_matches(|next: char| next.is_ascii_digit() || ";?".contains(next));
    let has_end = rest.starts_with(|next: char| next.is_ascii_alphabetic());
    after_escape.len() - rest.len() + usize::from(has_end)
}
