//! Cordon's own folder, private to the user, and the one lock that all of its processes share.

pub mod audit;
pub mod commit;
pub mod documents;
pub mod history;
mod indexes;
mod journal;
pub mod memory;
pub mod record;
mod recovery;
mod replace;
pub mod steps;
pub mod tokens;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::error::{Code, Error, Result};
use crate::host::{Host, HostError, HostResult, OpenFile, Platform, Purpose, random_hex, read_unchecked};
use crate::session::Config;
use crate::text::placeholder::MaskKey;
use crate::workspace::AbsolutePath;

const LOCK_PATIENCE_MS: u64 = 30_000;
const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: Purpose = Purpose::Create { mode: 0o600 };

pub struct Store {
    host: Rc<dyn Host>,
    platform: Platform,
    home: AbsolutePath,
    indexes: AbsolutePath,
    key: OnceCell<[u8; 32]>,
    /// The time in the newest change id, which keeps ids in order across roots.
    newest_id: Cell<u64>,
}

/// Proof that this process holds the lock, and that no interrupted change is left.
pub struct Lock<'a> {
    store: &'a Store,
    /// What recovery could not mend.
    pub notices: Vec<String>,
}

impl Store {
    /// Creates nothing until it is needed.
    pub fn new(host: Rc<dyn Host>, Config { platform, home, index_folder, .. }: &Config) -> Result<Self> {
        let folder = |path: &str| {
            let given = AbsolutePath::parse(path, *platform).map(|path| resolved(&*host, *platform, path));
            given.ok_or_else(|| Code::InvalidArguments.because("Cordon's state folder must be an absolute path."))
        };
        let home = folder(home)?;
        let indexes = index_folder.as_deref().map_or(Ok(home.join("indexes")), folder)?;
        Ok(Self { home, indexes, host, platform: *platform, key: OnceCell::new(), newest_id: Cell::new(0) })
    }

    /// Of a folder that `CODE_INDEX_PATH` names, only what Cordon puts there is its own.
    pub fn own_folders(&self) -> Vec<AbsolutePath> {
        vec![self.home.clone(), self.indexes.join("workspaces"), self.indexes.join("repositories")]
    }

    /// The bytes of the user's `settings.json`, or none.
    pub fn settings_file(&self) -> Result<Vec<u8>> {
        let path = self.home.join("settings.json");
        let read = || match self.host.stat(path.as_str()) {
            Ok(None) | Err(HostError::NotAFolder) => Ok(vec![]),
            _ => read_unchecked(&*self.host, &self.host.real_path(path.as_str())?, 1 << 20),
        };
        read().map_err(|error| Error::from_host(error, "read Cordon's settings.json"))
    }

    pub fn is_paused(&self, root: &str) -> bool {
        matches!(self.host.stat(self.folder_of(root).join("paused").as_str()), Ok(Some(_)))
    }

    /// Binds every process that serves the root.
    pub fn set_paused(&self, root: &str, is_paused: bool) -> HostResult<()> {
        let path = self.folder_of(root).join("paused");
        match if is_paused { self.overwrite(&path, b"") } else { self.host.remove_file(path.as_str()) } {
            Err(HostError::NotFound) => Ok(()),
            done => done,
        }
    }

