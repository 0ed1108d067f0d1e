//! What a run of changes comes to, file by file.
//!
//! Where somebody else wrote a file between two of them, that file has two stretches. So every text
//! that is compared is one that the file really had, and is masked as it was then.

use std::collections::BTreeMap;

use crate::change::tree::Tree;
use crate::change::{ChangeSet, FileChange, Side, Wording, masks};
use crate::error::{Code, Result, on_one_line};
use crate::store::Store;
use crate::store::history::Listed;
use crate::store::record::{Contents, Operation};
use crate::text::diff::UnifiedDiff;
use crate::workspace::{CheckedPath, Intent, ResolveOptions, Workspace};

/// A larger record is named, and not loaded.
const MOST_RECORD_BYTES: usize = 64 << 20;

pub struct Net<'a> {
    workspace: &'a Workspace,
    /// By the resolved path that each has now.
    files: BTreeMap<String, Followed>,
    too_large: Vec<String>,
}

struct Followed {
    /// The resolved path that it had at first.
    origin: String,
    /// Empty if it was only moved.
    stretches: Vec<Stretch>,
}

struct Stretch {
    before: Recorded,
    after: Recorded,
}

struct Recorded {
    contents: Contents,
    /// The resolved path that it had then.
    path: String,
}

impl<'a> Net<'a> {
    /// The oldest change comes first.
    pub fn of<'l>(
        workspace: &'a Workspace,
        store: &Store,
        changes: impl IntoIterator<Item = &'l Listed>,
    ) -> Result<Self> {
        let mut net = Self { workspace, files: BTreeMap::new(), too_large: vec![] };
        for listed in changes {
            workspace.check_cancelled()?;
            if listed.header.body_length() > MOST_RECORD_BYTES {
                net.too_large.push(listed.header.id.clone());
                continue;
            }
            let record = store.record(listed).map_err(|bad| bad.error())?;
            for operation in &record.header.operations {
                match (operation, record.sides(operation)) {
                    (Operation::Move { from, to, .. }, _) => net.add_move(from, to),
                    (_, Some((before, after))) => net.add_put(operation.path(), before, after),
                    (_, None) => {}
                }
            }
        }
        Ok(net)
    }

    pub fn diff(self, under: Option<&CheckedPath>) -> Result<String> {
        let Self { workspace, files, too_large } = self;
        let mut unified = UnifiedDiff::new(workspace.settings());
        for id in too_large {
            unified.note(&format!("Change {id} is too large to show"));
        }
        let is_wanted =
            |path: &str| under.is_none_or(|top| is_at_or_under(path, top.real().as_str()));
        let resolve = |real: &str| {
            let options = ResolveOptions { keeps_link: true, ..ResolveOptions::default() };
            workspace.resolve_as(real, Intent::Read, options)
        };
        // The lines of a deleted file say least, and must not take the others' room.
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|(_, file)| {
            file.stretches.last().is_some_and(|last| last.after.contents.is_absent())
        });
        for (path, Followed { origin, stretches }) in files {
            workspace.check_cancelled()?;
            if unified.is_full() || !is_wanted(&path) && !is_wanted(&origin) {
                continue;
            }
            match resolve(&origin).and_then(|from| Ok((from, resolve(&path)?))) {
                Ok((from, to)) => write_file(workspace, &from, &to, stretches, &mut unified)?,
                Err(error) if error.code() == Code::Denied => {}
                Err(_) => {
                    let shown = on_one_line(&workspace.show_absolute(&path));
                    unified.note(&format!("{shown} was changed, and its lines are not shown"));
                }
            }
        }
        Ok(unified.finish())
    }

    fn add_move(&mut self, from: &str, to: &str) {
        self.follow(from);
        let moved: Vec<String> =
            self.files.keys().filter(|path| is_at_or_under(path, from)).cloned().collect();
        for path in moved {
            let Some(mut followed) = self.files.remove(&path) else { continue };
            let place = format!("{to}{}", &path[from.len()..]);
            // What had been at that place was deleted first, and stays in the diff.
            if let Some(replaced) = self.files.remove(&place) {
                followed.stretches.splice(..0, replaced.stretches);
            }
            self.files.insert(place, followed);
        }
    }

    /// Folders come and go with their files.
    fn add_put(&mut self, path: &str, before: Contents, after: Contents) {
        if [&before, &after].iter().any(|side| matches!(side, Contents::Folder { .. })) {
            return;
        }
        let stretches = &mut self.follow(path).stretches;
        let [before, after] =
            [before, after].map(|contents| Recorded { contents, path: path.to_owned() });
        match stretches.last_mut() {
            Some(last) if is_same(&last.after.contents, &before.contents) => last.after = after,
            _ => stretches.push(Stretch { before, after }),
        }
    }

    /// A file in a folder that has been moved had its place in that folder at first.
    fn follow(&mut self, path: &str) -> &mut Followed {
        let mut folders = path.rmatch_indices('/').map(|(at, _)| path.split_at(at));
        let in_moved_folder =
            folders.find_map(|(folder, rest)| Some(self.files.get(folder)?.origin.clone() + rest));
        let origin = in_moved_folder.unwrap_or_else(|| path.to_owned());
        self.files.entry(path.to_owned()).or_insert(Followed { origin, stretches: vec![] })
    }
}

fn write_file(
    workspace: &Workspace,
    from: &CheckedPath,
    to: &CheckedPath,
    mut stretches: Vec<Stretch>,
    unified: &mut UnifiedDiff,
) -> Result<()> {
    let is_new = stretches.first().is_some_and(|first| first.before.contents.is_absent());
    if from.real() != to.real() && !is_new {
        unified.note(&format!("rename from {}", on_one_line(from.shown())));
        unified.note(&format!("rename to {}", on_one_line(to.shown())));
    }
    stretches.retain(|stretch| !is_same(&stretch.before.contents, &stretch.after.contents));
    for Stretch { before, after } in stretches {
        let before = side(workspace, to, before)?;
        let after = side(workspace, to, after)?;
        let changes = ChangeSet::from(FileChange::new(to.clone(), before, after));
        changes.file_diffs(Wording::AsSent).for_each(|file| file.write_to(unified));
    }
    Ok(())
}

/// Bytes that were masked more where they stood then are not shown.
fn side(
    workspace: &Workspace,
    to: &CheckedPath,
    Recorded { contents, path }: Recorded,
) -> Result<Side> {
    let bytes = match contents {
        Contents::File { bytes, .. } => bytes,
        Contents::Link(target) => return Ok(Side::Link(target)),
        Contents::Absent | Contents::Folder { .. } => return Ok(Side::Absent),
    };
    let [there, here] = [&path, to.real().as_str()].map(|real| workspace.masking(real).known);
    if !here.includes(&there) && masks::check_masked(to, &bytes, &there, &here).is_err() {
        return Ok(Side::Binary(bytes.into()));
    }
    Tree::new(workspace, Intent::Read).side_of(to, bytes)
}

fn is_same(a: &Contents, b: &Contents) -> bool {
    match (a, b) {
        (Contents::Absent, Contents::Absent) => true,
        (Contents::Link(a), Contents::Link(b)) => a == b,
        _ => a.bytes().is_some() && a.bytes() == b.bytes(),
    }
}

fn is_at_or_under(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
