//! The copy of a git folder in which a command works under the grant `git`. Only git's state is copied
//! back, so no hook, setting, to-do list or link that a command makes ever reaches the user's git.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::error::{Result, quoted};
use crate::host::{Host, HostResult, Kind, OpenFile, Purpose, read_unchecked};
use crate::store::Store;
use crate::store::runs::RunFolder;
use crate::workspace::git::{Index, MOST_INDEX_BYTES};
use crate::workspace::survey::upwards;
use crate::workspace::{joined, real_path};

/// A command writes to these folders themselves, since what is in them is named by its content.
pub const SHARED: &[&str] = &["objects", "lfs"];
#[rustfmt::skip]
const STATE: &[&str] = &[
    "refs", "logs", "reftable", "packed-refs", "shallow", "COMMIT_EDITMSG", "MERGE_MSG", "MERGE_MODE",
    "MERGE_RR", "MERGE_AUTOSTASH", "SQUASH_MSG", "AUTO_MERGE",
];
const SEQUENCES: &[&str] = &["rebase-merge", "rebase-apply", "sequencer"];
const INDEX: &str = "index";
/// Git rewrites this to rename or delete a branch, so it gets a copy, which is then thrown away.
const SETTINGS: &str = "config";
const MOST_LEVELS: usize = 32;

type Files = BTreeMap<String, Vec<u8>>;
/// The new bytes of each changed file, or none for one that is gone.
type StateChanges = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Serialize, Deserialize)]
pub struct Mirror {
    pub real: String,
    /// Its path in the command's folder.
    pub name: String,
    /// The other entries of the real folder.
    pub uncopied: Vec<String>,
    /// The hash of each file that was copied.
    copied: BTreeMap<String, [u8; 32]>,
    index: Option<CopiedIndex>,
}

#[derive(Serialize, Deserialize)]
struct CopiedIndex {
    digest: String,
    unseen: Unseen,
    is_sha256: bool,
}

/// What a command does not see of a work tree, by the paths from its top.
#[derive(Serialize, Deserialize)]
pub struct Unseen {
    pub hidden: BTreeSet<String>,
    /// The tracked files that Cordon has marked in the command's index.
    pub skipped: BTreeSet<String>,
}

/// Takes all that the command changed in git, or nothing. Gives what its caller has to be told.
pub fn copy_back(mirrors: &[Mirror], host: &dyn Host, folder: &RunFolder) -> Vec<String> {
    let write = |all: Vec<StateChanges>| {
        let mut each = mirrors.iter().zip(&all);
        let written = each.try_for_each(|(mirror, changes)| mirror.write(host, changes));
        written.map_err(|error| format!("`.git` could not be written: {error}"))
    };
    let changes: Result<_, String> =
        mirrors.iter().map(|mirror| mirror.changes(host, folder)).collect();
    let mut notes = vec![];
    if let Err(why) = changes.and_then(write) {
        notes.push(format!("What the command staged or committed was not kept, since {why}."));
    }
    if mirrors.iter().any(|mirror| mirror.has_unfinished_sequence(host, folder)) {
        let advice = "A rebase or a series of picks has to end within one command, since its to-do \
            list is not kept. No branch has lost anything: `git switch -f BRANCH` goes back to one.";
        notes.push(advice.to_owned());
    }
    let copy_of = |mirror: &Mirror| settings_in(host, folder.path.join(&mirror.name).as_str());
    if mirrors.iter().any(|mirror| copy_of(mirror) != settings_in(host, &mirror.real)) {
        notes.push(
            "A change to git's settings lasts only for the command that makes it.".to_owned(),
        );
    }
    notes
}

impl Mirror {
    pub fn new(store: &Store, folder: &RunFolder, real: &str, name: String) -> Result<Self> {
        let host = store.disk().host;
        folder.make_folder(&joined(&name, "refs"))?;
        let mut copied = BTreeMap::new();
        for (path, bytes) in state_in(host, real) {
            folder.put(&joined(&name, &path), &bytes)?;
            copied.insert(path, blake3::hash(&bytes).into());
        }
        if let Some(settings) = settings_in(host, real) {
            folder.put(&joined(&name, SETTINGS), &settings)?;
        }
        let names = host.list(real).unwrap_or_default().into_iter().map(|(name, _)| name);
        let is_passing = |name: &str| {
            [INDEX, SETTINGS].contains(&name) || name.ends_with(".lock") || name.ends_with(".ipc")
        };
        let is_there = |name: &str| real_path(host, &joined(real, name)).is_ok();
        let uncopied = names.filter(|name| !is_state(name) && !is_passing(name) && is_there(name));
        Ok(Self { real: real.to_owned(), uncopied: uncopied.collect(), name, copied, index: None })
    }

    pub fn add_index(
        &mut self,
        folder: &RunFolder,
        index: Index,
        unseen: Unseen,
        is_sha256: bool,
    ) -> Result<()> {
        self.index = Some(CopiedIndex { digest: index.digest(), unseen, is_sha256 });
        folder.put(&joined(&self.name, INDEX), &index.into_bytes().unwrap_or_default()).map(drop)
    }

    fn has_unfinished_sequence(&self, host: &dyn Host, folder: &RunFolder) -> bool {
        let copy = folder.path.join(&self.name);
        let mut new = SEQUENCES.iter().filter(|name| !self.uncopied.iter().any(|old| old == *name));
        new.any(|name| host.exists(copy.join(name).as_str()))
    }

