//! Two versions of a notebook as texts of their cells, for a diff that a person can read.

use super::{Cell, Notebook};
use crate::text::lines;

const MARK: &str = "── ";

/// `None` if the cells' types and sources do not show all that the new version brings. A side is
/// absent where there is no file.
pub fn texts(path: &str, old: Option<&str>, new: Option<&str>) -> Option<[String; 2]> {
    let parse = |json: Option<_>| Notebook::at(path, json.unwrap_or(super::EMPTY));
    let before = parse(old)?;
    let after = parse(new)?;
    let texts = [text_of(&before)?, text_of(&after)?];
    let shows_all = new.is_none() || brings_only_sources(&before, &after);
    (shows_all && texts[0] != texts[1]).then_some(texts)
}

/// The number of the cell that a line of such a text is in.
pub fn cell_at(text: &str, line: usize) -> usize {
    lines::each(text).take(line).filter(|line| line.starts_with(MARK)).count()
}

/// `None` if a source could pass for the start of another cell.
fn text_of(notebook: &Notebook) -> Option<String> {
    let mut text = String::new();
    for Cell { cell_type, source, .. } in &notebook.cells {
        if lines::each(&source.text).any(|line| line.starts_with(MARK)) {
            return None;
        }
        text.extend([MARK, cell_type.name(), " cell ──\n", &source.text, "\n"]);
    }
    Some(text)
}

/// Whether all else in the new version was in the old one, in the same order.
fn brings_only_sources(old: &Notebook, new: &Notebook) -> bool {
    let mut old_rests = old.cells.iter().map(|cell| without_source(old, cell));
    let mut to_find = new.cells.iter().filter(|cell| !cell.is_bare);
    let is_old = |cell: &Cell| old_rests.any(|rest| rest == without_source(new, cell));
    without_cells(old) == without_cells(new) && to_find.all(is_old)
}

fn without_cells<'a>(notebook: &Notebook<'a>) -> [&'a str; 2] {
    [&notebook.json[..notebook.list.start], &notebook.json[notebook.list.end..]]
}

fn without_source<'a>(notebook: &Notebook<'a>, Cell { range, source, .. }: &Cell) -> [&'a str; 2] {
    [&notebook.json[range.start..source.range.start], &notebook.json[source.range.end..range.end]]
}
