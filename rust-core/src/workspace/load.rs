//! Reads the bytes at a checked path, and makes their view.

use std::rc::Rc;

use encoding_rs::Encoding;

use super::{CheckedPath, Workspace};
use crate::error::{Code, Error, Result, quoted, too_large};
use crate::host::{HostError, Kind, OpenFile, Platform, Purpose, Stat, read_unchecked};
use crate::text::encoding::{self, Charset};
use crate::text::placeholder::Masking;
use crate::text::view::View;

/// How often a file may be replaced between opening and verifying it.
const ATTEMPTS: usize = 8;

impl Workspace {
    /// The `encoding` argument, else the setting, else the editor's, else UTF-8.
    pub fn charset(&self, root: usize, argument: Option<&str>) -> Result<Charset> {
        let names =
            [argument, Some(&self.settings.encoding), self.roots.all[root].encoding.as_deref()];
        names
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .map_or(Ok(Charset::default()), encoding::named)
    }

    pub fn view(
        &self,
        real: &str,
        bytes: impl Into<Rc<Vec<u8>>>,
        encoding: &'static Encoding,
    ) -> Result<View> {
        View::new(bytes.into(), encoding, self.masking(real))
    }

    pub fn masking(&self, real: &str) -> Masking {
        self.env_values().masking(real)
    }

    /// The bytes of something that is being moved, or none if they cannot be read.
    pub fn load_moved(&self, path: &CheckedPath) -> Vec<u8> {
        read_unchecked(&*self.host, path.real().as_str(), self.settings.max_file_bytes)
            .unwrap_or_default()
    }

    /// The file's bytes, or `None` if it does not exist. Its size is checked before any of it is
    /// loaded.
    pub fn load(&self, path: &CheckedPath) -> Result<Option<Vec<u8>>> {
        if let Some(bytes) = self.unsaved_bytes(path.real().as_str()) {
            let size = bytes.len();
            let limit = self.settings.max_file_bytes;
            if size > limit {
                return Err(too_large(path.shown(), size as u64, limit));
            }
            return Ok(Some(bytes));
        }
        self.load_from_disk(path)
    }

    /// The same, past any document with unsaved typing.
    pub fn load_from_disk(&self, path: &CheckedPath) -> Result<Option<Vec<u8>>> {
        let Some(stat) = path.stat() else { return Ok(None) };
        require_file(path, stat)?;
        let failed = |error| Error::from_host(error, &format!("read {}", quoted(path.shown())));
        for _ in 0..ATTEMPTS {
            let file = match OpenFile::new(&*self.host, path.real().as_str(), Purpose::Read) {
                Err(HostError::NotFound) => return Ok(None),
                opened => opened.map_err(failed)?,
            };
            let opened = self.host.stat_open(file.handle).map_err(failed)?;
            if self.is_one_file(&opened, stat) || self.is_still_at(path, &opened)? {
                require_file(path, &opened)?;
                let bytes =
                    file.read_up_to(opened.size, self.settings.max_file_bytes).map_err(failed)?;
                return bytes.map(Some).ok_or_else(|| {
                    too_large(path.shown(), opened.size, self.settings.max_file_bytes)
                });
            }
        }
        Err(failed(HostError::Busy))
    }

    /// A handle to another file than the resolver saw is either an editor's save or a link swapped
    /// in.
    fn is_still_at(&self, path: &CheckedPath, opened: &Stat) -> Result<bool> {
        let now = self.resolve_again(path, super::Intent::Read)?;
        Ok(now.real() == path.real()
            && now.stat().is_some_and(|stat| self.is_one_file(opened, stat)))
    }

    /// On Windows, some releases of Node give a file another device by its handle than by its path.
    fn is_one_file(&self, opened: &Stat, named: &Stat) -> bool {
        opened.identity.1 == named.identity.1
            && (opened.identity.0 == named.identity.0 || self.roots.platform == Platform::Windows)
    }
}

pub(super) fn require_file(path: &CheckedPath, stat: &Stat) -> Result<()> {
    let (code, problem) = match stat.kind {
        Kind::File => return Ok(()),
        Kind::Folder => (Code::IsDirectory, "is a folder. Send the path of a file in it"),
        Kind::Link | Kind::Special => {
            (Code::NotAFile, "is a FIFO, socket or device. Send a regular file's path")
        }
    };
    Err(code.because(format!("{} {problem}.", quoted(path.shown()))))
}
