//! Puts new bytes in a file's place: by renaming a flushed copy over it, or in place where that would change what
//! the file is.

use crate::host::{Host, HostError, HostResult, OpenFile, Purpose, Stat};
use crate::workspace::AbsolutePath;

/// New bytes that are ready to take a file's place.
pub struct Staged<'a> {
    path: &'a AbsolutePath,
    bytes: &'a [u8],
    exists: bool,
    mode: Option<u32>,
    /// The flushed copy, unless the file is to be written in place.
    copy: Option<AbsolutePath>,
}

/// Where step `index` of change `id` keeps its copy. Recovery finds it by the same name.
pub fn copy_path(path: &AbsolutePath, id: &str, index: usize) -> AbsolutePath {
    path.parent().join(&format!(".cordon-{id}-{index}.tmp"))
}

impl<'a> Staged<'a> {
    /// `existing` is the file that is there now. `mode` is for permissions other than its own, or any new file's.
    pub fn new(
        host: &dyn Host,
        path: &'a AbsolutePath,
        existing: Option<&Stat>,
        bytes: &'a [u8],
        mode: Option<u32>,
        copy: AbsolutePath,
    ) -> HostResult<Self> {
        let in_place = Self {
            path,
            bytes,
            exists: existing.is_some(),
            mode: mode.filter(|mode| existing.is_none_or(|stat| stat.mode != *mode)),
            copy: None,
        };
        if existing.is_some_and(|stat| stat.hard_links > 1) {
            return Ok(in_place);
        }
        match write_copy(host, &copy, existing, bytes, mode) {
            Ok(()) => Ok(Self { copy: Some(copy), ..in_place }),
            // The folder takes no new files, or the copy cannot be given the file's owner.
            Err(HostError::Denied) if in_place.exists => {
                _ = host.remove_file(copy.as_str());
                Ok(in_place)
            }
            Err(error) => Err(error),
        }
    }

    pub fn is_renamed(&self) -> bool {
        self.copy.is_some()
    }

    /// `secure` is called before a write in place, which only the journal can take back.
    pub fn install(self, host: &dyn Host, secure: &dyn Fn() -> HostResult<()>) -> HostResult<()> {
        if let Some(copy) = &self.copy {
            match host.rename(copy.as_str(), self.path.as_str()) {
                // The file is a mount point, or on Windows another program has it open.
                Err(HostError::Busy | HostError::Denied) if self.exists => {
                    host.remove_file(copy.as_str()).and_then(|()| secure())?
                }
                renamed => return renamed,
            }
        }
        let file = OpenFile::new(host, self.path.as_str(), Purpose::Overwrite)?;
        file.write_all(self.bytes)?;
        host.truncate(file.handle, self.bytes.len() as u64)?;
        self.mode.map_or(Ok(()), |mode| host.set_mode(file.handle, mode))?;
        host.flush(file.handle)
    }
}

fn write_copy(
    host: &dyn Host,
    copy: &AbsolutePath,
    existing: Option<&Stat>,
    bytes: &[u8],
    mode: Option<u32>,
) -> HostResult<()> {
    // Until it has the file's own mode, a copy is private.
    let mode = mode.or(existing.map(|stat| stat.mode));
    let file =
        OpenFile::new(host, copy.as_str(), Purpose::Create { mode: if mode.is_some() { 0o600 } else { 0o666 } })?;
    file.write_all(bytes)?;
    if let Some(existing) = existing
        && host.stat_open(file.handle)?.owner != existing.owner
    {
        host.set_owner(file.handle, existing.owner)?;
    }
    mode.map_or(Ok(()), |mode| host.set_mode(file.handle, mode))?;
    host.flush(file.handle)
}
