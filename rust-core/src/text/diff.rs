//! Writes a unified diff within a result's limits.

use std::ops::Range;

use super::difference::{self, Hunk};
use super::lines;
use crate::settings::Settings;

const CONTEXT: usize = 3;
const CUT: &str = "[The diff is cut here: limits.maxResultChars.]\n";

/// A unified diff of one or more files.
pub struct Diff {
    text: String,
    /// How many more characters fit. `None` once something did not.
    room: Option<usize>,
    line_width: usize,
}

impl Diff {
    pub fn new(limits: &Settings) -> Self {
        let room = Some(super::window::budget(limits).saturating_sub(CUT.len()));
        Self { text: String::new(), room, line_width: limits.max_line_chars }
    }

    /// A line outside any hunk.
    pub fn note(&mut self, text: &str) {
        self.push(&format!("{text}\n"));
    }

    /// Each side is a path and its text, or `None` where there is no file.
    pub fn add(&mut self, old: Option<(&str, &str)>, new: Option<(&str, &str)>) {
        let name = |side: &str, file: Option<(&str, &str)>| match file {
            Some((path, _)) if path.contains(char::is_control) => format!("{:?}", format!("{side}/{path}")),
            Some((path, _)) => format!("{side}/{path}"),
            None => "/dev/null".to_owned(),
        };
        let (header, is_update) =
            (format!("--- {}\n+++ {}\n", name("a", old), name("b", new)), old.is_some() && new.is_some());
        let [old, new] = [old, new].map(|file| file.map_or("", |(_, text)| text));
        if self.room.is_none() || is_update && lines::same(old.as_bytes(), new.as_bytes()) {
            return;
        }
        let hunks = difference::by_line(old, new);
        self.push(&header);
        let (mut passed, mut old_line, mut new_line) = (0, 1, 1);
        for group in hunks.chunk_by(|a, b| lines::newlines(&old[a.old.end..b.old.start]) <= 2 * CONTEXT) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let Range { start, end } = with_context(old, first.old.start..last.old.end);
            let skipped = lines::newlines(&old[passed..start]);
            let new_part = &new[first.new.start - (first.old.start - start)..last.new.end + (end - last.old.end)];
            let (old_count, new_count) = (lines::count(&old[start..end]), lines::count(new_part));
            (old_line, new_line) = (old_line + skipped, new_line + skipped);
            self.push(&format!("@@ -{} +{} @@\n", span(old_line, old_count), span(new_line, new_count)));
            self.add_group(old, new, start..end, group);
            (passed, old_line, new_line) = (end, old_line + old_count, new_line + new_count);
            if self.room.is_none() {
                return;
            }
        }
    }

    pub fn finish(self) -> String {
        if self.room.is_some() { self.text } else { self.text + CUT }
    }

    fn add_group(&mut self, old: &str, new: &str, shown: Range<usize>, group: &[Hunk]) {
        let mut passed = shown.start;
        for hunk in group {
            let (removed, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            self.add_lines(' ', &old[passed..hunk.old.start], "");
            self.add_lines('-', removed, added);
            self.add_lines('+', added, removed);
            passed = hunk.old.end;
        }
        self.add_lines(' ', &old[passed..shown.end], "");
    }

    /// A long line is shown around the place where it first differs from its counterpart in `other`.
    fn add_lines(&mut self, sign: char, text: &str, other: &str) {
        let mut counterparts = other.split('\n');
        for ended in text.split_inclusive('\n') {
            let line = ended.strip_suffix('\n').unwrap_or(ended);
            let focus = lines::common_prefix(line, counterparts.next().unwrap_or_default());
            let unended = if line.len() == ended.len() { "\\ No newline at end of file\n" } else { "" };
            self.push(&format!("{sign}{}\n{unended}", lines::excerpt(line, focus, self.line_width)));
            if self.room.is_none() {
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

fn span(line: usize, count: usize) -> String {
    match count {
        0 => format!("{},0", line - 1),
        1 => line.to_string(),
        _ => format!("{line},{count}"),
    }
}
