//! Warns of characters that make text read differently to a person than to a compiler or a model.

use super::lines;

const MOST_LINES: usize = 20;

/// Names the lines that hold such characters. `text` starts at `first_line` of its file.
pub fn warning(text: &str, first_line: usize) -> Option<String> {
    // The first bytes of the bidi controls and of the tag characters.
    let starts = memchr::memchr3_iter(0xD8, 0xE2, 0xF3, text.as_bytes());
    let offsets = starts.filter(|&at| text[at..].starts_with(is_hidden));
    let mut numbers: Vec<usize> = vec![];
    for number in lines::numbers_at(text, offsets).map(|number| number + first_line - 1) {
        if numbers.last() != Some(&number) {
            numbers.push(number);
        }
        if numbers.len() > MOST_LINES {
            break;
        }
    }
    if numbers.is_empty() {
        return None;
    }
    let more = if numbers.len() > MOST_LINES { " and more" } else { "" };
    let listed: Vec<String> = numbers.iter().take(MOST_LINES).map(usize::to_string).collect();
    Some(format!(
        "Invisible bidi controls or tag characters are on {} {}{more}. \
         The text may not be what it looks like.",
        if listed.len() == 1 { "line" } else { "lines" },
        listed.join(", ")
    ))
}

fn is_hidden(character: char) -> bool {
    matches!(
        character,
        '\u{61C}' | '\u{200E}' | '\u{200F}' // Direction marks
            | '\u{202A}'..='\u{202E}' // Embeddings and overrides
            | '\u{2066}'..='\u{2069}' // Isolates
            | '\u{E0000}'..='\u{E007F}' // Tags
    )
}
