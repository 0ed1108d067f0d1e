//! Journals a change that has been made already, by a command or against one.

use std::cmp::Reverse;

use super::lock::ChangeLock;
use super::record::{Author, Body, Contents, Entry, Header, Operation, VERSION};
use crate::change::{Action, ChangedFile};
use crate::error::Result;
use crate::workspace::Workspace;

/// What a record names as its tool: for a command's change, and for what was taken away from one.
pub const COMMAND: &str = "run";
pub const PATROL: &str = "watch";

/// What became of one path.
pub struct Difference {
    pub path: String,
    pub before: Contents,
    pub after: Contents,
}

/// One operation of the record. A path whose kind of entry changes has two.
struct Transition<'a> {
    phase: Phase,
    path: &'a str,
    before: &'a Contents,
    after: &'a Contents,
}

/// Sorts operations into an order in which the disk could have taken them. The number is the length
/// of the path, so that a folder goes after what is in it, and comes before that.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Removal(Reverse<usize>),
    NewFolder(usize),
    Write,
}

impl Difference {
    /// `None` for a folder, which comes and goes with its files.
    pub fn action(&self) -> Option<Action> {
        let is_entry = |side: &Contents| matches!(side, Contents::File { .. } | Contents::Link(_));
        Action::between(is_entry(&self.before), is_entry(&self.after))
    }

    fn transitions(&self) -> Vec<Transition<'_>> {
        let Self { path, before, after } = self;
        let phase = Phase::Removal(Reverse(path.len()));
        let removal = Transition { phase, path, before, after: &Contents::Absent };
        let is_folder = matches!(after, Contents::Folder { .. });
        let phase = if is_folder { Phase::NewFolder(path.len()) } else { Phase::Write };
        let write = Transition { phase, path, before, after };
        match (before, after) {
            (_, Contents::Absent) => vec![removal],
            (Contents::Absent, _)
            | (Contents::File { .. }, Contents::File { .. })
            | (Contents::Folder { .. }, Contents::Folder { .. }) => vec![write],
            _ => vec![removal, Transition { before: &Contents::Absent, ..write }],
        }
    }
}

/// The changes as a person counts them, by their absolute paths.
pub fn summary(differences: &[Difference]) -> Vec<ChangedFile> {
    let has_files = differences.iter().any(|difference| difference.action().is_some());
    let file = |difference: &Difference| {
        let action = if has_files {
            difference.action()?
        } else {
            Action::between(!difference.before.is_absent(), !difference.after.is_absent())?
        };
        Some(ChangedFile { file_path: difference.path.as_str().into(), action, from: None })
    };
    differences.iter().filter_map(file).collect()
}

pub fn as_shown(workspace: &Workspace, absolute_files: &[ChangedFile]) -> Vec<ChangedFile> {
    let shown = |file: &ChangedFile| ChangedFile {
        file_path: workspace.show_absolute(&file.file_path).into(),
        ..file.clone()
    };
    absolute_files.iter().map(shown).collect()
}

impl ChangeLock {
    /// Gives the change's id.
    pub fn record_observed(
        &self,
        tool: &str,
        author: Author,
        workspace: &Workspace,
        differences: &[Difference],
    ) -> Result<String> {
        let mut transitions: Vec<_> =
            differences.iter().flat_map(Difference::transitions).collect();
        transitions.sort_by(|a, b| a.phase.cmp(&b.phase));
        let mut body = Body::default();
        let operation = |Transition { path, before, after, .. }| Operation::Put {
            path: path.to_owned(),
            before: entry(before, &Contents::Absent, &mut body),
            after: entry(after, before, &mut body),
            moved_from: None,
        };
        let operations = transitions.into_iter().map(operation).collect();

        let commit = self.begin();
        let absolute_files = summary(differences);
        let header = Header {
            version: VERSION,
            id: commit.id.clone(),
            time: self.store.host.now(),
            tool: tool.to_owned(),
            root: workspace.roots().first_path().to_owned(),
            projects: self.projects.clone(),
            undoes: vec![],
            files: as_shown(workspace, &absolute_files),
            absolute_files,
            author: Some(author),
            operations,
        };
        commit.keep_as_made(&header, body, workspace.settings().journal_bytes)?;
        Ok(header.id)
    }
}

fn entry<'a>(contents: &'a Contents, old: &Contents, body: &mut Body<'a>) -> Option<Entry> {
    Some(match contents {
        Contents::Absent => return None,
        Contents::Link(target) => Entry::Link { target: target.clone() },
        Contents::Folder { mode, owner } => Entry::Folder { mode: *mode, owner: *owner },
        Contents::File { bytes, mode, owner } => {
            body.file(old.bytes().unwrap_or_default(), bytes, blake3::hash(bytes), *mode, *owner)
        }
    })
}
