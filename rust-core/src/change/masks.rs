//! Keeps a file from being moved away from the env file by which a value in it is masked.

use super::{ChangeSet, Side};
use crate::error::{Result, quoted};
use crate::text::mask::Known;
use crate::text::{mask, placeholder};
use crate::workspace::{CheckedPath, Workspace};

impl ChangeSet {
    pub fn check_moves_keep_masks(&self, workspace: &Workspace) -> Result<()> {
        let mut env_values = workspace.env_values();
        for arrival in &self.files {
            let Some(origin) = &arrival.moved_from else { continue };
            let there = env_values.known_in(origin.real().as_str());
            let here = env_values.known_in(arrival.path.real().as_str());
            if here.includes(&there) {
                continue;
            }
            let Side::Unread(origin) = &arrival.after else {
                check_masked(origin, arrival.after.bytes().unwrap_or_default(), &there, &here)?;
                continue;
            };
            let platform = workspace.roots().platform;
            let inside = self
                .beneath
                .iter()
                .filter(|path| path.real().under(origin.real(), platform).is_some());
            for file in inside.chain([&**origin]) {
                workspace
                    .each_part_of_moved(file, |part| check_masked(file, part, &there, &here))?;
            }
        }
        Ok(())
    }
}

/// Refuses bytes that are masked less by what is known `here` than they were `there`.
pub fn check_masked(file: &CheckedPath, bytes: &[u8], there: &Known, here: &Known) -> Result<()> {
    let both = Known([&here.0[..], &there.0].concat());
    if mask::find_in_any_width(bytes, &both) == mask::find_in_any_width(bytes, here) {
        return Ok(());
    }
    Err(placeholder::refusal(&format!(
        "{} holds a value from an env file, and is only masked in that file's folder. \
         Keep it there, or take the placeholder out first",
        quoted(file.shown())
    )))
}
