//! Makes a call's arguments fit for the audit log: no file content, and nothing that looks like a
//! credential.

use std::ops::Range;

use serde_json::{Map, Value, json};

use crate::field::{Role, Roles};
use crate::text::{lines, mask};

const TELLING_WORDS: &[&str] =
    &["password", "passwd", "pwd", "secret", "token", "key", "authorization", "credential"];
const MOST_CHARS: usize = 400;
/// More is examined than is shown, so that a credential at the cut is still seen whole.
const MOST_EXAMINED_CHARS: usize = 10 * MOST_CHARS;
const MOST_ITEMS: usize = 20;
const SHORTEST_TELLING_WORD: usize = 3;
/// A word of this length is taken to be random, if it has so many digits.
const RANDOM_LENGTH: usize = 20;
const RANDOM_DIGITS: usize = 2;

pub fn arguments(args: &Map<String, Value>, roles: &Roles) -> Value {
    args.iter().map(|(name, value)| (name.clone(), argument(value, roles.role(name)))).collect()
}

/// Of what may be content, only the size is kept.
fn argument(value: &Value, role: Role) -> Value {
    let is_kept = matches!(role, Role::Label | Role::FilePath | Role::RepoName);
    match value {
        Value::String(sent) if is_kept => text(sent).into(),
        Value::String(sent) => json!({ "bytes": sent.len() }),
        Value::Array(items) if is_kept => {
            items.iter().take(MOST_ITEMS).map(|item| argument(item, role)).collect()
        }
        Value::Array(items) => json!({ "items": items.len() }),
        Value::Object(fields) => json!({ "fields": fields.len() }),
        other => other.clone(),
    }
}

/// Hides whatever could be a credential. It is stricter than masking, since nobody has to work with
/// the result.
pub fn text(sent: &str) -> String {
    let (sent, _) = lines::split_after(sent, MOST_EXAMINED_CHARS);
    let secrets = mask::find(sent.as_bytes(), &Default::default());
    let mut hidden: Vec<Range<usize>> = secrets.into_iter().map(|secret| secret.range).collect();
    hidden.extend(suspects(sent));
    lines::excerpt(&with_hidden(sent, hidden), 0, MOST_CHARS).into_owned()
}

/// Finds the words that look random, and the values that follow a telling word.
fn suspects(sent: &str) -> Vec<Range<usize>> {
    let mut hidden = vec![];
    let offset = |word: &str| word.as_ptr().addr() - sent.as_ptr().addr();
    let words = sent.split(|character: char| !character.is_ascii_alphanumeric());
    for word in words.filter(|word| word.len() >= SHORTEST_TELLING_WORD) {
        let start = offset(word);
        let end = start + word.len();
        let lower = word.to_ascii_lowercase();
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        if word.len() >= RANDOM_LENGTH && digits >= RANDOM_DIGITS {
            hidden.push(start..end);
        }
        let value = sent[end..].trim_start_matches([' ', '=', ':', '"', '\'']);
        let value_start = offset(value);
        let is_assigned = sent[end..value_start].contains(['=', ':'])
            && TELLING_WORDS.iter().any(|word| lower.ends_with(word));
        let is_bearer = lower == "bearer" && value_start > end;
        if is_assigned || is_bearer {
            let length = value.find([' ', '"', '\'', '&']).unwrap_or(value.len());
            hidden.push(value_start..value_start + length);
        }
    }
    hidden
}

/// Ranges that overlap are hidden as one.
fn with_hidden(sent: &str, mut hidden: Vec<Range<usize>>) -> String {
    hidden.sort_by_key(|range| range.start);
    let mut shown = String::new();
    let mut copied = 0;
    for range in hidden.into_iter().filter(|range| !range.is_empty()) {
        if range.start >= copied {
            shown.extend([&sent[copied..range.start], "[redacted]"]);
        }
        copied = copied.max(range.end);
    }
    shown.push_str(&sent[copied..]);
    shown
}
