//! Providers' tokens, known by their prefix, and JWTs.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr_iter, memmem};

use super::providers::Alphabet::{self, Base64, Capitals, Dotted, Hex};
use super::providers::{AWS, AZURE_MARK, Format, PROVIDERS, Shape};
use super::{Secret, is_base64, is_example, keys, line_before, run};

pub const JWT: &str = "jwt";

/// No token is shorter, which lets the search leap over ordinary text.
const SHORTEST: usize = 20;
/// `{"`, `{ ` and `{` with a newline, in base64.
const JWT_STARTS: [&str; 3] = ["eyJ", "eyA", "ewo"];
/// A run of letters that is this long is not taken for a word.
const SHORTEST_NON_WORD: usize = 16;
/// A line of wrapped base64 is at least this long.
const WRAPPED_LINE: usize = 60;

/// `-----BEGIN` in base64.
const ENCODED_PEM: &str = "LS0tLS1CRUdJTi";
/// `PRIVATE` at each of the three places that it can have in base64.
const ENCODED_PRIVATE: [&str; 3] = ["UFJJVkFUR", "BSSVZBVE", "QUklWQVRF"];
/// The rest of an encoded marker is within so many bytes of `ENCODED_PEM`.
const ENCODED_MARKER_BYTES: usize = 40;
/// An encoded block that is no longer than this has no room for a key.
const ENCODED_EMPTY_BLOCK_BYTES: usize = 100;

const AWS_SECRET_LENGTH: usize = 40;
/// How the names of AWS's secrets end, in lower case and with letters alone.
const AWS_SECRET_NAMES: [&str; 5] =
    ["secretaccesskey", "awssecretkey", "awssecret", "sessiontoken", "securitytoken"];
/// How far from a value its name is looked for.
const MOST_NAME_BYTES: usize = 64;

/// Whether a byte can be in some token.
static IN_TOKEN: LazyLock<[bool; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| Base64.holds(byte as u8) || Dotted.holds(byte as u8))
});

/// Whether a prefix may start with three bytes, by their `slot`.
static STARTS: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut starts = vec![false; 1 << 15];
    let formats = PROVIDERS.iter().flat_map(|provider| provider.formats);
    let prefixes = formats.flat_map(|format| format.prefixes);
    for prefix in prefixes.chain(&JWT_STARTS).chain(&[ENCODED_PEM]) {
        let prefix = prefix.as_bytes();
        let thirds = prefix.get(2).map_or(0..=31, |third| *third..=*third);
        thirds.for_each(|third| starts[slot(&[prefix[0], prefix[1], third])] = true);
    }
    starts
});

struct Token<'a> {
    range: Range<usize>,
    body: &'a [u8],
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let in_token = &*IN_TOKEN;
    let starts = &*STARTS;
    let mut start = 0;
    while let Some(window) = text.get(start..start + SHORTEST) {
        if let Some(last) = window.iter().rposition(|&byte| !in_token[usize::from(byte)]) {
            start += last + 1;
            continue;
        }
        let end = start + run(&text[start..], |byte| in_token[usize::from(byte)]);
        find_aws_secret(text, start, end, found);
        let mut at = start;
        while at + SHORTEST <= end {
            at += if starts[slot(&text[at..])] && starts_word(&text[..at]) {
                take(&text[..end], at, found)
            } else {
                1
            };
        }
        start = end;
    }
    find_azure_secrets(text, found);
}

/// Tildes break Azure's secrets into runs that are too short for the search in [`find`].
fn find_azure_secrets(text: &[u8], found: &mut Vec<Secret>) {
    let mut passed = 0;
    for at in memchr_iter(b'~', text).map(|tilde| tilde.saturating_sub(1)) {
        if at >= passed && text[at..].starts_with(AZURE_MARK.as_bytes()) {
            passed = at + take(text, at, found);
        }
    }
}

/// Packs the low five bits of each of the first three bytes.
fn slot(bytes: &[u8]) -> usize {
    usize::from(bytes[0] & 31) << 10 | usize::from(bytes[1] & 31) << 5 | usize::from(bytes[2] & 31)
}

