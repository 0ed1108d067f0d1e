//! Finds where each hunk belongs in a view, and makes the new text. Nothing is placed by similarity.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::memmem;

use super::{FilePatch, Hunk, Line};
use crate::error::{Code, Error, Result, quoted};
use crate::settings::Settings;
use crate::text::splice::{Replacement, Target};
use crate::text::view::View;
use crate::text::{closest, fold, lines};

const BOM: char = '\u{FEFF}';
const MOST_PLACES: usize = 100;

/// What each way of comparing lines overlooks, from the strictest.
const OVERLOOKED: [&str; 4] = ["", "trailing space", "indentation", "typographic quotes, dashes and spaces"];

fn folded(line: &str, level: usize) -> Cow<'_, str> {
    match level {
        0 => line.into(),
        1 => line.trim_end().into(),
        2 => line.trim().into(),
        _ => line.trim().chars().map(fold::typography).collect(),
    }
}

struct Finder<'a> {
    lines: Vec<&'a str>,
    /// For each level: every line behind a newline, and where each of those newlines is.
    haystacks: [OnceCell<(String, Vec<usize>)>; OVERLOOKED.len()],
}

/// The changed file, and a warning if anything was overlooked.
pub fn apply(view: &View, patch: &FilePatch, target: Target, limits: &Settings) -> Result<(View, Option<String>)> {
    // To git, a BOM alone is a line.
    let is_bom_alone =
        view.text().is_empty() && patch.hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| line.sign == b'-');
    let lines = if is_bom_alone && view.has_bom() { vec![""] } else { view.text().split_terminator('\n').collect() };
    let finder = Finder { lines, haystacks: Default::default() };
    let (mut placed, mut from, mut loosest) = (vec![], 0, 0);
    for (number, hunk) in (1..).zip(&patch.hunks) {
        let mut old: Vec<&str> = hunk.lines.iter().filter(|line| line.sign != b'+').map(Line::plain).collect();
        old.iter_mut()
            .take(1)
            .filter(|_| view.has_bom())
            .for_each(|first| *first = first.strip_prefix(BOM).unwrap_or(first));
        let found = finder.place(hunk, &old, from).or_else(|places| {
            if places.is_empty() && patch.is_unified { finder.place(hunk, &old, 0) } else { Err(places) }
        });
        let name = || format!("Hunk {number} of {}", quoted(target.shown));
        let (at, level) = found.map_err(|places| match finder.place(hunk, &old, 0) {
            Ok((at, _)) if places.is_empty() => out_of_order(&name(), at + 1),
            _ => mismatch(&name(), view, hunk, &old, &places, limits),
        })?;
        placed.push((at, old.len(), hunk));
        (from, loosest) = (at + old.len(), loosest.max(level));
    }
    placed.sort_by_key(|(at, ..)| *at);
    if placed.windows(2).any(|two| two[0].0 + two[0].1 > two[1].0) {
        return Err(Code::InvalidPatch
            .because(format!("Two hunks of {} cover the same lines. Send them as one.", quoted(target.shown))));
    }
    let warning = (loosest > 0).then(|| {
        let check =
            if loosest > 1 { " Its new lines are indented as you sent them: check them in the diff." } else { "" };
        format!("A hunk of {} only matched when {} was overlooked.{check}", quoted(target.shown), OVERLOOKED[loosest])
    });
    Ok((rebuild(view, &finder.lines, &placed, patch.is_from_git, target)?, warning))
}

/// Context keeps the file's own text. New lines take the ending of the line that they replace or follow, unless the
/// patch spells out those of the old lines as git does: then it means those of the new ones too, and so for a BOM.
fn rebuild(
    view: &View,
    old: &[&str],
    placed: &[(usize, usize, &Hunk)],
    is_from_git: bool,
    target: Target,
) -> Result<View> {
    let own_returns = view.returns();
    let own = |line: usize| own_returns.get(line).or(own_returns.last()).copied().unwrap_or(0);
    let kept = |line: usize| (old[line], [own(line); 2]);
    // Each line, with the number of its CRs by the file and by the patch.
    let (mut new, mut passed) = (Vec::<(&str, [usize; 2])>::new(), 0);
    let (mut has_final_newline, mut has_bom) = (view.text().is_empty() || view.text().ends_with('\n'), view.has_bom());
    let mut is_exact = is_from_git
        || placed.iter().flat_map(|(.., hunk)| &hunk.lines).any(|line| line.text.len() > line.plain().len());
    for &(at, length, hunk) in placed {
        new.extend((passed..at).map(kept));
        passed = at;
        let starts_with_bom =
            |sign| hunk.lines.iter().find(|line| line.sign != sign).is_some_and(|line| line.text.starts_with(BOM));
        if at == 0 && starts_with_bom(b'+') == view.has_bom() {
            has_bom = starts_with_bom(b'-');
        }
        let mut replaced = passed;
        for line in &hunk.lines {
            let returns = line.text.len() - line.plain().len();
            is_exact &= line.sign == b'+' || own_returns.get(passed).copied().unwrap_or(0) == returns;
            let text = line.plain().strip_prefix(BOM).filter(|_| new.is_empty()).unwrap_or(line.plain());
            match line.sign {
                b' ' => new.push(kept(passed)),
                b'+' => new.push((text, [own(replaced.min(passed.saturating_sub(1))), returns])),
                _ => {}
            }
            passed += usize::from(line.sign != b'+');
            replaced = if line.sign == b' ' { passed } else { replaced + usize::from(line.sign == b'+') };
        }
        if at + length == old.len() && hunk.lines.iter().any(|line| !line.has_newline) {
            has_final_newline = hunk.lines.iter().rfind(|line| line.sign != b'-').is_none_or(|line| line.has_newline);
        }
    }
    new.extend((passed..old.len()).map(kept));
    let (lines, returns): (Vec<&str>, Vec<usize>) =
        new.into_iter().map(|(text, returns)| (text, returns[usize::from(is_exact)])).unzip();
    let text = lines.join("\n") + if has_final_newline && !lines.is_empty() { "\n" } else { "" };
    view.replace(std::iter::once(Replacement { range: 0..view.text().len(), text: text.into() }), target)?
        .restyled(&returns, has_bom, target)
}

