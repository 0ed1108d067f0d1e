//! An index on disk: its format's version, its choices and each file in `postcard`, then a BLAKE3 hash of them all.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::extract::Symbol;
use super::jobs::Stamp;
use super::packed::Packed;
use super::{Choices, Index, Indexed};
use crate::error::Result;
use crate::store::Store;

const VERSION: u8 = 2;
const CHUNK_BYTES: usize = 1 << 20;

/// One JSON object.
#[derive(Deserialize)]
struct FirstFormat {
    version: u32,
    choices: Choices,
    files: BTreeMap<String, FirstFile>,
}

#[derive(Deserialize)]
struct FirstFile {
    stamp: Stamp,
    symbols: Vec<Symbol>,
}

/// The file of the index called `name`, and the one that it had in format 1.
pub fn files_of(name: &str) -> [String; 2] {
    ["symbols", "json"].map(|extension| format!("{name}.{extension}"))
}

/// One that is damaged, or of a later release, is built again.
pub fn load(store: &Store, name: &str) -> Option<Index> {
    let [current, first] = files_of(name);
    store.read_index(&current).ok().and_then(|bytes| parse(&bytes)).or_else(|| migrate(&store.read_index(&first).ok()?))
}

/// It is written a piece at a time, so that it is never in memory twice.
pub fn save(store: &Store, name: &str, index: &Index) -> Result<()> {
    let ([current, first], mut files, mut hasher) = (files_of(name), index.files.iter(), Some(blake3::Hasher::new()));
    let mut chunk = postcard::to_stdvec(&(VERSION, &index.choices)).unwrap_or_default();
    let chunks = std::iter::from_fn(|| {
        while let Some(file) = (chunk.len() < CHUNK_BYTES).then(|| files.next()).flatten() {
            chunk.extend(postcard::to_stdvec(&file).unwrap_or_default());
        }
        if chunk.is_empty() {
            return Some(hasher.take()?.finalize().as_bytes().to_vec());
        }
        hasher.as_mut()?.update(&chunk);
        Some(std::mem::take(&mut chunk))
    });
    store.write_index(&current, chunks).inspect(|()| store.remove_index(&first))
}

fn parse(bytes: &[u8]) -> Option<Index> {
    let (body, _) = bytes.split_last_chunk::<32>().filter(|(body, hash)| blake3::hash(body) == **hash)?;
    let ((VERSION, choices), mut rest) = postcard::take_from_bytes(body).ok()? else { return None };
    let mut index = Index { choices, ..Index::default() };
    while !rest.is_empty() {
        let (path, file);
        ((path, file), rest) = postcard::take_from_bytes(rest).ok()?;
        index.files.insert(path, file);
    }
    Some(index)
}

fn migrate(json: &[u8]) -> Option<Index> {
    let FirstFormat { version: 1, choices, files } = serde_json::from_slice(json).ok()? else { return None };
    let packed =
        |(path, FirstFile { stamp, symbols })| (path, Indexed { stamp, symbols: Packed::new(&symbols), checked_in: 0 });
    Some(Index { choices, files: files.into_iter().map(packed).collect(), ..Index::default() })
}
