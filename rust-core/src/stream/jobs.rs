//! The work on a large file's blocks.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::blocks::{BLOCK_BYTES, BlockText, Blocks, Source, Trouble, count_newlines};
use crate::host::Host;
use crate::search::matches::{Hit, Matches, hits};
use crate::search::pattern::{Compiled, Pattern};
use crate::search::scan::{self, Wanted};
use crate::text::lines;
use crate::work::Job;
use crate::workspace::Workspace;

#[derive(Serialize, Deserialize)]
pub struct CountJob {
    pub source: Source,
    pub blocks: Range<usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counted {
    /// For each block.
    pub newlines: Vec<u32>,
    pub ends_in_newline: bool,
}

/// Gives the values that are masked in these blocks, and would be known anywhere.
#[derive(Serialize, Deserialize)]
pub struct LearnJob {
    pub source: Source,
    pub blocks: Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct ExcerptJob {
    pub source: Source,
    pub first_block: usize,
    pub lines_to_pass: usize,
    pub columns_to_pass: usize,
    pub line_count: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Excerpt {
    pub text: String,
    /// Whether its last line ends where the file's does.
    pub is_complete: bool,
    pub decoding_warning: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SearchJob {
    pub source: Source,
    pub blocks: Range<usize>,
    pub pattern: Pattern,
    pub wanted: Wanted,
}

/// What a run of blocks holds. Lines count from the one that it starts in.
#[derive(Default, Serialize, Deserialize)]
pub struct Searched {
    newlines: usize,
    pub count: usize,
    pub hits: Vec<Hit>,
    /// The first and the last line with a match.
    matched: Option<(usize, usize)>,
    pub is_cut_short: bool,
}

impl Job for CountJob {
    const NAME: &str = "count";
    type Output = Result<Counted, Trouble>;
}

impl Job for LearnJob {
    const NAME: &str = "learn";
    type Output = Result<Vec<Vec<u8>>, Trouble>;
}

impl Job for ExcerptJob {
    const NAME: &str = "excerpt";
    type Output = Result<Excerpt, Trouble>;
}

impl Job for SearchJob {
    const NAME: &str = "search";
    type Output = Result<Searched, Trouble>;
}

impl CountJob {
    pub fn run(self, host: &dyn Host, workspace: &Workspace) -> Result<Counted, Trouble> {
        let mut blocks = Blocks::open(host, workspace, &self.source)?;
        let newline = blocks.newline();
        let mut counted = Counted::default();
        for index in self.blocks {
            let (own, _) = blocks.bytes(index)?;
            counted.newlines.push(count_newlines(own, newline) as u32);
            counted.ends_in_newline = own.ends_with(newline);
        }
        Ok(counted)
    }
}

impl LearnJob {
    pub fn run(self, host: &dyn Host, workspace: &Workspace) -> Result<Vec<Vec<u8>>, Trouble> {
        let blocks = Blocks::open(host, workspace, &self.source)?;
        let mut values = BTreeSet::new();
        for index in self.blocks {
            let (view, _) = blocks.view(index)?;
            values.extend(view.telling_values().map(<[u8]>::to_vec));
        }
        Ok(values.into_iter().collect())
    }
}

impl ExcerptJob {
    pub fn run(
        mut self,
        host: &dyn Host,
        workspace: &Workspace,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Excerpt, Trouble> {
        let blocks = Blocks::open(host, workspace, &self.source)?;
        let mut excerpt = Excerpt { is_complete: true, ..Excerpt::default() };
        for index in self.first_block..self.source.block_count() {
            if must_stop() {
                return Err(Trouble::Late);
            }
            if excerpt.text.len() >= BLOCK_BYTES {
                excerpt.end_at_a_line();
                break;
            }
            let block = blocks.text(index)?;
            let first_line = std::mem::take(&mut self.lines_to_pass) + 1;
            let from_line = lines::span(block.own(), first_line, usize::MAX);
            let line = &from_line[..lines::end_after(from_line, 0)];
            let (passed, _) = lines::split_after(line, self.columns_to_pass);
            let is_line_ended = line.len() < from_line.len();
            self.columns_to_pass =
                if is_line_ended { 0 } else { self.columns_to_pass - passed.chars().count() };
            excerpt.text.push_str(&from_line[passed.len()..]);
            excerpt.decoding_warning = block.view.decoding_warning();
            if lines::newlines(&excerpt.text) >= self.line_count {
                excerpt.text.truncate(lines::span(&excerpt.text, 1, self.line_count).len());
                break;
            }
        }
        if !excerpt.text.contains(char::REPLACEMENT_CHARACTER) {
            excerpt.decoding_warning = None;
        }
        Ok(excerpt)
    }
}

impl Excerpt {
    fn end_at_a_line(&mut self) {
        match lines::start_before(&self.text, self.text.len()) {
            0 => self.is_complete = false,
            end => self.text.truncate(end),
        }
    }
}

impl SearchJob {
    pub fn run(
        self,
        host: &dyn Host,
        workspace: &Workspace,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Searched, Trouble> {
        let compiled = self.pattern.compile().map_err(|_| Trouble::Unreadable)?;
        let mut blocks = Blocks::open(host, workspace, &self.source)?;
        let newline = blocks.newline();
        // The literals are looked for in a block's bytes, before it is decoded.
        let literals =
            if blocks.encoding.is_ascii_compatible() { compiled.literals.as_ref() } else { None };
        let (most, context) = match self.wanted {
            // The first may be on a line that the blocks before have reported.
            Wanted::Lines { most, context } => (most.saturating_add(1), Some(context)),
            Wanted::Files => (1, None),
            Wanted::Counts => (usize::MAX, None),
        };
        let search = Search {
            compiled: &compiled,
            most,
            context,
            width: scan::line_width(workspace),
            must_stop,
        };
        let mut scratch = vec![];
        let mut all = Searched::default();
        for index in self.blocks {
            let (own, reaching) = blocks.bytes(index)?;
            let newlines = count_newlines(own, newline);
            let may_match =
                literals.is_none_or(|literals| literals.may_be_in(reaching, &mut scratch));
            let found =
                if may_match { search.within(&blocks.text(index)?) } else { Searched::default() };
            all.append(Searched { newlines, ..found });
            all.is_cut_short |= must_stop();
            if all.count >= most || all.is_cut_short {
                break;
            }
        }
        Ok(all)
    }
}

struct Search<'a> {
    compiled: &'a Compiled,
    most: usize,
    /// Absent if the matches are only counted.
    context: Option<usize>,
    width: usize,
    must_stop: &'a dyn Fn() -> bool,
}

impl Search<'_> {
    fn within(&self, block: &BlockText) -> Searched {
        let text = block.safe();
        let mut matches =
            Matches::new(text, &self.compiled.regex, self.compiled.is_multiline, self.must_stop);
        matches.from = block.own.start;
        let own = matches.by_ref().take_while(|(_, start)| *start < block.own.end);
        let found: Vec<(Range<usize>, usize)> = own.take(self.most).collect();
        let lines_before = lines::newlines(&text[..block.own.start]);
        let line_at = |offset| lines::number_at(text, offset) - lines_before;
        let matched = found.first().zip(found.last());
        let matched = matched.map(|((_, first), (last, _))| (line_at(*first), line_at(last.end)));
        let mut searched =
            Searched { matched, is_cut_short: matches.is_cut_short, ..Searched::default() };
        match self.context {
            Some(context) => {
                searched.hits = hits(text, found.into_iter(), context, self.width);
                searched.hits.iter_mut().for_each(|hit| hit.line -= lines_before);
                searched.count = searched.hits.len();
            }
            None => {
                let line_counts = found.into_iter().map(|(own, _)| lines::newlines(&text[own]) + 1);
                searched.count = line_counts.sum();
            }
        }
        searched
    }
}

impl Searched {
    /// Adds the blocks that follow. A line that both have a match in counts once.
    pub fn append(&mut self, mut next: Self) {
        let shift = self.newlines;
        if let Some((first, last)) = next.matched {
            let (earliest, latest) = self.matched.unwrap_or((first + shift, 0));
            if first + shift <= latest {
                next.count -= 1;
                next.hits.drain(..next.hits.len().min(1));
            }
            self.matched = Some((earliest, last + shift));
        }
        self.hits.extend(next.hits.into_iter().map(|hit| Hit { line: hit.line + shift, ..hit }));
        self.count += next.count;
        self.newlines = shift.saturating_add(next.newlines);
        self.is_cut_short |= next.is_cut_short;
    }
}
