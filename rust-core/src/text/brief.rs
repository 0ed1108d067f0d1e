//! A diff as a model is shown it. The model made the change, and only has to see that it went right.

use super::lines;
use crate::error::counted;

const MOST_CHARS: usize = 4000;
/// With less, a file's part would say nothing.
const FEWEST_FILE_CHARS: usize = 400;
const MOST_LINE_CHARS: usize = 2000;
/// For the line that counts what is left out.
const NOTE_CHARS: usize = 30;
const DELETED: &str = "+++ /dev/null\n";

/// The diff within its room, and whether any of it is left out. A deleted file has only its name,
/// and a long part leaves room for the others.
pub fn of(diff: &str) -> (String, bool) {
    let parts: Vec<&str> = by_file(diff).into_iter().map(without_deleted_lines).collect();
    let share = largest_share(&parts);
    let mut brief = String::new();
    let mut is_cut = false;
    for part in parts {
        let room = share.min(MOST_CHARS.saturating_sub(brief.len()));
        if room < part.len().min(FEWEST_FILE_CHARS) {
            return (brief, true);
        }
        is_cut |= part.len() > room;
        brief += &start_of(part, room);
    }
    (brief, is_cut)
}

fn by_file(diff: &str) -> Vec<&str> {
    let is_header = |at: &usize| diff[lines::end_after(diff, *at)..].starts_with("\n+++ ");
    let starts = diff.match_indices("\n--- ").map(|(at, _)| at + 1).filter(is_header);
    let edges: Vec<usize> = [0].into_iter().chain(starts).chain([diff.len()]).collect();
    edges.windows(2).map(|two| &diff[two[0]..two[1]]).collect()
}

fn without_deleted_lines(part: &str) -> &str {
    let second = lines::start_of(part, 2);
    if part[second..].starts_with(DELETED) { &part[..second + DELETED.len()] } else { part }
}

/// The room for each part, where the short ones leave theirs to the long ones.
fn largest_share(parts: &[&str]) -> usize {
    let mut sizes: Vec<usize> = parts.iter().map(|part| part.len()).collect();
    sizes.sort_unstable();
    let mut room = MOST_CHARS;
    for (index, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index);
        if *size > share {
            return share.max(FEWEST_FILE_CHARS);
        }
        room -= size;
    }
    MOST_CHARS
}

fn start_of(part: &str, room: usize) -> String {
    if part.len() <= room {
        return part.to_owned();
    }
    let mut kept = String::new();
    let mut rest =
        part.lines().map(|line| lines::excerpt(line, 0, MOST_LINE_CHARS.min(room / 4))).peekable();
    while let Some(line) = rest.next_if(|line| kept.len() + line.len() + NOTE_CHARS < room) {
        kept.extend([&*line, "\n"]);
    }
    match rest.count() {
        0 => kept,
        more => format!("{kept}… {}\n", counted(more, "more line")),
    }
}
