//! `rename`: the language server's rename, as one change under the rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::references::{Looking, Named, holders_of};
use crate::change::ChangedFile;
use crate::error::{Code, Result, counted, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::toolkit::{Output, Plan, TokenScope, Tool};

const MOST_NAME_BYTES: usize = 200;

pub struct Rename;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    #[serde(flatten)]
    named: Named,
    new_name: Label,
}

#[derive(Serialize, JsonSchema)]
pub struct RenameResult {
    old_name: Label,
    new_name: Label,
    /// The number of places.
    replacements_made: usize,
    /// As for `patch`.
    files: Vec<ChangedFile>,
}

impl Tool for Rename {
    const NAME: &str = "rename";
    const TITLE: &str = "Rename a symbol";
    const DESCRIPTION: &str = "\
        Renames a symbol wherever it is used, all or none, and no other of the same name. It goes \
        through the editor's language server.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];
    const NEEDS_EDITOR: bool = true;

    type Uses<'a> = Looking<'a>;
    type Args = Args;
    type Output = RenameResult;

    async fn plan(
        (walker, indexer, sketches, server): Self::Uses<'_>,
        Args { named, new_name }: Args,
    ) -> Result<Plan<'_, RenameResult>> {
        if server.editor.is_none() {
            return Err(Code::Unavailable.because(
                "rename needs VS Code's language servers. Use references, and then edit or replace.",
            ));
        }
        let subject = named.locate(&indexer).await?;
        let is_a_name = (1..=MOST_NAME_BYTES).contains(&new_name.len())
            && !new_name.contains(char::is_whitespace);
        if !is_a_name || *new_name == subject.name {
            return Err(Code::InvalidArguments
                .because("new_name has to be one word, and another than the old name."));
        }
        let holders = holders_of(walker, sketches, &subject.name).await?;
        let (changes, replacements_made) =
            server.rename(&subject, &new_name, &holders.paths).await?;
        let result = RenameResult {
            old_name: subject.name.into(),
            new_name,
            replacements_made,
            files: changes.summary(),
        };
        Ok(Plan::change(result, changes))
    }
}

impl Output for RenameResult {
    fn text(&self, _: &Fence) -> String {
        format!(
            "Renamed {} to {}: {} in {}.\n",
            quoted(&self.old_name),
            quoted(&self.new_name),
            counted(self.replacements_made, "place"),
            counted(self.files.len(), "file")
        )
    }
}
