//! Reads and stamps the files that a walk found.

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{AbsolutePath, CheckedRef, Location, Workspace};
use crate::host::{OpenFile, Purpose, Stat};

/// So many files are read in one call to the host, which mostly keeps them in the processor's
/// cache.
const GROUP: usize = 32;
const GROUP_BYTES: usize = 2 << 20;
/// A write sets the time before it copies its bytes, and a second write within one tick of the
/// clock sets the same.
const SETTLING_MS: f64 = 1000.0;

/// Stands for the state of a file or folder. It cannot change without its stamp doing so.
pub type Stamp = NonZeroU64;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileStamp {
    pub stamp: Stamp,
    /// A write through another hard link sends no event to this one's folder.
    pub has_other_names: bool,
}

/// Why a file that a walk found was not searched.
#[derive(Clone, Copy)]
pub enum Unread {
    Binary,
    TooLarge,
    Failed,
}

impl FileStamp {
    fn of(stat: &Stat, now: u64) -> Option<Self> {
        Some(Self { stamp: stamp(stat, now)?, has_other_names: stat.has_other_names() })
    }
}

impl Workspace {
    /// `paths` each end in a NUL.
    pub fn stamps(&self, paths: &str) -> Vec<Option<FileStamp>> {
        let now = self.host.now();
        self.host.stat_all(paths).iter().map(|stat| FileStamp::of(stat.as_ref()?, now)).collect()
    }

    /// Gives `take` each file's bytes in turn, until it breaks off.
    pub fn load_each<T, B>(
        &self,
        files: &[(CheckedRef, T)],
        buffer: &mut Vec<u8>,
        mut take: impl FnMut(&CheckedRef, &T, Result<&[u8], Unread>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut paths = String::new();
        let mut lengths = [0; GROUP];
        let mut rest = files;
        while !rest.is_empty() {
            let group = &rest[..rest.len().min(GROUP)];
            paths.clear();
            for (file, _) in group {
                paths.extend([file.real(), "\0"]);
            }
            if buffer.len() < GROUP_BYTES {
                // Not `resize`, which fills a byte at a time in the tests' unoptimised build.
                *buffer = vec![0; GROUP_BYTES];
            }
            self.host.read_all(&paths, &mut buffer[..GROUP_BYTES], &mut lengths);
            let mut start = 0;
            for ((file, about), length) in group.iter().zip(lengths) {
                rest = &rest[1..];
                let length = match usize::try_from(length) {
                    Ok(length) if file.unsaved.is_none() => length,
                    _ => {
                        // This takes the buffer, so the rest of the group is read anew.
                        let (_, bytes) = self.load_found(file, buffer);
                        take(file, about, bytes)?;
                        break;
                    }
                };
                let bytes = if length > self.settings.max_file_bytes {
                    Err(Unread::TooLarge)
                } else {
                    Ok(&buffer[start..start + length])
                };
                take(file, about, bytes)?;
                start += length;
            }
        }
        ControlFlow::Continue(())
    }

    pub fn stat_at(&self, location: Location) -> Option<Stat> {
        let mut real = String::new();
        location.append_to(&mut real);
        self.host.stat(&real).ok().flatten()
    }

    pub fn stat_found(&self, file: &CheckedRef) -> Option<Stat> {
        self.host.stat(file.real()).ok().flatten()
    }

    /// Reads into a buffer that is used again. The stat is the handle's: while a folder above the
    /// file is renamed, its path can lead to another file from one moment to the next.
    pub fn load_found<'a>(
        &self,
        file: &CheckedRef,
        buffer: &'a mut Vec<u8>,
    ) -> (Option<Stat>, Result<&'a [u8], Unread>) {
        if let Some(unsaved) = file.unsaved {
            unsaved.clone_into(buffer);
            return (None, Ok(buffer));
        }
        match OpenFile::new(&*self.host, file.real(), Purpose::Read) {
            Ok(file) => (self.host.stat_open(file.handle).ok(), self.read_open(&file, buffer)),
            Err(_) => (None, Err(Unread::Failed)),
        }
    }

    /// As [`Self::load_found`], but with the stamp that those bytes have.
    pub fn load_stamped<'a>(
        &self,
        file: &CheckedRef,
        buffer: &'a mut Vec<u8>,
    ) -> (Option<FileStamp>, Result<&'a [u8], Unread>) {
        let now = self.host.now();
        let (stat, bytes) = self.load_found(file, buffer);
        (stat.and_then(|stat| FileStamp::of(&stat, now)), bytes)
    }

    fn read_open<'a>(&self, file: &OpenFile, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], Unread> {
        const FIRST_BYTES: usize = 256 << 10;
        let limit = self.settings.max_file_bytes;
        let mut filled = 0;
        let mut end = FIRST_BYTES;
        loop {
            buffer.resize(end.max(buffer.len()), 0);
            let count = self
                .host
                .read(file.handle, &mut buffer[filled..end])
                .map_err(|_| Unread::Failed)?;
            filled += count;
            if filled == end {
                let size = self.host.stat_open(file.handle).map_err(|_| Unread::Failed)?.size;
                if size > limit as u64 {
                    return Err(Unread::TooLarge);
                }
                end = filled.max(size as usize) + 4096;
            }
            if filled > limit {
                return Err(Unread::TooLarge);
            }
            // A file system that gives less than it was asked for, before the end, gives whole
            // blocks.
            if count == 0 || count % 512 != 0 {
                return Ok(&buffer[..filled]);
            }
        }
    }

    /// Whether the way to a file is still free of links, as it was when the walk came by. It is
    /// asked before anything of the file is shown.
    pub fn is_still_in_place(&self, file: &CheckedRef) -> bool {
        let Ok(real) = self.host.real_path(file.real()) else { return false };
        AbsolutePath::parse(&real, self.roots.platform)
            .is_some_and(|now| now.as_str() == file.real())
    }
}

/// `None` if it was changed too lately to trust, or by a clock as coarse as FAT's, which is not
/// kept for folders.
pub fn stamp(stat: &Stat, now: u64) -> Option<Stamp> {
    let is_coarse = (stat.changed_ms / 10.0).floor() * 10.0 == stat.changed_ms;
    let is_settled = stat.changed_ms + SETTLING_MS < now as f64 && !is_coarse;
    if is_settled { Stamp::new(stat.fingerprint()) } else { None }
}
