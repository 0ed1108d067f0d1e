//! `patch`: adds, updates, deletes and moves many files, all or none.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::replace::check_growth;
use super::write::overwritten;
use crate::change::tree::{Taken, Tree};
use crate::change::{ChangeSet, ChangedFile, Side};
use crate::error::{Code, Result, quoted};
use crate::field::Content;
use crate::guard::fence::Fence;
use crate::guard::overwrite;
use crate::guard::seen::Seen;
use crate::host::Kind;
use crate::text::patch::{self, FilePatch, Relation};
use crate::text::placeholder;
use crate::text::view::View;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{AbsolutePath, CheckedPath, Intent, Workspace, not_text};

const MOST_FILES_LISTED: usize = 50;
/// The two modes that git knows for a file.
const PLAIN_MODE: u32 = 0o644;
const EXECUTABLE_MODE: u32 = 0o755;

pub struct Patch;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    patch: Content,
}

#[derive(Serialize, JsonSchema)]
pub struct FilesResult {
    /// Each with its `file_path`, its `action` (`create`, `update`, `delete` or `move`), and for a
    /// move `from`.
    files: Vec<ChangedFile>,
}

struct Patcher<'a> {
    workspace: &'a Workspace,
    seen: &'a RefCell<Seen>,
    tree: Tree<'a>,
    /// New and moved files wait here, since git names a file before the deletion that frees its
    /// place.
    arriving: Vec<(String, Arrival)>,
    /// Where each moved file was before the patch, by where it is now.
    origins: HashMap<AbsolutePath, AbsolutePath>,
    /// Where the deleted files were before the patch.
    deleted: HashSet<AbsolutePath>,
    copied_bytes: usize,
    warnings: Vec<String>,
}

enum Arrival {
    Moved { taken: Taken, origin: AbsolutePath },
    Copied(Taken),
    New { text: String, is_executable: bool, is_unified: bool },
}

impl Tool for Patch {
    const NAME: &str = "patch";
    const TITLE: &str = "Apply a patch";
    const DESCRIPTION: &str = "\
        Changes several files in one call, all or none. Send a unified diff as git writes it, or \
        this format:\n*** Begin Patch\n*** Update File: src/a.py\n@@ def name():\n context\n-old \
        line\n+new line\n*** Add File: b.txt\n+text\n*** Delete File: c.txt\n*** End Patch\nPut \
        *** Move to: PATH after Update File to rename. Give about three lines of context around \
        each change, copied exactly, so that it matches in one place; line numbers need not be \
        right. Adding and moving never overwrite a file.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = (&'a Workspace, &'a RefCell<Seen>);
    type Args = Args;
    type Output = FilesResult;