impl Finder<'_> {
    /// How many lines are before the hunk, and the level at which it matched. Or else the places that it could be at.
    fn place(&self, hunk: &Hunk, old: &[&str], mut from: usize) -> Result<(usize, usize), Vec<usize>> {
        let (total, mut is_pinned, mut anchor_line) = (self.lines.len(), false, from);
        for anchor in &hunk.anchors {
            let places = self.anchor(anchor, from);
            is_pinned |= places.len() == 1;
            if old.is_empty() && !is_pinned {
                return Err(places);
            }
            anchor_line = *places.first().ok_or_else(Vec::new)?;
            from = anchor_line + 1;
        }
        if old.is_empty() {
            let stated = hunk.stated.filter(|_| !hunk.is_at_end).map(|stated| stated.min(total));
            return Ok((if is_pinned && !hunk.is_at_end { from } else { stated.unwrap_or(total) }, 0));
        }
        let pinned_at = if hunk.is_at_end { total.checked_sub(old.len()) } else { hunk.stated };
        // The anchor may be the hunk's own first line.
        for (level, from) in (0..OVERLOOKED.len()).flat_map(|level| [(level, from), (level, anchor_line)]) {
            let is_at = |at: &usize| {
                self.lines.get(*at..).is_some_and(|rest| {
                    rest.len() >= old.len() && rest.iter().zip(old).all(|(a, b)| folded(a, level) == folded(b, level))
                })
            };
            if let Some(at) = pinned_at.filter(is_at) {
                return Ok((at, level));
            }
            let places = if hunk.is_at_end { vec![] } else { self.find(old, level, from) };
            let heading = || hunk.heading.map(|heading| self.anchor(heading, 0)).filter(|lines| lines.len() == 1);
            match places[..] {
                [] => {}
                [at] => return Ok((at, level)),
                [first, ..] if is_pinned => return Ok((first, level)),
                _ => {
                    return heading()
                        .and_then(|line| places.iter().find(|at| **at >= line[0]).map(|at| (*at, level)))
                        .ok_or(places);
                }
            }
        }
        Err(vec![])
    }

    /// The lines that are the anchor, or else those that hold it.
    fn anchor(&self, anchor: &str, from: usize) -> Vec<usize> {
        let whole =
            (0..OVERLOOKED.len()).map(|level| self.find(&[anchor], level, from)).find(|places| !places.is_empty());
        whole.unwrap_or_else(|| {
            (from..self.lines.len()).filter(|at| self.lines[*at].contains(anchor.trim())).take(MOST_PLACES).collect()
        })
    }

    fn find(&self, wanted: &[&str], level: usize, from: usize) -> Vec<usize> {
        let joined =
            |lines: &[&str]| lines.iter().fold("\n".to_owned(), |text, line| text + &folded(line, level) + "\n");
        let (haystack, starts) = self.haystacks[level].get_or_init(|| {
            let text = joined(&self.lines);
            let starts = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
            (text, starts)
        });
        let (needle, mut places) = (joined(wanted), vec![]);
        let (finder, mut next) = (memmem::Finder::new(&needle), from);
        while let Some(at) = starts
            .get(next)
            .and_then(|start| Some(start + finder.find(&haystack.as_bytes()[*start..])?))
            .filter(|_| places.len() < MOST_PLACES)
        {
            next = starts.partition_point(|start| *start <= at);
            places.push(next - 1);
        }
        places
    }
}

fn out_of_order(name: &str, line: usize) -> Error {
    let next = "Put the hunks in the file's order, without overlap. Nothing was changed";
    Code::MatchCount
        .because(format!("{name} matches at line {line}, which the hunks before it have passed. {next}."))
        .with(|details| details.found = Some(0))
}

fn mismatch(name: &str, view: &View, hunk: &Hunk, old: &[&str], places: &[usize], limits: &Settings) -> Error {
    let numbers: Vec<usize> = places.iter().map(|at| at + 1).collect();
    let missing_anchor = hunk.anchors.iter().find(|anchor| !view.text().contains(anchor.trim()));
    let closest = places
        .is_empty()
        .then(|| {
            closest::find(
                view.text(),
                &missing_anchor.map_or(old.join("\n"), |anchor| anchor.to_string()),
                None,
                limits,
            )
        })
        .flatten();
    let problem = match (missing_anchor, &closest) {
        _ if !numbers.is_empty() => {
            let listed: Vec<String> = numbers.iter().take(10).map(usize::to_string).collect();
            format!(
                "matches in several places, at line {}. Add context lines, or a unique line after @@",
                listed.join(", ")
            )
        }
        (Some(anchor), _) => format!("follows {}, which is not in the file. Copy that line exactly", quoted(anchor)),
        (_, Some(closest)) if lines::count(&closest.text) > 0 => {
            format!(
                "was not found. The closest text starts at line {}. Read the file again, and copy its lines exactly",
                closest.line
            )
        }
        _ => "was not found. Read the file again, and copy its lines exactly".to_owned(),
    };
    Code::MatchCount.because(format!("{name} {problem}. Nothing was changed.")).with(|details| {
        (details.found, details.closest) = (Some(numbers.len()), closest);
        details.lines = (!numbers.is_empty()).then_some(numbers);
    })
}
