//! Finds where a hunk belongs among a file's lines. Nothing is placed by similarity.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::memmem;

use super::{Hunk, indent_of};
use crate::text::fold;

const MOST_PLACES: usize = 100;

/// What a comparison of lines overlooks. Each also overlooks what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Exact,
    TrailingSpace,
    Indentation,
    Typography,
}

pub struct Location {
    /// How many lines are before the hunk.
    pub at: usize,
    /// What it took to match there.
    pub tolerance: Tolerance,
}

pub struct Locator<'a> {
    lines: &'a [&'a str],
    /// One for each tolerance, made when it is first needed.
    haystacks: [OnceCell<Haystack>; Tolerance::ALL.len()],
}

/// A file's folded lines, each between two newlines, so that a search only finds whole lines.
struct Haystack {
    text: String,
    /// The offset of the newline before each line.
    starts: Vec<usize>,
}

impl Tolerance {
    /// From the strictest.
    const ALL: [Self; 4] = [Self::Exact, Self::TrailingSpace, Self::Indentation, Self::Typography];

    /// What it overlooks, in the words of a warning.
    pub fn overlooked(self) -> Option<&'static str> {
        match self {
            Self::Exact => None,
            Self::TrailingSpace => Some("trailing space"),
            Self::Indentation => Some("indentation"),
            Self::Typography => Some("typographic quotes, dashes and spaces"),
        }
    }

    fn fold(self, line: &str) -> Cow<'_, str> {
        match self {
            Self::Exact => line.into(),
            Self::TrailingSpace => line.trim_end().into(),
            Self::Indentation => line.trim().into(),
            Self::Typography => line.trim().chars().map(fold::typography).collect(),
        }
    }

    fn fold_and_join(self, lines: &[&str]) -> String {
        let mut text = "\n".to_owned();
        for line in lines {
            text.push_str(&self.fold(line));
            text.push('\n');
        }
        text
    }
}

impl<'a> Locator<'a> {
    pub fn new(lines: &'a [&'a str]) -> Self {
        Self { lines, haystacks: Default::default() }
    }

    /// Looks for the hunk, whose old lines are `old`, from the line at index `from`. The error
    /// holds the places that it could be at, and is empty if there is none.
    pub fn locate(
        &self,
        hunk: &Hunk,
        old: &[&str],
        mut from: usize,
    ) -> Result<Location, Vec<usize>> {
        let mut has_unique_anchor = false;
        let mut anchor_line = from;
        for anchor in &hunk.anchors {
            let places = self.find_anchor(anchor, from);
            has_unique_anchor |= places.len() == 1;
            if old.is_empty() && !has_unique_anchor {
                return Err(places);
            }
            anchor_line = *places.first().ok_or_else(Vec::new)?;
            from = anchor_line + 1;
        }

        let total = self.lines.len();
        if old.is_empty() {
            let at = if hunk.is_at_end {
                total
            } else if has_unique_anchor {
                from
            } else {
                hunk.stated.unwrap_or(total).min(total)
            };
            return Ok(Location { at, tolerance: Tolerance::Exact });
        }

        let expected = if hunk.is_at_end { total.checked_sub(old.len()) } else { hunk.stated };
        let is_as_stated = expected.is_some_and(|at| self.is_at(old, at, Tolerance::Exact));
        let heading = if has_unique_anchor { Some(anchor_line) } else { self.unique_heading(hunk) };
        if !is_as_stated
            && !hunk.is_at_end
            && let Some(heading) = heading
            && let Some(location) = self.only_loosely_under(heading, old, from)
        {
            return Ok(location);
        }
        for tolerance in Tolerance::ALL {
            if let Some(at) = expected
                && self.is_at(old, at, tolerance)
            {
                return Ok(Location { at, tolerance });
            }
            if hunk.is_at_end {
                continue;
            }
            // The anchor may be the hunk's own first line.
            for from in [from, anchor_line] {
                let places = self.find(old, tolerance, from);
                let at = match places[..] {
                    [] => continue,
                    [only] => only,
                    [first, ..] if has_unique_anchor => first,
                    _ => self.first_under_heading(hunk, &places).ok_or(places)?,
                };
                return Ok(Location { at, tolerance });
            }
        }
        Err(vec![])
    }

    fn is_at(&self, wanted: &[&str], at: usize, tolerance: Tolerance) -> bool {
        let Some(rest) = self.lines.get(at..) else { return false };
        rest.len() >= wanted.len()
            && rest.iter().zip(wanted).all(|(a, b)| tolerance.fold(a) == tolerance.fold(b))
    }

    /// A heading that is in the file just once settles a tie.
    fn first_under_heading(&self, hunk: &Hunk, places: &[usize]) -> Option<usize> {
        let heading = self.unique_heading(hunk)?;
        places.iter().copied().find(|&at| at >= heading)
    }

    fn unique_heading(&self, hunk: &Hunk) -> Option<usize> {
        let [heading] = self.find_anchor(hunk.heading?, 0)[..] else { return None };
        Some(heading)
    }

    /// Lines that were sent at the wrong depth can match another function's exactly. Their one place
    /// in the block that the hunk names outranks that.
    fn only_loosely_under(&self, heading: usize, old: &[&str], from: usize) -> Option<Location> {
        let depth = indent_of(self.lines[heading]);
        let is_outside = |line: &&str| !line.trim().is_empty() && indent_of(line) <= depth;
        let inside = self.lines[heading + 1..].iter().take_while(|line| !is_outside(line)).count();
        let under = |tolerance| {
            let places = self.find(old, tolerance, from.max(heading + 1));
            places.into_iter().filter(|at| *at <= heading + inside).collect::<Vec<_>>()
        };
        match (&under(Tolerance::TrailingSpace)[..], &under(Tolerance::Indentation)[..]) {
            ([], &[at]) => Some(Location { at, tolerance: Tolerance::Indentation }),
            _ => None,
        }
    }

    /// The lines that are the anchor, or else those that hold it.
    fn find_anchor(&self, anchor: &str, from: usize) -> Vec<usize> {
        for tolerance in Tolerance::ALL {
            let places = self.find(&[anchor], tolerance, from);
            if !places.is_empty() {
                return places;
            }
        }
        let holds_anchor = |at: &usize| self.lines[*at].contains(anchor.trim());
        (from..self.lines.len()).filter(holds_anchor).take(MOST_PLACES).collect()
    }

    /// The index of each line at which `wanted` starts. The places may overlap.
    fn find(&self, wanted: &[&str], tolerance: Tolerance, from: usize) -> Vec<usize> {
        let Haystack { text, starts } = self.haystacks[tolerance as usize].get_or_init(|| {
            let text = tolerance.fold_and_join(self.lines);
            let starts = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
            Haystack { text, starts }
        });
        let needle = tolerance.fold_and_join(wanted);
        let finder = memmem::Finder::new(&needle);
        let mut places = vec![];
        let mut next_line = from;
        while places.len() < MOST_PLACES
            && let Some(&start) = starts.get(next_line)
            && let Some(offset) = finder.find(&text.as_bytes()[start..])
        {
            next_line = starts.partition_point(|&newline| newline <= start + offset);
            places.push(next_line - 1);
        }
        places
    }
}
