//! The part of a file that one `read` shows.

use std::ops::Range;

use super::lines;
use super::output::boundary_before;
use crate::settings::Settings;

/// The most characters that a result keeps back for its heading and notices.
const MOST_RESERVED_CHARS: usize = 1000;
const RESERVED_LINES: usize = 6;
/// Room for the mark at the end of a line that is cut.
const CUT_MARK_CHARS: usize = 120;

/// A line and a column, both from 1.
pub type Position = (usize, usize);

pub struct Window {
    pub content: String,
    /// How many lines it holds.
    pub count: usize,
    /// Whether a line is shown without its end.
    pub has_cut_line: bool,
    /// The stretches that are shown whole.
    pub stretches: Vec<Range<Position>>,
}

/// How much of a result's text reaches the model.
#[derive(Clone, Copy)]
pub struct TextCap {
    /// Agents count characters, bytes or tokens, and bytes keep within each.
    pub bytes: usize,
    pub lines: usize,
}

/// What one result's main text may take.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: usize,
    lines: usize,
    is_in_bytes: bool,
}

impl Room {
    pub fn new(limits: &Settings, cap: Option<TextCap>) -> Self {
        let own = Self { size: budget(limits), lines: usize::MAX, is_in_bytes: false };
        cap.map_or(own, |TextCap { bytes, lines }| Self {
            size: own.size.min(bytes - (bytes / 2).min(MOST_RESERVED_CHARS)),
            lines: lines.saturating_sub(RESERVED_LINES),
            is_in_bytes: true,
        })
    }

    pub fn cost(self, text: &str) -> usize {
        if self.is_in_bytes { text.len() } else { text.chars().count() }
    }

    /// Its part for one of `count` texts that each have a heading of so much.
    pub fn share(self, count: usize, heading: usize) -> Self {
        let size = (self.size / count).saturating_sub(heading).max(1);
        Self { size, lines: (self.lines / count).saturating_sub(RESERVED_LINES).max(1), ..self }
    }

    pub fn has_place_for(self, text: &str) -> bool {
        self.cost(text) <= self.size && lines::count(text) <= self.lines
    }

    pub fn take(&mut self, text: &str) {
        self.size = self.size.saturating_sub(self.cost(text));
        self.lines = self.lines.saturating_sub(lines::count(text));
    }

    /// The start of a text that fits, and the rest.
    pub fn split(self, text: &str) -> (&str, &str) {
        match self.is_in_bytes {
            true => text.split_at(boundary_before(text, self.size.min(text.len()))),
            false => lines::split_after(text, self.size),
        }
    }

    /// How many characters of a line surely fit.
    fn width_for(self, line: &str) -> usize {
        let fitting = self.size.saturating_sub(CUT_MARK_CHARS).max(self.size / 2);
        let widest = if self.is_in_bytes && !line.is_ascii() { char::MAX.len_utf8() } else { 1 };
        (fitting / widest).max(1)
    }
}

impl TextCap {
    /// Leaves out the middle of a text that is still too long. Its end has the notices, and closes its
    /// fence.
    pub fn fit(self, text: String) -> String {
        const GAP: &str =
            "\n[Some of this result is left out here, to fit. Ask for less at a time.]\n";
        if text.len() <= self.bytes && lines::count(&text) <= self.lines {
            return text;
        }
        let bytes = self.bytes - GAP.len();
        let lines = self.lines - RESERVED_LINES;

        // The start gets three quarters of the lines, and two thirds of the bytes.
        let first_lines = lines::each(&text).take(lines / 4 * 3);
        let start_bytes = first_lines.map(str::len).sum::<usize>().min(bytes / 3 * 2);
        let start = &text[..boundary_before(&text, start_bytes)];

        // The end grows where it is cut within a character.
        let most_end_bytes = bytes / 3 - (char::MAX.len_utf8() - 1);
        let last_lines = text.split_inclusive('\n').rev().take(lines / 4);
        let end_bytes = last_lines.map(str::len).sum::<usize>().min(most_end_bytes);
        let end = &text[boundary_before(&text, text.len() - end_bytes)..];
        [start, GAP, end].concat()
    }
}

/// The characters that a result's main text may take, leaving room for its heading and notices.
pub fn budget(limits: &Settings) -> usize {
    limits.max_result_chars - (limits.max_result_chars / 10).min(MOST_RESERVED_CHARS)
}

/// Takes at least one line of `text`, whose first line is the one at `start`.
pub fn take(text: &str, start: Position, room: Room, limits: &Settings) -> Window {
    let first_line = &text[..lines::end_after(text, 0)];
    let (_, column) = start;
    let (passed, _) = lines::split_after(first_line, column - 1);
    take_from(&text[passed.len()..], start, true, room, limits)
}

/// As [`take`], but `text` begins at the column of `start`. Unless it `is_complete`, its last line
/// goes on in the file.
pub fn take_from(
    text: &str,
    start: Position,
    is_complete: bool,
    mut room: Room,
    limits: &Settings,
) -> Window {
    if let Some(window) = take_all(text, start, room, limits) {
        return window;
    }
    let (first_line, first_column) = start;
    let mut window =
        Window { content: String::new(), count: 0, has_cut_line: false, stretches: vec![] };
    let past_the_end = (text.is_empty() && first_column > 1).then_some("");
    for (number, ended) in (first_line..).zip(lines::each(text).chain(past_the_end)) {
        let (line, ending) = ended.strip_suffix('\n').map_or((ended, ""), |line| (line, "\n"));
        let column = if number == first_line { first_column } else { 1 };
        let width = if window.count == 0 {
            // The first line is always taken, so it is cut to fit.
            limits.max_line_chars.min(room.width_for(line))
        } else {
            limits.max_line_chars
        };
        let (shown, rest) = lines::split_after(line, width);
        let end = if rest.is_empty() { (number + 1, 1) } else { (number, column + width) };
        let mark = if rest.is_empty() {
            String::new()
        } else {
            cut_mark(rest, is_complete || !ending.is_empty(), end)
        };
        let cost = room.cost(shown) + mark.len() + overhead(number);
        if (cost > room.size || window.count >= room.lines) && window.count > 0 {
            break;
        }
        room.size = room.size.saturating_sub(cost);
        window.content.extend([shown, &mark, ending]);
        window.count += 1;
        window.has_cut_line |= !rest.is_empty();
        match window.stretches.last_mut() {
            Some(last) if last.end == (number, column) => last.end = end,
            _ => window.stretches.push((number, column)..end),
        }
    }
    window
}

/// Mostly all of the text fits, and then the lines need not be taken one by one.
fn take_all(text: &str, start: Position, room: Room, limits: &Settings) -> Option<Window> {
    let (first_line, first_column) = start;
    let count = lines::count(text);
    let cost = text.len() + count * overhead(first_line.saturating_add(count)) + CUT_MARK_CHARS;
    if first_column != 1 || count == 0 || cost > room.size || count > room.lines {
        return None;
    }
    if lines::each(text).any(|line| line.len() > limits.max_line_chars) {
        return None;
    }
    let stretches = vec![start..(first_line + count, 1)];
    Some(Window { content: text.to_owned(), count, has_cut_line: false, stretches })
}

/// What a model is shown besides a line's own characters: its number, a tab and a newline.
fn overhead(number: usize) -> usize {
    let digits = number.ilog10() as usize + 1;
    digits + "\t\n".len()
}

fn cut_mark(rest: &str, is_all: bool, (line, column): Position) -> String {
    let over = if is_all { "" } else { "over " };
    format!(
        "… [line cut, {over}{} more characters: start_line={line} start_column={column}]",
        rest.chars().count()
    )
}