/// An escape such as `\n` or `%3D` ends a word too.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// Notes the token at `at`, if there is one, and says how many bytes need no second look.
fn take(text: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let rest = &text[at..];
    if rest.starts_with(ENCODED_PEM.as_bytes()) {
        return take_encoded_key(rest, at, found);
    }
    if JWT_STARTS.iter().any(|start| rest.starts_with(start.as_bytes())) {
        return take_jwt(rest, at, found);
    }
    for provider in PROVIDERS {
        for format in provider.formats {
            let Some(Token { range, body }) = token_at(text, at, format) else { continue };
            let length = range.end - at;
            if !is_example(body) && !is_words(body, format.alphabet) {
                found.push(Secret { range, kind: provider.kind });
            }
            return length;
        }
    }
    1
}

/// The token whose prefix is at `at`, if it has this format.
fn token_at<'a>(text: &'a [u8], at: usize, format: &Format) -> Option<Token<'a>> {
    let prefix = format.prefixes.iter().find(|prefix| text[at..].starts_with(prefix.as_bytes()))?;
    let mut body_start = at + prefix.len();
    if let Shape::WithId { length, joint } = format.shape {
        let id_length = run(&text[body_start..], |byte| byte.is_ascii_alphanumeric());
        if id_length != length || text.get(body_start + length) != Some(&joint) {
            return None;
        }
        body_start += length + 1;
    }
    let rest = &text[body_start..];
    let body = without_full_stops(&rest[..run(rest, |byte| format.alphabet.holds(byte))]);
    let after = &rest[body.len()..];
    // Longer runs are mostly constants and encoded data.
    let has_its_length =
        body.len() == format.body_length && !after.first().is_some_and(u8::is_ascii_alphanumeric);
    let fits = match format.shape {
        Shape::Open | Shape::WithId { .. } => body.len() >= format.body_length,
        Shape::Led { .. } => body.len() >= format.body_length && !has_zero_bytes(body),
        Shape::Fixed => has_its_length,
        Shape::Alone => {
            has_its_length && is_random(body, format.alphabet) && !is_in_base64(&text[..at], after)
        }
    };
    if !fits {
        return None;
    }
    let start = at - lead_length(&text[..at], format.shape)?;
    Some(Token { range: start..body_start + body.len(), body })
}

/// How much of what is before the prefix belongs to the token. `None` if that does not fit.
fn lead_length(before: &[u8], shape: Shape) -> Option<usize> {
    let Shape::Led { alphabet, least, most, joint } = shape else { return Some(0) };
    let lead = before.strip_suffix(joint.as_bytes())?.iter().rev().take(most);
    let length = lead.take_while(|byte| alphabet.holds(**byte)).count();
    (length >= least).then_some(length + joint.len())
}

/// Of a name in camel case, less than a quarter is capitals and digits.
fn is_random(body: &[u8], alphabet: Alphabet) -> bool {
    let small_letters = body.iter().filter(|byte| byte.is_ascii_lowercase()).count();
    let is_mixed = small_letters > 0 && body.iter().any(u8::is_ascii_uppercase);
    alphabet == Hex || is_mixed && 4 * small_letters <= 3 * body.len() && !has_zero_bytes(body)
}

/// Whether it has what zeros come to in base64, as encoded files do and random tokens do not.
fn has_zero_bytes(body: &[u8]) -> bool {
    memmem::find(body, b"AAAA").is_some()
}

/// Whether base64 runs on around a word, on its line or from the line above.
fn is_in_base64(before: &[u8], after: &[u8]) -> bool {
    let is_mark = |byte: &u8| matches!(byte, b'+' | b'/');
    if before.last().is_some_and(is_mark) || after.first().is_some_and(is_mark) {
        return true;
    }
    // Wrapped lines may be indented, quoted and joined.
    let near = &before[before.len().saturating_sub(2 * WRAPPED_LINE)..];
    let Some(last) = near.iter().rposition(u8::is_ascii_alphanumeric) else { return false };
    let (above, between) = near.split_at(last + 1);
    let Some(start) = above.len().checked_sub(WRAPPED_LINE) else { return false };
    let data = &above[start..];
    between.contains(&b'\n') && data.iter().all(|byte| is_base64(*byte)) && data.iter().any(is_mark)
}

