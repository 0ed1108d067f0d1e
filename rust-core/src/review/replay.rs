//! Goes through the journal, the oldest change first, and tracks each file that an agent has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::REVERT;
use super::content::{Content, Writer};
use super::version::Version;
use crate::store::Store;
use crate::store::history::Listed;
use crate::store::kept::{Kept, KeptFile};
use crate::store::observed;
use crate::store::record::{Author, Entry, Header, Operation};
use crate::workspace::{Workspace, is_within};

/// What lies further back than either counts as kept.
const MOST_CHANGES: usize = 10_000;
const MOST_BYTES: usize = 128 << 20;
/// The files of a larger change are listed without their lines.
const MOST_RECORD_BYTES: usize = 64 << 20;
/// Ends the key of a deleted file whose path another has been moved to.
const DISPLACED: char = '\0';

/// It is kept between calls, and only goes through what is new.
#[derive(Default)]
pub struct Replay {
    /// By project.
    kept: BTreeMap<String, Kept>,
    /// The id of the last change that it went through.
    pub newest: String,
    /// By the resolved path that each has now.
    files: BTreeMap<String, Tracked>,
    /// The ids of the changes that took another back.
    undoings: BTreeSet<String>,
    /// The folders that agents have made.
    pub new_folders: BTreeSet<String>,
}

#[derive(Default)]
pub struct Tracked {
    pub moved_from: Option<String>,
    pub changes: Vec<Rc<Made>>,
    /// Absent if it was only moved.
    pub content: Option<Content>,
}

/// An agent's change.
pub struct Made {
    pub id: String,
    pub time: u64,
    pub tool: String,
    pub author: Author,
}

