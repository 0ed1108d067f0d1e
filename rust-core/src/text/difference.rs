//! Where two texts differ, by line and then by word. Whatever lies between the differences is shared.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use super::lines::{common_prefix, common_suffix};

/// Past this size a changed block is not compared word by word.
const MAX_WORD_DIFF_BYTES: usize = 64 << 10;

/// The byte ranges of one difference in the old and the new text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The finest differences, in order.
pub fn by_word(old: &str, new: &str) -> Vec<Hunk> {
    let mut hunks = vec![];
    for block in by_line(old, new) {
        let (old_lines, new_lines) = (lines_of(old, &block.old), lines_of(new, &block.new));
        let is_large = block.old.len() + block.new.len() > MAX_WORD_DIFF_BYTES;
        if is_large && old_lines.clone().count() == new_lines.clone().count() {
            old_lines.zip(new_lines).for_each(|(a, b)| refine(old, new, Hunk { old: a, new: b }, &mut hunks));
        } else {
            refine(old, new, block, &mut hunks);
        }
    }
    hunks
}

/// The runs of whole lines that differ, in order.
pub fn by_line(old: &str, new: &str) -> Vec<Hunk> {
    let start = super::lines::start_before(old, common_prefix(old, new));
    let shared_end = &old[old.len() - common_suffix(&old[start..], &new[start..])..];
    let shared_lines = shared_end.find('\n').map_or(0, |at| shared_end.len() - at - 1);
    let middle = Hunk { old: start..old.len() - shared_lines, new: start..new.len() - shared_lines };
    compare(old, new, &middle, Algorithm::Histogram, |text| text.split_inclusive('\n').collect())
}

fn lines_of<'a>(text: &'a str, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> + Clone + use<'a> {
    text[range.clone()].split_inclusive('\n').scan(range.start, |start, line| {
        *start += line.len();
        Some(*start - line.len()..*start)
    })
}

fn refine(old: &str, new: &str, mut block: Hunk, hunks: &mut Vec<Hunk>) {
    let prefix = common_prefix(&old[block.old.clone()], &new[block.new.clone()]);
    (block.old.start, block.new.start) = (block.old.start + prefix, block.new.start + prefix);
    let suffix = common_suffix(&old[block.old.clone()], &new[block.new.clone()]);
    (block.old.end, block.new.end) = (block.old.end - suffix, block.new.end - suffix);
    if block.old.len() + block.new.len() > MAX_WORD_DIFF_BYTES {
        hunks.push(block);
    } else {
        hunks.extend(compare(old, new, &block, Algorithm::Myers, words));
    }
}

/// Runs of ASCII letters and digits, and every other character alone.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = vec![];
    while let Some(first) = text.chars().next() {
        let (word, rest) =
            text.split_at(text.bytes().take_while(u8::is_ascii_alphanumeric).count().max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

fn compare(old: &str, new: &str, within: &Hunk, algorithm: Algorithm, split: fn(&str) -> Vec<&str>) -> Vec<Hunk> {
    let (old_tokens, new_tokens) = (split(&old[within.old.clone()]), split(&new[within.new.clone()]));
    let mut input = InternedInput::default();
    input.update_before(old_tokens.iter().copied());
    input.update_after(new_tokens.iter().copied());
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    // A token is a slice of its text, so its address gives its offset.
    let bytes = |text: &str, tokens: &[&str], range: Range<u32>, end: usize| {
        let at =
            |index: u32| tokens.get(index as usize).map_or(end, |token| token.as_ptr().addr() - text.as_ptr().addr());
        at(range.start)..at(range.end)
    };
    let hunk = |hunk: gix_imara_diff::Hunk| Hunk {
        old: bytes(old, &old_tokens, hunk.before, within.old.end),
        new: bytes(new, &new_tokens, hunk.after, within.new.end),
    };
    diff.hunks().map(hunk).collect()
}

/// `ours`, with what turns `base` into `theirs` merged in. Changes to neighbouring lines do not clash. The error is
/// the offset in `ours` of a change that does.
pub fn merge<'a>(base: &str, ours: &'a str, theirs: &'a str) -> Result<String, usize> {
    let side = |text: &'a str| {
        by_line(base, text).into_iter().map(move |hunk| (hunk.old, &text[hunk.new.clone()], hunk.new.start))
    };
    let mut hunks: Vec<_> = side(ours)
        .map(|(old, new, at)| (old, new, Some(at)))
        .chain(side(theirs).map(|(old, new, _)| (old, new, None)))
        .collect();
    hunks.sort_by_key(|(old, ..)| (old.start, old.end));
    hunks.dedup_by(|a, b| a.0 == b.0 && a.1 == b.1);
    if let Some([a, b]) = hunks.windows(2).find(|two| two[0].0.end > two[1].0.start || two[0].0 == two[1].0) {
        return Err(a.2.or(b.2).unwrap_or(0));
    }
    let (mut merged, mut copied) = (String::new(), 0);
    for (old, new, _) in hunks {
        merged.extend([&base[copied..old.start], new]);
        copied = old.end;
    }
    Ok(merged + &base[copied..])
}
