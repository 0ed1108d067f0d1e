//! The names of files in a unified diff's headers.

/// A name from a `---`, `+++` or `rename` line, without its time stamp. `None` for `/dev/null`.
pub fn name(text: &str) -> Option<String> {
    let name = match quoted(text) {
        Some((name, _)) => name,
        None => text.split('\t').next().unwrap_or_default().trim_end_matches('\r').to_owned(),
    };
    // A name that really ends in a space is followed by a tab.
    let name = if text.contains(['\t', '"']) { name } else { name.trim().to_owned() };
    if name == "/dev/null" { None } else { Some(name) }
}

/// The two names after `diff --git`. Unquoted ones may hold spaces, and are then told apart by
/// being the same.
pub fn pair(text: &str) -> (String, String) {
    if let Some((first, rest)) = quoted(text) {
        return (first, name(rest.trim_start()).unwrap_or_default());
    }
    let half = text.len() / 2;
    let middle = (text.as_bytes().get(half) == Some(&b' ')).then_some(half);
    let at = text.find(" \"").or(middle).or(text.find(" b/")).or(text.find(' ')).unwrap_or(0);
    let second = text.get(at + 1..).unwrap_or_default();
    (text[..at].to_owned(), quoted(second).map_or(second.to_owned(), |(name, _)| name))
}

/// Takes off `a/` and `b/`, or any two first folders in which alone the names differ.
pub fn without_prefixes(
    from: Option<String>,
    to: Option<String>,
) -> (Option<String>, Option<String>) {
    let old = from.as_deref().map(split_first_folder);
    let new = to.as_deref().map(split_first_folder);
    let has_prefixes = match (old, new) {
        (Some(("a", _)) | None, Some(("b", _)) | None) => true,
        (Some((a, old)), Some((b, new))) => a != b && old == new && !a.is_empty() && !b.is_empty(),
        _ => false,
    };
    let rest = |name: Option<(&str, &str)>| name.map(|(_, rest)| rest.to_owned());
    if has_prefixes { (rest(old), rest(new)) } else { (from, to) }
}

/// The first folder, which is empty if there is none, and the rest.
fn split_first_folder(name: &str) -> (&str, &str) {
    name.split_once('/').unwrap_or(("", name))
}

/// A name in C's quotes, as git writes one with unusual characters, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?.as_bytes();
    let mut bytes = vec![];
    loop {
        let (byte, after) = match rest {
            [b'"', after @ ..] => {
                return Some((String::from_utf8(bytes).ok()?, &text[text.len() - after.len()..]));
            }
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after)
            }
            [b'\\', letter, after @ ..] => (unescaped(*letter), after),
            [byte, after @ ..] => (*byte, after),
            [] => return None,
        };
        bytes.push(byte);
        rest = after;
    }
}

/// The byte that C means by a backslash and `letter`.
fn unescaped(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0B,
        b'f' => 0x0C,
        b'r' => b'\r',
        other => other,
    }
}
