//! Finds the text that a failed match most likely meant. It is only ever shown, never applied.

use std::collections::HashMap;

use super::lines;
use crate::error::{Closest, FirstDifference};
use crate::settings::Settings;

/// Only so many of the missing text's lines vote for a place.
const MAX_VOTERS: usize = 64;
/// A line that is less like the missing text's longest line gets no vote.
const LEAST_SIMILARITY: f64 = 0.4;
/// The part of a line's similarity that depends on its length.
const LENGTH_WEIGHT: f64 = 0.25;
/// Only so much of the missing text's start is looked for within a line.
const MAX_START_CHARS: usize = 256;

/// `known` is where a loose match starts, if there is one.
pub fn find(text: &str, missing: &str, known: Option<usize>, limits: &Settings) -> Option<Closest> {
    let line =
        known.map(|at| lines::number_at(text, at)).or_else(|| likeliest_line(text, missing))?;
    let rest = &text[lines::start_of(text, line)..];
    let column = best_column(&rest[..lines::end_after(rest, 0)], missing);
    let shared = lines::common_prefix(&rest[column..], missing);
    let at = column + shared;
    let differing_line_start = lines::start_before(rest, at);
    let first = |text: &str| text.chars().take(1).collect();
    let difference = FirstDifference {
        line: line + lines::newlines(&rest[..at]),
        column: rest[differing_line_start..at].chars().count() + 1,
        sent: first(&missing[shared..]),
        in_file: first(&rest[at..]),
    };
    let excerpt = |(number, shown)| {
        let focus = if number == difference.line { at - differing_line_start } else { 0 };
        lines::excerpt(shown, focus, limits.max_line_chars)
    };
    let rows = rest.split('\n').take(lines::count(missing));
    let shown: Vec<_> = (line..).zip(rows).map(excerpt).collect();
    // A hint stands in the message and again in its own field.
    let text = lines::split_after(&shown.join("\n"), limits.max_result_chars / 4).0.to_owned();
    Some(Closest { line, text, difference })
}

impl std::fmt::Display for Closest {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let FirstDifference { line, column, sent, in_file } = &self.difference;
        let name = |text: &str| match text.chars().next() {
            None => "nothing more".to_owned(),
            Some(character) if character.is_ascii() => format!("{character:?}"),
            Some(character) => format!("{character:?} (U+{:04X})", u32::from(character)),
        };
        let start = self.line;
        let sent = name(sent);
        let in_file = name(in_file);
        write!(out, "The closest text starts at line {start}. At line {line}, column {column} ")?;
        write!(out, "the file has {in_file} where old_string has {sent}.")
    }
}

/// Lines that are the same but for their margins vote for a start. Failing that, the longest line
/// finds its like.
fn likeliest_line(text: &str, missing: &str) -> Option<usize> {
    let wanted = missing
        .lines()
        .map(str::trim)
        .enumerate()
        .filter(|(_, line)| !line.is_empty())
        .take(MAX_VOTERS);
    let (longest_index, longest) = wanted.clone().max_by_key(|(_, line)| line.len())?;
    let voters: HashMap<&str, usize> = wanted.map(|(index, line)| (line, index)).collect();
    let pairs = Pairs::new(longest);
    // For each index of a line at which the missing text could start, the bytes that speak for it.
    let mut votes = HashMap::<usize, usize>::new();
    let mut best_similarity = 0.0;
    let mut best_start = 0;
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if let Some(&offset) = voters.get(line) {
            *votes.entry(index.saturating_sub(offset)).or_default() += line.len();
        }
        let similarity = pairs.similarity(line);
        if similarity > best_similarity {
            best_similarity = similarity;
            best_start = index.saturating_sub(longest_index);
        }
    }
    if best_similarity >= LEAST_SIMILARITY {
        let weight = (best_similarity * longest.len() as f64).ceil() as usize;
        *votes.entry(best_start).or_default() += weight;
    }
    let (start, _) =
        votes.into_iter().max_by_key(|&(start, weight)| (weight, std::cmp::Reverse(start)))?;
    Some(start + 1)
}

/// Where in the line the missing text most likely starts: where the longest part of its start
/// stands.
fn best_column(line: &str, missing: &str) -> usize {
    let first_line = &missing[..lines::end_after(missing, 0)];
    let (first, _) = lines::split_after(first_line, MAX_START_CHARS);
    let ends: Vec<usize> =
        first.char_indices().map(|(at, character)| at + character.len_utf8()).collect();
    let found = ends.partition_point(|&end| line.contains(&first[..end]));
    let start = found.checked_sub(1).map_or("", |index| &first[..ends[index]]);
    if start.trim().is_empty() { 0 } else { line.find(start).unwrap_or(0) }
}

/// The pairs of adjacent bytes in a line. Comparing by them takes one pass over the file.
struct Pairs {
    /// For each pair, its bit in a set of at most 128.
    bits: Vec<u8>,
    distinct: u32,
    length: usize,
}

impl Pairs {
    /// Stands for a pair that the line does not have. It is past the last bit of a set.
    const NO_BIT: u8 = u8::MAX;

    fn new(line: &str) -> Self {
        let mut pairs = Self { bits: vec![Self::NO_BIT; 1 << 16], distinct: 0, length: line.len() };
        for pair in Self::of(line) {
            if pairs.bits[pair] == Self::NO_BIT && pairs.distinct < u128::BITS {
                pairs.bits[pair] = pairs.distinct as u8;
                pairs.distinct += 1;
            }
        }
        pairs
    }

    fn of(line: &str) -> impl Iterator<Item = usize> {
        let lower = |byte: u8| usize::from(byte.to_ascii_lowercase());
        line.as_bytes().windows(2).map(move |pair| lower(pair[0]) << 8 | lower(pair[1]))
    }

    /// From 0 to 1: the share of the pairs that `line` has, less a little for another length.
    fn similarity(&self, line: &str) -> f64 {
        let present = Self::of(line)
            .fold(0, |set, pair| set | 1u128.checked_shl(self.bits[pair].into()).unwrap_or(0));
        let fit = line.len().min(self.length) as f64 / line.len().max(self.length) as f64;
        let share = f64::from(present.count_ones()) / f64::from(self.distinct.max(1));
        share * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * fit)
    }
}