/// Takes a PEM block that has been put in base64 as a whole.
fn take_encoded_key(rest: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let after = &rest[ENCODED_PEM.len()..];
    let length = ENCODED_PEM.len() + run(after, is_base64);
    let marker = &after[..after.len().min(ENCODED_MARKER_BYTES)];
    let is_private =
        ENCODED_PRIVATE.iter().any(|word| memmem::find(marker, word.as_bytes()).is_some());
    if is_private && length > ENCODED_EMPTY_BLOCK_BYTES {
        found.push(Secret { range: at..at + length, kind: keys::KIND });
    }
    length
}

fn without_full_stops(body: &[u8]) -> &[u8] {
    &body[..body.iter().rposition(|byte| *byte != b'.').map_or(0, |last| last + 1)]
}

/// Whether the body reads as a name, such as `pypi-upload-on-release`, or as a path.
fn is_words(body: &[u8], alphabet: Alphabet) -> bool {
    let is_word = |word: &[u8]| {
        word.len() < SHORTEST_NON_WORD && word.iter().skip(1).all(u8::is_ascii_lowercase)
    };
    alphabet != Capitals && body.split(|byte| !byte.is_ascii_alphanumeric()).all(is_word)
}

fn take_jwt(rest: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let token = without_full_stops(&rest[..run(rest, |byte| Dotted.holds(byte))]);
    let lengths: Vec<usize> = token.split(|byte| *byte == b'.').take(5).map(<[u8]>::len).collect();
    // Encrypted tokens have five parts and signed ones three, each with a least length.
    let parts = match lengths[..] {
        [(12..), _, (12..), (2..), (16..)] => 5,
        [(12..), (3..), (10..), ..] => 3,
        _ => return token.len(),
    };
    let length = lengths[..parts].iter().sum::<usize>() + parts - 1;
    if !is_example(&token[length - lengths[parts - 1]..length]) {
        found.push(Secret { range: at..at + length, kind: JWT });
    }
    length
}

/// AWS's secret keys and session tokens have no prefix. They are known by their name, or by a key
/// id just before.
fn find_aws_secret(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) {
    let whole = &text[start..end];
    // The name may be in the same run, as in `NAME=value`.
    let start = match whole.iter().take(MOST_NAME_BYTES).position(|byte| *byte == b'=') {
        Some(equals) if equals + AWS_SECRET_LENGTH < whole.len() => start + equals + 1,
        _ => start,
    };
    let value = &text[start..start + run(&text[start..end], is_base64)];
    let is_mixed =
        || value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    if value.len() < AWS_SECRET_LENGTH || !is_mixed() {
        return;
    }
    let before = line_before(text, start, MOST_NAME_BYTES);
    let letters = before.iter().filter(|byte| byte.is_ascii_alphabetic());
    let name: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
    // Kubernetes puts the name on the line above `value:`.
    let end_above = (start - before.len()).saturating_sub(1);
    let above = line_before(text, end_above, MOST_NAME_BYTES).to_ascii_uppercase();
    let is_named = AWS_SECRET_NAMES.iter().any(|end| name.ends_with(end.as_bytes()))
        || name == b"value" && memmem::find(&above, b"SECRET_ACCESS_KEY").is_some();
    // Weaker signs only count for a value of just the right length.
    let is_near_id = |id: &Secret| id.kind == AWS && id.range.end + before.len() >= start;
    let is_likely = value.len() == AWS_SECRET_LENGTH
        && (name.ends_with(b"secretkey") || found.last().is_some_and(is_near_id));
    if (is_named || is_likely) && !is_example(value) {
        found.push(Secret { range: start..start + value.len(), kind: AWS });
    }
}
