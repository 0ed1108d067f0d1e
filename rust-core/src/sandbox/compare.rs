//! Finds what a command changed: the difference between its ledger and the files now, less what others
//! did meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::{Category, Item, Ledger, Shape};
use super::others::{Act, Others};
use crate::change::{Action, ChangedFile};
use crate::host::{Kind, Stat};
use crate::store::Store;
use crate::store::observed::Difference;
use crate::store::record::Contents;
use crate::workspace::survey::{Finding, under, upwards};
use crate::workspace::{Intent, Workspace, is_within};

/// A record is held in memory whole.
const MOST_RECORD_BYTES: u64 = 256 << 20;

/// What a command changed. All paths are absolute.
#[derive(Default)]
pub struct Changes {
    pub differences: Vec<Difference>,
    /// Ordinary files whose old or new content is not kept.
    pub unkept: Vec<ChangedFile>,
    /// The outermost ignored entries in which something changed.
    pub ignored: BTreeSet<String>,
    /// What came or went under a name that is not UTF-8.
    pub unnamable: BTreeSet<String>,
    /// New secret or denied files.
    pub hidden: Vec<String>,
}

pub struct Comparison<'a> {
    store: &'a Store,
    workspace: &'a Workspace,
    can_undo: bool,
    items: BTreeMap<String, Item>,
    /// What others have left at a path, which the command then started from.
    left: BTreeMap<String, Contents>,
    /// What the user has made, moved or deleted.
    handled_by_user: Vec<String>,
    /// How many more bytes the record can take.
    room: u64,
    changes: Changes,
}

impl<'a> Comparison<'a> {
    pub fn new(store: &'a Store, workspace: &'a Workspace, ledger: Ledger, others: Others) -> Self {
        let mut comparison = Self {
            store,
            workspace,
            can_undo: ledger.can_undo,
            items: ledger.items,
            left: BTreeMap::new(),
            handled_by_user: vec![],
            room: MOST_RECORD_BYTES.min(workspace.settings().journal_bytes),
            changes: Changes::default(),
        };
        for act in others.0 {
            comparison.take_in(act);
        }
        comparison
    }

    /// What `is_later` says changed after the command's end is not the command's.
    pub fn with(
        mut self,
        findings: &BTreeMap<String, Finding>,
        is_later: impl Fn(&Stat) -> bool,
    ) -> Changes {
        let mut paths = self.touched_or_new(findings);
        paths.extend(self.left.keys().cloned());
        for path in paths {
            let finding = findings.get(&path);
            let is_users = self.handled_by_user.iter().any(|handled| is_within(&path, handled));
            if !is_users && !finding.is_some_and(|finding| is_later(&finding.stat)) {
                self.compare(path, finding, findings);
            }
        }
        self.changes
    }

    /// Goes through both maps side by side, which is ten times quicker than looking each path up.
    fn touched_or_new(&self, findings: &BTreeMap<String, Finding>) -> BTreeSet<String> {
        let mut paths = BTreeSet::new();
        let mut findings = findings.iter().peekable();
        for (path, item) in &self.items {
            while let Some((new, _)) = findings.next_if(|(found, _)| *found < path) {
                paths.insert(new.clone());
            }
            let same = findings.next_if(|(found, _)| *found == path);
            if !same.is_some_and(|(_, finding)| item.is_surely_unchanged(&finding.stat)) {
                paths.insert(path.clone());
            }
        }
        paths.extend(findings.map(|(new, _)| new.clone()));
        paths
    }

    fn take_in(&mut self, act: Act) {
        match act {
            Act::Handled(path) => self.handled_by_user.push(path),
            Act::Move { from, to } => {
                rename(&mut self.items, &from, &to);
                rename(&mut self.left, &from, &to);
            }
            Act::Put { path, before, after } => {
                // The command may have changed the file first.
                let is_ordinary =
                    self.items.get(&path).is_some_and(|item| item.category == Category::Ordinary);
                if is_ordinary
                    && let Some(found) = before
                    && let Some(old) = self.old(&path).filter(|old| !is_same(old, &after))
                {
                    self.add(path.clone(), old, found);
                }
                self.left.insert(path, after);
            }
        }
    }

    fn compare(
        &mut self,
        path: String,
        finding: Option<&Finding>,
        findings: &BTreeMap<String, Finding>,
    ) {
        let category_of = |path: &str| {
            let old = self.items.get(path).map(|item| item.category);
            old.or_else(|| Some((&findings.get(path)?.class).into()))
        };
        let categories = upwards(&path).filter_map(|path| Some((path, category_of(path)?)));
        let outermost_unjournalled =
            categories.filter(|(_, category)| *category != Category::Ordinary).last();
        let is_others = self.left.contains_key(&path);
        // What came and went while the command ran has no category.
        let is_readable = || self.workspace.resolve(&path, Intent::Read).is_ok();
        match outermost_unjournalled {
            None if category_of(&path).is_some() || is_readable() => {
                self.compare_ordinary(path, finding)
            }
            None => {}
            Some(_) if is_others => {}
            Some((outer, Category::Guarded)) => {
                let is_hidden = finding.is_some_and(|finding| finding.class.is_hidden());
                if is_hidden && !self.items.contains_key(outer) {
                    self.changes.hidden.push(path);
                }
            }
            Some((outer, _)) => _ = self.changes.ignored.insert(outer.to_owned()),
        }
    }

