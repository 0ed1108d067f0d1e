//! A shell line, as a grant reads it and as a person is shown it.

use crate::text::clean::is_invisible;

/// Outside quotes these make a line more than one program with its arguments.
const OPERATORS: &str = ";&|<>(){}\n\r";
/// These substitute between double quotes too.
const SUBSTITUTIONS: &str = "$`";

/// The words of a line that has no operator, substitution or redirection.
pub fn plain_words(line: &str) -> Option<Vec<String>> {
    let line = line.trim();
    let mut quote = None;
    let mut letters = line.chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(open), _) if open == letter => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = letters.next().filter(|next| *next != '\n')?,
            (_, _) if SUBSTITUTIONS.contains(letter) => return None,
            (None, '\'' | '"') => quote = Some(letter),
            // In a comment a quote opens nothing.
            (None, '#') if line.contains('\n') => return None,
            (None, _) if OPERATORS.contains(letter) => return None,
            _ => {}
        }
    }
    shlex::split(line).filter(|words| !words.is_empty())
}

/// Spells out each character that would not show, or would pass for a space.
pub fn made_visible(line: &str) -> String {
    let is_odd_space = |letter: char| letter.is_whitespace() && !" \t\n".contains(letter);
    let shown = |letter: char| match is_invisible(letter) || is_odd_space(letter) {
        true => format!("‹U+{:04X}›", u32::from(letter)),
        false => letter.to_string(),
    };
    line.chars().map(shown).collect()
}
