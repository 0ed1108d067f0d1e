//! A change set's differences as data, file by file and hunk by hunk, and as a unified diff.

use std::borrow::Cow;

use super::{ChangeSet, FileChange, Sealed, SentLines, Side};
use crate::error::on_one_line;
use crate::settings::Settings;
use crate::text::diff::{self, Hunk, NamedText, UnifiedDiff};
use crate::text::notebook;
use crate::text::view::View;

const EXECUTE_BITS: u32 = 0o111;

/// What a change does to one file.
pub struct FileDiff<'a> {
    pub file: &'a FileChange,
    /// For a file that is moved, what was at its old place.
    pub before: &'a Side,
    /// What no hunk shows, such as a new name or mode.
    pub notes: Vec<String>,
    /// Absent for a link, a folder or a binary file.
    pub texts: Option<Texts<'a>>,
}

/// A side is absent where there is no file.
pub struct Texts<'a> {
    pub old: Option<NamedText<'a>>,
    pub new: Option<NamedText<'a>>,
    pub hunks: Vec<Hunk>,
}

/// How the text that a change adds is shown.
#[derive(Clone, Copy)]
pub enum Wording {
    /// Masked, as a later read would show it.
    AsRead,
    /// Unmasked, so that nothing can be slipped past a person as a credential.
    AsSent,
}

impl ChangeSet {
    /// Each file is only compared when it is reached.
    pub fn file_diffs(&self, wording: Wording) -> impl Iterator<Item = FileDiff<'_>> {
        self.as_seen().into_iter().map(move |(file, before)| FileDiff::new(file, before, wording))
    }

    pub fn unified_diff(&self, wording: Wording, limits: &Settings) -> String {
        let mut unified = UnifiedDiff::new(limits);
        for file in self.file_diffs(wording) {
            file.write_to(&mut unified);
            if unified.is_full() {
                break;
            }
        }
        unified.finish()
    }
}

impl<'a> FileDiff<'a> {
    pub fn write_to(&self, unified: &mut UnifiedDiff) {
        for note in &self.notes {
            unified.note(note);
        }
        if let Some(Texts { old, new, hunks }) = &self.texts {
            unified.add(old.as_ref(), new.as_ref(), hunks);
        }
    }

    fn new(file: &'a FileChange, before: &'a Side, wording: Wording) -> Self {
        if let Some(sealed) = &file.sealed {
            return Self::of_sealed(file, sealed, wording);
        }
        if let Some(on_disk) = &file.on_disk
            && file.changes_nothing()
        {
            return Self::new(on_disk, &on_disk.before, wording);
        }
        let from = file.origin().shown();
        let to = file.path.shown();
        let mut notes = vec![];
        if from != to {
            notes.push(format!("rename from {}", on_one_line(from)));
            notes.push(format!("rename to {}", on_one_line(to)));
        }
        if file.on_disk.is_some() {
            notes.push(format!("{} changes both in the editor and on disk", on_one_line(to)));
        }
        if let Some(mode) = new_mode(file) {
            notes.push(format!("new mode 100{mode:o} for {}", on_one_line(to)));
        }
        if !shows_as_text(before, &file.after) {
            if from == to {
                let side = if file.after.is_absent() { before } else { &file.after };
                notes.push(format!("{} ({})", file.summary(), kind_of(side)));
            }
            return Self { file, before, notes, texts: None };
        }
        let old = before.view().map(|view| NamedText { path: from, text: view.text().into() });
        let new = file
            .after
            .view()
            .map(|view| NamedText { path: to, text: wording.of(view, before.view()) });
        let texts = Texts::new(to, old, new);
        let is_update = texts.old.is_some() && texts.new.is_some();
        if is_update && texts.hunks.is_empty() && before.bytes() != file.after.bytes() {
            notes.push(format!("Only the line endings or the BOM of {} change", on_one_line(to)));
        }
        Self { file, before, notes, texts: Some(texts) }
    }

    /// Shows only the lines that were sent, each at its place.
    fn of_sealed(file: &'a FileChange, sealed: &'a Sealed, wording: Wording) -> Self {
        let path = file.path.shown();
        let Some(SentLines { view, numbers }) = &sealed.sent else {
            let note = format!("{} (an env file, whose lines are not shown)", file.summary());
            return Self { file, before: &file.before, notes: vec![note], texts: None };
        };
        let note = |name| format!("The value of {name} is replaced. The old one is not shown");
        let notes = sealed.replaced.iter().map(note).collect();
        let text = wording.of(view, None);
        let hunks = diff::insertions(&text, numbers);
        let old = (!file.before.is_absent()).then(|| NamedText { path, text: "".into() });
        Self {
            file,
            before: &file.before,
            notes,
            texts: Some(Texts { old, new: Some(NamedText { path, text }), hunks }),
        }
    }
}

impl<'a> Texts<'a> {
    /// A notebook is compared by its cells, where those show all of the change.
    fn new(path: &str, mut old: Option<NamedText<'a>>, mut new: Option<NamedText<'a>>) -> Self {
        let [old_json, new_json] = [&old, &new].map(|side| side.as_ref().map(|side| &*side.text));
        let cells = notebook::diff::texts(path, old_json, new_json);
        let is_by_cells = cells.is_some();
        for (side, text) in [&mut old, &mut new].into_iter().zip(cells.into_iter().flatten()) {
            if let Some(side) = side {
                side.text = text.into();
            }
        }
        let new_text = diff::text_of(new.as_ref());
        let mut hunks = diff::hunks(diff::text_of(old.as_ref()), new_text);
        if is_by_cells {
            for hunk in &mut hunks {
                let line = hunk.first_new_line(new_text);
                hunk.cell = Some(notebook::diff::cell_at(new_text, line).max(1));
            }
        }
        Self { old, new, hunks }
    }
}

impl Wording {
    fn of<'a>(self, view: &'a View, before: Option<&View>) -> Cow<'a, str> {
        match self {
            Self::AsRead => view.as_read(before),
            Self::AsSent => view.text().into(),
        }
    }
}

/// A new file's mode is only worth a word if it can be run.
fn new_mode(file: &FileChange) -> Option<u32> {
    file.after.bytes()?;
    let mode = file.mode?;
    let is_news = match file.origin().stat() {
        Some(old) => old.mode != mode,
        None => mode & EXECUTE_BITS != 0,
    };
    is_news.then_some(mode)
}

/// Text that takes the place of a link or a folder shows as a new file, and the reverse as deleted.
fn shows_as_text(before: &Side, after: &Side) -> bool {
    match (before, after) {
        (Side::Binary(_), _) | (_, Side::Binary(_)) => false,
        (Side::Text(_), _) | (_, Side::Text(_)) => true,
        _ => false,
    }
}

fn kind_of(side: &Side) -> &'static str {
    match side {
        Side::Link(_) => "a link",
        Side::Folder => "a folder",
        _ => "a binary or large file",
    }
}
