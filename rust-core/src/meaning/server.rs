//! Asks the editor's language server. It sees every file unmasked, so only places and new text are
//! taken from it, and each passes the rules.

use std::collections::BTreeMap;

use memchr::memmem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Subject;
use super::uses::Holder;
use crate::change::ChangeSet;
use crate::change::tree::Tree;
use crate::error::{Code, Error, Result, quoted};
use crate::question::{Ask, Question, Unanswered};
use crate::text::splice::Replacement;
use crate::text::view::View;
use crate::text::{lines, placeholder, with_plain_endings};
use crate::workspace::{CheckedPath, Intent, Workspace};

/// A server may have to start, and to load the project.
const PATIENCE_MS: u32 = 30_000;
const MOST_OPENED: usize = 200;

pub struct LanguageServer<'a> {
    pub workspace: &'a Workspace,
    /// Absent where there is no editor.
    pub editor: Option<&'a dyn Ask<Lookup>>,
}

/// Answer with the references to what is at this place, or with the edits that give it `new_name`.
/// Change nothing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Lookup {
    pub path: String,
    pub at: Point,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_name: Option<String>,
    /// Files that hold the name. A server knows a project once one of its files is open.
    pub holders: Vec<String>,
    pub patience_ms: u32,
}

/// Both count from 0, and columns in UTF-16 units.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Looked {
    pub spots: Vec<Spot>,
    /// The files that a rename moves.
    pub moves: Vec<FileMove>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Spot {
    /// Empty, if it is no file.
    pub path: String,
    pub start: Point,
    pub end: Point,
    /// Empty for a reference.
    pub text: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct FileMove {
    pub from: String,
    pub to: String,
}

impl Question for Lookup {
    type Answer = Looked;
}

impl LanguageServer<'_> {
    /// The files with references that the rules let through. `None` if no server knows the name.
    pub async fn references(
        &self,
        subject: &Subject,
        holders: &[String],
    ) -> Result<Option<Vec<Holder>>> {
        let Some(Looked { spots, .. }) = self.ask(subject, None, holders).await? else {
            return Ok(None);
        };
        let mut found = vec![];
        for (sent, spots) in by_file(spots) {
            let Ok(path) = self.workspace.resolve(&sent, Intent::Read) else { continue };
            let Ok(view) = self.workspace.read_view(&path) else { continue };
            let place = view.places();
            let is_shown = |Spot { start, .. }: &&Spot| place(start.line, start.column).is_some();
            let lines = spots.iter().filter(is_shown).map(|spot| spot.start.line + 1).collect();
            found.push(Holder {
                path: path.shown().to_owned(),
                text: view.text().to_owned(),
                lines: Some(lines),
            });
        }
        Ok(Some(found))
    }

    /// The change that gives the subject its new name, and the number of edits in it.
    pub async fn rename(
        &self,
        subject: &Subject,
        new_name: &str,
        holders: &[String],
    ) -> Result<(ChangeSet, usize)> {
        let workspace = self.workspace;
        let Some(Looked { mut spots, moves }) = self.ask(subject, Some(new_name), holders).await?
        else {
            return Err(Code::Unavailable.because(format!(
                "No language server can rename {} there. It may be a library's, or the language \
                 may have no extension. Use references, and then edit or replace.",
                quoted(&subject.name)
            )));
        };
        for spot in &mut spots {
            if let Some(moved) = moves.iter().find(|moved| moved.to == spot.path) {
                spot.path = moved.from.clone();
            }
        }
        let mut tree = Tree::new(workspace, Intent::Write);
        let count = spots.len();
        for (sent, spots) in by_file(spots) {
            workspace.check_cancelled()?;
            let path = tree.resolve(&sent, false).map_err(out_of_reach)?;
            let entry = tree.open(&path)?;
            let view = entry.after.view().ok_or_else(|| outdated(&path))?;
            let replacements = replacements(view, &path, &spots, &subject.name)?;
            entry.after = view.replace(replacements.into_iter(), workspace.target(&path))?.into();
        }
        for FileMove { from, to } in &moves {
            let [from, to] = [from, to].map(|sent| tree.resolve(sent, true).map_err(out_of_reach));
            tree.rename(&from?, &to?)?;
        }
        Ok((tree.finish()?, count))
    }

    /// `None` if there is no server, or it has nothing to say.
    async fn ask(
        &self,
        subject: &Subject,
        new_name: Option<&str>,
        holders: &[String],
    ) -> Result<Option<Looked>> {
        let (Some(editor), Some(range)) = (self.editor, &subject.range) else { return Ok(None) };
        let workspace = self.workspace;
        let spelled = |path: &CheckedPath| workspace.as_given(path.requested()).as_str().to_owned();
        let holders =
            holders.iter().filter_map(|shown| workspace.resolve(shown, Intent::Read).ok());
        let (line, column) = subject.view.editor_position(range.start);
        let lookup = Lookup {
            path: spelled(&subject.path),
            at: Point { line, column },
            new_name: new_name.map(str::to_owned),
            holders: holders.take(MOST_OPENED).map(|path| spelled(&path)).collect(),
            patience_ms: PATIENCE_MS,
        };
        match editor.ask(lookup).await {
            Ok(looked) if looked.spots.is_empty() => Ok(None),
            Ok(looked) => Ok(Some(looked)),
            Err(Unanswered::Cancelled) => Err(Error::cancelled()),
            Err(Unanswered::Late | Unanswered::Failed) => Ok(None),
        }
    }
}

fn by_file(spots: Vec<Spot>) -> BTreeMap<String, Vec<Spot>> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for spot in spots {
        files.entry(spot.path.clone()).or_default().push(spot);
    }
    files
}

/// A server that has an older text would have other words replaced, so each edit has to touch the name.
fn replacements<'a>(
    view: &View,
    path: &CheckedPath,
    spots: &'a [Spot],
    name: &str,
) -> Result<Vec<Replacement<'a>>> {
    let text = view.text();
    let place = view.places();
    let mut all = vec![];
    for Spot { start, end, text: new, .. } in spots {
        let (Some(start), Some(end)) =
            (place(start.line, start.column), place(end.line, end.column))
        else {
            return Err(if view.has_masks() { placeholder::split() } else { outdated(path) });
        };
        let near_start = start.saturating_sub(name.len()).max(lines::start_before(text, start));
        let near_end = text.len().min(end + name.len());
        if start > end
            || memmem::find(&text.as_bytes()[near_start..near_end], name.as_bytes()).is_none()
        {
            return Err(outdated(path));
        }
        all.push(Replacement { range: start..end, text: with_plain_endings(new) });
    }
    all.sort_by_key(|replacement| (replacement.range.start, replacement.range.end));
    all.dedup_by(|next, last| next.range == last.range && next.text == last.text);
    let is_in_order = all.windows(2).all(|two| two[0].range.end <= two[1].range.start);
    if is_in_order { Ok(all) } else { Err(outdated(path)) }
}

fn outdated(path: &CheckedPath) -> Error {
    Code::Stale.because(format!(
        "The language server's edits do not fit {} as it is now, so nothing was changed. Try again.",
        quoted(path.shown())
    ))
}

/// The path came from the server, and is only named if the agent may know of it.
fn out_of_reach(error: Error) -> Error {
    if matches!(error.code(), Code::ReadOnly | Code::SecretFile) {
        return error.within("Nothing was renamed");
    }
    error.code().because(
        "The name is also used in a file that agents may not change, so nothing was renamed. \
         Ask the user to rename it.",
    )
}
