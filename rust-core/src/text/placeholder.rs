//! What stands for a credential in a view: `⟦secret:KIND:ID⟧`.

use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::mask::{self, Known, Secret};
use super::notebook;
use super::offsets::OffsetMap;
use crate::error::{Code, Error};

const OPENING: &str = "⟦secret:";
const ID_DIGITS: usize = 10;

/// The key that placeholders' ids are made with. Without it they say nothing about their values.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct MaskKey(pub [u8; 32]);

/// What decides how one file is masked, beside its own text.
#[derive(Clone)]
pub struct Masking {
    pub key: MaskKey,
    pub known: Known,
}

/// A credential, and what is shown in its place.
#[derive(Clone)]
pub struct Mask {
    pub secret: Secret,
    pub placeholder: String,
}

/// A text with its credentials replaced.
#[derive(Default)]
pub struct Masked {
    pub masks: Vec<Mask>,
    /// Absent where there is nothing to mask.
    pub text: Option<String>,
    pub map: OffsetMap,
}

impl MaskKey {
    /// A placeholder belongs to one file.
    pub fn for_file(self, path: &str) -> Self {
        Self(*blake3::keyed_hash(&self.0, path.as_bytes()).as_bytes())
    }
}

impl Masking {
    /// The masks for the whole text of a file, in order.
    pub fn masks(&self, text: &str) -> Vec<Mask> {
        self.masks_of(text, self.secrets(text))
    }

    /// The credentials in the whole text of a file, in order.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        notebook::secrets::add(text, &self.known, mask::find(text.as_bytes(), &self.known))
    }

    /// An id follows its value, so it outlasts edits. But a password that could be guessed would
    /// then be found by writing candidates beside it and comparing ids. Its id comes from its place
    /// among all such passwords in the file.
    pub fn masks_of(&self, text: &str, secrets: Vec<Secret>) -> Vec<Mask> {
        let text = text.as_bytes();
        let mut guessable = blake3::Hasher::new_keyed(&self.key.0);
        for secret in secrets.iter().filter(|secret| secret.is_guessable(text)) {
            guessable.update(&text[secret.range.clone()]).update(b"\n");
        }
        let mask = |secret: Secret| {
            let id = if secret.is_guessable(text) {
                guessable.update(b"next\n").finalize()
            } else {
                blake3::keyed_hash(&self.key.0, &text[secret.range.clone()])
            };
            Mask {
                placeholder: format!("{OPENING}{}:{}⟧", secret.kind, &id.to_hex()[..ID_DIGITS]),
                secret,
            }
        };
        secrets.into_iter().map(mask).collect()
    }
}

impl Masked {
    pub fn new(plain: &str, masks: Vec<Mask>) -> Self {
        if masks.is_empty() {
            return Self::default();
        }
        let mut text = String::with_capacity(plain.len());
        let mut map = OffsetMap::default();
        let mut copied = 0;
        for Mask { secret, placeholder } in &masks {
            text.push_str(&plain[copied..secret.range.start]);
            map.push(secret.range.clone(), text.len()..text.len() + placeholder.len());
            text.push_str(placeholder);
            copied = secret.range.end;
        }
        Self { masks, text: Some(text + &plain[copied..]), map }
    }
}

/// Where `text` has a placeholder, or the start of one. `⟦secret:KIND:ID⟧` as documentation spells
/// it is neither.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(text.as_bytes(), OPENING).filter_map(|start| {
        let rest = &text[start + OPENING.len()..];
        if !rest.starts_with(|first: char| first.is_ascii_lowercase()) {
            return None;
        }
        let length = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b":-_".contains(byte))
            .count();
        let closing = if rest[length..].starts_with('⟧') { '⟧'.len_utf8() } else { 0 };
        Some(start..start + OPENING.len() + length + closing)
    })
}

/// Whether lower-case text could match a part of some placeholder, and so be in a view but not in
/// the file.
pub fn may_overlap(literal: &[u8]) -> bool {
    let has_bracket =
        ["⟦", "⟧"].iter().any(|bracket| memmem::find(literal, bracket.as_bytes()).is_some());
    let digits =
        literal.iter().rev().take(ID_DIGITS).take_while(|byte| byte.is_ascii_hexdigit()).count();
    let is_within = |kind: &str| {
        let start = format!("secret:{kind}:");
        memmem::find(start.as_bytes(), literal).is_some()
            || start.as_bytes().ends_with(&literal[..literal.len() - digits])
    };
    has_bracket || mask::kinds().any(is_within)
}

pub fn refusal(problem: &str) -> Error {
    Code::Placeholder.because(format!("{problem}. Nothing was changed."))
}

pub fn split() -> Error {
    refusal("This would split a ⟦secret:…⟧ placeholder. Match all of it or none")
}
