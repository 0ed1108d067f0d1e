//! Journals a change that has been made already, by a command or against one.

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

/// The steps of a change, in an order in which the disk could have taken them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Removal(std::cmp::Reverse<usize>),
    NewFolder(usize),
    Write,
}

impl Difference {
    /// `None` for a folder, which comes and goes with its files.
    pub fn action(&self) -> Option<Action> {
        let is_entry = |side: &Contents| matches!(side, Contents::File { .. } | Contents::Link(_));
        Action::between(is_entry(&self.before), is_entry(&self.after))
    }

    fn steps(&self) -> Vec<(Phase, &str, &Contents, &Contents)> {
        let Self { path, before, after } = self;
        let removal =
            (Phase::Removal(std::cmp::Reverse(path.len())), &**path, before, &Contents::Absent);
        let is_folder = matches!(after, Contents::Folder { .. });
        let phase = if is_folder { Phase::NewFolder(path.len()) } else { Phase::Write };
        match (before, after) {
            (_, Contents::Absent) => vec![removal],
            (Contents::Absent, _)
            | (Contents::File { .. }, Contents::File { .. })
            | (Contents::Folder { .. }, Contents::Folder { .. }) => {
                vec![(phase, path, before, after)]
            }
            _ => vec![removal, (phase, path, &Contents::Absent, after)],
        }
    }
}

/// The changes as a person counts them, by their absolute paths.
pub fn summary(differences: &[Difference]) -> Vec<ChangedFile> {
    let has_files = differences.iter().any(|difference| difference.action().is_some());
    let of_folder = |Difference { before, after, .. }: &Difference| {
        Action::between(!before.is_absent(), !after.is_absent()).filter(|_| !has_files)
    };
    let file = |difference: &Difference| {
        let action = difference.action().or_else(|| of_folder(difference))?;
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
        let mut steps: Vec<_> = differences.iter().flat_map(Difference::steps).collect();
        steps.sort_by(|a, b| a.0.cmp(&b.0));
        let mut body = Body::default();
        let operation = |(_, path, before, after): (_, &str, _, _)| Operation::Put {
            path: path.to_owned(),
            before: entry(before, &Contents::Absent, &mut body),
            after: entry(after, before, &mut body),
            moved_from: None,
        };
        let operations = steps.into_iter().map(operation).collect();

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
