//! Notices text whose newlines were escaped twice on their way, and so came as `\` and `n`.

use super::{kind, lines};

/// In these a backslash starts a command, such as `\noindent`.
const TEX: &[&str] = &["tex", "sty", "cls", "bib"];

/// `old` and `new` are a file's whole text.
pub fn warning(path: &str, old: &str, new: &str) -> Option<String> {
    let changed = lines::changed_part(old, new);
    let start = lines::start_before(new, changed.start);
    let end = lines::end_after(new, changed.end);
    let is_new_and_run_together = |line: &str| is_run_together(line) && !old.contains(line);
    let old_line = &old[start..lines::end_after(old, start)];
    if is_run_together(old_line) || TEX.contains(&kind::extension(path).as_str()) {
        return None;
    }
    let index = new[start..end].lines().position(is_new_and_run_together)?;
    Some(format!(
        "Line {} holds a backslash and an n where newlines may be meant. If so, they were escaped \
         twice: undo this, and send the text again.",
        lines::number_at(new, start) + index
    ))
}

/// Whether a line has several `\n` outside quotes, which are not all starts of names in a path.
fn is_run_together(line: &str) -> bool {
    if memchr::memmem::find_iter(line.as_bytes(), br"\n").nth(1).is_none() {
        return false;
    }
    let mut count = 0;
    let mut is_path = true;
    let mut rest = line;
    while let Some(at) = rest.find(['\\', '"', '\'', '`']) {
        let (sign, after) = rest[at..].split_at(1);
        let is_apostrophe = sign == "'" && rest[..at].ends_with(char::is_alphanumeric);
        rest = match after.strip_prefix('n') {
            Some(next) if sign == "\\" => {
                count += 1;
                is_path &= next.starts_with(char::is_lowercase) && line.contains(":\\");
                next
            }
            _ if sign == "\\" => lines::split_after(after, 1).1,
            _ if is_apostrophe => after,
            _ => after_quoted(after, sign).unwrap_or(after),
        };
    }
    let is_pattern =
        ["/\\n", "\\n/", "\\n]", "\\n)", "\\n|"].iter().any(|part| line.contains(part));
    count > 1 && !is_path && !is_pattern
}

/// What follows the quote that closes a string.
fn after_quoted<'a>(text: &'a str, quote: &str) -> Option<&'a str> {
    let (end, _) = text.match_indices(quote).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    Some(&text[end + 1..])
}
