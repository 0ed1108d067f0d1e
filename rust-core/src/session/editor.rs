//! The part of a change that goes through the editor: documents with unsaved typing, and the errors
//! that it reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pipeline::Call;
use crate::change::{ChangeSet, FileChange, Side};
use crate::error::{Code, Error, Result, quoted};
use crate::field::FilePath;
use crate::guard::redact;
use crate::question::{Ask, Question};
use crate::text::notebook::Notebook;
use crate::text::{difference, encoding};
use crate::workspace::Workspace;

const MOST_ERRORS: usize = 20;

/// Make all of these edits, without saving, or none and answer `failed`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TypeInto {
    pub documents: Vec<Typing>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Typed {}

/// Edits to one document, if it is still at `version`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Typing {
    pub path: String,
    pub version: u32,
    pub edits: Vec<TypedEdit>,
}

/// Offsets count UTF-16 units.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TypedEdit {
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// Answer with the errors that the editor newly reports in these files.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnose {
    pub paths: Vec<String>,
    pub patience_ms: u32,
}

/// An error that the editor shows.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub file_path: FilePath,
    pub line: usize,
    pub message: String,
}

impl Question for TypeInto {
    type Answer = Typed;
}

impl Question for Diagnose {
    type Answer = Vec<Problem>;
}

/// Of a document with unsaved typing only the text can be changed, and only to what can be saved.
pub fn check_unsaved(workspace: &Workspace, changes: &ChangeSet) -> Result<()> {
    for file in &changes.files {
        let Some(document) = workspace.document(file.path.real()) else { continue };
        if document.text.is_none() {
            return Err(unsaved(file.path.shown()));
        }
        let (Some(old), Some(new)) = (text_of(&file.before), text_of(&file.after)) else {
            return Err(unsaved(file.path.shown()));
        };
        if Notebook::at(file.path.shown(), old).is_some() && Notebook::parse(new).is_none() {
            return Err(unsaved(file.path.shown()));
        }
        let charset = workspace.charset(file.path.place().root, None)?.encoding;
        // What the user typed may be beyond the encoding already, and that is not the agent's doing.
        if encoding::encode(charset, old, &mut vec![]).is_ok() {
            encoding::encode(charset, new, &mut vec![])?;
        }
    }
    for file in &changes.files {
        if let Side::Unread(moved) = &file.before
            && let Some(inside) = workspace.unsaved_in(moved)
        {
            return Err(unsaved(&inside));
        }
    }
    match changes.beneath.iter().find(|path| workspace.is_unsaved(path.real())) {
        Some(path) => Err(unsaved(path.shown())),
        None => Ok(()),
    }
}

impl Call {
    /// Says whether the editor took all of the edits. It takes all or none.
    pub async fn type_into_documents(&self, workspace: &Workspace, changes: &ChangeSet) -> bool {
        let documents: Vec<Typing> =
            changes.files.iter().filter_map(|file| typing(workspace, file)).collect();
        documents.is_empty() || self.mailbox.ask(TypeInto { documents }).await.is_ok()
    }

    /// A language server sees the unmasked file, and may quote it.
    pub async fn new_errors(&self, workspace: &Workspace, changes: &ChangeSet) -> Vec<Problem> {
        let patience_ms = workspace.settings().diagnostics_ms;
        if self.is_user() || patience_ms == 0 || !self.config.has_editor {
            return vec![];
        }
        let spelled =
            |file: &FileChange| workspace.as_given(file.path.requested()).as_str().to_owned();
        let texts = changes.files.iter().filter(|file| file.after.view().is_some());
        let paths: Vec<String> = texts.map(spelled).collect();
        if paths.is_empty() {
            return vec![];
        }
        let problems = self.mailbox.ask(Diagnose { paths, patience_ms }).await.unwrap_or_default();
        let shown = |Problem { file_path, line, message }| {
            let file = changes.files.iter().find(|file| spelled(file) == *file_path)?;
            let masked = file.after.view()?.without_values(&workspace.without_roots(&message));
            Some(Problem {
                file_path: file.path.shown().into(),
                line,
                message: redact::text(&masked),
            })
        };
        problems.into_iter().filter_map(shown).take(MOST_ERRORS).collect()
    }
}

/// `None` for a file that has no unsaved document, or that only changes on disk.
fn typing(workspace: &Workspace, file: &FileChange) -> Option<Typing> {
    let document = workspace.document(file.path.real())?;
    let old = text_of(&file.before)?;
    let new = text_of(&file.after)?;
    if old == new {
        return None;
    }
    let mut passed = 0;
    let mut units = 0;
    let mut in_units = |offset: usize| {
        units += old[passed..offset].encode_utf16().count();
        passed = offset;
        units
    };
    let edit = |hunk: difference::Hunk| TypedEdit {
        start: in_units(hunk.old.start),
        end: in_units(hunk.old.end),
        text: new[hunk.new].to_owned(),
    };
    let edits = difference::by_line(old, new).into_iter().map(edit).collect();
    Some(Typing { path: document.path.clone(), version: document.version, edits })
}

/// A document's side is its text in UTF-8.
fn text_of(side: &Side) -> Option<&str> {
    Some(str::from_utf8(side.bytes()?).ok()?.trim_start_matches('\u{FEFF}'))
}

fn unsaved(shown: &str) -> Error {
    let message = format!(
        "{} has unsaved changes in the editor. Ask the user to save it, then try again.",
        quoted(shown)
    );
    Code::Stale.because(message).about(shown)
}
