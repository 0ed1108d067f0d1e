//! Takes a change's operations on the disk, each checked at its own moment, and flushes them.

use std::collections::BTreeSet;

use super::checked_write::{self, Setback, copy_path};
use super::order::Source;
use super::permissions::Permissions;
use super::record::{Entry, Header, Operation};
use crate::host::{Host, HostError, HostResult, Kind, OpenFile, Purpose};

/// Where a change came to a halt, and why.
pub struct Halt {
    /// The operation at fault.
    pub index: usize,
    /// How many operations may have left a trace.
    pub reached: usize,
    pub setback: Setback,
}

/// `sources` has one for each operation. All is flushed at the end, which keeps short the time in
/// which some files are new and others old.
pub fn apply(host: &dyn Host, header: &Header, sources: &[Source]) -> Result<(), Halt> {
    for (index, source) in sources.iter().enumerate() {
        take(host, header, index, source).map_err(|setback| {
            let is_untouched = matches!(setback, Setback::Outdated);
            Halt { index, reached: index + usize::from(!is_untouched), setback }
        })?;
    }
    flush(host, &header.operations).map_err(|(index, error)| Halt {
        index,
        reached: sources.len(),
        setback: Setback::Failed(error),
    })
}

/// Makes what the operations touched outlast a power cut, whether they were taken or reversed.
/// An error comes with the index of its operation.
pub fn flush(host: &dyn Host, operations: &[Operation]) -> Result<(), (usize, HostError)> {
    let mut flushed_folders = BTreeSet::new();
    for (index, operation) in operations.iter().enumerate() {
        let flushed = match operation {
            Operation::Type { .. } => Ok(()),
            Operation::Put { path, before: Some(_), after: Some(Entry::Folder { .. }), .. } => {
                host.flush_folder(path)
            }
            // After a rollback, a file that was moved is under its old name.
            Operation::Put { path, before: Some(_), after: Some(_), moved_from } => {
                moved_from.iter().chain([path]).try_for_each(|path| flush_file(host, path))
            }
            _ => {
                let name_start = operation.path().rfind('/').map_or(0, |slash| slash + 1);
                let folder = &operation.path()[..name_start];
                if flushed_folders.insert(folder) { host.flush_folder(folder) } else { Ok(()) }
            }
        };
        match flushed {
            // What is gone, or cannot be written, holds nothing of the change.
            Ok(()) | Err(HostError::NotFound | HostError::NotAFolder | HostError::Denied) => {}
            Err(error) => return Err((index, error)),
        }
    }
    Ok(())
}

fn flush_file(host: &dyn Host, path: &str) -> HostResult<()> {
    if host.stat(path)?.is_none_or(|stat| stat.kind != Kind::File) {
        return Ok(());
    }
    host.flush(OpenFile::new(host, path, Purpose::Overwrite)?.handle)
}

fn take(host: &dyn Host, header: &Header, index: usize, source: &Source) -> Result<(), Setback> {
    let (path, before, after) = match &header.operations[index] {
        Operation::Type { .. } => return Ok(()),
        Operation::Move { from, to, .. } => return rename(host, from, to),
        Operation::Put { path, before, after, .. } => (path, before, after),
    };
    let Source { file, old_bytes: old } = source;
    let new = file.after.bytes().unwrap_or_default();
    match (before, after) {
        (Some(_), &Some(Entry::Folder { mode, owner })) => {
            Ok(Permissions { mode, owner }.give_to_folder(host, path)?)
        }
        (Some(_), Some(_)) => checked_write::overwrite(host, path, old, new, file.mode),
        (None, Some(Entry::File { .. })) => {
            let copy = copy_path(file.path.real(), &header.id, index);
            let permissions = file.mode.map(|mode| Permissions { mode, owner: file.owner });
            checked_write::create(host, path, &copy, new, permissions)
        }
        (None, Some(Entry::Link { target })) => Ok(host.make_link(path, target)?),
        (None, &Some(Entry::Folder { mode, owner })) => {
            host.make_folder(path, mode)?;
            // It is not filled while it is open to the wrong group.
            if owner.is_some() {
                Permissions { mode, owner }.give_to_folder(host, path).map_err(Setback::Failed)?;
            }
            Ok(())
        }
        (Some(Entry::File { .. }), None) => checked_write::remove(host, path, old),
        (Some(Entry::Link { target }), None) => remove_link(host, path, target),
        (Some(Entry::Folder { .. }), None) => remove_folder(host, path),
        (None, None) => Ok(()),
    }
}

/// It never overwrites. Where letter case makes no difference, `to` may be `from` spelled anew.
fn rename(host: &dyn Host, from: &str, to: &str) -> Result<(), Setback> {
    let moved = host.stat(from)?.ok_or(Setback::Outdated)?;
    if host.stat(to)?.is_some_and(|there| there.identity != moved.identity) {
        return Err(Setback::Outdated);
    }
    Ok(host.rename(from, to)?)
}

fn remove_link(host: &dyn Host, path: &str, target: &str) -> Result<(), Setback> {
    if !host.read_link(path).is_ok_and(|now| now == target) {
        return Err(Setback::Outdated);
    }
    Ok(host.remove_file(path)?)
}

fn remove_folder(host: &dyn Host, path: &str) -> Result<(), Setback> {
    match host.remove_folder(path) {
        Err(_) if host.list(path).is_ok_and(|names| !names.is_empty()) => Err(Setback::Outdated),
        removed => Ok(removed?),
    }
}
