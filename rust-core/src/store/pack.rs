//! The old content of a workspace's files, kept once by its hash in one file that only grows. It is a
//! cache: it is brought up to date by stamps, and begun anew when most of it is out of use.

use std::collections::HashMap;

use foldhash::fast::FixedState;
use serde::{Deserialize, Serialize};

use super::Store;
use super::lock::{Held, Wait};
use super::runs::RunFolder;
use crate::host::{HostError, HostResult, OpenFile, Purpose, read_unchecked};
use crate::question::Ask;
use crate::workspace::{AbsolutePath, Roots, Stamp};

const PACK: &str = "pack";
const CATALOGUE: &str = "catalogue-1";
const MOST_CATALOGUE_BYTES: usize = 256 << 20;
const BUFFER_BYTES: usize = 4 << 20;
/// A smaller pack is never worth beginning anew.
const SPARE_BYTES: u64 = 32 << 20;
/// LZ4 never packs tighter, so a blob that claims to is damaged.
const BEST_RATIO: usize = 256;
const PATIENCE_MS: u32 = 120_000;

/// Where one content is.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    pub hash: [u8; 32],
    offset: u64,
    length: u32,
}

/// The blobs that the last command needed, with the stamps of the files that held them.
type Catalogue = Vec<(Option<Stamp>, Blob)>;

/// Adds to the pack, under its lock.
pub struct Packer<'a> {
    store: &'a Store,
    shelf: AbsolutePath,
    old: Catalogue,
    by_stamp: HashMap<Stamp, Blob, FixedState>,
    by_hash: HashMap<[u8; 32], Blob, FixedState>,
    needed: Catalogue,
    /// The pack's length, with the bytes that are still in `buffer`.
    length: u64,
    buffer: Vec<u8>,
    file: Option<OpenFile<'a>>,
    _held: Held,
}

impl Store {
    pub async fn packer(
        &self,
        roots: &Roots,
        run: &RunFolder,
        door: &dyn Ask<Wait>,
    ) -> HostResult<Packer<'_>> {
        let shelf = self.shelf(roots);
        let held = self.wait_for_lock(&shelf, door, PATIENCE_MS).await.ok_or(HostError::Busy)?;
        let stored =
            read_unchecked(&*self.host, shelf.join(CATALOGUE).as_str(), MOST_CATALOGUE_BYTES);
        let mut old: Catalogue =
            postcard::from_bytes(&stored.unwrap_or_default()).unwrap_or_default();
        let mut length = self.size_of(&shelf.join(PACK));

        let in_use: u64 = old.iter().map(|(_, blob)| u64::from(blob.length)).sum();
        let is_cut_short =
            old.iter().any(|(_, blob)| blob.offset + u64::from(blob.length) > length);
        let is_wasteful = length > 2 * in_use + SPARE_BYTES && run.is_alone();
        if is_cut_short || is_wasteful {
            self.remove_all(&shelf.join(CATALOGUE))?;
            self.remove_all(&shelf.join(PACK))?;
            old.clear();
            length = 0;
        }
        Ok(Packer {
            store: self,
            shelf,
            by_stamp: old.iter().filter_map(|(stamp, blob)| Some(((*stamp)?, *blob))).collect(),
            by_hash: old.iter().map(|(_, blob)| (blob.hash, *blob)).collect(),
            old,
            needed: vec![],
            length,
            buffer: vec![],
            file: None,
            _held: held,
        })
    }

    /// A damaged pack loses its catalogue, so the next command reads the files again.
    pub fn unpack(&self, roots: &Roots, blob: &Blob) -> Option<Vec<u8>> {
        let shelf = self.shelf(roots);
        let bytes = self.read_blob(&shelf, blob).filter(|bytes| blake3::hash(bytes) == blob.hash);
        if bytes.is_none() {
            _ = self.host.remove_file(shelf.join(CATALOGUE).as_str());
        }
        bytes
    }

    fn read_blob(&self, shelf: &AbsolutePath, blob: &Blob) -> Option<Vec<u8>> {
        let pack = OpenFile::new(&*self.host, shelf.join(PACK).as_str(), Purpose::Read).ok()?;
        let mut packed = vec![0; blob.length as usize];
        self.host.read_at(pack.handle, &mut packed, blob.offset).ok()?;
        let (length, _) = lz4_flex::block::uncompressed_size(&packed).ok()?;
        if length / BEST_RATIO > packed.len() {
            return None;
        }
        lz4_flex::decompress_size_prepended(&packed).ok()
    }
}

impl Packer<'_> {
    /// The blob of a file that has not changed since the last command.
    pub fn recall(&mut self, stamp: Option<Stamp>) -> Option<Blob> {
        let blob = *self.by_stamp.get(&stamp?)?;
        self.needed.push((stamp, blob));
        Some(blob)
    }

    pub fn add(&mut self, stamp: Option<Stamp>, bytes: &[u8]) -> HostResult<Blob> {
        let hash = *blake3::hash(bytes).as_bytes();
        let blob = *self.by_hash.entry(hash).or_insert_with(|| {
            let packed = lz4_flex::compress_prepend_size(bytes);
            let blob = Blob { hash, offset: self.length, length: packed.len() as u32 };
            self.length += packed.len() as u64;
            self.buffer.extend_from_slice(&packed);
            blob
        });
        self.needed.push((stamp, blob));
        if self.buffer.len() >= BUFFER_BYTES {
            self.write_buffer()?;
        }
        Ok(blob)
    }

    pub fn finish(mut self) -> HostResult<()> {
        if !self.buffer.is_empty() {
            self.write_buffer()?;
        }
        if let Some(pack) = &self.file {
            self.store.host.flush(pack.handle)?;
        }
        if self.needed == self.old {
            return Ok(());
        }
        let catalogue = postcard::to_stdvec(&self.needed).unwrap_or_default();
        self.store.put_file(&self.shelf.join(CATALOGUE), [catalogue])
    }

    fn write_buffer(&mut self) -> HostResult<()> {
        let path = self.shelf.join(PACK);
        let open = || OpenFile::new(&*self.store.host, path.as_str(), Purpose::Append);
        let pack = match self.file.take() {
            Some(pack) => pack,
            None => self.store.in_folder(&path, open)?,
        };
        self.file.insert(pack).write_all(&std::mem::take(&mut self.buffer))
    }
}
