//! A git repository's folders and its index, as far as a walk and a sandbox have to know them.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use gix_index::entry::{Flags, Mode};
use gix_index::{State, decode, hash, write};

use super::project::{git_folder, read_text};
use super::{AbsolutePath, Workspace};
use crate::host::{Host, HostError, Kind, read_unchecked};

pub const MOST_INDEX_BYTES: usize = 256 << 20;

pub struct Repository {
    /// The top of its work tree.
    pub top: AbsolutePath,
    /// Where its `HEAD` and its index are.
    pub own: AbsolutePath,
    /// Where its objects and branches are. A linked worktree shares this with others.
    pub common: AbsolutePath,
    pub is_sha256: bool,
    /// Absent if it cannot be read, as a split index cannot.
    pub index: Option<Index>,
    /// Stands for the paths that it tracks.
    pub(super) digest: u64,
}

#[derive(Clone)]
pub struct Index(State);

/// As in a [`Repository`].
pub(super) struct GitFolders {
    pub own: AbsolutePath,
    common: AbsolutePath,
}

impl Workspace {
    pub fn git_repository(&self, top: &AbsolutePath) -> Option<Repository> {
        let folders = self.git_folders(top)?;
        let is_sha256 = folders.is_sha256(&*self.host);
        let GitFolders { own, common } = folders;
        let index = Index::read(&*self.host, own.join("index").as_str(), is_sha256);
        let paths: Vec<&str> = index.iter().flat_map(Index::paths).collect();
        let digest = foldhash::quality::FixedState::default().hash_one(paths);
        Some(Repository { top: top.clone(), own, common, is_sha256, index, digest })
    }

    /// `None` if the `.git` at `top` leads to no repository, or to one that is not its own: an
    /// archive could bring a `.git` that names another project's.
    pub(super) fn git_folders(&self, top: &AbsolutePath) -> Option<GitFolders> {
        let host = &*self.host;
        let platform = self.roots.platform;
        let dot_git = top.join(".git");
        let own = git_folder(host, platform, top).unwrap_or(dot_git.clone());
        let own = own.resolved(host, platform);
        let named_in = |file: &str| {
            let text = read_text(host, &own.join(file));
            let target = Some(text.trim()).filter(|target| !target.is_empty())?;
            let relative = || self.absolute(&format!("{}/{target}", own.as_str()));
            Some(self.absolute(target).or_else(relative)?.resolved(host, platform))
        };
        let common = named_in("commondir").unwrap_or(own.clone());
        let is_near = |folder: &AbsolutePath| {
            let holds = |above: AbsolutePath| folder.under(&above.join(".git"), platform).is_some();
            top.ancestors().any(holds) || self.roots.innermost(folder).is_some()
        };
        let is_worktree = named_in("gitdir") == Some(dot_git) && own.parent().parent() == common;
        if !host.exists(own.join("HEAD").as_str()) || !(is_near(&common) || is_worktree) {
            return None;
        }
        Some(GitFolders { own, common })
    }
}

impl GitFolders {
    /// Of a split index, the shared part counts whole, with any path that has since been removed.
    pub fn tracked_paths(&self, host: &dyn Host) -> Vec<String> {
        let is_sha256 = self.is_sha256(host);
        let read = |name: &str| Index::read_part(host, self.own.join(name).as_str(), is_sha256);
        let own = read("index");
        let link = own.as_ref().and_then(|Index(state)| state.link());
        let shared =
            link.and_then(|link| read(&format!("sharedindex.{}", link.shared_index_checksum)));
        own.iter().chain(&shared).flat_map(Index::paths).map(str::to_owned).collect()
    }

    fn is_sha256(&self, host: &dyn Host) -> bool {
        let config = read_text(host, &self.common.join("config")).to_ascii_lowercase();
        config.replace([' ', '\t'], "").contains("objectformat=sha256")
    }
}

impl Repository {
    /// Whether git tracks a file of the work tree, or any in a folder of it.
    pub fn tracks(&self, path: &str, is_folder: bool) -> bool {
        let below = path.strip_prefix(self.top.as_str()).unwrap_or_default();
        let relative = below.trim_start_matches('/');
        self.index.as_ref().is_some_and(|Index(state)| {
            let is_entry = state.entry_range(relative.into()).is_some();
            is_entry
                || is_folder
                    && state.prefixed_entries(format!("{relative}/").as_str().into()).is_some()
        })
    }
}

