//! Applies one file's hunks to its view, or says why one of them does not fit.

use super::locate::{Location, Locator, Tolerance};
use super::rebuild::{PlacedHunk, rebuild};
use super::{BOM, FilePatch, Hunk, Line};
use crate::error::{Code, Error, Result, quoted};
use crate::settings::Settings;
use crate::text::splice::Target;
use crate::text::view::View;
use crate::text::{closest, lines};

/// A message names only so many of the places at which a hunk matches.
const MOST_LISTED: usize = 10;

/// The changed file, and a warning if anything was overlooked.
pub fn apply(
    view: &View,
    patch: &FilePatch,
    target: Target,
    limits: &Settings,
) -> Result<(View, Option<String>)> {
    let lines = file_lines(view, patch);
    let placer = Placer { view, patch, locator: Locator::new(&lines), shown: target.shown, limits };
    let mut placed = match placer.in_order()? {
        Some(placed) => placed,
        None => placer.in_any_order()?,
    };
    let loosest = placed.iter().map(|placed| placed.tolerance).max().unwrap_or(Tolerance::Exact);
    placed.sort_by_key(|placed| placed.lines.start);
    if placed.windows(2).any(|two| two[0].lines.end > two[1].lines.start) {
        return Err(Code::InvalidPatch.because(format!(
            "Two hunks of {} cover the same lines. Send them as one.",
            quoted(target.shown)
        )));
    }
    let changed = rebuild(view, &lines, &placed, patch.is_from_git, target)?;
    Ok((changed, warning(target.shown, loosest)))
}

struct Placer<'a> {
    view: &'a View,
    patch: &'a FilePatch<'a>,
    locator: Locator<'a>,
    shown: &'a str,
    limits: &'a Settings,
}

impl<'a> Placer<'a> {
    /// Looks for each hunk below the one before it. `None` if one is not there, and the hunks do not
    /// say where they belong.
    fn in_order(&self) -> Result<Option<Vec<PlacedHunk<'a>>>> {
        let mut placed: Vec<PlacedHunk> = vec![];
        for index in 0..self.patch.hunks.len() {
            let from = placed.last().map_or(0, |last| last.lines.end);
            placed.push(match self.place(index, from) {
                Err(places) if places.is_empty() && !self.patch.is_unified => return Ok(None),
                Err(places) if places.is_empty() => self.place_anywhere(index)?,
                found => found.map_err(|places| self.refusal(index, &places))?,
            });
        }
        Ok(Some(placed))
    }

    /// Without an order to go by, each hunk has to match just once in the whole file.
    fn in_any_order(&self) -> Result<Vec<PlacedHunk<'a>>> {
        let all = 0..self.patch.hunks.len();
        let is_nowhere =
            |index: &usize| self.place(*index, 0).is_err_and(|places| places.is_empty());
        if let Some(index) = all.clone().find(is_nowhere) {
            return Err(self.refusal(index, &[]));
        }
        all.map(|index| self.place_anywhere(index)).collect()
    }

    fn place_anywhere(&self, index: usize) -> Result<PlacedHunk<'a>> {
        self.place(index, 0).map_err(|places| self.refusal(index, &places))
    }

    /// The error holds the places that the hunk could be at.
    fn place(&self, index: usize, from: usize) -> Result<PlacedHunk<'a>, Vec<usize>> {
        let hunk = &self.patch.hunks[index];
        let old = old_lines(self.view, hunk);
        let Location { at, tolerance } = self.locator.locate(hunk, &old, from)?;
        Ok(PlacedHunk { hunk, lines: at..at + old.len(), tolerance })
    }

    /// The error for a hunk that matches at several `places`, or at none.
    fn refusal(&self, index: usize, places: &[usize]) -> Error {
        let name = format!("Hunk {} of {}", index + 1, quoted(self.shown));
        let hunk = &self.patch.hunks[index];
        if places.is_empty() {
            not_found(&name, self.view, hunk, &old_lines(self.view, hunk), self.limits)
        } else {
            ambiguous(&name, places)
        }
    }
}

fn file_lines<'a>(view: &'a View, patch: &FilePatch) -> Vec<&'a str> {
    let removes_line = |hunk: &Hunk| hunk.lines.iter().any(|line| line.sign == b'-');
    // To git, a BOM alone is a line.
    if view.text().is_empty() && view.has_bom() && patch.hunks.iter().any(removes_line) {
        return vec![""];
    }
    view.text().split_terminator('\n').collect()
}

/// The lines that the hunk expects, as the view would have them.
fn old_lines<'a>(view: &View, hunk: &Hunk<'a>) -> Vec<&'a str> {
    let mut old: Vec<&str> = hunk.old_lines().map(Line::plain).collect();
    if view.has_bom()
        && let Some(first) = old.first_mut()
    {
        *first = first.strip_prefix(BOM).unwrap_or(first);
    }
    old
}

fn warning(shown: &str, tolerance: Tolerance) -> Option<String> {
    let overlooked = tolerance.overlooked()?;
    let check = if tolerance >= Tolerance::Indentation {
        " Its new lines took the file's indentation: check them in the diff."
    } else {
        ""
    };
    Some(format!(
        "A hunk of {} only matched when {overlooked} was overlooked.{check}",
        quoted(shown)
    ))
}

fn ambiguous(name: &str, places: &[usize]) -> Error {
    let numbers: Vec<usize> = places.iter().map(|at| at + 1).collect();
    let listed: Vec<String> = numbers.iter().take(MOST_LISTED).map(usize::to_string).collect();
    let message = format!(
        "{name} matches in several places, at line {}. \
         Add context lines, or a unique line after @@. Nothing was changed.",
        listed.join(", ")
    );
    Code::MatchCount.because(message).with(|details| {
        details.found = Some(numbers.len());
        details.lines = Some(numbers);
    })
}

fn not_found(name: &str, view: &View, hunk: &Hunk, old: &[&str], limits: &Settings) -> Error {
    let missing_anchor = hunk.anchors.iter().find(|anchor| !view.text().contains(anchor.trim()));
    let missing = missing_anchor.map_or(old.join("\n"), |anchor| anchor.to_string());
    let closest = closest::find(view.text(), &missing, None, limits);
    let next = "Read the file again, and copy its lines exactly";
    let problem = match (missing_anchor, &closest) {
        (Some(anchor), _) => {
            format!("follows {}, which is not in the file. Copy that line exactly", quoted(anchor))
        }
        (None, Some(closest)) if lines::count(&closest.text) > 0 => {
            format!("was not found. The closest text starts at line {}. {next}", closest.line)
        }
        (None, _) => format!("was not found. {next}"),
    };
    Code::MatchCount.because(format!("{name} {problem}. Nothing was changed.")).with(|details| {
        details.found = Some(0);
        details.closest = closest;
    })
}
