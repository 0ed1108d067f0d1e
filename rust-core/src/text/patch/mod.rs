//! Patches in both formats, read into one form.

mod apply;
mod envelope;
mod git_names;
mod locate;
mod rebuild;
mod reindent;
mod unified;

pub use apply::apply;

use crate::error::{Code, Error, Result};

const BOM: char = '\u{FEFF}';

#[derive(Debug, Default)]
pub struct FilePatch<'a> {
    /// `None` for a new file.
    pub from: Option<String>,
    /// `None` for a file that is deleted.
    pub to: Option<String>,
    pub relation: Relation,
    pub is_executable: Option<bool>,
    pub hunks: Vec<Hunk<'a>>,
    /// Whether it is a unified diff, whose hunks say where they belong and whose folders go with
    /// their last file.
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

pub fn parse(text: &str) -> Result<Vec<FilePatch<'_>>> {
    let lines = split_lines(text)?;
    let first = lines.iter().find(|line| {
        envelope::is_marker(line) || line.starts_with("--- ") || line.starts_with("diff --git ")
    });
    let files = if first.is_some_and(|line| envelope::is_marker(line)) {
        envelope::parse(&lines)?
    } else {
        unified::parse(&lines)?
    };
    if files.is_empty() {
        return Err(Code::InvalidPatch.because(
            "The patch names no file. Send a unified diff with ---, +++ and @@ lines, or one \
             between *** Begin Patch and *** End Patch.",
        ));
    }
    Ok(files)
}

impl FilePatch<'_> {
    /// A new file's text, as it was sent.
    pub fn added_text(&self) -> String {
        let added = self.hunks.iter().flat_map(Hunk::new_lines);
        added.flat_map(|line| [line.text, if line.has_newline { "\n" } else { "" }]).collect()
    }
}

impl<'a> Hunk<'a> {
    /// The context and what is removed.
    fn old_lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.sign != b'+')
    }

    /// The context and what is added.
    fn new_lines(&self) -> impl DoubleEndedIterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.sign != b'-')
    }
}

impl<'a> Line<'a> {
    /// An empty line is context.
    fn parse(line: &'a str) -> Option<Self> {
        match line.as_bytes() {
            [] | [b'\r'] => Some(Self { sign: b' ', text: line, has_newline: true }),
            [sign @ (b' ' | b'-' | b'+'), ..] => {
                Some(Self { sign: *sign, text: &line[1..], has_newline: true })
            }
            _ => None,
        }
    }

    /// Takes a line without a sign for context that was sent without its space. If it is not, its
    /// hunk fits nowhere.
    fn parse_leniently(line: &'a str) -> Self {
        Self::parse(line).unwrap_or(Self { sign: b' ', text: line, has_newline: true })
    }

    /// The text as a view has it, without the CRs of its ending.
    fn plain(&self) -> &'a str {
        if self.has_newline { self.text.trim_end_matches('\r') } else { self.text }
    }

    /// How many CRs are before its newline.
    fn returns(&self) -> usize {
        self.text.len() - self.plain().len()
    }
}

fn split_lines(text: &str) -> Result<Vec<&str>> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    let mut lines: Vec<&str> = text.split_terminator('\n').collect();
    if matches!(lines[..], [only] if only.trim_end().contains('\r')) {
        return Err(Code::InvalidPatch
            .because("The patch's lines end in CR alone. Send it with LF or CRLF."));
    }
    // A patch that was itself saved with CRLF has it on its headers too, and not only on the lines
    // of its files.
    let is_header = |line: &str| {
        ["***", "@@", "--- ", "diff "].iter().any(|start| line.trim_start().starts_with(start))
    };
    if lines.iter().find(|line| is_header(line)).is_some_and(|line| line.ends_with('\r')) {
        for line in &mut lines {
            *line = line.strip_suffix('\r').unwrap_or(line);
        }
    }
    Ok(lines)
}

/// How many bytes of blank space a line starts with.
fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// `index` counts the patch's lines from 0.
fn invalid(index: usize, problem: &str) -> Error {
    Code::InvalidPatch
        .because(format!("Line {} of the patch {problem}. Nothing was changed.", index + 1))
}