impl Index {
    /// A missing file is an empty index.
    pub fn read(host: &dyn Host, path: &str, is_sha256: bool) -> Option<Self> {
        Self::read_part(host, path, is_sha256).filter(|Self(state)| state.link().is_none())
    }

    /// The same for a file that may be one of the two parts of a split index.
    fn read_part(host: &dyn Host, path: &str, is_sha256: bool) -> Option<Self> {
        let kind = if is_sha256 { hash::Kind::Sha256 } else { hash::Kind::Sha1 };
        let bytes = match read_unchecked(host, path, MOST_INDEX_BYTES) {
            Err(HostError::NotFound) => Self::empty_file(kind),
            read => read.ok()?,
        };
        let stat = host.stat(path).ok()?.filter(|stat| stat.kind == Kind::File);
        let seconds = stat.map_or(0, |stat| (stat.modified_ms / 1000.0) as i64);
        let written = filetime::FileTime::from_unix_time(seconds, 0);
        let options = decode::Options { thread_limit: Some(1), ..decode::Options::default() };
        let (state, _) = State::from_bytes(&bytes, written, kind, options).ok()?;
        Some(Self(state))
    }

    /// Each tracked path, from the top of the work tree.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.entries().iter().filter_map(|entry| str::from_utf8(entry.path(&self.0)).ok())
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.entry_range(path.into()).is_some()
    }

    pub fn empty_files(&self) -> HashSet<&str> {
        let empty = self.0.entries().iter().filter(|entry| entry.id.is_empty_blob());
        empty.filter_map(|entry| str::from_utf8(entry.path(&self.0)).ok()).collect()
    }

    pub fn submodules(&self) -> HashSet<String> {
        let links = self.0.entries().iter().filter(|entry| entry.mode == Mode::COMMIT);
        links.map(|entry| entry.path(&self.0).to_string()).collect()
    }

    /// Stands for what is staged. A mere refresh by `git status` leaves it the same.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for entry in self.0.entries() {
            let marks = entry.flags & (Flags::STAGE_MASK | Flags::INTENT_TO_ADD);
            hasher.update(entry.path(&self.0)).update(b"\0").update(entry.id.as_bytes());
            hasher.update(&entry.mode.bits().to_le_bytes()).update(&marks.bits().to_le_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Has git take the chosen files as unchanged, whatever stands in their place. Gives those that
    /// it did not take so before.
    pub fn skip(&mut self, is_chosen: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let mut skipped = BTreeSet::new();
        for (entry, path) in self.0.entries_mut_with_paths() {
            let path = String::from_utf8_lossy(path);
            if !entry.flags.contains(Flags::SKIP_WORKTREE) && is_chosen(&path) {
                entry.flags.insert(Flags::SKIP_WORKTREE | Flags::EXTENDED);
                skipped.insert(path.into_owned());
            }
        }
        skipped
    }

    pub fn unskip(&mut self, paths: &BTreeSet<String>) {
        for (entry, path) in self.0.entries_mut_with_paths() {
            if paths.contains(&*String::from_utf8_lossy(path)) {
                entry.flags.remove(Flags::SKIP_WORKTREE);
                entry.flags.set(Flags::EXTENDED, entry.flags.contains(Flags::INTENT_TO_ADD));
            }
        }
    }

    /// Git doubts an entry that is as new as its index file. The copy is newer, so such an entry
    /// loses its size, which git also takes as a reason to look.
    pub fn into_bytes(mut self) -> Option<Vec<u8>> {
        let written = self.0.timestamp().unix_seconds();
        for entry in self.0.entries_mut() {
            if i64::from(entry.stat.mtime.secs) >= written {
                entry.stat.size = 0;
            }
        }
        let options = write::Options { extensions: write::Extensions::None, skip_hash: false };
        let mut bytes = vec![];
        gix_index::File::from_state(self.0, "").write_to(&mut bytes, options).ok()?;
        Some(bytes)
    }

    /// `State::new` reads the clock, which WebAssembly does not have.
    fn empty_file(kind: hash::Kind) -> Vec<u8> {
        [b"DIRC\0\0\0\x02\0\0\0\0", kind.null().as_bytes()].concat()
    }
}
