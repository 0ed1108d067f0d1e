//! Patches in both formats, read into one form.

mod apply;
mod envelope;
mod git_names;
mod unified;

pub use apply::apply;

use crate::error::{Code, Error, Result};

#[derive(Debug, Default)]
pub struct FilePatch<'a> {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a file that is deleted.
    pub to: Option<String>,
    pub relation: Relation,
    pub is_executable: Option<bool>,
    pub hunks: Vec<Hunk<'a>>,
    /// Whether it is a unified diff, whose hunks may come in any order and whose folders go with their last file.
    pub is_unified: bool,
    /// Whether it has git's `index` line.
    pub is_from_git: bool,
}

/// What it means that `from` and `to` differ.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Relation {
    #[default]
    Move,
    Copy,
    /// Two names for one file, as in `diff -u a.orig a`.
    Either,
}

#[derive(Debug, Default)]
pub struct Hunk<'a> {
    /// Lines that come before it, each after the last.
    pub anchors: Vec<&'a str>,
    /// The words after a unified hunk's `@@`, which can only settle a tie.
    pub heading: Option<&'a str>,
    /// How many lines of the old text it says are before it.
    pub stated: Option<usize>,
    pub lines: Vec<Line<'a>>,
    pub is_at_end: bool,
    /// Whether it has fewer new lines than its header says.
    pub is_short: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// A space, `-` or `+`.
    pub sign: u8,
    /// With the CRs before its newline.
    pub text: &'a str,
    pub has_newline: bool,
}

impl<'a> Line<'a> {
    /// An empty line is context.
    fn parse(line: &'a str) -> Option<Self> {
        match line.as_bytes() {
            [] | [b'\r'] => Some(Self { sign: b' ', text: line, has_newline: true }),
            [sign @ (b' ' | b'-' | b'+'), ..] => Some(Self { sign: *sign, text: &line[1..], has_newline: true }),
            _ => None,
        }
    }

    /// As a view has it.
    fn plain(&self) -> &'a str {
        if self.has_newline { self.text.trim_end_matches('\r') } else { self.text }
    }
}

impl FilePatch<'_> {
    /// A new file's text, as it was sent.
    pub fn added_text(&self) -> String {
        let added = self.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.sign != b'-');
        added.flat_map(|line| [line.text, if line.has_newline { "\n" } else { "" }]).collect()
    }
}

pub fn parse(text: &str) -> Result<Vec<FilePatch<'_>>> {
    let mut lines: Vec<&str> = text.strip_prefix('\u{FEFF}').unwrap_or(text).split_terminator('\n').collect();
    if matches!(lines[..], [only] if only.trim_end().contains('\r')) {
        return Err(Code::InvalidPatch.because("The patch's lines end in CR alone. Send it with LF or CRLF."));
    }
    // A patch that was itself saved with CRLF has it on its own lines too, and not only on those of its files.
    if lines
        .iter()
        .find(|line| ["***", "@@", "--- ", "diff "].iter().any(|start| line.trim_start().starts_with(start)))
        .is_some_and(|line| line.ends_with('\r'))
    {
        lines.iter_mut().for_each(|line| *line = line.strip_suffix('\r').unwrap_or(line));
    }
    let first = lines
        .iter()
        .find(|line| envelope::is_marker(line) || line.starts_with("--- ") || line.starts_with("diff --git "));
    let files = if first.is_some_and(|line| envelope::is_marker(line)) {
        envelope::parse(&lines)?
    } else {
        unified::parse(&lines)?
    };
    if files.is_empty() {
        return Err(Code::InvalidPatch.because(
            "The patch names no file. Send a unified diff with ---, +++ and @@ lines, or one between *** Begin Patch and *** End Patch.",
        ));
    }
    Ok(files)
}

/// `index` counts the patch's lines from 0.
fn invalid(index: usize, problem: &str) -> Error {
    Code::InvalidPatch.because(format!("Line {} of the patch {problem}. Nothing was changed.", index + 1))
}