    async fn plan((workspace, seen): Self::Uses<'_>, args: Args) -> Result<Plan<'_, FilesResult>> {
        let files = patch::parse(&args.patch)?;
        let most = workspace.settings().max_edits;
        if files.len() > most || files.iter().any(|file| file.hunks.len() > most) {
            return Err(Code::TooLarge.because(format!(
                "A patch takes {most} files, and as many hunks in each (limits.maxEdits). \
                 Send it in parts."
            )));
        }
        let mut patcher = Patcher {
            workspace,
            seen,
            tree: Tree::new(workspace, Intent::Write),
            arriving: vec![],
            origins: HashMap::new(),
            deleted: HashSet::new(),
            copied_bytes: 0,
            warnings: vec![],
        };
        for file in &files {
            workspace.check_cancelled()?;
            patcher.apply(file)?;
        }
        patcher.place_arrivals()?;
        let changes = patcher.tree.finish()?;
        if changes.files.is_empty() {
            return Err(Code::InvalidPatch.because(
                "The patch leaves every file as it is. Mark lines with - and + to change them.",
            ));
        }
        check_overwrites(&changes, &patcher.deleted, &seen.borrow())?;
        let last_hunk = files.last().and_then(|file| file.hunks.last());
        if last_hunk.is_some_and(|hunk| hunk.is_short) {
            let warning = "The last hunk has fewer lines than its @@ line says. \
                           If the patch was cut short, undo this.";
            patcher.warnings.push(warning.to_owned());
        }
        Ok(FilesResult::plan(changes).warn(patcher.warnings))
    }
}

/// To delete a file and put another in its place is to overwrite it. This looks at the outcome, so
/// that no order of adding, copying and moving gets round the guard that `write` has.
fn check_overwrites(
    changes: &ChangeSet,
    deleted: &HashSet<AbsolutePath>,
    seen: &Seen,
) -> Result<()> {
    for file in &changes.files {
        let is_overwritten = deleted.contains(file.path.real()) && file.after.bytes().is_some();
        if is_overwritten && let Some(old) = file.before.view() {
            let knowledge = seen.knowledge(&file.path, old.bytes());
            let new_text = file.after.view().map_or("", View::text);
            overwrite::check(file.path.shown(), knowledge, old.text(), new_text)?;
        }
    }
    Ok(())
}

impl Patcher<'_> {
    fn apply(&mut self, file: &FilePatch) -> Result<()> {
        if self.arriving.iter().any(|(to, _)| Some(to) == file.from.as_ref()) {
            self.place_arrivals()?;
        }
        let Some(mut from) = file.from.as_ref() else {
            if let Some(to) = &file.to {
                self.add(to, file);
            }
            return Ok(());
        };
        let mut to = file.to.as_ref();
        // Of two names for one file, the new one counts if there is a file of that name.
        if let Some(new_name) = to
            && file.relation == Relation::Either
        {
            if new_name != from && self.is_on_disk(new_name) {
                from = new_name;
            }
            to = Some(from);
        }
        let is_only_moved = to != Some(from) && file.hunks.is_empty();
        let keeps_link = to.is_none() || is_only_moved;
        let path = self.tree.resolve(from, keeps_link)?;
        if !self.tree.exists(&path)? {
            match &file.to {
                Some(to) if starts_from_nothing(file) => self.add(to, file),
                _ => return Err(self.workspace.not_found(&path)),
            }
            return Ok(());
        }
        if path.is_folder() {
            return Err(Code::IsDirectory.because(format!(
                "{} is a folder. A patch takes files; use move or delete for a folder.",
                quoted(path.shown())
            )));
        }
        match to {
            Some(to) if file.relation == Relation::Copy => self.copy(&path, to, file),
            Some(to) if to == from => self.update(&path, file),
            _ => self.remove(&path, to, file),
        }
    }

    fn is_on_disk(&self, sent: &str) -> bool {
        self.tree.resolve(sent, false).is_ok_and(|path| path.stat().is_some())
    }

    fn add(&mut self, to: &str, file: &FilePatch) {
        let arrival = Arrival::New {
            text: file.added_text(),
            is_executable: file.is_executable == Some(true),
            is_unified: file.is_unified,
        };
        self.arriving.push((to.to_owned(), arrival));
    }

    fn update(&mut self, path: &CheckedPath, file: &FilePatch) -> Result<()> {
        if file.hunks.is_empty() && file.is_executable.is_none() {
            return Ok(());
        }
        let entry = self.tree.open(path)?;
        if !file.hunks.is_empty() {
            let view = entry.after.view().ok_or_else(|| not_text(path))?;
            let (after, warning) =
                patch::apply(view, file, self.workspace.target(path), self.workspace.settings())?;
            entry.after = after.into();
            self.warnings.extend(warning);
        }
        if let Some(is_executable) = file.is_executable {
            let mode = entry.mode.or(path.stat().map(|stat| stat.mode)).unwrap_or(PLAIN_MODE);
            // As in git, whoever may read it may run it.
            let executable = mode | (mode & 0o444) >> 2;
            entry.mode = Some(if is_executable { executable } else { mode & !0o111 });
        }
        Ok(())
    }

    /// Deletes a file, or moves it `to` another place.
    fn remove(&mut self, path: &CheckedPath, to: Option<&String>, file: &FilePatch) -> Result<()> {
        let is_link = path.stat().is_some_and(|stat| stat.kind == Kind::Link);
        if to.is_some() || !is_link {
            self.update(path, file)?;
        }
        let taken = self.tree.take(path)?;
        let has_lines_left = || taken.side.view().is_some_and(|rest| !rest.text().is_empty());
        if to.is_none() && !file.hunks.is_empty() && has_lines_left() {
            let message = format!(
                "The patch deletes {}, which has lines that the patch does not. Read it again.",
                quoted(path.shown())
            );
            return Err(Code::MatchCount.because(message).with(|details| details.found = Some(0)));
        }
        let origin = self.origins.remove(path.real()).unwrap_or_else(|| path.real().clone());
        match to {
            Some(to) => self.arriving.push((to.clone(), Arrival::Moved { taken, origin })),
            None => _ = self.deleted.insert(origin),
        }
        if file.is_unified {
            self.remove_emptied_folders(path);
        }
        Ok(())
    }

