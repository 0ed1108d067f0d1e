//! Reads the bytes at a checked path, and makes their view.

use std::rc::Rc;

use encoding_rs::Encoding;

use super::{CheckedPath, Workspace, is_within};
use crate::error::{Code, Error, Result, quoted, too_large};
use crate::host::{HostError, Kind, OpenFile, Platform, Purpose, Stat, same};
use crate::text::encoding::{self, Charset};
use crate::text::placeholder::Masking;
use crate::text::view::View;

/// How often a file may be replaced between opening and verifying it.
const ATTEMPTS: usize = 8;
const PART_BYTES: usize = 4 << 20;
const OVERLAP_BYTES: usize = 128 << 10;
/// What one change may take away in large files. Its undo holds them twice, in a memory of 4 GiB.
pub const MOST_KEPT_BYTES: usize = 1280 << 20;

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

    /// That of the innermost root that a resolved path lies in, or else of the first.
    pub fn charset_at(&self, real: &str) -> Result<Charset> {
        let roots = self.roots.real_paths().into_iter().enumerate();
        let innermost =
            roots.filter(|(_, root)| is_within(real, root)).max_by_key(|(_, root)| root.len());
        self.charset(innermost.map_or(0, |(index, _)| index), None)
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

    /// Shows `take` something that is being moved, a part at a time, as far as it can be read. The
    /// parts overlap, so that each line of ordinary length is whole in one.
    pub fn each_part_of_moved(
        &self,
        path: &CheckedPath,
        take: impl Fn(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let Ok(file) = OpenFile::new(&*self.host, path.real().as_str(), Purpose::Read) else {
            return Ok(());
        };
        let Ok(stat @ Stat { kind: Kind::File, .. }) = self.host.stat_open(file.handle) else {
            return Ok(());
        };
        let mut part = vec![0; stat.size.min((PART_BYTES + OVERLAP_BYTES) as u64) as usize];
        for start in (0..stat.size).step_by(PART_BYTES) {
            self.check_cancelled()?;
            let count = file.fill_at(&mut part, start).unwrap_or(0);
            take(&part[..count])?;
        }
        Ok(())
    }

    /// Whether a file is too large to be loaded as text.
    pub fn is_large(&self, path: &CheckedPath) -> bool {
        let is_over = |stat: &Stat| {
            stat.kind == Kind::File && stat.size > self.settings.max_file_bytes as u64
        };
        path.stat().is_some_and(is_over) && !self.is_unsaved(path.real())
    }

    /// The bytes of a large file, for the journal to keep.
    pub fn load_large(&self, path: &CheckedPath) -> Result<Option<Vec<u8>>> {
        let Some((file, Stat { size, .. })) = self.open(path)? else { return Ok(None) };
        let bytes =
            file.read_up_to(size, MOST_KEPT_BYTES).map_err(|error| cannot_read(path, error))?;
        bytes.map(Some).ok_or_else(|| too_large_to_keep(path.shown()))
    }

    /// Whether the file, or the document over it, has just these bytes.
    pub fn holds(&self, path: &CheckedPath, expected: &[u8]) -> Result<bool> {
        if let Some(bytes) = self.unsaved_bytes(path.real().as_str()) {
            return Ok(same(&bytes, expected));
        }
        let Some((file, _)) = self.open(path)? else { return Ok(false) };
        file.holds(expected).map_err(|error| cannot_read(path, error))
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
        let Some((file, Stat { size, .. })) = self.open(path)? else { return Ok(None) };
        let limit = self.settings.max_file_bytes;
        let bytes = file.read_up_to(size, limit).map_err(|error| cannot_read(path, error))?;
        bytes.map(Some).ok_or_else(|| too_large(path.shown(), size, limit))
    }

    /// The first bytes of a file, with the stat of its handle.
    pub fn load_start(&self, path: &CheckedPath, count: usize) -> Result<(Vec<u8>, Stat)> {
        let (file, stat) = self.open(path)?.ok_or_else(|| self.not_found(path))?;
        let mut start = vec![0; count];
        let filled = file.fill_at(&mut start, 0).map_err(|error| cannot_read(path, error))?;
        start.truncate(filled);
        Ok((start, stat))
    }

    /// A handle to the very file that the rules allowed, or `None` if it does not exist.
    fn open(&self, path: &CheckedPath) -> Result<Option<(OpenFile<'_>, Stat)>> {
        let Some(stat) = path.stat() else { return Ok(None) };
        require_file(path, stat)?;
        let failed = |error| cannot_read(path, error);
        for _ in 0..ATTEMPTS {
            let file = match OpenFile::new(&*self.host, path.real().as_str(), Purpose::Read) {
                Err(HostError::NotFound) => return Ok(None),
                opened => opened.map_err(failed)?,
            };
            let opened = self.host.stat_open(file.handle).map_err(failed)?;
            if self.is_one_file(&opened, stat) || self.is_still_at(path, &opened)? {
                require_file(path, &opened)?;
                return Ok(Some((file, opened)));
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

pub fn too_large_to_keep(shown: &str) -> Error {
    Code::TooLarge.because(format!(
        "With {} the change would take away over {} MiB, which is more than can be kept for its \
         undo. Take less at a time, or ask the user.",
        quoted(shown),
        MOST_KEPT_BYTES >> 20
    ))
}

fn cannot_read(path: &CheckedPath, error: HostError) -> Error {
    Error::from_host(error, &format!("read {}", quoted(path.shown())))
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
