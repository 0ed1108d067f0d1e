//! A file's text before masking: decoded, without its BOM, `\n`-ended, and with the way back to its
//! bytes.

use std::borrow::Cow;
use std::rc::Rc;

use encoding_rs::Encoding;
use memchr::memmem;

use super::offsets::OffsetMap;

pub(super) struct Decoded {
    pub(super) bytes: Rc<Vec<u8>>,
    pub(super) encoding: &'static Encoding,
    pub(super) bom_length: usize,
    /// Whether every byte decoded.
    pub(super) is_clean: bool,
    /// From `text` to the decoded text with its own line endings.
    pub(super) endings: OffsetMap,
    /// Absent where the bytes after the BOM are the text, which saves copying a large file.
    text: Option<String>,
}

impl Decoded {
    /// A BOM outranks `encoding`.
    pub fn new(bytes: Rc<Vec<u8>>, encoding: &'static Encoding) -> Self {
        let (encoding, bom_length) = Encoding::for_bom(&bytes).unwrap_or((encoding, 0));
        let (decoded, had_errors) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
        let (text, endings) = fold_endings(decoded);
        let text = if let Cow::Owned(text) = text { Some(text) } else { None };
        Self { bytes, encoding, bom_length, is_clean: !had_errors, endings, text }
    }

    pub fn text(&self) -> &str {
        // SAFETY: `text` is only absent if the decoder lent these very bytes as a `str`, and they
        // never change.
        self.text
            .as_deref()
            .unwrap_or_else(|| unsafe { str::from_utf8_unchecked(&self.bytes[self.bom_length..]) })
    }

    /// Says so if the view holds U+FFFD in place of bytes.
    pub fn decoding_warning(&self) -> Option<String> {
        if self.is_clean {
            return None;
        }
        Some(format!(
            "Some bytes are not valid {} and show as U+FFFD; changes leave them alone. \
             If the file is in another encoding, pass the `encoding` argument, such as \
             windows-1252.",
            self.encoding.name()
        ))
    }
}

/// A file's text without its masks, for the user's own eyes.
pub fn unmasked(bytes: &[u8], encoding: &'static Encoding) -> String {
    with_plain_endings(&encoding.decode(bytes).0).into_owned()
}

/// An argument as the view would have it.
pub fn with_plain_endings(text: &str) -> Cow<'_, str> {
    fold_endings(text.into()).0
}

/// A line ending is an LF with all the CRs before it, so the view never holds a CRLF that an
/// argument cannot spell.
fn fold_endings(decoded: Cow<'_, str>) -> (Cow<'_, str>, OffsetMap) {
    let mut text = String::new();
    let mut endings = OffsetMap::default();
    let mut copied = 0;
    for at in memmem::find_iter(decoded.as_bytes(), b"\r\n") {
        text.reserve(decoded.len() - text.len());
        let line = decoded[copied..at].trim_end_matches('\r');
        text.push_str(line);
        endings.push(copied + line.len()..at + 2, text.len()..text.len() + 1);
        text.push('\n');
        copied = at + 2;
    }
    if copied == 0 {
        return (decoded, endings);
    }
    text.push_str(&decoded[copied..]);
    (text.into(), endings)
}
