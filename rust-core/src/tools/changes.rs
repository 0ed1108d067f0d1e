//! `changes`: what this session has changed, and what that comes to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::{ChangedFile, in_brief};
use crate::error::{Code, Result, counted};
use crate::field::{DiffText, FilePath, Label};
use crate::guard::fence::Fence;
use crate::store::history::Listed;
use crate::toolkit::capability::History;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Intent, Workspace};

/// A model is shown so many of the newest.
const MOST_SHOWN: usize = 100;

pub struct Changes;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Also show what they come to in all.
    #[serde(default)]
    diff: bool,
    /// Narrow the diff to this file or folder.
    path: Option<FilePath>,
}

#[derive(Serialize, JsonSchema)]
pub struct OwnChangesResult {
    /// The oldest first, each with `change_id`, `tool`, `files` and `undone`.
    changes: Vec<OwnChange>,
    /// What the changes that stand come to, without what others did between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<DiffText>,
}

#[derive(Serialize, JsonSchema)]
struct OwnChange {
    change_id: Label,
    tool: Label,
    files: Vec<ChangedFile>,
    undone: bool,
}

impl Tool for Changes {
    const NAME: &str = "changes";
    const TITLE: &str = "List your changes";
    const DESCRIPTION: &str = "Lists the changes that you made in this session, to review or undo.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (History<'a>, &'a Workspace);
    type Args = Args;
    type Output = OwnChangesResult;

    async fn plan(
        (history, workspace): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, OwnChangesResult>> {
        let own = history.own();
        let under = args.path.map(|sent| workspace.resolve(&sent, Intent::Read)).transpose()?;
        let diff = if args.diff || under.is_some() {
            let standing = own.iter().filter(|listed| listed.stands());
            Some(history.net_diff(standing, under.as_ref())?.into())
        } else {
            None
        };
        let missing = history.own_ids().len() - own.len();
        let warning = (missing > 0).then(|| {
            format!("The journal no longer has {} of yours.", counted(missing, "earlier change"))
        });
        let changes = own.into_iter().map(|listed| OwnChange::new(listed, workspace)).collect();
        Ok(Plan::answer(OwnChangesResult { changes, diff }).warn(warning))
    }
}

impl OwnChange {
    fn new(listed: Listed, workspace: &Workspace) -> Self {
        let is_denied = |path: &FilePath| {
            workspace.resolve(path, Intent::Read).is_err_and(|error| error.code() == Code::Denied)
        };
        let mut files = listed.files(workspace);
        files.retain(|file| !file.from.iter().chain([&file.file_path]).any(is_denied));
        Self {
            change_id: listed.header.id.into(),
            tool: listed.header.tool.into(),
            files,
            undone: listed.is_undone,
        }
    }
}

impl Output for OwnChangesResult {
    fn text(&self, fence: &Fence) -> String {
        if self.changes.is_empty() {
            return "You have changed nothing in this session.\n".to_owned();
        }
        let row = |OwnChange { change_id, tool, files, undone }: &OwnChange| {
            let note = if *undone { " (undone)" } else { "" };
            format!("{change_id} {tool}{note}: {}\n", in_brief(files))
        };
        let earlier = self.changes.len().saturating_sub(MOST_SHOWN);
        let heading = match earlier {
            0 => String::new(),
            _ => format!(
                "[{earlier} earlier are not shown. The first is {}.]\n",
                self.changes[0].change_id
            ),
        };
        let rows: String = self.changes[earlier..].iter().map(row).collect();
        let diff = match self.diff.as_deref() {
            Some("") => "In all they come to no change.\n".to_owned(),
            Some(diff) => fence.around_diff(diff),
            None => String::new(),
        };
        heading + &fence.around("changes", &rows) + &diff
    }
}
