//! Takes the files and hunks that the user has unticked out of a change set.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChangeSet, ChangedFile, FileChange, FileDiff, Side, Wording};
use crate::error::{Code, Result};
use crate::field::DiffText;
use crate::host::Platform;
use crate::text::splice::Replacement;
use crate::workspace::{AbsolutePath, Workspace};

/// Both count from 0, as the request lists them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Unticked {
    pub file: usize,
    /// Absent for the whole file.
    pub hunks: Option<Vec<usize>>,
}

/// What the agent asked for and did not get.
#[derive(Serialize, JsonSchema)]
pub struct LeftOut {
    /// The files that were left out, wholly or in part.
    pub files: Vec<ChangedFile>,
    /// From the files as they now are to what was asked for.
    pub diff: DiffText,
}

impl ChangeSet {
    /// The files without which the rest can still be made, by their resolved paths. One cannot be
    /// left out if another takes its place, or needs it out of the way.
    pub fn separable(&self) -> HashSet<&AbsolutePath> {
        let seen = self.as_seen();
        let places: HashSet<&AbsolutePath> =
            seen.iter().map(|(file, _)| file.path.real()).collect();
        let mut entangled = HashSet::new();
        for (file, _) in &seen {
            let origin = file.moved_from.as_ref().map(|from| from.real().clone());
            let above = file.path.real().ancestors().skip(1);
            let vacated = origin.iter().flat_map(AbsolutePath::ancestors);
            for other in above.chain(vacated).filter_map(|place| places.get(&place)) {
                entangled.extend([*other, file.path.real()]);
            }
        }
        // An undo marks whole changes as undone.
        places
            .into_iter()
            .filter(|place| self.undoes.is_empty() && !entangled.contains(place))
            .collect()
    }

    pub fn leave_out(&mut self, workspace: &Workspace, unticked: &[Unticked]) -> Result<LeftOut> {
        let separable = self.separable();
        let mut left_out = ChangeSet::default();
        let mut files = vec![];
        let mut untouched = HashSet::new();
        let mut narrowed = vec![];
        for (index, diff) in self.file_diffs(Wording::AsSent).enumerate() {
            let Some(Unticked { hunks, .. }) = unticked.iter().find(|one| one.file == index) else {
                continue;
            };
            let file = diff.file;
            if !separable.contains(file.path.real())
                || hunks.is_some() && !diff.has_separable_hunks()
            {
                return Err(Code::Rejected.because(
                    "The user left out a part that the rest depends on, so nothing was done.",
                ));
            }
            match hunks {
                Some(hunks) => {
                    let written = diff.without(hunks, workspace)?;
                    let rest =
                        FileChange::new(file.path.clone(), written.clone(), file.after.clone());
                    files.push(rest.summary());
                    left_out.files.push(rest);
                    narrowed.push((file.path.real().clone(), written));
                }
                None => {
                    files.push(file.summary());
                    untouched.extend([file.path.real().clone(), file.origin().real().clone()]);
                }
            }
        }
        for (place, written) in narrowed {
            for file in self.files.iter_mut().filter(|file| *file.path.real() == place) {
                file.after = written.clone();
                file.is_sent_whole = false;
            }
        }
        let dropped = self.files.extract_if(.., |file| untouched.contains(file.path.real()));
        left_out.files.extend(dropped);
        self.keep_clear_of(&untouched);
        let diff = left_out.unified_diff(Wording::AsRead, workspace.settings());
        Ok(LeftOut { files, diff: diff.into() })
    }

    /// A folder stays if something stays in it.
    fn keep_clear_of(&mut self, untouched: &HashSet<AbsolutePath>) {
        let above: HashSet<AbsolutePath> =
            untouched.iter().flat_map(AbsolutePath::ancestors).collect();
        let is_needed = |file: &FileChange| {
            matches!(file.before, Side::Folder) && above.contains(file.path.real())
        };
        self.files
            .retain(|file| !is_needed(file) && (!file.changes_nothing() || file.sealed.is_some()));
        self.beneath.retain(|path| {
            !untouched.iter().any(|top| path.real().under(top, Platform::Linux).is_some())
        });
    }
}

impl FileDiff<'_> {
    /// Whether each hunk is lines of the file itself, which can be written without the others.
    pub fn has_separable_hunks(&self) -> bool {
        let is_edit = self.before.view().is_some()
            && self.file.after.view().is_some()
            && self.file.on_disk.is_none();
        let Some(texts) = &self.texts else { return false };
        is_edit && texts.hunks.iter().all(|hunk| hunk.cell.is_none())
    }

    fn without(&self, unticked: &[usize], workspace: &Workspace) -> Result<Side> {
        let (Some(old), Some(new), Some(texts)) =
            (self.before.view(), self.file.after.view(), &self.texts)
        else {
            return Ok(self.before.clone());
        };
        let ticked = texts.hunks.iter().enumerate().filter(|(index, _)| !unticked.contains(index));
        let replacements =
            ticked.flat_map(|(_, hunk)| hunk.differences()).map(|difference| Replacement {
                range: difference.old.clone(),
                text: new.text()[difference.new.clone()].into(),
            });
        Ok(old.replace(replacements, workspace.target(&self.file.path))?.into())
    }
}
