//! The stored form of one change: a line of JSON, then the bytes that its operations point into.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::change::ChangedFile;
use crate::host::{Owner, Stat};

pub const VERSION: u32 = 1;
pub(super) const MOST_BYTES: usize = 2047 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    pub id: String,
    /// Milliseconds since 1970.
    pub time: u64,
    pub tool: String,
    /// The resolved root of its first file.
    pub root: String,
    /// The projects whose journals keep it. Release 0.1.0 wrote none.
    #[serde(default)]
    pub projects: Vec<String>,
    /// The ids of the changes that it took back.
    pub undoes: Vec<String>,
    /// As its result named them.
    pub files: Vec<ChangedFile>,
    /// The same by their absolute paths. Release 0.1.0 wrote none.
    #[serde(default)]
    pub absolute_files: Vec<ChangedFile>,
    /// Release 0.1.0 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    #[serde(rename = "steps")]
    pub operations: Vec<Operation>,
}

/// Who made a change, and why.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Author {
    /// An agent may have chosen it.
    pub name: String,
    pub is_user: bool,
    /// The agent's own words, which nobody has checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// The answer in a chat that it is a part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
}

/// One thing done at resolved paths.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Operation {
    /// One side is absent, or both are files, or both are folders and only the mode is set.
    Put {
        path: String,
        before: Option<Entry>,
        after: Option<Entry>,
        /// Where the file was, if the operation before this one has moved it to `path`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        moved_from: Option<String>,
    },
    /// A change to a document with unsaved typing, which left the disk alone.
    Type {
        path: String,
        before: Option<Entry>,
        after: Option<Entry>,
        /// The hash of the file under the document, which tells whether it has been saved since.
        #[serde(default)]
        disk_hash: Option<String>,
    },
    Move {
        from: String,
        to: String,
        /// Release 0.1.0 wrote none.
        #[serde(default)]
        identity: Option<Identity>,
    },
}

/// Tells what was moved from whatever else may come to its old place.
#[derive(Debug, Serialize, Deserialize)]
pub struct Identity {
    inode: u64,
    /// In microseconds. A new file often gets the inode of one that has just been deleted.
    created: u64,
    /// That of a file's bytes, unless it was too large to read for this alone.
    pub hash: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Entry {
    /// Its bytes are the first `head` of the operation's old ones, then `bytes`, then the last
    /// `tail` of the old ones.
    File {
        hash: String,
        mode: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        owner: Option<Owner>,
        head: usize,
        bytes: Range<usize>,
        tail: usize,
    },
    Link {
        target: String,
    },
    Folder {
        mode: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        owner: Option<Owner>,
    },
}

/// An entry with its bytes put together.
#[derive(Clone, Debug)]
pub enum Contents {
    Absent,
    File { bytes: Vec<u8>, mode: Option<u32>, owner: Option<Owner> },
    Link(String),
    Folder { mode: u32, owner: Option<Owner> },
}

pub struct Record {
    pub header: Header,
    file: Vec<u8>,
    body_start: usize,
}

/// The body of a record that is being written. It borrows, so that a large file is not copied.
#[derive(Default)]
pub struct Body<'a> {
    pub parts: Vec<&'a [u8]>,
    length: usize,
}

pub enum Unreadable {
    /// Cut short or garbled.
    Damaged,
    /// Written by a later release.
    Newer,
}

impl<'a> Body<'a> {
    /// Keeps the part of `new` that differs from `old`.
    pub fn file(
        &mut self,
        old: &[u8],
        new: &'a [u8],
        hash: blake3::Hash,
        mode: Option<u32>,
        owner: Option<Owner>,
    ) -> Entry {
        const CHUNK: usize = 256;
        let same = |(a, b): &(&[u8], &[u8])| a == b;
        let from_start = old.chunks_exact(CHUNK).zip(new.chunks_exact(CHUNK));
        let head = CHUNK * from_start.take_while(same).count();
        let from_end = old[head..].rchunks_exact(CHUNK).zip(new[head..].rchunks_exact(CHUNK));
        let tail = CHUNK * from_end.take_while(same).count();
        let own = &new[head..new.len() - tail];
        let start = self.length;
        self.parts.push(own);
        self.length += own.len();
        Entry::File { hash: hash.to_string(), mode, owner, head, bytes: start..self.length, tail }
    }
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Damaged => "is damaged or cannot be opened",
            Self::Newer => "is of a later release",
        })
    }
}