    fn changes(&self, host: &dyn Host, folder: &RunFolder) -> Result<StateChanges, String> {
        let mut now = state_in(host, folder.path.join(&self.name).as_str());
        if !now.contains_key("HEAD") {
            return Err("it removed `HEAD`".to_owned());
        }
        let hash = |bytes: Option<&Vec<u8>>| bytes.map(|bytes| *blake3::hash(bytes).as_bytes());
        let paths: BTreeSet<String> = now.keys().chain(self.copied.keys()).cloned().collect();
        let mut changes = BTreeMap::new();
        for path in paths {
            let old_hash = self.copied.get(&path).copied();
            let new = now.remove(&path);
            if hash(new.as_ref()) == old_hash {
                continue;
            }
            let real = read_unchecked(host, &joined(&self.real, &path), MOST_INDEX_BYTES).ok();
            if hash(real.as_ref()) != old_hash && real != new {
                return Err(format!("another git changed {} meanwhile", quoted(&path)));
            }
            changes.insert(path, new);
        }
        let index = self.changed_index(host, folder, changes.contains_key("HEAD"))?;
        changes.extend(index.map(|bytes| (INDEX.to_owned(), Some(bytes))));
        Ok(changes)
    }

    fn changed_index(
        &self,
        host: &dyn Host,
        folder: &RunFolder,
        has_switched: bool,
    ) -> Result<Option<Vec<u8>>, String> {
        let Some(CopiedIndex { digest, unseen, is_sha256 }) = &self.index else { return Ok(None) };
        let read = |git: &str| Index::read(host, &joined(git, INDEX), *is_sha256);
        let unreadable = || "its index cannot be read".to_owned();
        let mut index = read(folder.path.join(&self.name).as_str()).ok_or_else(unreadable)?;
        if index.digest() == *digest {
            return Ok(None);
        }
        let is_expected = |real: &Index| [digest, &index.digest()].contains(&&real.digest());
        let real = read(&self.real).filter(is_expected);
        let real = real.ok_or("another git changed the index meanwhile")?;
        // The user's git would go into one, and heed whatever settings it found there.
        if !index.submodules().is_subset(&real.submodules()) {
            return Err("only the user can add a submodule".to_owned());
        }
        // A command can overrule the marks. Files do go rightly in a switch to another branch.
        let emptied = &index.empty_files() - &real.empty_files();
        let gone = real.paths().filter(|path| !has_switched && !index.has(path));
        if emptied.into_iter().chain(gone).any(|path| unseen.covers(path)) {
            return Err("it would record a hidden file as empty or gone".to_owned());
        }
        index.unskip(&unseen.skipped);
        index.into_bytes().map(Some).ok_or_else(unreadable)
    }

    /// As git does it: each file is written under its lock's name, and then renamed.
    fn write(&self, host: &dyn Host, changes: &StateChanges) -> HostResult<()> {
        let mut locked = vec![];
        if let Err(error) = self.write_lock_files(host, changes, &mut locked) {
            for path in locked {
                _ = host.remove_file(&format!("{path}.lock"));
            }
            return Err(error);
        }
        for path in locked {
            // An empty folder is left where a branch had others under its name.
            _ = host.remove_folder(&path);
            host.rename(&format!("{path}.lock"), &path)?;
        }
        for (path, _) in changes.iter().filter(|(_, bytes)| bytes.is_none()) {
            _ = host.remove_file(&joined(&self.real, path));
        }
        Ok(())
    }

    /// Adds to `locked` each file whose lock it has made, so that a failure can be cleared up.
    fn write_lock_files(
        &self,
        host: &dyn Host,
        changes: &StateChanges,
        locked: &mut Vec<String>,
    ) -> HostResult<()> {
        for (path, bytes) in changes {
            let Some(bytes) = bytes else { continue };
            let folders: Vec<&str> = upwards(path).skip(1).collect();
            for folder in folders.into_iter().rev() {
                _ = host.make_folder(&joined(&self.real, folder), 0o777);
            }
            let real = joined(&self.real, path);
            let file =
                OpenFile::new(host, &format!("{real}.lock"), Purpose::Create { mode: 0o666 })?;
            locked.push(real);
            file.write_all(bytes)?;
            host.flush(file.handle)?;
        }
        Ok(())
    }
}

impl Unseen {
    fn covers(&self, path: &str) -> bool {
        self.skipped.contains(path) || upwards(path).any(|path| self.hidden.contains(path))
    }
}

fn settings_in(host: &dyn Host, git: &str) -> Option<Vec<u8>> {
    read_unchecked(host, &joined(git, SETTINGS), MOST_INDEX_BYTES).ok()
}

fn is_state(name: &str) -> bool {
    let is_upper_case = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    STATE.contains(&name)
        || is_upper_case && (name.ends_with("HEAD") || name.starts_with("BISECT_"))
}

/// The regular files of git's state, but for the index.
fn state_in(host: &dyn Host, git: &str) -> Files {
    let mut files = Files::new();
    let mut entries = host.list(git).unwrap_or_default();
    entries.retain(|(name, _)| is_state(name));
    while let Some((path, kind)) = entries.pop() {
        let absolute = joined(git, &path);
        match kind {
            Kind::File if !path.ends_with(".lock") => {
                if let Ok(bytes) = read_unchecked(host, &absolute, MOST_INDEX_BYTES) {
                    files.insert(path, bytes);
                }
            }
            Kind::Folder if upwards(&path).count() < MOST_LEVELS => {
                let inside = host.list(&absolute).unwrap_or_default().into_iter();
                entries.extend(inside.map(|(name, kind)| (joined(&path, &name), kind)));
            }
            _ => {}
        }
    }
    files
}
