//! A command's output as it comes: decoded, without terminal control codes, and masked. Text is held
//! back for as long as what follows could make it part of a credential.

use std::collections::BTreeSet;
use std::rc::Rc;

use anstream::adapter::StripBytes;
use encoding_rs::{Decoder, UTF_8};

use super::lines;
use super::mask::{self, Known, Values, encoded};
use super::placeholder::{Mask, Masked, Masking};

/// So much of the text before is looked at again, since a key's first line says what the rest is.
const CONTEXT_BYTES: usize = 16 << 10;
/// Past this, all but the last `CONTEXT_BYTES` is let out, even in the middle of a line.
const MOST_HELD_BYTES: usize = 128 << 10;
const MOST_LEARNED: usize = 1024;

pub struct OutputStream {
    plain: PlainText,
    masker: Masker,
    /// The context, and from `released` on what is held back.
    text: String,
    released: usize,
}

/// Masks one text after another. What it has masked by name in one, it knows by value in the rest.
pub struct Masker {
    masking: Masking,
    /// How many sets of values it started with.
    given: usize,
    learned: BTreeSet<Vec<u8>>,
}

/// Turns what was written for a terminal into lines of text.
struct PlainText {
    decoder: Decoder,
    /// Unlike `StripStr`, this keeps its place in a code from one chunk to the next.
    codes: StripBytes,
    is_after_return: bool,
}

impl OutputStream {
    pub fn new(masking: Masking) -> Self {
        let plain = PlainText {
            decoder: UTF_8.new_decoder_with_bom_removal(),
            codes: StripBytes::new(),
            is_after_return: false,
        };
        Self { plain, masker: Masker::new(masking), text: String::new(), released: 0 }
    }

    /// Gives the masked text that can be shown now.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        self.plain.append(bytes, false, &mut self.text);
        let end = self.settled_end();
        if end > self.released { self.release(end) } else { String::new() }
    }

    /// Gives the rest, and the masker with all that it has learned.
    pub fn finish(mut self) -> (String, Masker) {
        self.plain.append(&[], true, &mut self.text);
        (self.release(self.text.len()), self.masker)
    }

    /// Up to here, no text that is still to come changes what is masked.
    fn settled_end(&self) -> usize {
        let held = &self.text[self.released..];
        if held.len() > MOST_HELD_BYTES {
            return boundary_before(&self.text, self.text.len() - CONTEXT_BYTES);
        }
        // A block of base64 or a key ends with a short line, and only the next tells that it did.
        let mut settled = 0;
        let mut passed = 0;
        let mut follows_wide_line = false;
        for line in held.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
            let is_wide = encoded::may_go_on(line.as_bytes());
            passed += line.len() + 1;
            if !is_wide && !follows_wide_line {
                settled = passed;
            }
            follows_wide_line = is_wide;
        }
        self.released + settled
    }

    /// A mask that `end` falls in is let out whole.
    fn release(&mut self, end: usize) -> String {
        let mut shown = String::new();
        let mut copied = self.released;
        for Mask { secret, placeholder } in self.masker.masks(&self.text) {
            if secret.range.start < end && secret.range.end > copied {
                shown += &self.text[copied..secret.range.start.max(copied)];
                shown += &placeholder;
                copied = secret.range.end;
            }
        }
        let end = end.max(copied);
        shown += &self.text[copied..end];

        let dropped = boundary_before(&self.text, end.saturating_sub(CONTEXT_BYTES));
        let line_start = lines::start_before(&self.text, dropped);
        let dropped = if dropped - line_start < CONTEXT_BYTES { line_start } else { dropped };
        self.text.drain(..dropped);
        self.released = end - dropped;
        shown
    }
}

impl Masker {
    pub fn new(masking: Masking) -> Self {
        Self { given: masking.known.0.len(), masking, learned: BTreeSet::new() }
    }

    pub fn has_learned(&self) -> bool {
        !self.learned.is_empty()
    }

    pub fn learn_from(&mut self, bytes: &[u8]) {
        let secrets = mask::find(bytes, &Known::default());
        self.learn(secrets.into_iter().map(|secret| &bytes[secret.range]));
    }

    pub fn mask(&mut self, text: String) -> String {
        Masked::new(&text, self.masks(&text)).text.unwrap_or(text)
    }

    fn masks(&mut self, text: &str) -> Vec<Mask> {
        let secrets = mask::find_also_encoded(text.as_bytes(), &self.masking.known);
        let values = secrets.iter().map(|secret| &text.as_bytes()[secret.range.clone()]);
        self.learn(values);
        self.masking.masks_of(text, secrets)
    }

    fn learn<'a>(&mut self, values: impl Iterator<Item = &'a [u8]>) {
        let count_before = self.learned.len();
        for value in values.filter(|value| value.len() < CONTEXT_BYTES && mask::counts(value)) {
            if self.learned.len() < MOST_LEARNED {
                self.learned.insert(value.to_vec());
            }
        }
        if self.learned.len() > count_before {
            let sets = &mut self.masking.known.0;
            sets.truncate(self.given);
            sets.extend(Values::among(self.learned.iter().map(Vec::as_slice)).map(Rc::new));
        }
    }
}

impl PlainText {
    fn append(&mut self, bytes: &[u8], is_last: bool, text: &mut String) {
        let room = self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut decoded = String::with_capacity(room);
        _ = self.decoder.decode_to_string(bytes, &mut decoded, is_last);
        for piece in decoded.split_inclusive(['\n', '\r']) {
            self.append_piece(piece, text);
        }
    }

    /// A carriage return ends a line too. No control code outlasts its line, so a stray one cannot
    /// swallow the rest of the output.
    fn append_piece(&mut self, piece: &str, text: &mut String) {
        let line = piece.trim_end_matches(['\n', '\r']);
        let length_before = text.len();
        for printable in self.codes.strip_next(line.as_bytes()).map(String::from_utf8_lossy) {
            text.extend(printable.split(|letter: char| letter.is_control() && letter != '\t'));
        }
        self.is_after_return &= text.len() == length_before;
        if line.len() == piece.len() {
            return;
        }
        let is_return = piece.ends_with('\r');
        let is_at_line_start = text.is_empty() || text.ends_with('\n');
        if !(self.is_after_return || is_return && is_at_line_start) {
            text.push('\n');
            self.is_after_return = is_return;
        }
        self.is_after_return &= is_return;
        self.codes = StripBytes::new();
    }
}

pub fn boundary_before(text: &str, at: usize) -> usize {
    (0..=at).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)
}