    fn remove_emptied_folders(&mut self, removed: &CheckedPath) {
        for above in removed.real().ancestors().skip(1) {
            let Ok(folder) = self.tree.resolve(above.as_str(), true) else { return };
            if !self.tree.remove_if_empty(&folder).unwrap_or(false) {
                return;
            }
        }
    }

    /// A copy is made from the file as it was before the patch, and is new text: it cannot take a
    /// masked value along.
    fn copy(&mut self, path: &CheckedPath, to: &str, file: &FilePatch) -> Result<()> {
        let settings = self.workspace.settings();
        let view = self.tree.open(path)?.before.view().ok_or_else(|| not_text(path))?;
        if view.has_masks() {
            return Err(placeholder::refusal(&format!(
                "{} holds a credential, so it cannot be copied",
                quoted(path.shown())
            )));
        }
        self.copied_bytes = self.copied_bytes.saturating_add(view.bytes().len());
        check_growth(self.copied_bytes, settings)?;
        let (copy, warning) = patch::apply(view, file, self.workspace.target(path), settings)?;
        self.warnings.extend(warning);
        let mut taken = Taken::from(Side::from(copy));
        taken.mode = match file.is_executable {
            Some(true) => Some(EXECUTABLE_MODE),
            Some(false) => Some(PLAIN_MODE),
            None => path.stat().map(|stat| stat.mode),
        };
        self.arriving.push((to.to_owned(), Arrival::Copied(taken)));
        Ok(())
    }

    fn place_arrivals(&mut self) -> Result<()> {
        for (to, arrival) in std::mem::take(&mut self.arriving) {
            let path = self.tree.resolve(&to, true)?;
            let taken = match arrival {
                Arrival::Moved { taken, origin } => {
                    self.origins.insert(path.real().clone(), origin);
                    taken
                }
                Arrival::Copied(taken) => taken,
                Arrival::New { text, is_executable, is_unified } => {
                    // A unified diff spells out its line endings, and is taken as it was sent.
                    if !is_unified && self.rewrite(&path, &text)? {
                        continue;
                    }
                    let charset = self.workspace.charset(path.place().root, None)?;
                    let view = self.workspace.new_view(&path, &text, charset)?;
                    let mut taken = Taken::from(Side::from(view));
                    taken.mode = is_executable.then_some(EXECUTABLE_MODE);
                    taken
                }
            };
            if path.is_folder() && self.workspace.names_in(&path)?.next().is_some() {
                self.tree.remove_if_empty(&path)?;
            }
            self.tree.put(&path, taken)?;
        }
        Ok(())
    }

    /// A file that is deleted and added again keeps its encoding and line endings, as in a `write`.
    /// Says whether that is what this is.
    fn rewrite(&mut self, path: &CheckedPath, text: &str) -> Result<bool> {
        let is_deleted = path.stat().is_some() && self.deleted.contains(path.real());
        if !is_deleted || self.tree.exists(path)? {
            return Ok(false);
        }
        let entry = self.tree.reopen(path)?;
        let Some(view) = entry.before.view() else { return Ok(false) };
        let after = overwritten(self.workspace, &self.seen.borrow(), path, view, text, false)?;
        entry.after = after.into();
        entry.is_sent_whole = true;
        Ok(true)
    }
}

/// Whether it only adds lines to an empty text. `diff -N` names such a new file on both sides.
fn starts_from_nothing(file: &FilePatch) -> bool {
    let is_at_start = file.hunks.first().is_some_and(|hunk| hunk.stated == Some(0));
    let mut lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
    file.is_unified && is_at_start && lines.all(|line| line.sign == b'+')
}

impl FilesResult {
    pub fn plan<'a>(changes: ChangeSet) -> Plan<'a, Self> {
        Plan::change(Self { files: changes.summary() }, changes)
    }
}

impl Output for FilesResult {
    fn text(&self, _: &Fence) -> String {
        let listed = self.files.iter().take(MOST_FILES_LISTED);
        let mut parts: Vec<String> = listed.map(ToString::to_string).collect();
        if self.files.len() > MOST_FILES_LISTED {
            parts.push(format!("and {} more", self.files.len() - MOST_FILES_LISTED));
        }
        format!("Done: {}.\n", parts.join(", "))
    }
}
