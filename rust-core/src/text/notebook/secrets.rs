//! Finds the credentials in a notebook as its cells read, and places them in its JSON.
//!
//! It goes by content and not by name, so that renaming a notebook uncovers nothing.

use memchr::memmem;

use super::Notebook;
use crate::text::mask::{self, Known, Secret};

/// `found` are the credentials in the JSON as it stands. No mask that comes back splits an escape,
/// so the masked text is a notebook too.
pub fn add(json: &str, known: &Known, mut found: Vec<Secret>) -> Vec<Secret> {
    let may_be_one = json.trim_start().starts_with('{')
        && memmem::find(json.as_bytes(), b"\"cell_type\"").is_some();
    if !may_be_one {
        return found;
    }
    let Some(notebook) = Notebook::parse_leniently(json) else { return found };
    let in_cells = find_in_cells(&notebook, known);

    let is_in_cells = |secret: &Secret| {
        let next = in_cells.partition_point(|other| other.range.end <= secret.range.start);
        in_cells.get(next).is_some_and(|other| other.range.start < secret.range.end)
    };
    found.retain(|secret| !is_in_cells(secret));
    for secret in &mut found {
        secret.range.start += usize::from(is_in_escape(json, secret.range.start));
        secret.range.end -= usize::from(is_in_escape(json, secret.range.end));
    }
    found.retain(|secret| !secret.range.is_empty());
    found.extend(in_cells);
    found.sort_by_key(|secret| secret.range.start);
    found
}

/// The credentials in the cells' sources and outputs, at their places in the JSON, in order.
fn find_in_cells(notebook: &Notebook, known: &Known) -> Vec<Secret> {
    // As one text, a value that is named in one cell is known in all.
    let mut all = String::new();
    let mut starts = vec![];
    for (_, strings) in notebook.texts() {
        starts.push((all.len(), strings));
        all.extend([&strings.text, "\n"]);
    }
    let mut found = vec![];
    for Secret { range, kind } in mask::find(all.as_bytes(), known) {
        let next = starts.partition_point(|(start, _)| *start <= range.start);
        let (start, strings) = starts[next - 1];
        let places = strings.places_of(range.start - start..range.end - start);
        found.extend(places.into_iter().map(|range| Secret { range, kind }));
    }
    found.sort_by_key(|secret| secret.range.start);
    found
}

/// Whether `at` lies between a backslash and the character that it escapes.
fn is_in_escape(json: &str, at: usize) -> bool {
    json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}
