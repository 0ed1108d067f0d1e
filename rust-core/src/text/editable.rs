//! The text in which an edit looks for its matches: a file's view, or the sources of a notebook's
//! cells.

use std::ops::Range;

use super::notebook::Notebook;
use super::notebook::script::Script;
use super::placeholder;
use super::splice::{Replacement, Target};
use super::view::View;
use crate::error::Result;

pub struct Editable<'a> {
    pub view: &'a View,
    cells: Option<Cells<'a>>,
}

struct Cells<'a> {
    notebook: Notebook<'a>,
    script: Script,
    placeholders: Vec<Range<usize>>,
}

impl<'a> Editable<'a> {
    /// A notebook's cells, and any other file's text.
    pub fn of(path: &str, view: &'a View) -> Self {
        match Notebook::at(path, view.text()) {
            Some(notebook) => Self::in_cells(view, notebook, None),
            None => Self::whole(view),
        }
    }

    pub fn whole(view: &'a View) -> Self {
        Self { view, cells: None }
    }

    /// All cells of the notebook that is `view`, or the one with this index.
    pub fn in_cells(view: &'a View, notebook: Notebook<'a>, only: Option<usize>) -> Self {
        let script = Script::new(&notebook, |index, _| only.is_none_or(|only| only == index));
        let placeholders = placeholder::find(&script.text).collect();
        Self { view, cells: Some(Cells { notebook, script, placeholders }) }
    }

    pub fn text(&self) -> &str {
        self.cells.as_ref().map_or(self.view.text(), |cells| &cells.script.text)
    }

    /// Whether a range can be replaced. One that reaches from one cell into another cannot.
    pub fn holds(&self, range: &Range<usize>) -> bool {
        self.cells.as_ref().is_none_or(|cells| cells.script.holds(range))
    }

    /// Whether a range lies in a placeholder's own words.
    pub fn is_in_placeholder(&self, range: &Range<usize>) -> bool {
        match &self.cells {
            Some(cells) => {
                cells.placeholder_around(range.start).is_some_and(|own| range.end < own.end)
            }
            None => self.view.is_in_placeholder(range),
        }
    }

    /// As [`View::replace`].
    pub fn replace<'r>(
        &self,
        replacements: impl Iterator<Item = Replacement<'r>>,
        target: Target,
    ) -> Result<View> {
        let Some(cells) = &self.cells else { return self.view.replace(replacements, target) };
        let mut checked = vec![];
        let mut added = 0;
        for replacement in replacements {
            let Range { start, end } = replacement.range;
            if [start, end].iter().any(|edge| cells.placeholder_around(*edge).is_some()) {
                return Err(placeholder::split());
            }
            added += replacement.text.len();
            target.admit_text(added)?;
            checked.push(replacement);
        }
        let in_json = cells.script.in_json(&cells.notebook, checked.into_iter());
        self.view.replace(in_json.into_iter(), target)
    }
}

impl Cells<'_> {
    fn placeholder_around(&self, at: usize) -> Option<&Range<usize>> {
        let next = self.placeholders.partition_point(|placeholder| placeholder.end <= at);
        self.placeholders.get(next).filter(|placeholder| placeholder.start < at)
    }
}
