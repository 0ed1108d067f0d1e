//! A change set in words: its files and its warnings.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChangeSet, FileChange, Side};
use crate::error::on_one_line;
use crate::field::FilePath;
use crate::text::view::View;
use crate::text::{escapes, hidden, lines, syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Delete,
    Move,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    pub file_path: FilePath,
    pub action: Action,
    /// Where a moved file was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<FilePath>,
}

impl Action {
    /// Tells the action from whether something was there before, and whether it is now.
    pub fn between(was: bool, is: bool) -> Option<Self> {
        match (was, is) {
            (false, false) => None,
            (false, true) => Some(Self::Create),
            (true, true) => Some(Self::Update),
            (true, false) => Some(Self::Delete),
        }
    }
}

impl std::fmt::Display for ChangedFile {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let action = format!("{:?}", self.action).to_lowercase();
        let path = on_one_line(&self.file_path);
        match &self.from {
            Some(from) => write!(out, "{action} {} to {path}", on_one_line(from)),
            None => write!(out, "{action} {path}"),
        }
    }
}

/// The first few files, on one line.
pub fn in_brief(files: &[ChangedFile]) -> String {
    const MOST_NAMED: usize = 5;
    let named: Vec<String> = files.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    match files.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

impl FileChange {
    pub fn summary(&self) -> ChangedFile {
        let action = match (&self.moved_from, &self.before, &self.after) {
            (Some(_), ..) => Action::Move,
            (_, Side::Folder, Side::Folder) => Action::Update,
            (_, Side::Absent, _) | (_, Side::Folder, Side::Text(_) | Side::Binary(_)) => {
                Action::Create
            }
            (_, _, Side::Absent | Side::Folder) => Action::Delete,
            _ => Action::Update,
        };
        ChangedFile {
            file_path: self.path.shown().into(),
            action,
            from: self.moved_from.as_ref().map(|from| from.shown().into()),
        }
    }
}

impl ChangeSet {
    /// The changes as a person counts them, each with what it starts from. A move is one, and the
    /// folders that come and go with their files are none.
    pub fn as_seen(&self) -> Vec<(&FileChange, &Side)> {
        let sources: HashSet<_> =
            self.files.iter().filter_map(|file| Some(file.moved_from.as_ref()?.real())).collect();
        let befores: HashMap<_, _> =
            self.files.iter().map(|file| (file.path.real(), &file.before)).collect();
        let is_folder = |file: &FileChange| {
            matches!(
                (&file.before, &file.after),
                (Side::Folder, Side::Absent) | (Side::Absent | Side::Folder, Side::Folder)
            )
        };
        let has_files = !self.files.iter().all(is_folder);
        let mut seen = vec![];
        for file in &self.files {
            let is_moved_away = file.after.is_absent() && sources.contains(file.path.real());
            if is_moved_away || has_files && is_folder(file) {
                continue;
            }
            let at_source = file.moved_from.as_ref().and_then(|from| befores.get(from.real()));
            seen.push((file, at_source.copied().unwrap_or(&file.before)));
        }
        seen
    }

    pub fn summary(&self) -> Vec<ChangedFile> {
        self.as_seen().into_iter().map(|(file, _)| file.summary()).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = vec![];
        for (file, before) in self.as_seen() {
            for warning in self.warnings_about(file, before) {
                warnings.push(match self.files.len() {
                    1 => warning,
                    _ => format!("{}: {warning}", on_one_line(file.path.shown())),
                });
            }
        }
        warnings
    }

    fn warnings_about(&self, file: &FileChange, before: &Side) -> Vec<String> {
        let Some(new) = file.after.view().map(View::text) else { return vec![] };
        let old = before.view().map(View::text);
        let path = file.path.real().as_str();
        let changed = lines::changed_part(old.unwrap_or_default(), new);
        let first_line = lines::number_at(new, changed.start);

        let mut warnings = vec![];
        warnings.extend(syntax::warning(path, old, new));
        warnings.extend(hidden::warning(&new[changed], first_line));
        let is_agents_text = self.undoes.is_empty();
        if is_agents_text {
            warnings.extend(escapes::warning(path, old.unwrap_or_default(), new));
        }
        warnings
    }
}
