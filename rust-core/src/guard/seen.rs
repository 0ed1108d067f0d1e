//! What a session has seen of each file, by content and not by time.

use std::collections::HashMap;
use std::ops::Range;

use blake3::Hash;

use crate::change::{ChangeSet, Hashes, Side};
use crate::host::Platform;
use crate::text::window::Position;
use crate::workspace::{AbsolutePath, CheckedPath};

const BOM: &[u8] = "\u{FEFF}".as_bytes();

#[derive(Default)]
pub struct Seen {
    files: HashMap<AbsolutePath, Sighting>,
    /// The hash of the change that it was last shown as a preview.
    pub previewed: Option<String>,
}

/// How well a session knows a file as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knowledge {
    Unread,
    Partial,
    Whole,
    /// It changed since the session last read or changed it.
    Outdated,
}

#[derive(Clone)]
struct Sighting {
    hash: Hash,
    knowledge: Knowledge,
    /// Sorted, and merged where they touch.
    stretches: Vec<Range<Position>>,
}

impl Seen {
    pub fn knowledge(&self, path: &CheckedPath, bytes: &[u8]) -> Knowledge {
        match self.files.get(path.real()) {
            None => Knowledge::Unread,
            Some(sighting) if sighting.hash == hash_of(bytes) => sighting.knowledge,
            Some(_) => Knowledge::Outdated,
        }
    }

    /// Windows on the same content add up.
    pub fn note_read(
        &mut self,
        path: &CheckedPath,
        bytes: &[u8],
        lines: usize,
        mut shown: Vec<Range<Position>>,
    ) {
        let hash = hash_of(bytes);
        let earlier = self.files.remove(path.real()).filter(|earlier| earlier.hash == hash);
        let was_whole =
            earlier.as_ref().is_some_and(|earlier| earlier.knowledge == Knowledge::Whole);
        shown.extend(earlier.into_iter().flat_map(|earlier| earlier.stretches));
        shown.sort_by_key(|stretch| stretch.start);
        shown.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        let all_lines = (1, 1)..(lines + 1, 1);
        let is_whole = was_whole || lines == 0 || shown.first() == Some(&all_lines);
        let knowledge = if is_whole { Knowledge::Whole } else { Knowledge::Partial };
        self.files.insert(path.real().clone(), Sighting { hash, knowledge, stretches: shown });
    }

    /// An edit teaches nothing about the rest of a file, nor about what others wrote in it
    /// meanwhile.
    pub fn note_changes(&mut self, changes: &ChangeSet, hashes: &[Hashes]) {
        // The change's own hash serves, unless it covers a BOM.
        let hash = |side: &Side, known: Option<Hash>| match side.bytes() {
            Some(bytes) if bytes.starts_with(BOM) => Some(hash_of(bytes)),
            _ => known,
        };
        let befores: HashMap<_, _> = changes
            .files
            .iter()
            .zip(hashes)
            .map(|(file, hashes)| (file.path.real(), hash(&file.before, hashes.before)))
            .collect();
        let mut noted = vec![];
        for (file, hashes) in changes.files.iter().zip(hashes) {
            let source = file.origin().real();
            let place = file.path.real();
            let knowledge = match self.files.get(source) {
                _ if file.is_sent_whole => Knowledge::Whole,
                None => Knowledge::Unread,
                Some(earlier) if befores.get(source) == Some(&Some(earlier.hash)) => {
                    earlier.knowledge
                }
                Some(_) => Knowledge::Partial,
            };
            if let Some(hash) = hash(&file.after, hashes.after) {
                noted.push((place.clone(), Sighting { hash, knowledge, stretches: vec![] }));
            }
            // What was seen of a moved file, or of anything in a moved folder, goes with it.
            if matches!(file.after, Side::Unread(_)) {
                for (path, sighting) in &self.files {
                    if let Some(rest) = path.under(source, Platform::Linux) {
                        noted.push((place.join(rest), sighting.clone()));
                    }
                }
            }
        }
        self.files.extend(noted);
    }
}

/// Leaves out a BOM, so that a document is the same before and after it is saved.
fn hash_of(bytes: &[u8]) -> Hash {
    blake3::hash(bytes.strip_prefix(BOM).unwrap_or(bytes))
}
