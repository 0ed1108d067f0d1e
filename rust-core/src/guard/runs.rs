//! Remembers text well enough to know a run of it again, in bounded memory. Letter case, spacing and punctuation are
//! left out, so changing them hides nothing.

use std::collections::VecDeque;

/// A piece of this many letters is noted at every `STRIDE`th letter, and looked for at every one.
const PIECE: usize = 12;
const STRIDE: usize = 3;
/// Text waits unsorted up to this size, which keeps the cost of a read to one copy in most sessions.
const WAITING_BYTES: usize = 2 << 20;
const FILTER_WORDS: usize = 1 << 20;
/// A filter this full is set aside, and the one before it is dropped.
const FILTER_PIECES: usize = 4 * FILTER_WORDS;

#[derive(Default)]
pub struct Runs {
    /// Each with the tags that it is noted under.
    waiting: VecDeque<(Vec<u64>, String)>,
    waiting_bytes: usize,
    /// Bloom filters, the newer first.
    filters: [Vec<u64>; 2],
    pieces: usize,
}

/// How much of some text is known.
pub struct Overlap {
    /// The longest unbroken run, in letters.
    pub run: usize,
    /// The most known letters in any stretch of 80.
    pub density: usize,
    /// Where the longest run starts, in letters.
    pub start: usize,
}

impl Runs {
    pub fn note(&mut self, tags: &[u64], text: &str) {
        self.waiting_bytes += text.len() + 64;
        self.waiting.push_back((tags.to_vec(), text.to_owned()));
        self.settle(WAITING_BYTES + WAITING_BYTES / 4);
    }

    pub fn tidy(&mut self) {
        self.settle(WAITING_BYTES);
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.filters[0].is_empty()
    }

    /// `counts` is given a way to ask whether a piece was noted under a tag.
    pub fn overlap(&mut self, text: &[u8], counts: impl Fn(&dyn Fn(u64) -> bool) -> bool) -> Overlap {
        self.settle(0);
        let letters = letters(text);
        let mut is_known = vec![false; letters.len()];
        for (at, piece) in letters.windows(PIECE).enumerate() {
            let is_noted = |tag| {
                let (word, bits) = slot(piece, tag);
                self.filters.iter().any(|filter| filter.get(word).is_some_and(|word| word & bits == bits))
            };
            if counts(&is_noted) {
                is_known[at..at + PIECE].fill(true);
            }
        }
        let (mut overlap, mut run, mut density) = (Overlap { run: 0, density: 0, start: 0 }, 0, 0);
        for (at, known) in is_known.iter().enumerate() {
            run = if *known { run + 1 } else { 0 };
            density = density + usize::from(*known) - usize::from(at >= 80 && is_known[at - 80]);
            overlap.density = overlap.density.max(density);
            if run > overlap.run {
                (overlap.run, overlap.start) = (run, at + 1 - run);
            }
        }
        overlap
    }

    fn settle(&mut self, bytes_left: usize) {
        while self.waiting_bytes > bytes_left {
            let Some((tags, text)) = self.waiting.pop_front() else { return };
            self.waiting_bytes -= text.len() + 64;
            if self.filters[0].is_empty() || self.pieces > FILTER_PIECES {
                self.filters.swap(0, 1);
                (self.filters[0], self.pieces) = (vec![0; FILTER_WORDS], 0);
            }
            let (letters, filter) = (letters(text.as_bytes()), &mut self.filters[0]);
            for tag in tags {
                for (word, bits) in letters.windows(PIECE).step_by(STRIDE).map(|piece| slot(piece, tag)) {
                    // Text that is read again fills nothing.
                    self.pieces += usize::from(filter[word] & bits != bits);
                    filter[word] |= bits;
                }
            }
        }
    }
}

pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

pub fn letters(text: &[u8]) -> Vec<u8> {
    const LOWER: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] =
                if byte >= 128 || (byte as u8).is_ascii_alphanumeric() { (byte as u8).to_ascii_lowercase() } else { 0 };
            byte += 1;
        }
        table
    };
    let (mut letters, mut length) = (vec![0; text.len()], 0);
    for byte in text.iter().map(|byte| LOWER[usize::from(*byte)]) {
        letters[length] = byte;
        length += usize::from(byte != 0);
    }
    letters.truncate(length);
    letters
}

pub fn tag(name: &str) -> u64 {
    u64::from_le_bytes(*blake3::hash(name.as_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 8]))
}

/// A word of a filter, and four bits in it.
fn slot(piece: &[u8], tag: u64) -> (usize, u64) {
    let [head, tail] =
        [piece.first_chunk(), piece.last_chunk()].map(|bytes| u64::from_le_bytes(*bytes.unwrap_or(&[0; 8])));
    let mixed = (head ^ tag).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) ^ tail;
    let hash = (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    ((hash >> 44) as usize, [20, 26, 32, 38].iter().fold(0, |bits, shift| bits | 1 << (hash >> shift & 63)))
}
