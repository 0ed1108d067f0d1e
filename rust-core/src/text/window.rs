//! The part of a file that one `read` shows.

use std::ops::Range;

use super::lines;
use crate::settings::Settings;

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

/// The characters that a result's main text may take, leaving room for its heading and notices.
pub fn budget(limits: &Settings) -> usize {
    limits.max_result_chars - (limits.max_result_chars / 10).min(1000)
}

/// Takes at least one line of `text`, whose first line is the one at `start`.
pub fn take(text: &str, start: Position, mut room: usize, limits: &Settings) -> Window {
    let mut window = Window { content: String::new(), count: 0, has_cut_line: false, stretches: vec![] };
    // Mostly all of it fits, and then the lines need not be taken one by one.
    let count = lines::count(text);
    let all = text.len() + count * (start.0.saturating_add(count).ilog10() as usize + 3) + 120;
    if start.1 == 1 && count > 0 && all <= room && lines::each(text).all(|line| line.len() <= limits.max_line_chars) {
        return Window { content: text.to_owned(), count, stretches: vec![start..(start.0 + count, 1)], ..window };
    }
    for (number, ended) in (start.0..).zip(lines::each(text)) {
        let (line, ending) = ended.strip_suffix('\n').map_or((ended, ""), |line| (line, "\n"));
        let column = if number == start.0 { start.1 } else { 1 };
        let width = if window.count == 0 {
            limits.max_line_chars.min(room.saturating_sub(120).max(room / 2).max(1))
        } else {
            limits.max_line_chars
        };
        let (shown, rest) = lines::split_after(lines::split_after(line, column - 1).1, width);
        let end = if rest.is_empty() { (number + 1, 1) } else { (number, column + width) };
        let mark = if rest.is_empty() { String::new() } else { cut_mark(rest, end) };
        // A model is also shown the line's number and a tab.
        let cost = shown.chars().count() + mark.len() + number.ilog10() as usize + 3;
        if cost > room && window.count > 0 {
            break;
        }
        room = room.saturating_sub(cost);
        window.content.extend([shown, &mark, ending]);
        window.count += 1;
        window.has_cut_line |= !rest.is_empty();
        match window.stretches.last_mut().filter(|last| last.end == (number, column)) {
            Some(last) => last.end = end,
            None => window.stretches.push((number, column)..end),
        }
    }
    window
}

fn cut_mark(rest: &str, (line, column): Position) -> String {
    format!("… [line cut, {} more characters: start_line={line} start_column={column}]", rest.chars().count())
}
