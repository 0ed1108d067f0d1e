//! The one view of a file: decoded, `\n`-ended and masked. Every tool reads it, and no tool reaches
//! what is under it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};

use super::decoded::Decoded;
use super::encoding::Charset;
use super::mask::{self, Secret};
use super::output::boundary_before;
use super::placeholder::{self, Mask, Masked, Masking};
use super::splice::{Replacement, Target};
use super::{difference, lines};
use crate::error::{Code, Error, Result, quoted};

/// A word that has this many bytes in a row in common with a credential gives part of it away.
const TELLING_BYTES: usize = 6;

pub struct View {
    plain: Decoded,
    masking: Masking,
    /// Made when it is first needed. After a change it hides what the file hid before, and not what
    /// the caller sent.
    masked: OnceCell<Masked>,
}

/// A change to the text under a view's masks.
struct Unmasked<'a> {
    replacements: Vec<Replacement<'a>>,
    /// The masks that the new text keeps, at their places in it.
    carried: Vec<Mask>,
}

impl View {
    /// A BOM outranks `encoding`. An encoding in which a credential would pass for other text is
    /// refused.
    pub fn new(bytes: Rc<Vec<u8>>, encoding: &'static Encoding, masking: Masking) -> Result<Self> {
        let view = Self { plain: Decoded::new(bytes, encoding), masking, masked: OnceCell::new() };
        let is_masked = |value: &Vec<u8>| {
            view.masked().masks.iter().any(|mask| overlap(view.value(mask), value))
        };
        if view.values_read_as_ascii().iter().all(is_masked) {
            return Ok(view);
        }
        Err(Code::Encoding.because(format!(
            "The file is not {}: read that way, a credential in it could not be masked. \
             Pass its real `encoding`, or none.",
            view.encoding_name()
        )))
    }

    /// A new file, with its text as it was sent.
    pub fn create(text: &str, charset: Charset, target: Target, masking: Masking) -> Result<Self> {
        if let Some(range) = placeholder::find(text).next() {
            return Err(foreign(&text[range]));
        }
        Ok(Self {
            plain: Decoded::create(text, charset, target)?,
            masking,
            masked: Masked::default().into(),
        })
    }

    pub fn text(&self) -> &str {
        self.masked().text.as_deref().unwrap_or(self.plain.text())
    }

    pub fn line_count(&self) -> usize {
        lines::count(self.plain.text())
    }

