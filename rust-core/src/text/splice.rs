//! Makes a file's new bytes from replacements in its view. Only what differs is encoded; the rest is copied.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use encoding_rs::UTF_8;

use super::decoded::Decoded;
use super::difference::{self, Hunk};
use super::encoding::{ByteCursor, Charset, encode};
use super::lines;
use crate::error::{Code, Error, Result, too_large};

/// Puts `text` where `range` of the view is.
pub struct Replacement<'a> {
    pub range: Range<usize>,
    pub text: Cow<'a, str>,
}

/// The file that is being made, by its name in results, and how large it may get.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub shown: &'a str,
    pub max_bytes: usize,
}

impl Decoded {
    /// A new file, with its text as it was sent.
    pub fn create(text: &str, charset: Charset, target: Target) -> Result<Self> {
        let mut bytes = vec![];
        if charset.wants_bom && !text.starts_with('\u{FEFF}') {
            encode(charset.encoding, "\u{FEFF}", &mut bytes)?;
        }
        encode(charset.encoding, text, &mut bytes)?;
        target.admit(bytes.len())?;
        let view = Self::new(Rc::new(bytes), charset.encoding);
        if charset.encoding != UTF_8 {
            view.confirm(text.strip_prefix('\u{FEFF}').unwrap_or(text))?;
        }
        Ok(view)
    }

    /// The replacements ascend and do not overlap.
    pub fn replace<'a>(&self, replacements: impl Iterator<Item = Replacement<'a>>, target: Target) -> Result<Self> {
        let mut splicer = Splicer::new(self, target);
        // Where text and bytes are the same, there is nothing for a finer difference to keep.
        let is_plain = splicer.cursor.is_none() && self.endings.is_empty();
        let mut last: Option<(&str, Cow<str>, Vec<Hunk>)> = None;
        for Replacement { range, text } in replacements {
            if is_plain {
                splicer.splice(range.clone(), &text, &range)?;
                continue;
            }
            let old = &self.text()[range.clone()];
            let (_, text, hunks) = match last.take().filter(|(was, became, _)| *was == old && *became == text) {
                Some(same) => last.insert(same),
                None => last.insert((old, text.clone(), difference::by_word(old, &text))),
            };
            for hunk in hunks {
                let place = range.start + hunk.old.start..range.start + hunk.old.end;
                splicer.splice(place, &text[hunk.new.clone()], &range)?;
            }
        }
        splicer.finish()
    }

    pub fn returns(&self) -> Vec<usize> {
        let length = |at: usize| self.endings.source_or_start(at + 1) - self.endings.source_or_start(at);
        memchr::memchr_iter(b'\n', self.text().as_bytes()).map(|at| length(at) - 1).collect()
    }

    /// Only UTF-8 can do with or without a BOM.
    pub fn restyled(self, returns: &[usize], has_bom: bool, target: Target) -> Result<Self> {
        let has_bom = if self.encoding == UTF_8 { has_bom } else { self.bom_length > 0 };
        let lines = memchr::memchr_iter(b'\n', self.text().as_bytes()).zip(self.returns()).zip(returns);
        let changed: Vec<(usize, usize)> =
            lines.filter(|((_, was), wanted)| was != *wanted).map(|((at, _), wanted)| (at, *wanted)).collect();
        if changed.is_empty() && has_bom == (self.bom_length > 0) {
            return Ok(self);
        }
        let mut splicer = Splicer::new(&self, target);
        splicer.copied_bytes = self.bom_length;
        encode(self.encoding, if has_bom { "\u{FEFF}" } else { "" }, &mut splicer.bytes)?;
        for (at, count) in changed {
            splicer.put(at..at + 1, "\n", &("\r".repeat(count) + "\n"))?;
        }
        splicer.finish()
    }

    /// Refuses bytes that would not read back as the text that was meant.
    fn confirm(&self, meant: &str) -> Result<()> {
        let without_cr = |character: &char| *character != '\r';
        if self.text() == meant || self.text().chars().filter(without_cr).eq(meant.chars().filter(without_cr)) {
            return Ok(());
        }
        Err(Code::Encoding.because(format!(
            "In {} the new text would not read back as it was sent. Use other characters, or pass the file's real `encoding`.",
            self.encoding.name()
        )))
    }
}

