//! Finds values that are known to be credentials, wherever they stand.
//!
//! An agent can make any value known, by writing it under a name. If that value could begin in
//! text that the agent sees and end inside a mask, whether it matched would tell one character of
//! the credential after another. So a mask reaches as far as its value's alphabet does, and no
//! match counts that overlaps the mask of a narrower alphabet.
//!
//! Most files have values of their own, and building an automaton for each would take longer than
//! the search.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::randomness::is_random;
use super::{KNOWN, Secret, run};
use crate::host::HASH_MULTIPLIER;

const SHORTEST: usize = 12;
/// The text is sampled so many bytes at a time, at steps that no value fits between.
const SAMPLE: usize = size_of::<u64>();
const STEP: usize = SHORTEST - SAMPLE + 1;
/// The search stays linear: of values that end alike, only so many are looked for.
const MOST_ALIKE: usize = 64;
const FILTER_BITS: usize = 1 << 14;

/// From the narrowest to the widest.
const ALPHABETS: [fn(u8) -> bool; 4] = [
    |byte| byte.is_ascii_alphanumeric(),
    |byte| byte.is_ascii_alphanumeric() || b"_-+/.".contains(&byte),
    |byte| byte.is_ascii_graphic() && !b"\"'`<>".contains(&byte),
    |byte| byte.is_ascii_graphic(),
];

/// The values that are known in a file before it has been read, a set for each folder with any.
#[derive(Clone, Default)]
pub struct Known(pub Vec<Rc<Values>>);

/// Values that are too random to guess.
pub struct Values {
    values: Vec<Value>,
    fingerprint: u64,
    /// For each sample of a value's last bytes, that value and the sample's offset in it.
    by_sample: HashMap<u64, Vec<(usize, usize)>, FixedState>,
    /// Spares most samples the map.
    filter: Box<[bool; FILTER_BITS]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Value {
    bytes: Vec<u8>,
    /// The index of the narrowest of `ALPHABETS` that it is written in.
    alphabet: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    alphabet: usize,
    start: usize,
    end: usize,
}

impl Known {
    /// Differs once a value has come or gone.
    pub fn fingerprint(&self) -> u64 {
        self.0.iter().map(|values| values.fingerprint).fold(0, u64::wrapping_add)
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|theirs| self.0.iter().any(|ours| ours.values == theirs.values))
    }
}

impl Values {
    /// `None` if no part of any of them counts.
    pub fn among<'a>(credentials: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let mut values: Vec<Value> = credentials.flat_map(parts).filter_map(Value::new).collect();
        if values.is_empty() {
            return None;
        }
        values.sort();
        values.dedup();
        let mut by_sample = HashMap::<_, Vec<_>, _>::default();
        let mut filter = Box::new([false; FILTER_BITS]);
        for (index, value) in values.iter().enumerate() {
            // Tokens of one provider start alike.
            let tail = value.bytes.len() - SHORTEST;
            for offset in tail..tail + STEP {
                let sample = sample_at(&value.bytes, offset).unwrap_or_default();
                filter[slot(sample)] = true;
                let alike = by_sample.entry(sample).or_default();
                if alike.len() < MOST_ALIKE {
                    alike.push((index, offset));
                }
            }
        }
        let fingerprint = FixedState::default().hash_one(&values);
        Some(Self { values, fingerprint, by_sample, filter })
    }

    fn find(&self, text: &[u8], found: &mut Vec<Occurrence>) {
        let mut start = 0;
        while let Some((at, sample)) = self.next_likely_sample(text, start) {
            let candidates = self.by_sample.get(&sample).into_iter().flatten();
            found.extend(candidates.filter_map(|(index, offset)| {
                self.values[*index].at(text, at.checked_sub(*offset)?)
            }));
            start = at + STEP;
        }
    }

    /// As a function of its own it keeps all that it needs in registers.
    #[inline(never)]
    fn next_likely_sample(&self, text: &[u8], mut at: usize) -> Option<(usize, u64)> {
        let filter = &*self.filter;
        loop {
            let sample = sample_at(text, at)?;
            if filter[slot(sample)] {
                return Some((at, sample));
            }
            at += STEP;
        }
    }
}

impl Value {
    fn new(part: &[u8]) -> Option<Self> {
        // Base64 is passed around without its padding too.
        let padding = part.iter().rev().take_while(|byte| **byte == b'=').count();
        let bytes = &part[..part.len() - padding];
        if !counts(bytes) {
            return None;
        }
        let alphabet = ALPHABETS.iter().position(|holds| bytes.iter().all(|byte| holds(*byte)))?;
        Some(Self { bytes: bytes.to_vec(), alphabet })
    }

    fn at(&self, text: &[u8], start: usize) -> Option<Occurrence> {
        let end = start + self.bytes.len();
        let is_there = text[start..].starts_with(&self.bytes);
        is_there.then_some(Occurrence { alphabet: self.alphabet, start, end })
    }
}

/// Whether a value is too random to guess.
pub fn counts(value: &[u8]) -> bool {
    value.len() >= SHORTEST && is_random(value)
}

/// Adds the places of known values to `secrets`, which ascend. The values of those are known too.
pub fn add(text: &[u8], known: &Known, secrets: &mut Vec<Secret>) {
    let own = Values::among(secrets.iter().map(|secret| &text[secret.range.clone()]));
    let mut found = vec![];
    for values in known.0.iter().map(Rc::as_ref).chain(&own) {
        values.find(text, &mut found);
    }
    found.sort();
    for occurrences in found.chunk_by(|a, b| a.alphabet == b.alphabet) {
        let mut added: Vec<Secret> = vec![];
        for occurrence in occurrences {
            let is_covered = added.last().is_some_and(|last| occurrence.start < last.range.end);
            if !is_covered && let Some(range) = occurrence.mask(text, secrets) {
                added.push(Secret { range, kind: KNOWN });
            }
        }
        secrets.extend(added);
        secrets.sort_by_key(|secret| secret.range.start);
    }
}

impl Occurrence {
    /// What to mask, if the value lies between two of `secrets`.
    fn mask(&self, text: &[u8], secrets: &[Secret]) -> Option<Range<usize>> {
        let next = secrets.partition_point(|secret| secret.range.end <= self.start);
        let gap_start = secrets[..next].last().map_or(0, |secret| secret.range.end);
        let gap_end = secrets.get(next).map_or(text.len(), |secret| secret.range.start);
        let holds = ALPHABETS[self.alphabet];
        let after = run(text.get(self.end..gap_end)?, holds);
        let before =
            text[gap_start..self.start].iter().rev().take_while(|byte| holds(**byte)).count();
        Some(self.start - before..self.end + after)
    }
}

/// A value's words and lines, also where `\n` stands for the end of one.
fn parts(value: &[u8]) -> Vec<&[u8]> {
    let mut parts = vec![];
    for mut word in value.split(|byte| !byte.is_ascii_graphic()) {
        while let Some(at) = memchr::memmem::find(word, br"\n").filter(|at| *at >= SHORTEST) {
            parts.push(&word[..at]);
            word = &word[at + 2..];
        }
        parts.push(word);
    }
    parts
}

fn sample_at(text: &[u8], at: usize) -> Option<u64> {
    text.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
}

fn slot(sample: u64) -> usize {
    (sample.wrapping_mul(HASH_MULTIPLIER) >> (u64::BITS - FILTER_BITS.ilog2())) as usize
}