    /// A changed file as the next `read` will show it. `before` is the text that it was made from.
    pub fn as_read(&self, before: Option<&View>) -> Cow<'_, str> {
        let plain = self.plain.text();
        let old = before.map_or("", View::text);
        let had_none = before.is_none_or(|before| before.masked().masks.is_empty());
        let changed = lines::changed_part(old, plain);
        let may_be_notebook = plain.starts_with('{');
        if had_none
            && !may_be_notebook
            && !mask::is_any_near(plain.as_bytes(), changed, &self.masking.known)
        {
            return plain.into();
        }
        Masked::new(plain, self.masking.masks(plain)).text.map_or(plain.into(), Cow::from)
    }

    /// Whether a range of the text lies in a placeholder's own words.
    pub fn is_in_placeholder(&self, range: &Range<usize>) -> bool {
        self.masked().map.source(range.start).is_err_and(|swap| range.end < swap.derived.end)
    }

    /// The place in the text of the byte at `offset`. It stays in that byte's line, and outside any
    /// placeholder.
    pub fn place_of_byte(&self, offset: usize) -> usize {
        let before = Decoded::new(self.plain.bytes[..offset].to_vec().into(), self.plain.encoding);
        let line_start = lines::start_before(before.text(), before.text().len());
        let line_end = lines::end_after(self.plain.text(), line_start);
        let at = boundary_before(self.plain.text(), before.text().len().min(line_end));
        self.masked().map.reversed().source_or_start(at)
    }

    /// The place in the text of what an editor has at this line and UTF-16 column, both from 0.
    /// `None` if that is in a credential, or not in the text.
    pub fn places(&self) -> impl Fn(usize, usize) -> Option<usize> {
        let plain = self.plain.text();
        let later_starts = memchr::memchr_iter(b'\n', plain.as_bytes()).map(|at| at + 1);
        let starts: Vec<usize> = std::iter::once(0).chain(later_starts).collect();
        let to_masked = self.masked().map.reversed();
        move |line, column| {
            let start = *starts.get(line)?;
            let own = &plain[start..lines::end_after(plain, start)];
            to_masked.source(start + lines::after_units(own, column)?).ok()
        }
    }

    /// The line and UTF-16 column, both from 0, at which an editor has a place of the text.
    pub fn editor_position(&self, place: usize) -> (usize, usize) {
        let plain = self.plain.text();
        let at = self.masked().map.source_or_start(place);
        let line = lines::newlines(&plain[..at]);
        let column = plain[lines::start_before(plain, at)..at].encode_utf16().count();
        (line, column)
    }

    /// The masked values that are too random to guess, and so are masked wherever they stand.
    /// Never to be shown.
    pub fn telling_values(&self) -> impl Iterator<Item = &[u8]> {
        self.values().map(str::as_bytes).filter(|value| mask::counts(value))
    }

    /// The file's bytes, for the store and for hashes. They are never to be shown.
    pub fn bytes(&self) -> &Rc<Vec<u8>> {
        &self.plain.bytes
    }

    pub fn encoding_name(&self) -> &'static str {
        self.plain.encoding.name()
    }

    pub fn decoding_warning(&self) -> Option<String> {
        self.plain.decoding_warning()
    }

    /// The replacements ascend and do not overlap. Each of the file's placeholders in new text
    /// brings back its value, and every value that is left has to be masked in the result just as
    /// it was.
    pub fn replace<'a>(
        &self,
        replacements: impl Iterator<Item = Replacement<'a>>,
        target: Target,
    ) -> Result<Self> {
        let Unmasked { replacements, carried } = self.unmask(replacements, target)?;
        let changed = self.with_plain(self.plain.replace(replacements.into_iter(), target)?);
        if !carried.is_empty() && !changed.still_masks(&carried, self) {
            return Err(placeholder::refusal(
                "After this change a credential in the file would no longer be masked. \
                 Keep the text that marks it as one, such as its name or the URL around it, or remove \
                 the placeholder too",
            ));
        }
        changed.masked.get_or_init(|| Masked::new(changed.plain.text(), carried));
        Ok(changed)
    }

    pub fn has_masks(&self) -> bool {
        !self.masked().masks.is_empty()
    }

    pub fn has_bom(&self) -> bool {
        self.plain.bom_length > 0
    }

    /// For each line, how many CRs the file has before its LF.
    pub fn returns(&self) -> Vec<usize> {
        self.plain.returns()
    }

    /// The same text, with so many CRs at the end of each line, and with or without a BOM.
    pub fn restyled(self, returns: &[usize], has_bom: bool, target: Target) -> Result<Self> {
        Ok(Self { plain: self.plain.restyled(returns, has_bom, target)?, ..self })
    }

    /// This text, with what turns `base` into `other` merged in. The inner error is the number of a
    /// line that both have changed.
    pub fn merged(&self, base: &View, other: &View, target: Target) -> Result<Result<Self, usize>> {
        let ours = self.plain.text();
        let text = match difference::merge(base.plain.text(), ours, other.plain.text()) {
            Ok(text) => text,
            Err(at) => return Ok(Err(lines::number_at(ours, at))),
        };
        self.with_unmasked(&text, target).map(Ok)
    }

    /// The same file with another text under its masks. Only the bytes that differ are new.
    pub fn with_unmasked(&self, text: &str, target: Target) -> Result<Self> {
        let whole = Replacement { range: 0..self.plain.text().len(), text: text.into() };
        Ok(self.with_plain(self.plain.replace(std::iter::once(whole), target)?))
    }

    /// Whether this, made by taking the edit from `old` to `new` out of `now`, shows a value that
    /// one of those masked. Text that the edit had taken away may equal a value, and a refusal for
    /// that would tell a right guess.
    pub fn uncovers(&self, now: &View, old: &View, new: &View) -> bool {
        let is_uncovered = |value: &str| {
            let count = |view: &View| view.text().matches(value).count();
            count(self) > count(now) + count(old).saturating_sub(count(new))
        };
        now.values().chain(old.values()).any(is_uncovered)
    }

    /// Words about the file, without any that shares a stretch with a masked value.
    pub fn without_values(&self, words: &str) -> String {
        let values: Vec<&[u8]> = self.values().map(str::as_bytes).collect();
        let shares = |word: &str, value: &[u8]| {
            word.as_bytes()
                .windows(value.len().min(TELLING_BYTES))
                .any(|part| memchr::memmem::find(value, part).is_some())
        };
        let is_telling = |word: &str| values.iter().any(|value| shares(word, value));
        let kept: Vec<&str> = words
            .split(' ')
            .map(|word| if is_telling(word) { "[redacted]" } else { word })
            .collect();
        kept.join(" ")
    }

    /// A view of other text for the same file, not yet masked.
    fn with_plain(&self, plain: Decoded) -> Self {
        Self { plain, masking: self.masking.clone(), masked: OnceCell::new() }
    }

    fn masked(&self) -> &Masked {
        self.masked
            .get_or_init(|| Masked::new(self.plain.text(), self.masking.masks(self.plain.text())))
    }

    fn values(&self) -> impl Iterator<Item = &str> {
        self.masked().masks.iter().map(|mask| self.value(mask))
    }

    fn value(&self, mask: &Mask) -> &str {
        &self.plain.text()[mask.secret.range.clone()]
    }

    /// Turns replacements in the view into replacements in the text under its masks.
    fn unmask<'a>(
        &self,
        replacements: impl Iterator<Item = Replacement<'a>>,
        target: Target,
    ) -> Result<Unmasked<'a>> {
        let Masked { masks, map, .. } = self.masked();
        let known: HashMap<&str, &Mask> =
            masks.iter().map(|mask| (mask.placeholder.as_str(), mask)).collect();
        let mut unmasked = vec![];
        let mut carried = vec![];
        let mut masks_ahead = masks.iter().peekable();
        // How far the old and the new text have been gone through.
        let mut old_end = 0;
        let mut new_end = 0;
        for Replacement { range, text } in replacements {
            let (Ok(start), Ok(end)) = (map.source(range.start), map.source(range.end)) else {
                return Err(placeholder::split());
            };
            while let Some(mask) = masks_ahead.next_if(|mask| mask.secret.range.start < end) {
                if mask.secret.range.end <= start {
                    carried.push(moved(mask, mask.secret.range.start - old_end + new_end));
                }
            }
            new_end += start - old_end;
            let text = self.restored(text, &known, new_end, &mut carried)?;
            old_end = end;
            new_end += text.len();
            target.admit_text(new_end)?;
            unmasked.push(Replacement { range: start..end, text });
        }
        for mask in masks_ahead {
            carried.push(moved(mask, mask.secret.range.start - old_end + new_end));
        }
        Ok(Unmasked { replacements: unmasked, carried })
    }

    /// New text with values in place of placeholders. It will stand at `offset`.
    fn restored<'a>(
        &self,
        text: Cow<'a, str>,
        known: &HashMap<&str, &Mask>,
        offset: usize,
        carried: &mut Vec<Mask>,
    ) -> Result<Cow<'a, str>> {
        let mut restored = String::new();
        let mut copied = 0;
        for range in placeholder::find(&text) {
            match known.get(&text[range.clone()]) {
                Some(mask) => {
                    restored.push_str(&text[copied..range.start]);
                    carried.push(moved(mask, offset + restored.len()));
                    restored.push_str(self.value(mask));
                    copied = range.end;
                }
                // The file itself spells one out.
                None if self.plain.text().contains(&text[range.clone()]) => {}
                None => return Err(foreign(&text[range])),
            }
        }
        Ok(if copied == 0 { text } else { (restored + &text[copied..]).into() })
    }

    /// Whether each carried credential is still found. It goes by place and never by value, so that
    /// a refusal says nothing about a guess.
    fn still_masks(&self, carried: &[Mask], before: &View) -> bool {
        let found = self.masking.secrets(self.plain.text());
        let is_found = |Mask { secret, .. }: &Mask| {
            found
                .binary_search_by_key(&secret.range.start, |other| other.range.start)
                .is_ok_and(|at| found[at].range == secret.range)
        };
        let ascii_before = before.values_read_as_ascii();
        let ascii_now = self.values_read_as_ascii();
        let is_among = |values: &[Vec<u8>], mask: &Mask| {
            values.iter().any(|value| overlap(self.value(mask), value))
        };
        let is_lost = |mask: &Mask| !is_among(&ascii_now, mask) && is_among(&ascii_before, mask);
        carried.iter().all(|mask| is_found(mask) && !is_lost(mask))
    }

    /// The credentials that the bytes hold as ASCII or as UTF-16, where the view's own reading
    /// could miss them.
    fn values_read_as_ascii(&self) -> Vec<Vec<u8>> {
        let Decoded { bytes, encoding, bom_length, .. } = &self.plain;
        let keeps_ascii = *encoding == UTF_8 || encoding.is_single_byte();
        if *bom_length > 0 || keeps_ascii && memchr::memchr(0, bytes).is_none() {
            return vec![];
        }
        mask::find_in_any_width(bytes, &self.masking.known)
    }
}

/// Whether two readings found the same credential. Its neighbours, and any bytes past ASCII, may
/// read differently.
fn overlap(value: &str, other: &[u8]) -> bool {
    let mut parts = value.split(|character: char| !character.is_ascii());
    parts.all(|part| memchr::memmem::find(other, part.as_bytes()).is_some())
}

fn moved(Mask { secret, placeholder }: &Mask, start: usize) -> Mask {
    Mask {
        secret: Secret { range: start..start + secret.range.len(), kind: secret.kind },
        placeholder: placeholder.clone(),
    }
}

fn foreign(sent: &str) -> Error {
    placeholder::refusal(&format!(
        "{} is not one of this file's placeholders. \
         A placeholder only works, whole, in the file that it came from: read the file again, or \
         ask the user to put the value in",
        quoted(sent)
    ))
}
