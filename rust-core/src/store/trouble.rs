//! What Cordon says when its own state fails it: which file, what is wrong, and the cure.

use super::Store;
use crate::error::{Code, Error};
use crate::host::{HostError, Kind};
use crate::workspace::AbsolutePath;

const UNCHANGED: &str = " Nothing was changed.";
const TRY_AGAIN: &str = " Try again.";

impl Store {
    /// `trouble` completes a sentence that starts with the file. Only the user is told where the
    /// state folder is.
    pub(super) fn trouble_with(&self, path: &AbsolutePath, trouble: &str) -> Error {
        let message = format!("{} {trouble}", self.describe(path));
        Code::Io.because(message).about_state(path.as_str())
    }

    pub(super) fn cannot_use(&self, path: &AbsolutePath, error: HostError) -> Error {
        let cure = match error {
            HostError::Full => "free some space",
            HostError::Denied => "give their own account access to it",
            _ => "mend or remove it",
        };
        let trouble = format!(
            "cannot be used: {error}.{UNCHANGED} \
             Ask the user to {cure}, or to move the state folder with CORDON_HOME."
        );
        let blamed = if error == HostError::NotAFolder { self.file_above(path) } else { None };
        self.trouble_with(blamed.as_ref().unwrap_or(path), &trouble)
    }

    /// A record's folders are made as they are needed, so what is missing has just been deleted.
    pub(super) fn cannot_record(&self, path: &AbsolutePath, error: HostError) -> Error {
        if error != HostError::NotFound {
            return self.cannot_use(path, error);
        }
        let trouble = format!("was deleted or emptied during the change.{UNCHANGED}{TRY_AGAIN}");
        self.trouble_with(&self.home, &trouble)
    }

    /// The file that is where `path`, or a folder above it, has to be a folder.
    fn file_above(&self, path: &AbsolutePath) -> Option<AbsolutePath> {
        path.ancestors().find(|above| {
            let stat = self.host.stat(above.as_str()).ok().flatten();
            stat.is_some_and(|stat| stat.kind != Kind::Folder)
        })
    }

    pub(super) fn describe(&self, path: &AbsolutePath) -> String {
        let below = |folder: &AbsolutePath| {
            path.as_str().strip_prefix(folder.as_str()).and_then(|rest| rest.strip_prefix('/'))
        };
        match (below(&self.home), below(&self.indexes)) {
            (Some(name), _) => format!("`{name}` in Cordon's state folder"),
            (None, Some(name)) => format!("`{name}` in the folder that CODE_INDEX_PATH names"),
            (None, None) => "Cordon's state folder".to_owned(),
        }
    }
}

/// Rewords a failure to journal a command, which unlike a change has already had its effect.
pub fn after_a_command(mut error: Error) -> Error {
    error.0.error = error.0.error.replace(UNCHANGED, "").replace(TRY_AGAIN, "");
    error.within("The command ran, but what it changed is not in the journal")
}
