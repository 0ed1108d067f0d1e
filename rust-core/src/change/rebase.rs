//! Moves a change set onto what the user has typed since it was planned.

use super::ChangeSet;
use crate::error::Result;
use crate::text::difference::{self, Hunk};
use crate::text::splice::Replacement;
use crate::text::view::View;
use crate::workspace::{CheckedPath, Intent, Workspace};

impl ChangeSet {
    /// Says whether the whole set now fits the files. It does not if the same lines were changed.
    pub fn rebase(&mut self, workspace: &Workspace) -> Result<bool> {
        for file in self.files.iter_mut().filter(|file| file.on_disk.is_none()) {
            let (Some(old), Some(new)) = (file.before.view(), file.after.view()) else { continue };
            let path = workspace.resolve_again(&file.path, Intent::Write)?;
            if path.real() != file.path.real() || workspace.holds(&path, old.bytes())? {
                continue;
            }
            let Some((now, after)) = merged(workspace, &path, old, new) else { return Ok(false) };
            file.before = now.into();
            file.after = after.into();
            file.is_sent_whole = false;
        }
        self.refresh(workspace)
    }
}

/// The file as it is, and with the change in it. The masked texts are merged, so that what the agent
/// sent is still shown as it was sent.
fn merged(
    workspace: &Workspace,
    path: &CheckedPath,
    old: &View,
    new: &View,
) -> Option<(View, View)> {
    let now = workspace.read_view(path).ok()?;
    let text = difference::merge(old.text(), now.text(), new.text()).ok()?;
    let replacement = |Hunk { old, new }| Replacement { range: old, text: text[new].into() };
    let replacements = difference::by_line(now.text(), &text).into_iter().map(replacement);
    let after = now.replace(replacements, workspace.target(path)).ok()?;
    Some((now, after))
}