impl Contents {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::File { bytes, .. } = self { Some(bytes) } else { None }
    }
}

impl Identity {
    pub fn new(stat: &Stat, hash: Option<blake3::Hash>) -> Self {
        let created = (stat.created_ms * 1000.0) as u64;
        Self { inode: stat.identity.1, created, hash: hash.map(|hash| hash.to_string()) }
    }

    pub fn is_that_of(&self, stat: &Stat) -> bool {
        let other = Self::new(stat, None);
        self.created != 0 && self.created == other.created && self.inode == other.inode
    }
}

impl Operation {
    /// Where its file was before the change, if it writes one that the change has moved.
    pub fn moved_from(&self) -> Option<&str> {
        if let Self::Put { moved_from, .. } = self { moved_from.as_deref() } else { None }
    }

    /// The path that it leaves changed.
    pub fn path(&self) -> &str {
        let (Self::Put { path, .. } | Self::Type { path, .. } | Self::Move { to: path, .. }) = self;
        path
    }
}

impl Header {
    pub fn parse(line: &[u8]) -> Result<Self, Unreadable> {
        let header: serde_json::Value =
            serde_json::from_slice(line).map_err(|_| Unreadable::Damaged)?;
        if header["version"].as_u64() > Some(VERSION.into()) {
            return Err(Unreadable::Newer);
        }
        serde_json::from_value(header).map_err(|_| Unreadable::Damaged)
    }

    /// The first line of its record.
    pub(super) fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    /// How many bytes have to follow it.
    pub fn body_length(&self) -> usize {
        let end = |entry: &Option<Entry>| match entry {
            Some(Entry::File { bytes, .. }) => bytes.end,
            _ => 0,
        };
        let ends = self.operations.iter().map(|operation| match operation {
            Operation::Put { before, after, .. } | Operation::Type { before, after, .. } => {
                end(before).max(end(after))
            }
            Operation::Move { .. } => 0,
        });
        ends.max().unwrap_or(0)
    }
}

impl Record {
    /// Reads a record, and checks all of its bytes against their hashes.
    pub fn parse(file: Vec<u8>) -> Result<Self, Unreadable> {
        let end = memchr::memchr(b'\n', &file).ok_or(Unreadable::Damaged)?;
        let record = Self { header: Header::parse(&file[..end])?, file, body_start: end + 1 };
        let is_whole = record.header.operations.iter().all(|operation| {
            matches!(operation, Operation::Move { .. }) || record.sides(operation).is_some()
        });
        if is_whole { Ok(record) } else { Err(Unreadable::Damaged) }
    }

    /// The bytes that it takes.
    pub fn size(&self) -> usize {
        self.file.len()
    }

    /// What was at an operation's path before and after it. `None` for a move.
    pub fn sides(&self, operation: &Operation) -> Option<(Contents, Contents)> {
        let (Operation::Put { before, after, .. } | Operation::Type { before, after, .. }) =
            operation
        else {
            return None;
        };
        let before = self.stored(before.as_ref(), &[])?;
        let after = self.stored(after.as_ref(), before.bytes().unwrap_or_default())?;
        Some((before, after))
    }

    fn stored(&self, entry: Option<&Entry>, old: &[u8]) -> Option<Contents> {
        Some(match entry {
            None => Contents::Absent,
            Some(Entry::Link { target }) => Contents::Link(target.clone()),
            Some(Entry::Folder { mode, owner }) => Contents::Folder { mode: *mode, owner: *owner },
            Some(Entry::File { hash, mode, owner, head, bytes, tail }) => {
                let head = old.get(..*head)?;
                let own = self.file[self.body_start..].get(bytes.clone())?;
                let tail = old.get(old.len().checked_sub(*tail)?..)?;
                let bytes = [head, own, tail].concat();
                if blake3::hash(&bytes).to_hex().as_str() != hash {
                    return None;
                }
                Contents::File { bytes, mode: *mode, owner: *owner }
            }
        })
    }
}
