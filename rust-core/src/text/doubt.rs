//! Finds where a merge might change the wrong one of several blocks that look alike.
//!
//! A diff is only one account of what happened. If two blocks were swapped, it may say that their
//! headings were edited, and if one was deleted, it may pick its twin.

use std::collections::HashMap;
use std::ops::Range;

use super::difference::Hunk;
use super::lines::{self, common_prefix, common_suffix};

/// The text that a merge starts from, and what our side has made of it.
struct Sides<'a> {
    base: &'a str,
    ours: &'a str,
    hunks: &'a [Hunk],
    counts_in_base: HashMap<&'a str, usize>,
}

/// A line that the base has once, and that so tells one place in it from all others.
struct Landmark {
    start: usize,
    count_in_ours: usize,
}

/// One of our hunks that leaves in doubt where one of theirs belongs. Both lead away from `base`.
pub fn cast_by<'a>(
    base: &'a str,
    ours: &'a str,
    our_hunks: &'a [Hunk],
    their_hunks: &[Hunk],
) -> Option<&'a Hunk> {
    if our_hunks.is_empty() {
        return None;
    }
    let sides = Sides { base, ours, hunks: our_hunks, counts_in_base: line_counts(base) };
    let landmarks = sides.landmarks();
    let mut places: Vec<Range<usize>> = their_hunks.iter().map(|hunk| hunk.old.clone()).collect();
    places.retain(|place| !sides.has_changed(place) && !is_unmistakable(place, &landmarks));
    if let Some(hunk) = nearest(&landmarks, &places).find_map(|landmark| sides.moving(landmark)) {
        return Some(hunk);
    }
    let index = (0..our_hunks.len()).find(|&index| sides.could_lie_across(index, &places))?;
    Some(&our_hunks[index])
}

/// Whether one of the place's lines is in each text once.
fn is_unmistakable(place: &Range<usize>, landmarks: &[Landmark]) -> bool {
    let first = landmarks.partition_point(|landmark| landmark.start < place.start);
    let mut within = landmarks[first..].iter().take_while(|landmark| landmark.start < place.end);
    within.any(|landmark| landmark.count_in_ours == 1)
}

/// The landmarks just above and below the places. Many places may lie between the same two.
fn nearest<'a>(
    landmarks: &'a [Landmark],
    places: &[Range<usize>],
) -> impl Iterator<Item = &'a Landmark> {
    let count_before = |offset: usize| landmarks.partition_point(|mark| mark.start < offset);
    let mut gaps: Vec<(usize, usize)> =
        places.iter().map(|place| (count_before(place.start), count_before(place.end))).collect();
    gaps.dedup();
    let around = |(start, end)| [landmarks[..start].last(), landmarks.get(end)];
    gaps.into_iter().flat_map(around).flatten()
}

impl<'a> Sides<'a> {
    fn landmarks(&self) -> Vec<Landmark> {
        let in_ours = line_counts(self.ours);
        let mut landmarks = vec![];
        let mut start = 0;
        for line in lines::each(self.base) {
            if self.is_landmark(line) {
                let count_in_ours = in_ours.get(line.trim_end()).copied().unwrap_or(0);
                landmarks.push(Landmark { start, count_in_ours });
            }
            start += line.len();
        }
        landmarks
    }

    fn is_landmark(&self, line: &str) -> bool {
        let words = line.trim_end();
        !words.is_empty() && self.counts_in_base.get(words) == Some(&1)
    }

    /// Where both sides have changed the same place, the merge has found that they agree.
    fn has_changed(&self, place: &Range<usize>) -> bool {
        let is_same = self
            .hunks
            .binary_search_by_key(&(place.start, place.end), |hunk| (hunk.old.start, hunk.old.end));
        is_same.is_ok() || !place.is_empty() && self.removing(place.start).is_some()
    }

    /// The hunk of ours that removes the byte at this offset of the base.
    fn removing(&self, offset: usize) -> Option<&'a Hunk> {
        let index = self.hunks.partition_point(|hunk| hunk.old.end <= offset);
        self.hunks.get(index).filter(|hunk| hunk.old.contains(&offset))
    }

    /// If a landmark has gone elsewhere, a place beside it may have gone with it. If another has
    /// come in its stead, what looks like the place may have come with that one.
    fn moving(&self, landmark: &Landmark) -> Option<&'a Hunk> {
        let hunk = self.removing(landmark.start)?;
        let has_gone_elsewhere = landmark.count_in_ours > 0;
        let mut added = lines::each(&self.ours[hunk.new.clone()]);
        (has_gone_elsewhere || added.any(|line| self.is_landmark(line))).then_some(hunk)
    }

    /// Whether the lines that a hunk removes or adds could as well be taken to lie across one of
    /// the places, since they repeat all from there to the hunk.
    fn could_lie_across(&self, index: usize, places: &[Range<usize>]) -> bool {
        let Hunk { old, new } = &self.hunks[index];
        let previous_end = self.hunks[..index].last().map_or(0, |hunk| hunk.old.end);
        let next_start = self.hunks.get(index + 1).map_or(self.base.len(), |hunk| hunk.old.start);
        let above = &self.base[previous_end..old.start];
        let below = &self.base[old.end..next_start];
        let place_above = places[..places.partition_point(|place| place.start < old.start)].last();
        let place_below = places.get(places.partition_point(|place| place.end <= old.end));
        let could_slide = |text: &str, block: &Range<usize>| {
            let reach_up = common_suffix(above, &text[..block.end]);
            let reach_down = common_prefix(below, &text[block.start..]);
            // An empty place has to be passed, and not only reached.
            let slides_up = place_above.is_some_and(|place| {
                let passed = old.start - reach_up..place.start + usize::from(!place.is_empty());
                self.has_line_as_shallow(passed, &text[block.clone()])
            });
            let slides_down = place_below.is_some_and(|place| {
                place.end + usize::from(place.is_empty()) <= old.end + reach_down
            });
            !block.is_empty() && (slides_up || slides_down)
        };
        could_slide(self.base, old) || could_slide(self.ours, new)
    }

    /// Whether a line starts within `starts` that is indented no more than the block's first.
    /// People add and remove blocks from their heading on, and not from the middle of a body.
    fn has_line_as_shallow(&self, starts: Range<usize>, block: &str) -> bool {
        let is_line_start = |at: &usize| *at == 0 || self.base.as_bytes()[at - 1] == b'\n';
        let most = indentation(block);
        starts.filter(is_line_start).any(|start| indentation(&self.base[start..]) <= most)
    }
}

fn line_counts(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for line in lines::each(text) {
        *counts.entry(line.trim_end()).or_default() += 1;
    }
    counts
}

/// The indentation of the first line that is not blank.
fn indentation(text: &str) -> usize {
    let blank = &text[..text.len() - text.trim_start().len()];
    blank.len() - blank.rfind('\n').map_or(0, |at| at + 1)
}