    fn compare_ordinary(&mut self, path: String, finding: Option<&Finding>) {
        let stat = finding.map(|finding| &finding.stat);
        if !self.can_undo {
            if !self.left.contains_key(&path) {
                self.add_unkept(path, stat);
            }
            return;
        }
        let Some(new) = self.new_at(&path, stat) else { return self.add_unkept(path, stat) };
        if self.is_as_kept(&path, &new) {
            return;
        }
        match self.old(&path) {
            Some(old) if size(&old) + size(&new) <= self.room => self.add(path, old, new),
            _ => self.add_unkept(path, stat),
        }
    }

    fn add_unkept(&mut self, path: String, stat: Option<&Stat>) {
        let was_file = self.items.get(&path).is_some_and(|item| item.shape != Shape::Folder);
        let is_file = stat.is_some_and(|stat| stat.kind != Kind::Folder);
        if let Some(action) = Action::between(was_file, is_file) {
            self.changes.unkept.push(ChangedFile { file_path: path.into(), action, from: None });
        }
    }

    fn add(&mut self, path: String, before: Contents, after: Contents) {
        if !is_same(&before, &after) && self.can_undo {
            self.room = self.room.saturating_sub(size(&before) + size(&after));
            self.changes.differences.push(Difference { path, before, after });
        }
    }

    /// Spares unpacking a file that was only touched, or was too fresh for its stamp to tell.
    fn is_as_kept(&self, path: &str, new: &Contents) -> bool {
        if self.left.contains_key(path) {
            return false;
        }
        let item = self.items.get(path);
        let Some(Item { shape: Shape::File(Some(blob)), mode: old_mode, .. }) = item else {
            return false;
        };
        let Contents::File { bytes, mode, .. } = new else { return false };
        *mode == Some(*old_mode) && blake3::hash(bytes) == blob.hash
    }

    /// What the command found at `path`, or `None` if that has not been kept.
    fn old(&self, path: &str) -> Option<Contents> {
        if let Some(left) = self.left.get(path) {
            return Some(left.clone());
        }
        let Some(Item { shape, mode, owner, .. }) = self.items.get(path) else {
            return Some(Contents::Absent);
        };
        Some(match shape {
            Shape::File(blob) => {
                let bytes = self.store.unpack(self.workspace.roots(), blob.as_ref()?)?;
                Contents::File { bytes, mode: Some(*mode), owner: Some(*owner) }
            }
            Shape::Link(target) => Contents::Link(target.clone()),
            Shape::Folder => Contents::Folder { mode: *mode, owner: Some(*owner) },
            Shape::Special => Contents::Absent,
        })
    }

    /// What is at `path` now, or `None` if that is too large or cannot be read.
    fn new_at(&self, path: &str, stat: Option<&Stat>) -> Option<Contents> {
        let disk = self.store.disk();
        let Some(Stat { kind, mode, .. }) = stat else { return Some(Contents::Absent) };
        Some(match kind {
            Kind::File => {
                let (stat, bytes) = disk.read(path, self.workspace.settings().max_file_bytes)?;
                Contents::File { bytes, mode: Some(stat.mode), owner: None }
            }
            Kind::Link => Contents::Link(disk.host.read_link(path).ok()?),
            Kind::Folder => Contents::Folder { mode: *mode, owner: None },
            Kind::Special => Contents::Absent,
        })
    }
}

/// A record of Cordon's own may leave the mode to the system.
fn is_same(old: &Contents, new: &Contents) -> bool {
    match (old, new) {
        (Contents::Absent, Contents::Absent) => true,
        (Contents::Link(old), Contents::Link(new)) => old == new,
        (Contents::Folder { mode, owner }, Contents::Folder { mode: new_mode, .. }) => {
            mode == new_mode || owner.is_none()
        }
        (
            Contents::File { bytes, mode, .. },
            Contents::File { bytes: new_bytes, mode: new_mode, .. },
        ) => bytes == new_bytes && mode.zip(*new_mode).is_none_or(|(old, new)| old == new),
        _ => false,
    }
}

fn size(contents: &Contents) -> u64 {
    contents.bytes().map_or(0, |bytes| bytes.len() as u64)
}

fn rename<T>(by_path: &mut BTreeMap<String, T>, from: &str, to: &str) {
    let inside: Vec<String> = under(by_path, from).map(|(path, _)| path.clone()).collect();
    for path in inside.iter().map(String::as_str).chain([from]) {
        if let Some(value) = by_path.remove(path) {
            by_path.insert(format!("{to}{}", &path[from.len()..]), value);
        }
    }
}
