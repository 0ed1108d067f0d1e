//! The lines of one text that a pattern matches.

use std::ops::Range;

use regex_automata::Input;
use regex_automata::meta::Regex;
use serde::{Deserialize, Serialize};

use crate::text::lines;

/// How much of a file is searched between two looks at the clock.
const STRIDE_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Hit {
    pub line: usize,
    /// In a notebook, the number of its cell.
    pub cell: Option<usize>,
    /// The line, or with `multiline` the lines. A long one is cut to a window around the match,
    /// with `…`.
    pub text: String,
    /// The `context` lines.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// For each match, its whole lines without the last newline, and where in the text it starts.
pub struct Matches<'a> {
    text: &'a str,
    regex: &'a Regex,
    is_multiline: bool,
    /// Where the search goes on.
    pub from: usize,
    must_stop: &'a dyn Fn() -> bool,
    pub is_cut_short: bool,
}

impl<'a> Matches<'a> {
    pub fn new(
        text: &'a str,
        regex: &'a Regex,
        is_multiline: bool,
        must_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        Self { text, regex, is_multiline, from: 0, must_stop, is_cut_short: false }
    }
}

impl Iterator for Matches<'_> {
    type Item = (Range<usize>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let text = self.text;
        while self.from < text.len() {
            let end = if self.is_multiline {
                text.len()
            } else {
                lines::end_after(text, text.len().min(self.from + STRIDE_BYTES))
            };
            let found = self.regex.search(&Input::new(text).span(self.from..end));
            // A final newline starts no line.
            if let Some(found) = found
                && (found.start() < text.len() || !text.ends_with('\n'))
            {
                let last = lines::end_after(text, found.end().saturating_sub(1).max(found.start()));
                self.from = last + 1;
                return Some((lines::start_before(text, found.start())..last, found.start()));
            }
            self.from = end + 1;
            if self.from < text.len() && (self.must_stop)() {
                self.is_cut_short = true;
                break;
            }
        }
        None
    }
}

pub fn hits(
    text: &str,
    matches: impl Iterator<Item = (Range<usize>, usize)>,
    context: usize,
    width: usize,
) -> Vec<Hit> {
    let cut = |line: &str| lines::excerpt(line, 0, width).into_owned();
    let mut hits = vec![];
    let mut passed = 0;
    let mut line = 1;
    for (range, match_start) in matches {
        line += lines::newlines(&text[passed..range.start]);
        passed = range.start;

        let mut own = text[range.clone()].split('\n');
        let first = own.next().unwrap_or_default();
        let mut shown = lines::excerpt(first, match_start - range.start, width).into_owned();
        for next in own {
            shown.push('\n');
            shown.push_str(&lines::excerpt(next, 0, width));
        }

        let above = text[..range.start].split_terminator('\n');
        let mut before: Vec<_> = above.rev().take(context).map(cut).collect();
        before.reverse();
        let below = text.get(range.end + 1..).unwrap_or_default().split_terminator('\n');
        let after = below.take(context).map(cut).collect();
        hits.push(Hit { line, cell: None, text: shown, before, after });
    }
    hits
}
