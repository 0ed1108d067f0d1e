//! What the core asks of the machine: files, locks, watches, a parser and the clock. Each method
//! blocks, and decides nothing. Paths are absolute, with `/` between their parts on every platform.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type HostResult<T> = Result<T, HostError>;
pub type Handle = i32;

pub trait Host {
    /// Describes the entry itself, never a link's target. `None` if there is no such entry.
    fn stat(&self, path: &str) -> HostResult<Option<Stat>>;
    /// `stat` of paths that each end in a NUL, with `None` where it fails.
    fn stat_all(&self, paths: &str) -> Vec<Option<Stat>> {
        paths.split_terminator('\0').map(|path| self.stat(path).ok().flatten()).collect()
    }
    fn exists(&self, path: &str) -> bool {
        matches!(self.stat(path), Ok(Some(_)))
    }
    fn read_link(&self, path: &str) -> HostResult<String>;
    /// The system's own spelling: links followed, short names expanded, letter case as stored.
    fn real_path(&self, path: &str) -> HostResult<String>;
    fn list(&self, path: &str) -> HostResult<Vec<(String, Kind)>>;
    fn check_writable(&self, path: &str) -> HostResult<()>;

    /// Never follows a link in the last part, and never waits for the other end of a FIFO.
    fn open(&self, path: &str, purpose: Purpose) -> HostResult<Handle>;
    fn stat_open(&self, file: Handle) -> HostResult<Stat>;
    fn read(&self, file: Handle, into: &mut [u8]) -> HostResult<usize>;
    fn read_at(&self, file: Handle, into: &mut [u8], position: u64) -> HostResult<usize>;
    /// Reads whole files, whose paths each end in a NUL, one after another into `into`. Gives each
    /// one's length, or a negative number for the first that fails or may not have fitted, after
    /// which the rest mean nothing.
    fn read_all(&self, paths: &str, mut into: &mut [u8], lengths: &mut [i32]) {
        for (path, length) in paths.split_terminator('\0').zip(lengths) {
            let read = |file| {
                let count = self.read(file, into);
                self.close(file);
                count
            };
            let count = self.open(path, Purpose::Read).and_then(read).ok();
            let count = count.filter(|count| *count < into.len());
            *length = count.map_or(-1, |count| count as i32);
            into = &mut into[count.unwrap_or(0)..];
        }
    }
    /// Without a position it goes on where the last read or write ended.
    fn write(&self, file: Handle, bytes: &[u8], position: Option<usize>) -> HostResult<usize>;
    fn truncate(&self, file: Handle, length: u64) -> HostResult<()>;
    fn set_mode(&self, file: Handle, mode: u32) -> HostResult<()>;
    /// Follows links, and needs no right to open what it changes.
    fn set_mode_at(&self, path: &str, mode: u32) -> HostResult<()>;
    fn set_owner(&self, file: Handle, owner: Owner) -> HostResult<()>;

    fn flush(&self, file: Handle) -> HostResult<()>;
    /// Makes the names in a folder outlast a power cut, where the system has a way to.
    fn flush_folder(&self, path: &str) -> HostResult<()>;
    fn close(&self, file: Handle);

    fn rename(&self, from: &str, to: &str) -> HostResult<()>;
    fn remove_file(&self, path: &str) -> HostResult<()>;
    fn make_link(&self, path: &str, target: &str) -> HostResult<()>;
    fn make_folder(&self, path: &str, mode: u32) -> HostResult<()>;
    fn remove_folder(&self, path: &str) -> HostResult<()>;

    /// Takes a lock that the system frees when its holder dies, known by `name` or by the file at
    /// `path`.
    fn try_lock(&self, name: &str, path: &str) -> HostResult<bool>;
    fn unlock(&self, name: &str);

    /// Begins to watch folders, whose paths each end in a NUL, and says whether it has a way to. A
    /// new `id` ends all earlier watches.
    fn watch(&self, _id: u32, _folders: &str) -> bool {
        false
    }
    /// The watched folders in which anything has changed since it was last asked, and those that it
    /// cannot watch. `None` if it may have missed a change, or a folder has left its path. That ends
    /// the watches.
    fn changed_folders(&self, _id: u32) -> Option<String> {
        None
    }

    /// Parses `text` with a tree-sitter grammar, and gives for each match of `query` the number of
    /// its captures, then for each its place in `names`, its start and its end in UTF-16 units.
    /// Only workers parse.
    fn captures(&self, grammar: &str, query: &str, names: &str, text: &str) -> Option<Vec<u32>>;
    /// Where the parse of `text` has errors, in UTF-16 units.
    fn syntax_errors(&self, grammar: &str, text: &str) -> Option<Vec<u32>>;

    /// Milliseconds since 1970.
    fn now(&self) -> u64;
    fn random(&self, into: &mut [u8]);
    /// Whether the caller has given up on the current call.
    fn cancelled(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Linux,
    Macos,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Read,
    /// Reads and writes an existing file, without cutting it first.
    Overwrite,
    /// Fails if the name is taken.
    Create {
        mode: u32,
    },
    /// Writes at the end of a private file, which it creates if need be.
    Append,
    /// Holds on to a folder, even one that may not be listed. Only Linux has a way to.
    Anchor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A FIFO, a socket or a device.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// The permission bits.
    pub mode: u32,
    pub owner: Owner,
    pub hard_links: u32,
    /// Device and inode.
    pub identity: (u64, u64),
    pub modified_ms: f64,
    /// When its content or its entry last changed. No program can set this.
    pub changed_ms: f64,
    /// When it was made, or 0 where the file system does not say. A rename keeps this.
    pub created_ms: f64,
}

/// Both are 0 on Windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub user: u32,
    pub group: u32,
}