impl Target<'_> {
    fn admit(&self, size: usize) -> Result<()> {
        if size > self.max_bytes { Err(too_large(self.shown, size as u64, self.max_bytes)) } else { Ok(()) }
    }
}

struct Splicer<'a> {
    view: &'a Decoded,
    target: Target<'a>,
    /// Absent where decoded offsets are byte offsets.
    cursor: Option<ByteCursor<'a>>,
    bytes: Vec<u8>,
    copied_bytes: usize,
    /// The text that the new bytes should decode to. It is only kept where there is a cursor.
    meant: String,
    copied_text: usize,
    /// The first newline at or after the last splice, once it has been looked for.
    next_newline: Option<usize>,
    last_newline: Option<usize>,
}

impl<'a> Splicer<'a> {
    fn new(view: &'a Decoded, target: Target<'a>) -> Self {
        let is_direct = view.encoding == UTF_8 && view.is_clean;
        Self {
            view,
            target,
            cursor: (!is_direct).then(|| ByteCursor::new(view.encoding, &view.bytes[view.bom_length..])),
            bytes: Vec::with_capacity(view.bytes.len() + 4096),
            copied_bytes: 0,
            meant: String::new(),
            copied_text: 0,
            next_newline: None,
            last_newline: view.text().rfind('\n'),
        }
    }

    /// `matched` is the whole match that `range` is a part of.
    fn splice(&mut self, range: Range<usize>, text: &str, matched: &Range<usize>) -> Result<()> {
        if !self.view.is_clean && !text.is_ascii() {
            return Err(not_ascii(self.view));
        }
        let ending = if text.contains('\n') { self.ending_for(range.start, matched) } else { None };
        let ended = ending.map_or(Cow::from(text), |ending| text.replace('\n', &ending).into());
        self.put(range, text, &ended)
    }

    /// `ended` is `text` with the line endings that it is written with.
    fn put(&mut self, range: Range<usize>, text: &str, ended: &str) -> Result<()> {
        let (start, end) = (self.byte_at(range.start), self.byte_at(range.end));
        self.bytes.extend_from_slice(&self.view.bytes[self.copied_bytes..start]);
        self.copied_bytes = end;
        encode(self.view.encoding, ended, &mut self.bytes)?;
        if self.cursor.is_some() {
            self.meant.extend([&self.view.text()[self.copied_text..range.start], text]);
            self.copied_text = range.end;
        }
        self.target.admit(self.bytes.len())
    }

    fn byte_at(&mut self, offset: usize) -> usize {
        let decoded = self.view.endings.source_or_start(offset);
        self.view.bom_length + self.cursor.as_mut().map_or(decoded, |cursor| cursor.advance_to(decoded))
    }

    /// The ending of the nearest line of the match, else of the line that it is on, else of the one before.
    /// `None` stands for a plain LF.
    fn ending_for(&mut self, start: usize, matched: &Range<usize>) -> Option<String> {
        let (text, endings) = (self.view.text(), &self.view.endings);
        if endings.is_empty() {
            return None;
        }
        let next = self.next_newline.filter(|&at| at >= start).unwrap_or_else(|| lines::end_after(text, start));
        self.next_newline = Some(next);
        let earlier = || Some(matched.start + text[matched.start..start].rfind('\n')?);
        let later = (next < text.len()).then_some(next);
        let newline = if next < matched.end { next } else { earlier().or(later).or(self.last_newline)? };
        let returns = endings.source_or_start(newline + 1) - endings.source_or_start(newline) - 1;
        (returns > 0).then(|| "\r".repeat(returns) + "\n")
    }

    fn finish(mut self) -> Result<Decoded> {
        self.bytes.extend_from_slice(&self.view.bytes[self.copied_bytes..]);
        self.target.admit(self.bytes.len())?;
        let changed = Decoded::new(Rc::new(self.bytes), self.view.encoding);
        if self.cursor.is_some() {
            changed.confirm(&(self.meant + &self.view.text()[self.copied_text..]))?;
        }
        Ok(changed)
    }
}

fn not_ascii(view: &Decoded) -> Error {
    Code::Encoding.because(format!(
        "The file is not valid {}, so new text in it must be ASCII. Use edit or write with its real `encoding`, such as windows-1252.",
        view.encoding.name()
    ))
}
