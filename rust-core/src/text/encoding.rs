//! Names an encoding, writes text in it, and finds the bytes behind a place in decoded text.
//! Nothing is guessed.

use encoding_rs::{
    Decoder, DecoderResult, EncoderResult, Encoding, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE,
};

use crate::error::{Code, Result, quoted};

/// How a file without a BOM is read, and how a new one is written.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    pub encoding: &'static Encoding,
    /// Whether a new file starts with a BOM.
    pub wants_bom: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self { encoding: UTF_8, wants_bom: false }
    }
}

/// Takes a WHATWG label, or the spelling that VS Code's `files.encoding` has for one.
pub fn named(name: &str) -> Result<Charset> {
    let mut bare = name.to_ascii_lowercase();
    bare.retain(|character| character.is_ascii_alphanumeric());
    let label = standard_label(&bare);
    let encoding = Encoding::for_label(name.as_bytes()).or(Encoding::for_label(label.as_bytes()));
    let encoding = encoding.filter(|&encoding| encoding != REPLACEMENT).ok_or_else(|| {
        Code::Encoding.because(format!(
            "{} is not a supported encoding. Pass `encoding` as a label such as utf-8, utf-16le, \
             windows-1252 or shift_jis.",
            quoted(name)
        ))
    })?;
    Ok(Charset {
        encoding,
        wants_bom: is_utf16(encoding) || matches!(bare.as_str(), "utf8bom" | "utf8sig"),
    })
}

pub fn is_utf16(encoding: &'static Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

/// Appends `text` in the encoding, or refuses the first character that it cannot hold.
pub fn encode(encoding: &'static Encoding, text: &str, bytes: &mut Vec<u8>) -> Result<()> {
    if encoding == UTF_8 {
        bytes.extend_from_slice(text.as_bytes());
    } else if is_utf16(encoding) {
        // The Encoding Standard has no UTF-16 encoder.
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(text.encode_utf16().flat_map(unit));
    } else {
        let mut encoder = encoding.new_encoder();
        let start = bytes.len();
        let most_bytes = encoder.max_buffer_length_from_utf8_without_replacement(text.len());
        bytes.resize(start + most_bytes.unwrap_or(0), 0);
        let (result, _, written) =
            encoder.encode_from_utf8_without_replacement(text, &mut bytes[start..], true);
        bytes.truncate(start + written);
        if let EncoderResult::Unmappable(character) = result {
            return Err(Code::Encoding.because(format!(
                "The file's encoding, {}, cannot hold {character:?} (U+{:04X}). \
                 Use an escape or another character.",
                encoding.name(),
                u32::from(character)
            )));
        }
    }
    Ok(())
}

/// Walks forward through encoded bytes, keeping count of the UTF-8 that they decode to.
pub struct ByteCursor<'a> {
    body: &'a [u8],
    decoder: Decoder,
    read: usize,
    decoded: usize,
    scratch: Vec<u8>,
}

impl<'a> ByteCursor<'a> {
    const STRIDE: usize = 4096;
    /// The most bytes of UTF-8 that one byte decodes to.
    const MOST_GROWTH: usize = 3;
    /// The most bytes of an unfinished character that the decoder may be holding.
    const MOST_PENDING: usize = 4;

    pub fn new(encoding: &'static Encoding, body: &'a [u8]) -> Self {
        let decoder = encoding.new_decoder_without_bom_handling();
        let scratch = vec![0; (Self::MOST_GROWTH + 1) * Self::STRIDE];
        Self { body, decoder, read: 0, decoded: 0, scratch }
    }

    /// The byte at which the decoded text reaches `offset`. Offsets must not go back.
    pub fn advance_to(&mut self, offset: usize) -> usize {
        while self.decoded < offset && self.read < self.body.len() {
            // A stride is too short to overshoot. The last stretch goes byte by byte.
            let fewest_bytes = (offset - self.decoded) / Self::MOST_GROWTH;
            let stride = fewest_bytes.saturating_sub(Self::MOST_PENDING).clamp(1, Self::STRIDE);
            let end = self.body.len().min(self.read + stride);
            let input = &self.body[self.read..end];
            let is_last = end == self.body.len();
            let (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(input, &mut self.scratch, is_last);
            self.read += read;
            self.decoded += written;
            if let DecoderResult::Malformed(_, read_too_far) = result {
                self.decoded += char::REPLACEMENT_CHARACTER.len_utf8();
                if read_too_far > 0 || is_last {
                    self.read -= usize::from(read_too_far);
                    self.decoder = self.decoder.encoding().new_decoder_without_bom_handling();
                }
            }
        }
        self.read
    }
}

/// The WHATWG label for a name that is in lower case and has lost its punctuation.
fn standard_label(bare: &str) -> String {
    match bare {
        "utf8bom" | "utf8sig" => "utf-8".to_owned(),
        "shiftjis" | "cp932" => "shift_jis".to_owned(),
        "cp936" => "gbk".to_owned(),
        "cp949" => "euc-kr".to_owned(),
        "cp950" | "big5hkscs" => "big5".to_owned(),
        "macroman" => "macintosh".to_owned(),
        _ => with_hyphens(bare),
    }
}

/// Turns `windows1252` into `windows-1252`, and likewise for the other families.
fn with_hyphens(bare: &str) -> String {
    for family in ["utf", "windows", "iso8859", "euc", "koi8"] {
        if let Some(member) = bare.strip_prefix(family) {
            return format!("{family}-{member}").replace("iso8859", "iso-8859");
        }
    }
    bare.to_owned()
}