impl Stat {
    pub(crate) fn has_other_names(&self) -> bool {
        self.kind == Kind::File && self.hard_links > 1
    }

    /// Differs once the file has been written, replaced or renamed, if the clock has moved on.
    pub(crate) fn fingerprint(&self) -> u64 {
        [self.size, self.identity.1, self.modified_ms.to_bits(), self.changed_ms.to_bits()]
            .into_iter()
            .fold(0, mixed)
    }
}

/// Whether the bytes are equal. It is quicker than `==`, which on wasm32 compares byte by byte.
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    let (a_chunks, a_rest) = a.as_chunks();
    let (b_chunks, b_rest) = b.as_chunks();
    let are_equal =
        |(a, b): (&[u8; 16], &[u8; 16])| u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b);
    a.len() == b.len() && a_rest == b_rest && a_chunks.iter().zip(b_chunks).all(are_equal)
}

/// 2⁶⁴ over the golden ratio. Multiplying by it spreads a number's bits into the high ones.
pub(crate) const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// One step of a quick hash.
pub(crate) fn mixed(hash: u64, part: u64) -> u64 {
    (hash ^ part).wrapping_mul(HASH_MULTIPLIER).rotate_left(31)
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    #[error("it does not exist")]
    NotFound,
    #[error("the name is taken")]
    Exists,
    #[error("a part of its path is not a folder")]
    NotAFolder,
    #[error("the file system does not accept the name")]
    BadName,
    #[error("the system denies access")]
    Denied,
    #[error("the disk is full")]
    Full,
    /// In use by another program, or a mount point.
    #[error("it is busy")]
    Busy,
    /// Holds the system's short code, such as `EIO`, and never a path.
    #[error("the system reports {0}")]
    Other(String),
}

/// A handle that closes itself.
pub(crate) struct OpenFile<'a> {
    host: &'a dyn Host,
    pub handle: Handle,
}

impl<'a> OpenFile<'a> {
    pub fn new(host: &'a dyn Host, path: &str, purpose: Purpose) -> HostResult<Self> {
        Ok(Self { host, handle: host.open(path, purpose)? })
    }

    /// Reads to the end, or gives `None` once the file proves longer than `limit`. `size` is only a
    /// hint.
    pub fn read_up_to(&self, size: u64, limit: usize) -> HostResult<Option<Vec<u8>>> {
        if size > limit as u64 {
            return Ok(None);
        }
        let mut bytes = vec![0; size as usize + 1];
        let mut filled = 0;
        loop {
            let count = self.host.read(self.handle, &mut bytes[filled..])?;
            filled += count;
            if filled > limit {
                return Ok(None);
            }
            if count == 0 || filled as u64 == size {
                bytes.truncate(filled);
                return Ok(Some(bytes));
            }
            if filled == bytes.len() {
                bytes.resize(filled.saturating_mul(2).min(limit + 1), 0);
            }
        }
    }

    /// Gives how many bytes it read, which is fewer only at the file's end.
    pub fn fill_at(&self, into: &mut [u8], position: u64) -> HostResult<usize> {
        let mut filled = 0;
        while filled < into.len() {
            match self.host.read_at(self.handle, &mut into[filled..], position + filled as u64)? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }

    /// Whether the rest of the file is just these bytes. It is read a part at a time.
    pub fn holds(&self, mut expected: &[u8]) -> HostResult<bool> {
        const MOST_PART_BYTES: usize = 1 << 20;
        let mut part = vec![0; MOST_PART_BYTES.min(expected.len() + 1)];
        loop {
            let count = self.host.read(self.handle, &mut part)?;
            match expected.split_at_checked(count) {
                Some((start, rest)) if same(start, &part[..count]) => expected = rest,
                _ => return Ok(false),
            }
            if count == 0 || expected.is_empty() && count < part.len() {
                return Ok(expected.is_empty());
            }
        }
    }

    pub fn write_all(&self, bytes: &[u8]) -> HostResult<()> {
        self.write_from(bytes, None)
    }

    pub fn write_all_at(&self, bytes: &[u8], position: usize) -> HostResult<()> {
        self.write_from(bytes, Some(position))
    }

    fn write_from(&self, bytes: &[u8], start: Option<usize>) -> HostResult<()> {
        let mut written = 0;
        while written < bytes.len() {
            let position = start.map(|start| start + written);
            match self.host.write(self.handle, &bytes[written..], position)? {
                0 => return Err(HostError::Full),
                count => written += count,
            }
        }
        Ok(())
    }
}

impl Drop for OpenFile<'_> {
    fn drop(&mut self) {
        self.host.close(self.handle);
    }
}

/// Reads a regular file that Cordon itself chose, such as its state or a rule file. Never for a
/// caller's path.
pub(crate) fn read_unchecked(host: &dyn Host, path: &str, limit: usize) -> HostResult<Vec<u8>> {
    let file = OpenFile::new(host, path, Purpose::Read)?;
    let stat = host.stat_open(file.handle)?;
    if stat.kind != Kind::File {
        return Err(HostError::Other("that it is not a regular file".into()));
    }
    file.read_up_to(stat.size, limit)?
        .ok_or_else(|| HostError::Other(format!("a size over {limit} bytes")))
}

/// `count` random bytes in hexadecimal.
pub(crate) fn random_hex(host: &dyn Host, count: usize) -> String {
    let mut bytes = vec![0; count];
    host.random(&mut bytes);
    hex(&bytes)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
