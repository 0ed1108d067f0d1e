//! Removes a folder with all that is in it.

use super::Tree;
use crate::error::{Code, Error, Result, quoted};
use crate::workspace::CheckedPath;

const MOST_ENTRIES: usize = 100_000;

impl Tree<'_> {
    /// Gives the number of files and links. Each entry has to pass the rules, and no link is followed.
    pub fn remove_all(&mut self, folder: &CheckedPath) -> Result<usize> {
        let mut entries = vec![folder.clone()];
        let mut listed = 0;
        while let Some(entry) = entries.get(listed).cloned() {
            listed += 1;
            if entry.is_folder() {
                self.workspace.check_cancelled()?;
                for name in self.workspace.names_in(&entry)? {
                    let inside = self.entry_to_remove(&entry, &name);
                    entries.push(inside.map_err(|error| refusal(folder, error))?);
                }
            }
            if entries.len() > MOST_ENTRIES {
                return Err(Code::TooLarge.because(format!(
                    "{} holds over {MOST_ENTRIES} entries. Delete its parts.",
                    quoted(folder.shown())
                )));
            }
        }
        for entry in &entries {
            self.take(entry)?;
        }
        Ok(entries.iter().filter(|entry| !entry.is_folder()).count())
    }

    fn entry_to_remove(&self, folder: &CheckedPath, name: &str) -> Result<CheckedPath> {
        let entry = self.resolve_real(&folder.real().join(name))?;
        let shown = quoted(entry.shown());
        if entry.place().depth() == 0 {
            return Err(
                Code::InvalidArguments.because(format!("{shown} is a folder of the workspace."))
            );
        }
        if entry.stat().is_none() && name.contains(char::REPLACEMENT_CHARACTER) {
            let message =
                format!("The name of {shown} is not valid UTF-8, so it could not be restored.");
            return Err(Code::Encoding.because(message));
        }
        Ok(entry)
    }
}

/// What is denied is not named.
fn refusal(folder: &CheckedPath, error: Error) -> Error {
    let shown = quoted(folder.shown());
    if error.code() != Code::Denied {
        return error.within(&format!("Nothing in {shown} was deleted"));
    }
    Code::Denied.because(format!(
        "Something in {shown} is hidden from agents, so nothing was deleted. Delete the files that \
         you can see, or ask the user."
    ))
}
