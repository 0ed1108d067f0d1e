//! Loose matching. It overlooks a fixed set of differences, never mere similarity, and restates the
//! new text in the file's own characters and indentation.

mod folded;
mod indent;
mod restate;

pub use folded::split_indent;
pub use indent::{Indentation, Pair, unit_of};
pub use restate::Restater;

use std::ops::Range;

use super::find;
use super::fold::is_blank;
use folded::Folded;

/// Where `old` matches. A match that starts a line takes in the line's indentation.
pub fn find(text: &str, old: &str, whole_word: bool) -> Vec<Range<usize>> {
    let haystack = Folded::new(text);
    let needle = Folded::new(old).text;
    let wants_blank_before = old.starts_with(is_blank);
    let wants_blank_after = old.ends_with(is_blank);
    let mut last_end = 0;
    let accept = |hit: Range<usize>| {
        let mut start = haystack.map.source(hit.start).ok()?;
        let mut end = haystack.map.source(hit.end).ok()?;
        if whole_word && !find::is_whole_word(&haystack.text, &hit) {
            return None;
        }

        // Folding has dropped the blanks at the ends of `old`, but the file has to have them too.
        let before = text[..start].trim_end_matches(is_blank);
        let after = text[end..].trim_start_matches(is_blank);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let ends_line = after.is_empty() || after.starts_with('\n');
        let lacks_blank_before = before.len() == start && !starts_line && !needle.starts_with('\n');
        let lacks_blank_after =
            after.len() == text.len() - end && !ends_line && !needle.ends_with('\n');
        if wants_blank_before && lacks_blank_before || wants_blank_after && lacks_blank_after {
            return None;
        }

        if starts_line || wants_blank_before {
            start = before.len();
        }
        end = if wants_blank_after {
            text.len() - after.len()
        } else {
            text[..end].trim_end_matches(is_blank).len()
        };
        // Two matches may reach for the same blanks.
        let range = start.max(last_end)..end;
        last_end = end;
        Some(range)
    };
    find::literal(&haystack.text, &needle, accept).collect()
}
