//! How files in the state folder are written: privately, and with their folders.

use super::Store;
use crate::host::{HostError, HostResult, Kind, OpenFile, Purpose, random_hex};
use crate::workspace::AbsolutePath;

pub(super) const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: Purpose = Purpose::Create { mode: 0o600 };

impl Store {
    /// Creates a file, and flushes it.
    pub(super) fn create_file(
        &self,
        path: &AbsolutePath,
        parts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> HostResult<()> {
        self.host.flush(self.create_unflushed(path, parts)?.handle)
    }

    pub(super) fn create_unflushed(
        &self,
        path: &AbsolutePath,
        parts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> HostResult<OpenFile<'_>> {
        let create = || OpenFile::new(&*self.host, path.as_str(), PRIVATE_FILE);
        let file = self.in_folder(path, create)?;
        for part in parts {
            file.write_all(part.as_ref())?;
        }
        Ok(file)
    }

    /// For a small file of a fixed size, which one write replaces whole.
    pub(super) fn overwrite(&self, path: &AbsolutePath, bytes: &[u8]) -> HostResult<()> {
        match OpenFile::new(&*self.host, path.as_str(), Purpose::Overwrite) {
            Err(HostError::NotFound) => self.put_file(path, [bytes]),
            opened => opened?.write_all(bytes),
        }
    }

    /// Replaces a file whole, or not at all.
    pub(super) fn put_file(
        &self,
        path: &AbsolutePath,
        parts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> HostResult<()> {
        let draft_name = format!("{}.{}.draft", path.name(), random_hex(&*self.host, 4));
        self.put_through(&path.parent().join(&draft_name), path, parts)
    }

    /// Renames a flushed `draft` into place.
    pub(super) fn put_through(
        &self,
        draft: &AbsolutePath,
        path: &AbsolutePath,
        parts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> HostResult<()> {
        let written = self.create_file(draft, parts);
        let renamed = written.and_then(|()| self.host.rename(draft.as_str(), path.as_str()));
        if renamed.is_err() {
            _ = self.host.remove_file(draft.as_str());
        }
        renamed
    }

    pub(super) fn move_file(&self, from: &AbsolutePath, to: &AbsolutePath) -> HostResult<()> {
        self.in_folder(to, || self.host.rename(from.as_str(), to.as_str()))
    }

    /// Runs `act` on `path`, once more with the folders above it if they were missing.
    pub(super) fn in_folder<T>(
        &self,
        path: &AbsolutePath,
        act: impl Fn() -> HostResult<T>,
    ) -> HostResult<T> {
        match act() {
            Err(HostError::NotFound) => {
                self.make_folders(&path.parent())?;
                act()
            }
            done => done,
        }
    }

    pub(super) fn make_folders(&self, path: &AbsolutePath) -> HostResult<()> {
        if path.name().is_empty() || self.host.stat(path.as_str())?.is_some() {
            return Ok(());
        }
        self.make_folders(&path.parent())?;
        match self.host.make_folder(path.as_str(), PRIVATE_FOLDER) {
            Ok(()) | Err(HostError::Exists) => {}
            Err(error) => return Err(error),
        }
        // A pending record is only as safe as the folders above it.
        match self.host.flush_folder(path.parent().as_str()) {
            Err(HostError::Denied) => Ok(()),
            flushed => flushed,
        }
    }

    /// The names in a folder, sorted. One that cannot be listed has none.
    pub(super) fn names_in(&self, folder: &AbsolutePath) -> Vec<String> {
        let entries = self.host.list(folder.as_str()).unwrap_or_default();
        let mut names: Vec<String> = entries.into_iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        names
    }

    /// Removes a file, or a folder with all that is in it. No link is followed.
    pub(super) fn remove_all(&self, path: &AbsolutePath) -> HostResult<()> {
        let Some(stat) = self.host.stat(path.as_str())? else { return Ok(()) };
        if stat.kind != Kind::Folder {
            return self.host.remove_file(path.as_str());
        }
        for name in self.names_in(path) {
            self.remove_all(&path.join(&name))?;
        }
        self.host.remove_folder(path.as_str())
    }

    /// The bytes in a file, or in all under a folder.
    pub(super) fn size_of(&self, path: &AbsolutePath) -> u64 {
        match self.host.stat(path.as_str()) {
            Ok(Some(stat)) if stat.kind == Kind::Folder => {
                self.names_in(path).iter().map(|name| self.size_of(&path.join(name))).sum()
            }
            Ok(Some(stat)) => stat.size,
            _ => 0,
        }
    }
}