impl Replay {
    /// `kept` is what each of the workspace's projects has stored.
    pub fn catch_up(&mut self, workspace: &Workspace, store: &Store, kept: BTreeMap<String, Kept>) {
        if kept != self.kept {
            let newest = kept.values().map(|kept| kept.through.clone()).min().unwrap_or_default();
            *self = Self { kept, newest, ..Self::default() };
        }
        let mut bytes = 0;
        let is_wanted = |listed: &Listed| {
            let size = listed.header.body_length();
            if size <= MOST_RECORD_BYTES {
                bytes += size;
            }
            listed.header.id > self.newest && bytes <= MOST_BYTES
        };
        let history = store.history(workspace.roots()).flatten();
        let unseen: Vec<Listed> = history.take(MOST_CHANGES).take_while(is_wanted).collect();

        let all_marks = self.kept.values().flat_map(|kept| kept.files.clone());
        let mut marks: Vec<(String, KeptFile)> =
            all_marks.filter(|(_, mark)| mark.through > self.newest).collect();
        marks.sort_by(|a, b| b.1.through.cmp(&a.1.through));
        for listed in unseen.iter().rev() {
            self.add(workspace, store, listed);
            self.newest = listed.header.id.clone();
            while let Some((key, mark)) = marks.pop_if(|(_, mark)| mark.through <= self.newest) {
                self.keep(&key, mark);
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = (&String, &Tracked)> {
        self.files.iter()
    }

    pub fn file(&self, key: &str) -> Option<&Tracked> {
        self.files.get(key)
    }

    /// The innermost of the workspace's projects that a path lies in.
    pub fn project_of(&self, path: &str) -> Option<&String> {
        self.kept.keys().rfind(|top| is_within(path, top))
    }

    fn keep(&mut self, key: &str, KeptFile { rest, .. }: KeptFile) {
        let content = self.files.get_mut(key).and_then(|tracked| tracked.content.as_mut());
        let (Some(content), Some(rest)) = (content, rest) else {
            self.files.remove(key);
            return;
        };
        content.base = Version::of_text(&rest.base, content.base.mode());
        content.now = Version::of_text(&rest.text, content.now.mode());
        content.original = None;
    }

    fn add(&mut self, workspace: &Workspace, store: &Store, listed: &Listed) {
        let header = &listed.header;
        let is_redo = header.undoes.iter().any(|id| self.undoings.contains(id));
        if !is_redo && (!header.undoes.is_empty() || header.tool == REVERT) {
            self.undoings.insert(header.id.clone());
        }
        let made = Made::of(header, is_redo).map(Rc::new);
        let is_tracked = |operation: &Operation| self.files.contains_key(operation.path());
        let is_needed = made.is_some() || header.operations.iter().any(is_tracked);
        let is_small = header.body_length() <= MOST_RECORD_BYTES;
        let record = if is_needed && is_small { store.record(listed).ok() } else { None };
        for (index, operation) in header.operations.iter().enumerate() {
            let path = operation.path();
            if self.project_of(path).is_none_or(|top| self.kept[top].through >= header.id) {
                continue;
            }
            match operation {
                Operation::Move { from, to, .. } => self.add_move(from, to, made.as_ref()),
                Operation::Put { before: None, after: Some(Entry::Folder { .. }), .. }
                    if made.is_some() =>
                {
                    self.new_folders.insert(path.to_owned());
                }
                // The user may yet close the document without saving it.
                Operation::Type { .. } if made.is_none() => {}
                Operation::Put { before, after, .. } | Operation::Type { before, after, .. } => {
                    let sides = record.as_ref().and_then(|record| record.sides(operation));
                    let (old, new) = sides.as_ref().map(|(old, new)| (old, new)).unzip();
                    let before = Version::recorded(workspace, path, before.as_ref(), old);
                    let after = Version::recorded(workspace, path, after.as_ref(), new);
                    self.add_put(path, before, after, made.as_ref(), index);
                }
            }
        }
        if made.is_none() {
            self.add_moves_back(header);
        }
    }

    /// A file that had to be written anew to go back is only a move in the summary.
    fn add_moves_back(&mut self, header: &Header) {
        for file in &header.absolute_files {
            let Some(from) = file.from.as_deref() else { continue };
            let first_place = self.file(from).and_then(|tracked| tracked.moved_from.as_deref());
            if first_place == Some(&file.file_path) {
                self.add_move(from, &file.file_path, None);
            }
        }
    }

    fn add_put(
        &mut self,
        path: &str,
        before: Version,
        after: Version,
        made: Option<&Rc<Made>>,
        index: usize,
    ) {
        let Some(made) = made else {
            if let Some(content) =
                self.files.get_mut(path).and_then(|tracked| tracked.content.as_mut())
            {
                content.follow(before, Writer::Other);
                content.follow(after, Writer::Cordon);
            }
            return;
        };
        if before.is_absent() && after.is_absent() {
            return;
        }
        let tracked = self.files.entry(path.to_owned()).or_default();
        if let Some(content) = &mut tracked.content {
            content.follow(before.clone(), Writer::Other);
        }
        match tracked.content.as_mut().filter(|content| content.differs()) {
            Some(content) => content.now = after,
            None => {
                if tracked.moved_from.is_none() {
                    tracked.changes.clear();
                }
                tracked.content = Some(Content {
                    base: before,
                    now: after,
                    original: Some((made.id.clone(), index)),
                });
            }
        }
        tracked.note(made);
        // What was moved and then deleted is missed at its first place.
        let is_gone = tracked.content.as_ref().is_some_and(|content| content.now.is_absent());
        if is_gone && let Some(from) = tracked.moved_from.take() {
            self.rekey(path, from);
        }
    }

    fn add_move(&mut self, from: &str, to: &str, made: Option<&Rc<Made>>) {
        if let Some(made) = made {
            let tracked = self.files.entry(from.to_owned()).or_default();
            let is_new = tracked.content.as_ref().is_some_and(|content| content.base.is_absent());
            if tracked.moved_from.is_none() && !is_new {
                tracked.moved_from = Some(from.to_owned());
            }
            tracked.note(made);
        }
        let later_keys = self.files.range(from.to_owned()..).map(|(key, _)| key);
        let prefixed = later_keys.take_while(|key| key.starts_with(from));
        let moved: Vec<String> = prefixed.filter(|key| is_within(key, from)).cloned().collect();
        for key in moved {
            self.rekey(&key, format!("{to}{}", &key[from.len()..]));
        }
        if let Some(tracked) = self.files.get_mut(to) {
            tracked.moved_from.take_if(|first_place| first_place == to);
        }
        self.rekey(&format!("{from}{DISPLACED}"), from.to_owned());
    }

    fn rekey(&mut self, key: &str, new_key: String) {
        let Some(tracked) = self.files.remove(key) else { return };
        let displaced_key = format!("{new_key}{DISPLACED}");
        let is_missed = |old: &Tracked| {
            old.content.as_ref().is_some_and(|content| content.now.is_absent() && content.differs())
        };
        if let Some(displaced) = self.files.insert(new_key, tracked).filter(is_missed) {
            self.files.insert(displaced_key, displaced);
        }
    }
}

impl Made {
    /// `None` for a change of the user's, or of a release that named no author, which counts as
    /// their own typing. Their redo does not, since it brings an agent's work back.
    fn of(header: &Header, is_redo: bool) -> Option<Self> {
        let author = header.author.as_ref()?;
        if author.is_user && !is_redo || header.tool == observed::PATROL {
            return None;
        }
        Some(Self {
            id: header.id.clone(),
            time: header.time,
            tool: header.tool.clone(),
            author: author.clone(),
        })
    }
}

impl Tracked {
    fn note(&mut self, made: &Rc<Made>) {
        if self.changes.last().is_none_or(|last| last.id != made.id) {
            self.changes.push(made.clone());
        }
    }
}

/// The resolved path of the file with this key.
pub fn path_of(key: &str) -> &str {
    key.trim_end_matches(DISPLACED)
}
