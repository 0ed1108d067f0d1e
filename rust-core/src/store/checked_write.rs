//! Writes or removes one file, unless it is no longer what it is expected to be. Each function
//! looks last at the file's name, and acts in the very next system call.

use super::permissions::Permissions;
use crate::host::{Host, HostError, HostResult, Kind, OpenFile, Purpose, same};
use crate::workspace::AbsolutePath;

/// An overwrite leaves out the pages at both ends that stay as they are.
const PAGE_BYTES: usize = 4096;

/// Why an entry was not changed as planned.
#[derive(Debug)]
pub enum Setback {
    /// Another program changed it first, and it was not touched.
    Outdated,
    /// Another program replaced it while it was written, perhaps with a copy of the new bytes.
    Overtaken,
    Failed(HostError),
}

impl From<HostError> for Setback {
    fn from(error: HostError) -> Self {
        match error {
            HostError::NotFound | HostError::NotAFolder | HostError::Exists => Self::Outdated,
            error => Self::Failed(error),
        }
    }
}

/// Writes in place, so the file keeps its inode, and with that its owner, ACL, attributes, other
/// names and mounts. It is not flushed, and only a flushed record can take a torn write back.
pub fn overwrite(
    host: &dyn Host,
    path: &str,
    old: &[u8],
    new: &[u8],
    mode: Option<u32>,
) -> Result<(), Setback> {
    let (file, old_mode) = open_holding(host, path, Purpose::Overwrite, old)?;
    // Failures from here on may have left the file torn, so none of them is `Outdated`.
    rewrite(host, &file, old, new).map_err(Setback::Failed)?;
    let written = host.stat_open(file.handle).map_err(Setback::Failed)?;
    // The system clears the set-user-id bit of a file that is written.
    let mode = mode.unwrap_or(old_mode);
    if written.mode != mode {
        host.set_mode(file.handle, mode).map_err(Setback::Failed)?;
    }
    let named = host.stat(path).ok().flatten();
    if named.is_some_and(|named| named.identity.1 == written.identity.1) {
        return Ok(());
    }
    // The file lives on under another name, as an editor's backup does, or under none.
    _ = rewrite(host, &file, new, old);
    Err(Setback::Overtaken)
}

/// Renames a flushed copy into a free place, so the file is there whole or not at all.
pub fn create(
    host: &dyn Host,
    path: &str,
    copy: &AbsolutePath,
    bytes: &[u8],
    permissions: Option<Permissions>,
) -> Result<(), Setback> {
    write_copy(host, copy, bytes, permissions)?;
    if host.stat(path)?.is_some() {
        return Err(Setback::Outdated);
    }
    Ok(host.rename(copy.as_str(), path)?)
}

pub fn remove(host: &dyn Host, path: &str, old: &[u8]) -> Result<(), Setback> {
    open_holding(host, path, Purpose::Read, old)?;
    Ok(host.remove_file(path)?)
}

/// Where operation `index` of change `id` keeps its copy. Recovery finds it by the same name.
pub fn copy_path(path: &AbsolutePath, id: &str, index: usize) -> AbsolutePath {
    path.parent().join(&format!(".cordon-{id}-{index}.tmp"))
}

/// Gives the open file and its mode, if it holds `expected` and did not change while it was read.
fn open_holding<'a>(
    host: &'a dyn Host,
    path: &str,
    purpose: Purpose,
    expected: &[u8],
) -> Result<(OpenFile<'a>, u32), Setback> {
    let before = host.stat(path)?.ok_or(Setback::Outdated)?;
    if before.kind != Kind::File {
        return Err(Setback::Outdated);
    }
    let file = OpenFile::new(host, path, purpose)?;
    if !file.holds(expected)? {
        return Err(Setback::Outdated);
    }
    let after = host.stat(path)?.ok_or(Setback::Outdated)?;
    if after.fingerprint() != before.fingerprint() {
        return Err(Setback::Outdated);
    }
    Ok((file, after.mode))
}

/// The file's end moves first. So new space is taken before an old byte is overwritten, and what
/// another program appends from then on lands behind the new text.
fn rewrite(host: &dyn Host, file: &OpenFile, old: &[u8], new: &[u8]) -> HostResult<()> {
    let shared = old.len().min(new.len());
    if new.len() < old.len() {
        host.truncate(file.handle, shared as u64)?;
    } else {
        file.write_all_at(&new[shared..], shared)?;
    }
    let pages = || old[..shared].chunks(PAGE_BYTES).zip(new[..shared].chunks(PAGE_BYTES));
    let differs = |(old, new): (&[u8], &[u8])| !same(old, new);
    let Some(first) = pages().position(differs) else { return Ok(()) };
    let last = pages().rposition(differs).unwrap_or(first);
    let start = first * PAGE_BYTES;
    let end = shared.min((last + 1) * PAGE_BYTES);
    file.write_all_at(&new[start..end], start)
}

fn write_copy(
    host: &dyn Host,
    copy: &AbsolutePath,
    bytes: &[u8],
    permissions: Option<Permissions>,
) -> HostResult<()> {
    // Until it has the mode that it is meant to have, a copy is private.
    let first_mode = if permissions.is_some() { 0o600 } else { 0o666 };
    let file = OpenFile::new(host, copy.as_str(), Purpose::Create { mode: first_mode })?;
    file.write_all(bytes)?;
    if let Some(permissions) = permissions {
        permissions.give_to(host, &file)?;
    }
    host.flush(file.handle)
}
