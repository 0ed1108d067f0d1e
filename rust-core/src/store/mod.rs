//! Cordon's own folder, private to the user. Each project has its locks, pending record, journal
//! and log there, so nothing that happens in one holds up another.

pub mod anchor;
mod apply;
pub mod audit;
mod checked_write;
pub mod commit;
mod earlier_release;
mod editors;
mod examine;
mod files;
pub mod history;
pub mod indexes;
pub mod inventory;
mod journal;
pub mod kept;
pub mod lock;
pub mod memory;
mod notices;
pub mod observed;
mod order;
pub mod pack;
mod pause;
mod permissions;
pub mod project;
pub mod record;
pub mod recovery;
mod rollback;
pub mod runs;
pub mod state_file;
pub mod taint;
pub mod tokens;
pub mod trouble;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::host::{Host, HostError, HostResult, Platform, random_hex, read_unchecked};
use crate::text::placeholder::MaskKey;
use crate::workspace::AbsolutePath;

const MOST_SETTINGS_BYTES: usize = 1 << 20;
const KEY_BYTES: usize = 32;
const ID_DIGITS: usize = 32;

pub struct Store {
    host: Rc<dyn Host>,
    platform: Platform,
    home: AbsolutePath,
    indexes: AbsolutePath,
    /// What others are told who wait for one of this process's locks.
    process: String,
    key: Cell<Option<[u8; KEY_BYTES]>>,
    /// The time in the newest change id, which keeps ids in order across projects.
    newest_id: Cell<u64>,
    /// The projects whose `project.json` is known to name this process's roots.
    registered: RefCell<HashSet<String>>,
}

/// Where a store is, and who uses it.
pub struct StoreConfig<'a> {
    pub platform: Platform,
    pub home: &'a str,
    pub index_folder: Option<&'a str>,
    pub process: &'a str,
}

impl Store {
    /// Creates nothing until it is needed.
    pub fn new(host: Rc<dyn Host>, config: StoreConfig) -> Result<Self> {
        let platform = config.platform;
        let not_absolute =
            || Code::InvalidArguments.because("Cordon's state folder must be an absolute path.");
        let folder = |path: &str| -> Result<AbsolutePath> {
            let path = AbsolutePath::parse(path, platform).ok_or_else(not_absolute)?;
            Ok(path.resolved(&*host, platform))
        };
        let home = folder(config.home)?;
        let indexes = match config.index_folder {
            Some(path) => folder(path)?,
            None => home.join("indexes"),
        };
        Ok(Self {
            host,
            platform,
            home,
            indexes,
            process: config.process.to_owned(),
            key: Cell::new(None),
            newest_id: Cell::new(0),
            registered: RefCell::default(),
        })
    }

    /// Of a folder that `CODE_INDEX_PATH` names, only what Cordon puts there is its own.
    pub fn own_folders(&self) -> Vec<AbsolutePath> {
        vec![self.home.clone(), self.indexes.join("workspaces"), self.indexes.join("repositories")]
    }

    /// The bytes of the user's `settings.json`, or none.
    pub fn settings_file(&self) -> Result<Vec<u8>> {
        let path = self.home.join("settings.json");
        if let Ok(None) | Err(HostError::NotAFolder) = self.host.stat(path.as_str()) {
            return Ok(vec![]);
        }
        let unreadable = |error| {
            Error::from_host(error, "read Cordon's settings.json").about_state(path.as_str())
        };
        let real = self.host.real_path(path.as_str()).map_err(unreadable)?;
        read_unchecked(&*self.host, &real, MOST_SETTINGS_BYTES).map_err(unreadable)
    }

    /// Without a state folder files can still be read, under ids that last as the settings do.
    pub fn mask_key(&self) -> MaskKey {
        let mut key = [0; KEY_BYTES];
        match self.key() {
            Ok(stored) => key = stored,
            Err(_) => self.host.random(&mut key),
        }
        MaskKey(*blake3::keyed_hash(&key, b"mask").as_bytes())
    }

    /// The folder's private key.
    fn key(&self) -> Result<[u8; KEY_BYTES]> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let folder = self.home.join("keys");
        let path = folder.join("state");
        let unusable = |error| self.cannot_use(&path, error);
        if self.host.stat(folder.as_str()).map_err(unusable)?.is_none() {
            self.create_key(&folder).map_err(unusable)?;
        }
        let bytes = read_unchecked(&*self.host, path.as_str(), KEY_BYTES).map_err(unusable)?;
        let key = bytes.try_into().map_err(|_| {
            let cure = "Ask the user to remove `keys`, after which the old logs no longer verify";
            self.trouble_with(&path, &format!("is damaged. {cure}."))
        })?;
        self.key.set(Some(key));
        Ok(key)
    }

    /// Drops what is remembered of the folder, which somebody may have deleted.
    fn forget(&self) {
        self.key.set(None);
        self.registered.borrow_mut().clear();
    }

    /// A folder cannot be renamed onto a full one, so of two first runs only one key stays.
    fn create_key(&self, folder: &AbsolutePath) -> HostResult<()> {
        let draft = self.home.join(&format!("keys-{}", random_hex(&*self.host, 8)));
        let mut key = [0; KEY_BYTES];
        self.host.random(&mut key);
        self.create_file(&draft.join("state"), [key])?;
        if self.host.rename(draft.as_str(), folder.as_str()).is_err() {
            self.remove_all(&draft)?;
        }
        Ok(())
    }

    /// Where a project's pending record, journal and log are.
    fn project_folder(&self, top: &str) -> AbsolutePath {
        self.home.join(&format!("projects/{}", id_of(top)))
    }

    /// Where a root's pause, tokens and facts are, which every release reads.
    fn root_folder(&self, root: &str) -> AbsolutePath {
        self.home.join(&format!("workspaces/{}", id_of(root)))
    }
}

/// A time in milliseconds since 1970, as RFC 3339 writes it.
pub fn timestamp(milliseconds: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds as i64).unwrap_or_default())
}

/// The name under which a path's state is kept.
fn id_of(path: &str) -> String {
    blake3::hash(path.as_bytes()).to_hex()[..ID_DIGITS].to_owned()
}
