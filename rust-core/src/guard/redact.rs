//! Makes a call's arguments fit for the audit log: no file content, and nothing that looks like a credential.

use std::ops::Range;

use serde_json::{Value, json};

use crate::text::{lines, mask};

/// The arguments that carry the text of files.
const CONTENT: &[&str] = &["content", "old_string", "new_string", "edits", "patch", "text", "object", "authorization"];
const TELLING_WORDS: &[&str] = &["password", "passwd", "pwd", "secret", "token", "key", "authorization", "credential"];
const MOST_CHARS: usize = 400;
const MOST_ITEMS: usize = 20;

pub fn arguments(value: &Value) -> Value {
    match value {
        Value::String(sent) => text(sent).into(),
        Value::Array(items) => items.iter().take(MOST_ITEMS).map(arguments).collect(),
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| match value {
                Value::String(text) if CONTENT.contains(&name.as_str()) => {
                    (name.clone(), json!({ "bytes": text.len() }))
                }
                Value::Array(items) if CONTENT.contains(&name.as_str()) => {
                    (name.clone(), json!({ "items": items.len() }))
                }
                other => (name.clone(), arguments(other)),
            };
            fields.iter().map(field).collect()
        }
        other => other.clone(),
    }
}

/// Stricter than masking, since nobody has to work with the result.
pub fn text(sent: &str) -> String {
    let sent = lines::split_after(sent, 10 * MOST_CHARS).0;
    let mut hidden: Vec<Range<usize>> =
        mask::find_all(sent.as_bytes()).into_iter().map(|secret| secret.range).collect();
    let offset = |word: &str| word.as_ptr().addr() - sent.as_ptr().addr();
    for word in sent.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| word.len() >= 3) {
        let (end, lower) = (offset(word) + word.len(), word.to_ascii_lowercase());
        let is_random = word.len() >= 20 && word.bytes().filter(u8::is_ascii_digit).count() >= 2;
        hidden.extend(is_random.then(|| offset(word)..end));
        let value = sent[end..].trim_start_matches([' ', '=', ':', '"', '\'']);
        let is_assigned =
            sent[end..offset(value)].contains(['=', ':']) && TELLING_WORDS.iter().any(|word| lower.ends_with(word));
        if is_assigned || lower == "bearer" && offset(value) > end {
            hidden.push(offset(value)..offset(value) + value.find([' ', '"', '\'', '&']).unwrap_or(value.len()));
        }
    }
    hidden.sort_by_key(|range| range.start);
    let (mut shown, mut copied) = (String::new(), 0);
    for range in hidden.into_iter().filter(|range| !range.is_empty()) {
        if range.start >= copied {
            shown.extend([&sent[copied..range.start], "[redacted]"]);
        }
        copied = copied.max(range.end);
    }
    lines::excerpt(&(shown + &sent[copied..]), 0, MOST_CHARS).into_owned()
}