    pub fn lock(&self) -> Result<Lock<'_>> {
        self.take_lock(&|| self.host.cancelled())
    }

    /// For what has to be done even if the call is cancelled.
    pub fn lock_patiently(&self) -> Result<Lock<'_>> {
        self.take_lock(&|| false)
    }

    fn take_lock(&self, is_cancelled: &dyn Fn() -> bool) -> Result<Lock<'_>> {
        let name = blake3::keyed_hash(self.key().map_err(unusable)?, b"lock").to_hex();
        let deadline = self.host.now() + LOCK_PATIENCE_MS;
        while !self.host.try_lock(&format!("cordon-{name}"), self.home.join("lock").as_str()).map_err(unusable)? {
            if is_cancelled() {
                return Err(Error::cancelled());
            }
            if self.host.now() > deadline {
                return Err(
                    Code::Timeout.because("Another Cordon process has held the lock for 30 seconds. Try again.")
                );
            }
            self.host.sleep(1.0);
        }
        let mut lock = Lock { store: self, notices: vec![] };
        lock.notices = self.recover()?;
        Ok(lock)
    }

    /// Without a state folder files can still be read, under ids that last as long as the settings do.
    pub fn mask_key(&self) -> MaskKey {
        let mut key = [0; 32];
        match self.key() {
            Ok(stored) => key = *stored,
            Err(_) => self.host.random(&mut key),
        }
        MaskKey(*blake3::keyed_hash(&key, b"mask").as_bytes())
    }

    /// The folder's private key. A folder cannot be renamed onto a full one, so of two first runs only one key stays.
    fn key(&self) -> HostResult<&[u8; 32]> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let (host, folder) = (&*self.host, self.home.join("keys"));
        if host.stat(folder.as_str())?.is_none() {
            let (draft, mut key) = (self.home.join(&format!("keys-{}", random_hex(host, 8))), [0; 32]);
            host.random(&mut key);
            self.create_file(&draft.join("state"), [key])?;
            if host.rename(draft.as_str(), folder.as_str()).is_err() {
                host.remove_file(draft.join("state").as_str())?;
                host.remove_folder(draft.as_str())?;
            }
        }
        let key = read_unchecked(host, folder.join("state").as_str(), 32)?;
        let key = key.try_into().map_err(|_| HostError::Other("a damaged key in `keys`".into()))?;
        Ok(self.key.get_or_init(|| key))
    }

    /// Creates a private file with its folders, and flushes it.
    fn create_file(&self, path: &AbsolutePath, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> HostResult<()> {
        self.host.flush(self.create_unflushed(path, parts)?.handle)
    }

    fn create_unflushed(
        &self,
        path: &AbsolutePath,
        parts: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> HostResult<OpenFile<'_>> {
        let file = self.in_folder(path, || OpenFile::new(&*self.host, path.as_str(), PRIVATE_FILE))?;
        parts.into_iter().try_for_each(|part| file.write_all(part.as_ref()))?;
        Ok(file)
    }

    /// For a small file of a fixed size, which one write replaces whole.
    fn overwrite(&self, path: &AbsolutePath, bytes: &[u8]) -> HostResult<()> {
        match OpenFile::new(&*self.host, path.as_str(), Purpose::Overwrite) {
            Err(HostError::NotFound) => self.put_file(path, [bytes]),
            opened => opened?.write_all(bytes),
        }
    }

    /// Replaces a file whole, or not at all.
    fn put_file(&self, path: &AbsolutePath, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> HostResult<()> {
        let draft = path.parent().join(&format!("{}.{}.draft", path.name(), random_hex(&*self.host, 4)));
        let put = self.create_file(&draft, parts).and_then(|()| self.host.rename(draft.as_str(), path.as_str()));
        put.inspect_err(|_| _ = self.host.remove_file(draft.as_str()))
    }

    /// Where a root's state is kept.
    fn folder_of(&self, root: &str) -> AbsolutePath {
        self.home.join(&format!("workspaces/{}", &blake3::hash(root.as_bytes()).to_hex()[..32]))
    }

    /// Runs `act` on `path`, once more with the folders above it if they were missing.
    fn in_folder<T>(&self, path: &AbsolutePath, act: impl Fn() -> HostResult<T>) -> HostResult<T> {
        match act() {
            Err(HostError::NotFound) => self.make_folders(&path.parent()).and_then(|()| act()),
            done => done,
        }
    }

    fn make_folders(&self, path: &AbsolutePath) -> HostResult<()> {
        if !path.name().is_empty() && self.host.stat(path.as_str())?.is_none() {
            self.make_folders(&path.parent())?;
            match self.host.make_folder(path.as_str(), PRIVATE_FOLDER) {
                Err(HostError::Exists) => {}
                made => made?,
            }
        }
        Ok(())
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        self.store.host.unlock();
    }
}

/// Follows the links in as much of a path as exists.
pub fn resolved(host: &dyn Host, platform: Platform, path: AbsolutePath) -> AbsolutePath {
    match host.real_path(path.as_str()).ok().and_then(|real| AbsolutePath::parse(&real, platform)) {
        Some(real) => real,
        None if path.name().is_empty() => path,
        None => resolved(host, platform, path.parent()).join(path.name()),
    }
}

/// A time in milliseconds since 1970, as RFC 3339 writes it.
pub fn timestamp(milliseconds: u64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds as i64).unwrap_or_default())
}

pub fn unusable(error: HostError) -> Error {
    let next = "Nothing was changed. Ask the user to check the folder, which CORDON_HOME can move";
    Code::Io.because(format!("Cannot use Cordon's state folder: {error}. {next}."))
}
