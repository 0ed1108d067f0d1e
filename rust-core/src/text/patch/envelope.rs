//! The `*** Begin Patch` format.

use super::unified::HunkHeader;
use super::{FilePatch, Hunk, Line, indent_of, invalid};
use crate::error::{Result, quoted};

/// A line that starts with `***`. Some have a path.
enum Marker<'a> {
    BeginPatch,
    EndPatch,
    AddFile(&'a str),
    DeleteFile(&'a str),
    UpdateFile(&'a str),
    MoveTo(&'a str),
    EndOfFile,
}

pub fn is_marker(line: &str) -> bool {
    Marker::parse(line).is_some()
}

/// Whatever stands before the first marker or after the last, such as a heredoc, is passed over.
pub fn parse<'a>(lines: &[&'a str]) -> Result<Vec<FilePatch<'a>>> {
    let start = lines.iter().position(|line| is_marker(line)).unwrap_or(0);
    let is_end = |line: &&str| matches!(Marker::parse(line), Some(Marker::EndPatch));
    let Some(end) = lines.iter().rposition(is_end) else {
        let problem = "is its last, but not *** End Patch, so it may have been cut short";
        return Err(invalid(lines.len() - 1, problem));
    };
    let has_padded_markers = indent_of(lines[start]) > 0 || indent_of(lines[end]) > 0;

    let mut files: Vec<FilePatch> = vec![];
    for (index, line) in lines.iter().enumerate().take(end).skip(start) {
        // In a hunk, a marker behind one space is a line of context, unless the patch's markers are
        // padded too.
        let is_in_hunk =
            files.last().is_some_and(|file| file.from.is_some() && !file.hunks.is_empty());
        let is_context = is_in_hunk && indent_of(line) == 1 && !has_padded_markers;
        let marker = if is_context { None } else { Marker::parse(line) };
        read_line(&mut files, line, marker).map_err(|problem| invalid(index, problem))?;
    }

    for file in &mut files {
        drop_spacing(file);
        if let Some(path) = &file.from
            && file.from == file.to
            && file.hunks.iter().flat_map(|hunk| &hunk.lines).all(|line| line.sign == b' ')
        {
            let problem = format!("ends it, and no line of {} was changed", quoted(path));
            return Err(invalid(end, &problem));
        }
    }
    Ok(files)
}

impl<'a> Marker<'a> {
    /// Takes any letter case and padding.
    fn parse(line: &'a str) -> Option<Self> {
        let rest = line.trim().strip_prefix("***")?.trim_start();
        let after = |name: &str| {
            let (start, after) = rest.split_at_checked(name.len())?;
            start.eq_ignore_ascii_case(name).then(|| after.trim())
        };
        after("Begin Patch")
            .map(|_| Self::BeginPatch)
            .or_else(|| after("End Patch").map(|_| Self::EndPatch))
            .or_else(|| after("Add File:").map(Self::AddFile))
            .or_else(|| after("Delete File:").map(Self::DeleteFile))
            .or_else(|| after("Update File:").map(Self::UpdateFile))
            .or_else(|| after("Move to:").map(Self::MoveTo))
            .or_else(|| after("End of File").map(|_| Self::EndOfFile))
    }
}

/// The error says what is wrong with the line.
fn read_line<'a>(
    files: &mut Vec<FilePatch<'a>>,
    line: &'a str,
    marker: Option<Marker>,
) -> Result<(), &'static str> {
    let named = |path: &str| Some(path.to_owned());
    match (marker, files.last_mut()) {
        (Some(Marker::BeginPatch | Marker::EndPatch), _) => {}
        (Some(Marker::AddFile(path)), _) => {
            let hunks = vec![Hunk::default()];
            files.push(FilePatch { to: named(path), hunks, ..FilePatch::default() });
        }
        (Some(Marker::DeleteFile(path)), _) => {
            files.push(FilePatch { from: named(path), ..FilePatch::default() });
        }
        (Some(Marker::UpdateFile(path)), _) => {
            files.push(FilePatch { from: named(path), to: named(path), ..FilePatch::default() });
        }
        (Some(Marker::MoveTo(path)), Some(file))
            if file.from == file.to && file.hunks.is_empty() =>
        {
            file.to = named(path);
        }
        (Some(Marker::EndOfFile), Some(file)) => {
            if let Some(hunk) = file.hunks.last_mut() {
                hunk.is_at_end = true;
            }
        }
        (None, Some(file)) if repeats_name(file, line) => {}
        (None, Some(file)) if file.to.is_some() => add_line(file, line)?,
        (None, _) if line.trim().is_empty() => {}
        _ => return Err("is not under *** Add File: or *** Update File:, where it could stand"),
    }
    Ok(())
}

/// Whether a line before a file's first hunk names the file once more, as a unified diff would.
fn repeats_name(file: &FilePatch, line: &str) -> bool {
    let Some((start, rest)) = line.split_once(' ') else { return false };
    let name = rest.split('\t').next().unwrap_or_default().trim();
    let ends_in = |long: &str, short: &str| long == short || long.ends_with(&format!("/{short}"));
    let unprefixed = name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name);
    let is_own = |path: &String| ends_in(name, path) || ends_in(path, unprefixed);
    matches!(start, "---" | "+++" | "diff")
        && file.hunks.iter().all(|hunk| hunk.lines.is_empty())
        && (name == "/dev/null" || file.from.iter().chain(&file.to).any(is_own))
}

/// Until [`drop_spacing`], a line that was sent empty is marked as one without a newline.
fn add_line<'a>(file: &mut FilePatch<'a>, line: &'a str) -> Result<(), &'static str> {
    let is_new_file = file.from.is_none();
    if !is_new_file && line.starts_with("@@") {
        start_hunk(file, line);
        return Ok(());
    }
    if line.starts_with("\\ No newline") {
        return Ok(());
    }
    let parsed = Line::parse_leniently(line);
    if is_new_file && parsed.sign != b'+' && !line.is_empty() {
        return Err("is in a new file, but does not start with +");
    }
    let mut hunk = file.hunks.pop().unwrap_or_default();
    hunk.lines.push(Line { has_newline: !line.is_empty(), ..parsed });
    file.hunks.push(hunk);
    Ok(())
}

/// Several `@@` lines in a row belong to one hunk, and each narrows down its place.
fn start_hunk<'a>(file: &mut FilePatch<'a>, line: &'a str) {
    let is_blank = |hunk: &mut Hunk| hunk.lines.iter().all(|line| !line.has_newline);
    let mut hunk = file.hunks.pop_if(is_blank).unwrap_or_default();
    hunk.lines.clear();
    if let Some(header) = HunkHeader::parse(line) {
        hunk.stated = Some(header.lines_before);
        hunk.heading = header.heading;
    } else {
        let rest = &line["@@".len()..];
        let anchor = rest.strip_prefix(' ').unwrap_or(rest).trim_end_matches("@@").trim_end();
        if !anchor.is_empty() {
            hunk.anchors.push(anchor);
        }
    }
    file.hunks.push(hunk);
}

/// Empty lines at the end of a hunk only space the patch out.
fn drop_spacing(file: &mut FilePatch) {
    for hunk in &mut file.hunks {
        while hunk.lines.pop_if(|line| line.sign == b' ' && !line.has_newline).is_some() {}
        for line in &mut hunk.lines {
            line.has_newline = true;
        }
    }
}
