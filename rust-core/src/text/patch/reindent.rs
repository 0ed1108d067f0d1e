//! Gives a hunk's new lines the file's indentation, where its old lines came with another.

use super::{Hunk, Line};
use crate::text::loose::{Indentation, Pair, split_indent, unit_of};

pub struct Reindenter<'a>(Indentation<'a>);

impl<'a> Reindenter<'a> {
    /// `matched` is the file's own text of the hunk's old lines. `None` if they are indented alike.
    pub fn new(hunk: &Hunk<'a>, matched: &[&'a str], whole_text: &str) -> Option<Self> {
        let both = hunk.old_lines().zip(matched).enumerate();
        let pairs: Vec<Pair> =
            both.filter_map(|(index, (sent, own))| pair(index, sent, own)).collect();
        if pairs.iter().all(|pair| pair.sent == pair.file) {
            return None;
        }
        let added = hunk.lines.iter().filter(|line| line.sign == b'+');
        let added =
            added.map(|line| split_indent(line.plain())).filter(|(_, body)| !body.is_empty());
        let sent: Vec<&str> =
            pairs.iter().map(|pair| pair.sent).chain(added.map(|(indent, _)| indent)).collect();
        Some(Self(Indentation::new(pairs, &sent, unit_of(whole_text))))
    }

    /// A new line that stands near the hunk's old line at `index`.
    pub fn line(&self, sent: &str, index: usize) -> String {
        match split_indent(sent) {
            (_, "") => String::new(),
            (indent, body) => self.0.for_line(indent, index) + body,
        }
    }
}

/// Context that lacks a single space was sent without its sign, and not at another depth.
fn pair<'a>(line: usize, sent: &Line<'a>, in_file: &'a str) -> Option<Pair<'a>> {
    let (indent, body) = split_indent(sent.plain());
    if body.is_empty() {
        return None;
    }
    let (file, _) = split_indent(in_file);
    let lacks_sign = sent.sign == b' ' && file.strip_prefix(' ') == Some(indent);
    Some(Pair { line, sent: if lacks_sign { file } else { indent }, file })
}
