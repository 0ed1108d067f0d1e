//! Text from the web or from an agent's own words, without what a reader would not see. File text
//! never comes here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Text that has been cleaned exactly once, unless the user has turned that off. It cannot be changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Clean(String);

impl Clean {
    pub fn new(text: &str) -> Self {
        Self::counting(text).0
    }

    /// Also gives the number of characters that were removed.
    pub fn counting(text: &str) -> (Self, usize) {
        let mut kept = String::with_capacity(text.len());
        let mut removed = 0;
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            let is_needed = match character {
                '\u{200C}' | '\u{200D}' => is_joiner_needed(&kept, characters.peek().copied()),
                '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => is_selector_needed(&kept),
                other => !is_invisible(other),
            };
            if is_needed {
                kept.push(character);
            } else if character != '\r' {
                removed += 1;
            }
        }
        if !unicode_normalization::is_nfc(&kept) {
            kept = kept.nfc().collect();
        }
        (Self(kept), removed)
    }

    /// For a page, when the user has turned `web.sanitize` off.
    pub fn unsanitised(text: String) -> Self {
        Self(text)
    }
}

impl std::ops::Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A zero-width joiner or non-joiner stays where it shapes the characters around it.
fn is_joiner_needed(before: &str, next: Option<char>) -> bool {
    let Some(last) = before.chars().next_back() else { return false };
    is_joinable(last) && (next.is_some_and(is_joinable) || is_indic(last))
}

/// One variation selector picks a form of the character before it. A run of them hides data.
fn is_selector_needed(before: &str) -> bool {
    let Some(last) = before.chars().next_back() else { return false };
    !last.is_ascii_alphabetic() && last != ' ' && !is_invisible(last)
}

pub fn is_invisible(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{AD}' // Soft hyphen
        | '\u{34F}' // Grapheme joiner
        | '\u{61C}' // Arabic letter mark
        | '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}' // Hangul fillers
        | '\u{180E}' // Mongolian vowel separator
        | '\u{200B}'..='\u{200F}' // Zero-width characters and direction marks
        | '\u{202A}'..='\u{202E}' // Bidi embeddings and overrides
        | '\u{2060}'..='\u{206F}' // Invisible operators and bidi isolates
        | '\u{FE00}'..='\u{FE0F}' // Variation selectors
        | '\u{FEFF}' // Byte order mark
        | '\u{FFF9}'..='\u{FFFB}' // Annotation marks
        | '\u{E0000}'..='\u{E01EF}' => true, // Tags, and more variation selectors
        other => other.is_control(),
    }
}

/// A letter of a script that is written with joiners, or a part of an emoji.
fn is_joinable(character: char) -> bool {
    matches!(
        character,
        '\u{600}'..='\u{109F}' // Arabic to Myanmar
            | '\u{1780}'..='\u{18AF}' // Khmer and Mongolian
            | '\u{2190}'..='\u{2BFF}' // Arrows and symbols
            | '\u{FB50}'..='\u{FDFF}' // Arabic presentation forms
            | '\u{FE0F}' // The selector of an emoji's form
            | '\u{1F000}'..='\u{1FAFF}' // Emoji
    )
}

/// In these scripts a joiner can end a word.
fn is_indic(character: char) -> bool {
    matches!(character, '\u{900}'..='\u{DFF}')
}
