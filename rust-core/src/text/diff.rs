//! The hunks in which two texts differ, and a unified diff of them within a result's limits.

use std::borrow::Cow;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::{difference, lines};
use crate::settings::Settings;

const CONTEXT: usize = 3;
pub const CUT: &str = "[The diff is cut here: limits.maxResultChars.]\n";

/// Differences that lie close together, with the unchanged lines around and between them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hunk {
    pub old_lines: LineSpan,
    pub new_lines: LineSpan,
    /// In a notebook that is compared by cells, the one that its first difference is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<usize>,
    /// The bytes of the old text that it shows.
    #[serde(skip)]
    shown: Range<usize>,
    #[serde(skip)]
    differences: Vec<difference::Hunk>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct LineSpan {
    /// From 1.
    pub start: usize,
    pub count: usize,
}

/// One side of a file's diff.
pub struct NamedText<'a> {
    pub path: &'a str,
    pub text: Cow<'a, str>,
}

/// A unified diff of one or more files.
pub struct UnifiedDiff {
    text: String,
    /// How many more characters fit. `None` once something did not.
    room: Option<usize>,
    line_width: usize,
}

pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let is_near = |a: &difference::Hunk, b: &difference::Hunk| {
        lines::newlines(&old[a.old.end..b.old.start]) <= 2 * CONTEXT
    };
    let mut hunks: Vec<Hunk> = vec![];
    let mut passed = 0;
    let mut old_line = 1;
    let mut new_line = 1;
    for group in difference::by_line(old, new).chunk_by(is_near) {
        let first = &group[0];
        let last = &group[group.len() - 1];
        let shown = with_context(old, first.old.start..last.old.end);
        let new_start = first.new.start - (first.old.start - shown.start);
        let new_end = last.new.end + (shown.end - last.old.end);
        let skipped = lines::newlines(&old[passed..shown.start]);
        let old_lines = LineSpan::of(old_line + skipped, &old[shown.clone()]);
        let new_lines = LineSpan::of(new_line + skipped, &new[new_start..new_end]);
        passed = shown.end;
        old_line = old_lines.end();
        new_line = new_lines.end();
        hunks.push(Hunk { old_lines, new_lines, cell: None, shown, differences: group.to_vec() });
    }
    hunks
}

/// Hunks without context that put each line of `new` at its number, which ascend.
pub fn insertions(new: &str, numbers: &[usize]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = vec![];
    let mut start = 0;
    for (inserted, (line, &number)) in lines::each(new).zip(numbers).enumerate() {
        let difference = difference::Hunk { old: 0..0, new: start..start + line.len() };
        start += line.len();
        match hunks.last_mut() {
            Some(last) if last.new_lines.end() == number => {
                last.new_lines.count += 1;
                last.differences.push(difference);
            }
            _ => hunks.push(Hunk {
                old_lines: LineSpan { start: number.saturating_sub(inserted).max(1), count: 0 },
                new_lines: LineSpan { start: number, count: 1 },
                cell: None,
                shown: 0..0,
                differences: vec![difference],
            }),
        }
    }
    hunks
}

/// A side's text, which is empty where there is no file.
pub fn text_of<'a>(side: Option<&'a NamedText>) -> &'a str {
    side.map_or("", |side| &side.text)
}

impl Hunk {
    /// The runs of lines in it that differ.
    pub fn differences(&self) -> &[difference::Hunk] {
        &self.differences
    }

    /// The line of the new text at which it first differs, or the one before a mere removal.
    pub fn first_new_line(&self, new: &str) -> usize {
        let first = &self.differences[0].new;
        lines::number_at(new, first.start) - usize::from(first.is_empty())
    }
}

impl LineSpan {
    fn of(start: usize, text: &str) -> Self {
        Self { start, count: lines::count(text) }
    }

    fn end(self) -> usize {
        self.start + self.count
    }
}

impl std::fmt::Display for LineSpan {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.count {
            0 => write!(out, "{},0", self.start - 1),
            1 => write!(out, "{}", self.start),
            count => write!(out, "{},{count}", self.start),
        }
    }
}

impl UnifiedDiff {
    pub fn new(limits: &Settings) -> Self {
        let room = Some(super::window::budget(limits).saturating_sub(CUT.len()));
        Self { text: String::new(), room, line_width: limits.max_line_chars }
    }

    /// A diff that nothing is cut from.
    pub fn whole() -> Self {
        Self { text: String::new(), room: Some(usize::MAX), line_width: usize::MAX }
    }

    /// What it holds so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_full(&self) -> bool {
        self.room.is_none()
    }

    /// A line outside any hunk.
    pub fn note(&mut self, text: &str) {
        self.push(&format!("{text}\n"));
    }

    /// A side is `None` where there is no file.
    pub fn add(&mut self, old: Option<&NamedText>, new: Option<&NamedText>, hunks: &[Hunk]) {
        if hunks.is_empty() && old.is_some() && new.is_some() {
            return;
        }
        self.push(&format!("--- {}\n+++ {}\n", header_name("a", old), header_name("b", new)));
        for hunk in hunks {
            if self.is_full() {
                return;
            }
            self.add_hunk(text_of(old), text_of(new), hunk);
        }
    }

    pub fn finish(self) -> String {
        if self.is_full() { self.text + CUT } else { self.text }
    }

    fn add_hunk(&mut self, old: &str, new: &str, hunk: &Hunk) {
        let cell = hunk.cell.map(|number| format!(" cell {number}")).unwrap_or_default();
        self.push(&format!("@@ -{} +{} @@{cell}\n", hunk.old_lines, hunk.new_lines));
        let mut passed = hunk.shown.start;
        for difference in &hunk.differences {
            let removed = &old[difference.old.clone()];
            let added = &new[difference.new.clone()];
            self.add_lines(' ', &old[passed..difference.old.start], "");
            self.add_lines('-', removed, added);
            self.add_lines('+', added, removed);
            passed = difference.old.end;
        }
        self.add_lines(' ', &old[passed..hunk.shown.end], "");
    }

    /// A long line is shown around the place where it first differs from its counterpart in
    /// `other`.
    fn add_lines(&mut self, sign: char, text: &str, other: &str) {
        let mut counterparts = other.split('\n');
        for ended in text.split_inclusive('\n') {
            let line = ended.strip_suffix('\n').unwrap_or(ended);
            let focus = lines::common_prefix(line, counterparts.next().unwrap_or_default());
            let unended =
                if line.len() == ended.len() { "\\ No newline at end of file\n" } else { "" };
            let shown = lines::excerpt(line, focus, self.line_width);
            self.push(&format!("{sign}{shown}\n{unended}"));
            if self.is_full() {
                return;
            }
        }
    }

    fn push(&mut self, text: &str) {
        self.room = self.room.and_then(|room| room.checked_sub(text.chars().count()));
        if self.room.is_some() {
            self.text.push_str(text);
        }
    }
}

fn with_context(text: &str, mut range: Range<usize>) -> Range<usize> {
    for _ in 0..CONTEXT {
        range.start = lines::start_before(text, range.start.saturating_sub(1));
        range.end = text.len().min(lines::end_after(text, range.end) + 1);
    }
    range
}

fn header_name(prefix: &str, side: Option<&NamedText>) -> String {
    let Some(NamedText { path, .. }) = side else { return "/dev/null".to_owned() };
    let name = format!("{prefix}/{path}");
    if path.contains(char::is_control) { format!("{name:?}") } else { name }
}
