//! Makes a model's Markdown unable to load an image or run a command. In prose it breaks the syntax
//! that would, with a zero-width space. A fenced block stays as it was written, and comes as a part of
//! its own. The chat parses each part alone, so no prose can keep a block from being one.

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::output::boundary_before;

const BREAK: char = '\u{200B}';
/// How far ahead a decision looks.
pub const LOOKAHEAD: usize = 200;
const FEWEST_FENCE_MARKS: usize = 3;
/// Marks that are indented this much further than a fence's own do not close it.
const CODE_INDENT: usize = 4;

/// What may not follow a `<`: the tags that load something, and the links that run something.
const ACTIVE_STARTS: [&str; 6] = ["img", "command:", "vscode", "video", "iframe", "svg"];

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct MarkdownPart {
    pub text: String,
    pub is_code: bool,
}

/// A line that opens a block.
struct Fence<'a> {
    indent: usize,
    marks: &'a str,
}

/// Gives the parts of the first `end` bytes, which later text cannot change if `LOOKAHEAD` bytes
/// follow.
pub fn parts(text: &str, end: usize) -> Vec<MarkdownPart> {
    let mut parts = vec![];
    let mut prose_start = 0;
    let mut open: Option<Fence> = None;
    let mut at = 0;
    // The chat ends a line at a lone CR too.
    for line in text.split_inclusive(['\n', '\r']) {
        if at >= end {
            break;
        }
        let start = at;
        at += line.len();
        match (&open, parts.last_mut()) {
            (Some(fence), Some(MarkdownPart { text: code, .. })) => {
                if fence.take(line, end - start, code) {
                    open = None;
                    prose_start = at;
                }
            }
            _ => {
                let Some(fence) = Fence::opened_by(line) else { continue };
                let prose = disarmed(&text[prose_start..], start - prose_start);
                parts.push(MarkdownPart { text: prose, is_code: false });
                parts.push(MarkdownPart { text: line[fence.indent..].to_owned(), is_code: true });
                open = Some(fence);
            }
        }
    }
    if open.is_none() {
        let text = disarmed(&text[prose_start..], end.saturating_sub(prose_start));
        parts.push(MarkdownPart { text, is_code: false });
    }
    parts
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let own = line.trim_start_matches([' ', '\t']);
        let mark = own.chars().next().filter(|first| "`~".contains(*first))?;
        let language = own.trim_start_matches(mark);
        let marks = &own[..own.len() - language.len()];
        let is_name =
            |next: char| next.is_ascii_alphanumeric() || " \r\n+#.-_/:={},\"".contains(next);
        let is_fence = marks.len() >= FEWEST_FENCE_MARKS
            && line.len() < LOOKAHEAD
            && language.chars().all(is_name);
        is_fence.then_some(Self { indent: line.len() - own.len(), marks })
    }

    /// Adds a line of the block, or its first `most` bytes. Says whether it closes the block, which
    /// any line does that the chat could take so.
    fn take(&self, line: &str, most: usize, code: &mut String) -> bool {
        let blank = line.len() - line.trim_start_matches([' ', '\t']).len();
        let own = &line[blank.min(self.indent)..];
        let is_near_edge = blank.saturating_sub(self.indent) < CODE_INDENT;
        let after_marks =
            if is_near_edge { own.trim_start().strip_prefix(self.marks) } else { None };
        let closes = after_marks.is_some_and(|rest| {
            rest.chars().take(LOOKAHEAD / 2).all(|next| next.is_whitespace() || "`~".contains(next))
        });
        if closes {
            code.extend([self.marks, "\n"]);
        } else if most >= line.len() || after_marks.is_none() {
            let shown = most.saturating_sub(line.len() - own.len()).min(own.len());
            code.push_str(&own[..boundary_before(own, shown)]);
        }
        closes
    }
}

fn disarmed(text: &str, end: usize) -> String {
    let mut safe = String::new();
    // Whether the paragraph has had a `![`.
    let mut may_be_image = false;
    for (at, character) in text.char_indices().take_while(|(at, _)| *at < end) {
        let rest = &text.as_bytes()[at + character.len_utf8()..];
        let ahead = &rest[..rest.len().min(LOOKAHEAD)];
        let is_armed = match (character, ahead) {
            (']', [b'(', link @ ..]) => may_be_image || !is_plain_link(target(link)),
            (']', [b':', definition @ ..]) => is_usable_definition(target(definition)),
            ('<', _) => starts_active_markup(ahead),
            _ => false,
        };
        match (character, ahead) {
            ('!', [b'[', ..]) => may_be_image = true,
            ('\n', [b'\n', ..]) => may_be_image = false,
            _ => {}
        }
        safe.push(character);
        if is_armed {
            safe.push(BREAK);
        }
    }
    safe
}

/// The first word that is not the `>` of a quotation, or `/` if none is in sight.
fn target(text: &[u8]) -> &[u8] {
    let mut words = text.split(u8::is_ascii_whitespace);
    words.find(|word| !word.is_empty() && word != b">").unwrap_or(b"/")
}

/// Whether it leads to the web, or has no scheme and no escape that could spell one.
fn is_plain_link(target: &[u8]) -> bool {
    target.starts_with(b"http://")
        || target.starts_with(b"https://")
        || !target.iter().any(|byte| b":&\\".contains(byte))
}

/// Whether an image or a link that refers to this definition could load or run something.
fn is_usable_definition(target: &[u8]) -> bool {
    const COMMAND: &[u8] = b"command:";
    target.iter().any(|byte| b"/&\\".contains(byte))
        || target.windows(COMMAND.len()).any(|word| word.eq_ignore_ascii_case(COMMAND))
}

fn starts_active_markup(text: &[u8]) -> bool {
    ACTIVE_STARTS.iter().any(|start| {
        text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
    })
}
