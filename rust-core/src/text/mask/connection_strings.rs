//! Credentials behind a key: `Password=…` among its neighbours or in a URL's query, and Azure's
//! keys and signatures.

use std::ops::Range;

use memchr::memmem;

use super::passwords::{MOST_BYTES, is_in_value, password};
use super::{Secret, is_base64, is_example, line_after, line_before, run};

pub const ACCESS_KEY: &str = "access-key";

const MOST_KEY_BYTES: usize = 24;
const SHORTEST_ACCESS_KEY: usize = 40;
/// A value that fills what is looked at may go on, and its end could be inside a character.
const TOO_LONG: usize = MOST_BYTES - 8;

/// Other keys by which a list of `key=value` is known as a connection string.
#[rustfmt::skip]
const NEIGHBOURS: &[&str] = &[
    "server=", "source=", "host=", "user id=", "uid=", "user=", "username=", "database=", "dbname=",
    "dsn=", "jdbc:", "ssl=", "abortconnect=",
];

/// What can open a value, and what then closes it.
const QUOTES: [(&[u8], &[u8]); 5] =
    [(b"'", b"'"), (b"{", b"}"), (b"\\\"", b"\\\""), (b"&quot;", b"&quot;"), (b"\"\"", b"\"\"")];

/// The kind of list that a `key=value` is in.
#[derive(Clone, Copy)]
enum List {
    Query,
    Semicolons,
    /// As libpq and Redis take it.
    SpacesOrCommas,
}

/// A quick test, by the last letters alone, that spares most `=` a closer look.
pub fn may_end_in_key(before: &[u8]) -> bool {
    let key = before.strip_suffix(b" ").unwrap_or(before);
    let [.., second_last, last] = key else { return false };
    matches!(
        &[second_last.to_ascii_lowercase(), last.to_ascii_lowercase()],
        b"rd" | b"wd" | b"ey" | b"ig"
    )
}

/// The credential after the `=` at `equals`, if its key names one.
pub fn after_key(text: &[u8], equals: usize) -> Option<Secret> {
    let end = if text[equals - 1] == b' ' { equals - 1 } else { equals };
    let backwards = text[..end].iter().rev().take(MOST_KEY_BYTES);
    let start = end - backwards.take_while(|byte| byte.is_ascii_alphabetic()).count();
    let is_one_of = |keys: &[&str]| {
        keys.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(&text[start..end]))
    };
    let is_signature =
        is_one_of(&["sig"]) && text[..start].last().is_some_and(|last| b"?&;".contains(last));
    if is_signature || is_one_of(&["AccountKey", "SharedAccessKey"]) {
        let is_spaced = text[equals + 1..].starts_with(b" ");
        access_key(text, equals + 1 + usize::from(is_spaced))
    } else if is_one_of(&["password", "pwd", "passwd", "sslpassword"]) {
        listed_password(text, start..end, equals)
    } else {
        None
    }
}

fn access_key(text: &[u8], start: usize) -> Option<Secret> {
    let line = line_after(text, start, MOST_BYTES);
    let value = &line[..run(line, |byte| is_base64(byte) || byte == b'%')];
    if value.len() < SHORTEST_ACCESS_KEY || is_example(value) {
        return None;
    }
    Some(Secret { range: start..start + value.len(), kind: ACCESS_KEY })
}

/// The password after `key`, if that is in a list and not, say, an assignment in code.
fn listed_password(text: &[u8], key: Range<usize>, equals: usize) -> Option<Secret> {
    let before = line_before(text, key.start, MOST_BYTES);
    let after = line_after(text, equals + 1, MOST_BYTES);
    let is_spaced = key.end < equals;
    let written = if is_spaced { after.strip_prefix(b" ").unwrap_or(after) } else { after };
    let quote = QUOTES.into_iter().find(|(opening, _)| written.starts_with(opening));
    let list = List::around(before, after, is_spaced, quote.is_some())?;

    let rest = &written[quote.map_or(0, |(opening, _)| opening.len())..];
    let length = match quote {
        // The quote ends a string of the code, and the password is joined on.
        Some(_) if matches!(rest, [b'"' | b' ', ..]) => return None,
        Some((_, closing)) => memmem::find(rest, closing)?,
        None => list.length_of_value(rest),
    };
    if length >= TOO_LONG || written.starts_with(b"{") && is_template_name(&rest[..length]) {
        return None;
    }
    let start = equals + 1 + after.len() - rest.len();
    password(text, start..start + length)
}

impl List {
    /// `before` is the line up to the key, and `after` the line after the `=`.
    fn around(before: &[u8], after: &[u8], is_spaced: bool, is_quoted: bool) -> Option<Self> {
        let follows_space = before.ends_with(b" ");
        match before.trim_ascii_end() {
            [.., b'?' | b'&'] | [.., b'&', b'a', b'm', b'p', b';']
                if !follows_space && !is_quoted && !is_spaced =>
            {
                Some(Self::Query)
            }
            [.., b';' | b'"' | b'\''] if has_neighbour(&[before, after]) => Some(Self::Semicolons),
            [] | [.., b'=' | b':'] if after.contains(&b';') && has_neighbour(&[after]) => {
                Some(Self::Semicolons)
            }
            // A comma or a space, but not both, which is what the arguments of a call have.
            [.., last]
                if !is_spaced
                    && (*last == b',') != follows_space
                    && has_neighbour(&[before, after]) =>
            {
                Some(Self::SpacesOrCommas)
            }
            _ => None,
        }
    }

    /// The length of the unquoted value that `text` starts with.
    fn length_of_value(self, text: &[u8]) -> usize {
        let up_to = |ends: &[u8]| run(text, |byte| is_in_value(byte) && !ends.contains(&byte));
        match self {
            Self::Query => up_to(b"&#)"),
            Self::SpacesOrCommas => up_to(b",;)"),
            Self::Semicolons => {
                // It may hold spaces, if a semicolon shows where it ends.
                let length = run(text, |byte| (is_in_value(byte) || byte == b' ') && byte != b';');
                let is_ended = text.get(length) == Some(&b';') && !text.starts_with(b" ");
                if is_ended { length } else { up_to(b";") }
            }
        }
    }
}

fn has_neighbour(parts: &[&[u8]]) -> bool {
    let line = parts.concat().to_ascii_lowercase();
    NEIGHBOURS.iter().any(|key| memmem::find(&line, key.as_bytes()).is_some())
}

/// Whether what is in braces is a template's variable, and not a password in ODBC's quotes.
fn is_template_name(value: &[u8]) -> bool {
    let is_plain =
        value.iter().all(|byte| byte.is_ascii_alphabetic() || b"_.[]'(){".contains(byte));
    let has_few_capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count() < 3;
    is_plain && (has_few_capitals || value.contains(&b'_') || value.contains(&b'.'))
}
