//! Unified diffs, as git writes them and as models do: with wrong counts, no numbers, or prose
//! around them.

use super::{FilePatch, Hunk, Line, Relation, git_names, invalid};
use crate::error::Result;

const BINARY: &str = "changes a binary file, which a patch cannot do";
/// How far back a line looks for a sign that it is prose.
const MOST_PROSE_LINES: usize = 200;

const EXECUTABLE_MODE: &str = "100755";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// The start of git's id for an empty file.
const EMPTY_BLOB: &str = "e69de29";

/// What a line such as `@@ -3,4 +3,5 @@ heading` says.
#[derive(Clone, Copy)]
pub struct HunkHeader<'a> {
    pub lines_before: usize,
    old_count: usize,
    new_count: usize,
    pub heading: Option<&'a str>,
}

pub fn parse<'a>(lines: &[&'a str]) -> Result<Vec<FilePatch<'a>>> {
    let mut files: Vec<FilePatch> = vec![];
    let mut index = 0;
    // Whether the lines are those between `diff --git` and the file's first hunk.
    let mut is_in_git_header = false;
    while let Some(&line) = lines.get(index) {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (from, to) = git_names::pair(names);
            let (from, to) = git_names::without_prefixes(Some(from), Some(to));
            files.push(new_file(from, to));
            is_in_git_header = true;
        } else if is_file_header(lines, index) {
            let (from, to) = header_names(lines, index);
            match files.last_mut() {
                // Git has named the file already, so these lines only say which side is absent.
                Some(file) if is_in_git_header => {
                    file.from = from.and(file.from.take());
                    file.to = to.and(file.to.take());
                }
                _ => files.push(new_file(from, to)),
            }
            index += 1;
            is_in_git_header = false;
        } else if line.starts_with("@@") {
            let file = files.last_mut().ok_or_else(|| {
                invalid(index, "starts a hunk before any --- and +++ lines name its file")
            })?;
            let (hunk, length) = read_hunk(lines, index)?;
            file.hunks.push(hunk);
            index += length;
            is_in_git_header = false;
        } else if is_in_git_header && let Some(file) = files.last_mut() {
            read_git_header(file, line).map_err(|problem| invalid(index, problem))?;
        } else if line.starts_with("Binary files ") {
            return Err(invalid(index, BINARY));
        } else if !files.is_empty() && is_stray_change(lines, index) {
            return Err(invalid(
                index,
                "changes a line outside any hunk. Each line of a hunk starts with a space, - or +",
            ));
        }
        index += 1;
    }
    if files.iter().any(does_nothing) {
        let problem = "ends it, and one of its files has no hunk that starts with @@";
        return Err(invalid(lines.len() - 1, problem));
    }
    Ok(files)
}

impl<'a> HunkHeader<'a> {
    /// `line` starts with `@@`. `None` if no numbers follow.
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = &line["@@".len()..];
        let (numbers, heading) = rest.split_once("@@").unwrap_or((rest, ""));
        let (old, new) = numbers.trim().strip_prefix('-')?.split_once(" +")?;
        let (start, old_count) = start_and_count(old)?;
        let (_, new_count) = start_and_count(new)?;
        // A hunk without old lines gives the line that it follows.
        let lines_before = if old_count == 0 { start } else { start.saturating_sub(1) };
        Some(Self { lines_before, old_count, new_count, heading: non_empty(heading.trim()) })
    }
}

fn start_and_count(range: &str) -> Option<(usize, usize)> {
    let (start, count) = range.split_once(',').unwrap_or((range, "1"));
    Some((start.trim().parse().ok()?, count.trim().parse().ok()?))
}

fn non_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}

fn new_file<'a>(from: Option<String>, to: Option<String>) -> FilePatch<'a> {
    FilePatch { from, to, relation: Relation::Either, is_unified: true, ..FilePatch::default() }
}

fn does_nothing(file: &FilePatch) -> bool {
    let is_unchanged =
        file.from == file.to && file.hunks.is_empty() && file.is_executable.is_none();
    is_unchanged || file.from.is_none() && file.to.is_none()
}

fn is_file_header(lines: &[&str], index: usize) -> bool {
    lines[index].starts_with("--- ")
        && lines.get(index + 1).is_some_and(|next| next.starts_with("+++ "))
}

/// The names on the `---` line at `index` and on the `+++` line after it.
fn header_names(lines: &[&str], index: usize) -> (Option<String>, Option<String>) {
    let from = git_names::name(&lines[index]["--- ".len()..]);
    let to = git_names::name(&lines[index + 1]["+++ ".len()..]);
    git_names::without_prefixes(from, to)
}

/// Whether a line outside any hunk is meant to add or remove text.
fn is_stray_change(lines: &[&str], index: usize) -> bool {
    is_change(lines[index]) && !is_in_prose(lines, index)
}

/// A list in the words after a code fence, or in the message of a later commit, is no change.
fn is_in_prose(lines: &[&str], index: usize) -> bool {
    let before = lines[..index].iter().rev().take(MOST_PROSE_LINES);
    let mut since_hunk = before.take_while(|line| !line.starts_with("@@"));
    since_hunk.any(|line| line.starts_with("```") || line.starts_with("Subject: "))
}

