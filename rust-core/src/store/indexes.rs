//! The folder of indexes, with the files of downloaded repositories. All of it can be built again.

use super::{Store, unusable};
use crate::error::Result;
use crate::host::{HostResult, Kind, read_unchecked};
use crate::workspace::{AbsolutePath, CheckedPath};

impl Store {
    pub fn index_path(&self, name: &str) -> AbsolutePath {
        self.indexes.join(name)
    }

    pub fn read_index(&self, name: &str) -> HostResult<Vec<u8>> {
        read_unchecked(&*self.host, self.index_path(name).as_str(), 1 << 30)
    }

    pub fn write_index(&self, name: &str, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<()> {
        self.put_file(&self.index_path(name), parts).map_err(unusable)
    }

    pub fn make_index_folder(&self, name: &str) -> Result<()> {
        self.make_folders(&self.index_path(name)).map_err(unusable)
    }

    pub fn put_unpacked(&self, path: &CheckedPath, bytes: &[u8]) -> Result<()> {
        self.create_unflushed(path.real(), [bytes]).map(drop).map_err(unusable)
    }

    pub fn index_names(&self, folder: &str) -> Vec<String> {
        self.host
            .list(self.index_path(folder).as_str())
            .unwrap_or_default()
            .into_iter()
            .map(|(name, _)| format!("{folder}/{name}"))
            .collect()
    }

    /// A file, or a folder with all that is in it. No link is followed.
    pub fn remove_index(&self, name: &str) {
        let path = self.index_path(name);
        if matches!(self.host.stat(path.as_str()), Ok(Some(stat)) if stat.kind == Kind::Folder) {
            self.index_names(name).iter().for_each(|inner| self.remove_index(inner));
            _ = self.host.remove_folder(path.as_str());
        } else {
            _ = self.host.remove_file(path.as_str());
        }
    }
}
