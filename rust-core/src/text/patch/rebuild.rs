//! Makes a file's new text from hunks whose places are known.
//!
//! Context keeps the file's own text. New lines take the ending of the line that they replace or
//! follow, unless the patch spells out those of the old lines as git does: then it means those of
//! the new ones too, and so for a BOM.

use std::borrow::Cow;
use std::ops::Range;

use super::locate::Tolerance;
use super::reindent::Reindenter;
use super::{BOM, Hunk};
use crate::error::Result;
use crate::text::splice::{Replacement, Target};
use crate::text::view::View;

pub struct PlacedHunk<'a> {
    pub hunk: &'a Hunk<'a>,
    /// The indexes of the old lines that it covers.
    pub lines: Range<usize>,
    /// What it took to match there.
    pub tolerance: Tolerance,
}

/// `old` is the view's lines. The hunks ascend and do not overlap.
pub fn rebuild(
    view: &View,
    old: &[&str],
    placed: &[PlacedHunk],
    is_from_git: bool,
    target: Target,
) -> Result<View> {
    let has_returns = |placed: &PlacedHunk| placed.hunk.lines.iter().any(|line| line.returns() > 0);
    let mut builder = Builder {
        old,
        old_returns: view.returns(),
        new: vec![],
        passed: 0,
        patch_spells_endings: is_from_git || placed.iter().any(has_returns),
    };
    let mut has_final_newline = view.text().is_empty() || view.text().ends_with('\n');
    let mut has_bom = view.has_bom();
    for PlacedHunk { hunk, lines, tolerance } in placed {
        builder.keep_until(lines.start);
        let reindenter = if *tolerance >= Tolerance::Indentation {
            Reindenter::new(hunk, &old[lines.clone()], view.text())
        } else {
            None
        };
        builder.add_hunk(hunk, reindenter);
        let had_bom = hunk.old_lines().next().is_some_and(|line| line.text.starts_with(BOM));
        if lines.start == 0 && had_bom == view.has_bom() {
            has_bom = hunk.new_lines().next().is_some_and(|line| line.text.starts_with(BOM));
        }
        if lines.end == old.len() && hunk.lines.iter().any(|line| !line.has_newline) {
            has_final_newline = hunk.new_lines().next_back().is_none_or(|line| line.has_newline);
        }
    }
    builder.keep_until(old.len());

    let (lines, returns) = builder.finish();
    let mut text = lines.join("\n");
    if has_final_newline && !lines.is_empty() {
        text.push('\n');
    }
    let whole = Replacement { range: 0..view.text().len(), text: text.into() };
    view.replace(std::iter::once(whole), target)?.restyled(&returns, has_bom, target)
}

struct Builder<'a> {
    old: &'a [&'a str],
    /// For each old line, how many CRs it ends in.
    old_returns: Vec<usize>,
    new: Vec<NewLine<'a>>,
    /// How many of the old lines have been kept or removed.
    passed: usize,
    /// Whether the patch has had the right ending on every old line so far.
    patch_spells_endings: bool,
}

/// Which count of CRs holds is only known after the last hunk.
struct NewLine<'a> {
    text: Cow<'a, str>,
    returns_by_file: usize,
    returns_by_patch: usize,
}

impl<'a> Builder<'a> {
    fn keep_until(&mut self, end: usize) {
        self.new.reserve(end.saturating_sub(self.passed));
        while self.passed < end {
            self.keep_line();
        }
    }

    fn keep_line(&mut self) {
        let returns = self.returns_of(self.passed);
        let text = self.old[self.passed].into();
        self.new.push(NewLine { text, returns_by_file: returns, returns_by_patch: returns });
        self.passed += 1;
    }

    fn add_hunk(&mut self, hunk: &Hunk<'a>, reindenter: Option<Reindenter>) {
        let start = self.passed;
        // The old line that the next added line takes the place of.
        let mut replaced = self.passed;
        for line in &hunk.lines {
            if line.sign != b'+' {
                let in_file = self.old_returns.get(self.passed).copied().unwrap_or(0);
                self.patch_spells_endings &= line.returns() == in_file;
            }
            match line.sign {
                b' ' => {
                    self.keep_line();
                    replaced = self.passed;
                }
                b'+' => {
                    let mut text = line.plain();
                    if self.new.is_empty() {
                        text = text.strip_prefix(BOM).unwrap_or(text);
                    }
                    let nearest = replaced.min(self.passed.saturating_sub(1));
                    let text = match &reindenter {
                        Some(reindenter) => {
                            reindenter.line(text, nearest.saturating_sub(start)).into()
                        }
                        None => text.into(),
                    };
                    self.new.push(NewLine {
                        text,
                        returns_by_file: self.returns_of(nearest),
                        returns_by_patch: line.returns(),
                    });
                    replaced += 1;
                }
                _ => self.passed += 1,
            }
        }
    }

    /// A last line without a newline counts as ending like the one before it.
    fn returns_of(&self, line: usize) -> usize {
        self.old_returns.get(line).or(self.old_returns.last()).copied().unwrap_or(0)
    }

    /// The new lines, and how many CRs each ends in.
    fn finish(self) -> (Vec<Cow<'a, str>>, Vec<usize>) {
        let returns = |line: &NewLine| {
            if self.patch_spells_endings { line.returns_by_patch } else { line.returns_by_file }
        };
        self.new.iter().map(|line| (line.text.clone(), returns(line))).unzip()
    }
}