fn read_git_header(file: &mut FilePatch, line: &str) -> Result<(), &'static str> {
    let words: Vec<&str> = line.splitn(3, ' ').collect();
    let mode = line.rsplit(' ').next().unwrap_or_default();
    match words[..] {
        ["new" | "index", ..] if matches!(mode, LINK_MODE | SUBMODULE_MODE) => {
            return Err("makes or changes a link or a submodule, which a patch cannot do");
        }
        ["new", "file", _] => {
            file.from = None;
            file.is_executable = if mode == EXECUTABLE_MODE { Some(true) } else { None };
        }
        // An empty hunk says that the file to delete has to be empty.
        ["index", blobs, ..] if file.to.is_none() && blobs.starts_with(EMPTY_BLOB) => {
            file.hunks.push(Hunk::default())
        }
        ["index", ..] => file.is_from_git = true,
        ["new", "mode", _] => file.is_executable = Some(mode == EXECUTABLE_MODE),
        ["deleted", "file", _] => file.to = None,
        [kind @ ("rename" | "copy"), side @ ("from" | "to"), name] => {
            // The tab keeps any space at the end of the name.
            let name = git_names::name(&format!("{name}\t"));
            if side == "from" {
                file.from = name;
            } else {
                file.to = name;
            }
            file.relation = if kind == "copy" { Relation::Copy } else { Relation::Move };
        }
        ["Binary", "files", _] | ["GIT", "binary", _] if file.to.is_some() => return Err(BINARY),
        _ => {}
    }
    Ok(())
}

/// The hunk whose `@@` is at `index`, and how many lines follow that one in it.
fn read_hunk<'a>(lines: &[&'a str], index: usize) -> Result<(Hunk<'a>, usize)> {
    let header = HunkHeader::parse(lines[index]);
    let mut hunk = Hunk::default();
    match header {
        Some(header) => {
            hunk.stated = Some(header.lines_before);
            hunk.heading = header.heading;
        }
        None => hunk.heading = non_empty(lines[index].trim_matches(['@', ' ', '.'])),
    }

    // Right counts settle whether `--- x` is a removed line. Wrong ones are common, so what follows
    // them still counts.
    let rest = &lines[index + 1..];
    let counted = header.and_then(|header| length_by_counts(rest, header)).unwrap_or(0);
    let length = length_by_look(rest, counted);
    for line in &rest[..length] {
        if !line.starts_with("\\ ") {
            hunk.lines.push(Line::parse_leniently(line));
            continue;
        }
        // The line is `\ No newline at end of file`.
        let Some(last) = hunk.lines.last_mut() else {
            return Err(invalid(index + 1, "is a note on no line"));
        };
        last.has_newline = false;
        hunk.is_at_end = true;
    }
    if hunk.lines.is_empty() {
        return Err(invalid(index, "starts a hunk that has no lines"));
    }
    hunk.is_short = header.is_some_and(|header| hunk.new_lines().count() < header.new_count);
    Ok((hunk, length))
}

/// How many lines use up the header's counts. `None` if the counts are wrong.
fn length_by_counts(lines: &[&str], header: HunkHeader) -> Option<usize> {
    let mut old_left = header.old_count;
    let mut new_left = header.new_count;
    for (at, line) in lines.iter().enumerate() {
        if line.starts_with('\\') {
            continue;
        }
        let sign = Line::parse(line)?.sign;
        if sign != b'+' {
            old_left = old_left.checked_sub(1)?;
        }
        if sign != b'-' {
            new_left = new_left.checked_sub(1)?;
        }
        if old_left == 0 && new_left == 0 {
            // Counts that are one too high take in the `---` and `+++` of the next file.
            let took_header = at > 0 && starts_file(lines, at - 1) && names_one_file(lines, at - 1);
            return if took_header { None } else { Some(at + 1) };
        }
    }
    None
}

/// The first `known` lines and those after them that look like a hunk's, but for empty ones at the
/// end. A line without a sign is one of the hunk's if a change follows it.
fn length_by_look(lines: &[&str], known: usize) -> usize {
    const OTHER_STARTS: [&str; 6] = ["@@", "```", "diff ", "From ", "Index: ", "Binary files "];
    let is_past_hunk = |at: usize| {
        OTHER_STARTS.iter().any(|start| lines[at].starts_with(start))
            || starts_file(lines, at)
            || is_signature(lines, at)
    };
    let limit = (known..lines.len()).find(|&at| is_past_hunk(at)).unwrap_or(lines.len());
    let last_change = (known..limit).rfind(|&at| is_change(lines[at])).unwrap_or(known);
    let has_sign = |line: &str| Line::parse(line).is_some() || line.starts_with('\\');
    let end = (last_change..limit).find(|&at| !has_sign(lines[at])).unwrap_or(limit);
    let last = lines[known..end].iter().rposition(|line| !line.is_empty());
    known + last.map_or(0, |last| last + 1)
}

fn is_change(line: &str) -> bool {
    line.starts_with(['+', '-']) && !matches!(line.trim_end(), "--" | "---")
}

fn starts_file(lines: &[&str], index: usize) -> bool {
    is_file_header(lines, index) && lines.get(index + 2).is_none_or(|line| line.starts_with("@@"))
}

fn names_one_file(lines: &[&str], index: usize) -> bool {
    let (from, to) = header_names(lines, index);
    from == to || from.is_none() || to.is_none()
}

/// `git format-patch` ends a mail with `-- ` and its own version.
fn is_signature(lines: &[&str], index: usize) -> bool {
    let is_version = |line: &&str| line.starts_with(|first: char| first.is_ascii_digit());
    lines[index] == "-- " && lines.get(index + 1).is_some_and(is_version)
}
