//! `delete`: removes a file, a link or a folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::ChangedFile;
use crate::change::tree::Tree;
use crate::error::{Code, Result, counted, quoted};
use crate::field::FilePath;
use crate::guard::fence::Fence;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Intent, Workspace};

pub struct Delete;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    file_path: FilePath,
    /// Delete a folder with all that is in it.
    #[serde(default)]
    recursive: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct DeleteResult {
    /// As for `patch`.
    files: Vec<ChangedFile>,
    #[serde(skip)]
    what: String,
}

impl Tool for Delete {
    const NAME: &str = "delete";
    const TITLE: &str = "Delete a file or folder";
    const DESCRIPTION: &str = "\
        Deletes a file, a link (never what it points to) or a folder, all or none. It can be \
        undone.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = &'a Workspace;
    type Args = Args;
    type Output = DeleteResult;

    async fn plan(workspace: Self::Uses<'_>, args: Args) -> Result<Plan<'_, DeleteResult>> {
        let mut tree = Tree::new(workspace, Intent::Write);
        let path = tree.resolve(&args.file_path, true)?;
        let mut what = quoted(path.shown());
        if !tree.exists(&path)? {
            return Err(workspace.not_found(&path));
        }
        if !path.is_folder() {
            tree.take(&path)?;
        } else if path.place().depth() == 0 {
            return Err(Code::IsDirectory
                .because("The workspace's own folder cannot be deleted. Delete what is in it."));
        } else if args.recursive {
            let count = tree.remove_all(&path)?;
            what += &format!(" with {}", counted(count, "file"));
        } else if !tree.remove_if_empty(&path)? {
            return Err(Code::IsDirectory.because(format!(
                "{what} is a folder that is not empty. Set recursive to delete it with all that \
                 is in it."
            )));
        }
        let changes = tree.finish()?;
        Ok(Plan::change(DeleteResult { files: changes.summary(), what }, changes))
    }
}

impl Output for DeleteResult {
    fn text(&self, _: &Fence) -> String {
        format!("Deleted {}. ", self.what)
    }

    fn needs_diff(&self) -> bool {
        false
    }
}
