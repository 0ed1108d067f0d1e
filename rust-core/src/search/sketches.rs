//! What searches have learned of each file, so that a later one need not read it. A sketch only
//! ever holds for the stamp that it was made under, and a worker takes the file's stamp again for
//! every search, unless the file's folder has been quiet since one did.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};

use super::grams::Grams;
use super::literals::Literals;
use crate::workspace::watch::Moment;
use crate::workspace::{Batch, FileStamp};

/// Roughly what an entry takes beside its filter.
const ENTRY_BYTES: usize = 64;
const ROUNDS_TO_A_SWEEP: u32 = 50;

#[derive(Serialize, Deserialize)]
pub enum Sketch {
    Text {
        grams: Grams,
        folds_to_ascii: bool,
    },
    /// Text whose bytes say nothing about its letters, such as UTF-16.
    Opaque,
    Binary,
    TooLarge,
}

/// What a sketch says of a file for one pattern.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Forecast {
    MayMatch,
    CannotMatch,
    Binary,
    TooLarge,
}

/// A new sketch, after the key and the stamp of its file.
pub type Made = (u64, FileStamp, Sketch);

/// What a job has learned of its files.
#[derive(Default, Serialize, Deserialize)]
pub struct Learned {
    /// Of the look before it.
    pub moment: Moment,
    pub made: Vec<Made>,
    /// The keys of those that had a sketch, each with the stamp that it has now.
    pub stamps: Vec<(u64, Option<FileStamp>)>,
}

#[derive(Default)]
pub struct Sketches {
    by_key: HashMap<u64, Kept, foldhash::fast::FixedState>,
    bytes: usize,
    /// Counts the walks that have used them.
    pub round: u32,
    /// Whether the whole workspace is to be gone through in the background.
    pub needs_pass: bool,
}

struct Kept {
    stamp: FileStamp,
    /// When the file was last seen to have it.
    checked_at: Option<Moment>,
    sketch: Sketch,
    used_in: Cell<u32>,
}

impl Sketches {
    /// The first search calls for a pass that sketches all files. When there is no room, so does
    /// one now and then.
    pub fn begin_round(&mut self, most_bytes: usize) {
        self.round += 1;
        self.needs_pass |= self.round == 1
            || !self.has_room(most_bytes) && self.round.is_multiple_of(ROUNDS_TO_A_SWEEP);
    }

    /// For each file, the stamp under which its forecast holds.
    pub fn forecast(
        &self,
        files: &Batch,
        literals: Option<&Literals>,
    ) -> Vec<Option<(FileStamp, Forecast)>> {
        // Nearly every step misses the processor's cache, and in short loops the misses overlap.
        let keys: Vec<_> = files
            .iter()
            .map(|file| file.unsaved.is_none().then(|| key(file.root, file.real())))
            .collect();
        let kept: Vec<_> = keys.into_iter().map(|key| self.by_key.get(&key?)).collect();
        let foresee = |kept: &Kept| (kept.stamp, self.foresee(kept, literals));
        kept.into_iter().map(|kept| kept.map(foresee)).collect()
    }

    /// The forecast that holds without a new stamp, for a file that has been quiet `since`.
    pub fn certainty(
        &self,
        key: u64,
        since: Moment,
        literals: Option<&Literals>,
    ) -> Option<Forecast> {
        let kept = self.by_key.get(&key)?;
        let holds = kept.checked_at? >= since && !kept.stamp.has_other_names;
        holds.then(|| self.foresee(kept, literals))
    }

    fn foresee(&self, kept: &Kept, literals: Option<&Literals>) -> Forecast {
        kept.used_in.set(self.round);
        match &kept.sketch {
            Sketch::Text { grams, folds_to_ascii }
                if literals
                    .is_some_and(|literals| !literals.may_be_among(grams, *folds_to_ascii)) =>
            {
                Forecast::CannotMatch
            }
            Sketch::Text { .. } | Sketch::Opaque => Forecast::MayMatch,
            Sketch::Binary => Forecast::Binary,
            Sketch::TooLarge => Forecast::TooLarge,
        }
    }

    pub fn has_room(&self, most_bytes: usize) -> bool {
        self.bytes < most_bytes
    }

    pub fn keep(&mut self, Learned { moment, made, stamps }: Learned, most_bytes: usize) {
        for (key, stamp) in stamps {
            if let Some(kept) = self.by_key.get_mut(&key) {
                kept.checked_at = (stamp == Some(kept.stamp)).then_some(moment);
            }
        }
        for (key, stamp, sketch) in made {
            self.bytes -= self.by_key.remove(&key).map_or(0, |old| old.sketch.size());
            if self.has_room(most_bytes) {
                self.bytes += sketch.size();
                let kept =
                    Kept { stamp, checked_at: Some(moment), sketch, used_in: self.round.into() };
                self.by_key.insert(key, kept);
            }
        }
    }

    /// Makes room by dropping the files that no walk has met since `round` began.
    pub fn sweep(&mut self, round: u32) {
        self.by_key.retain(|_, kept| kept.used_in.get() >= round);
        self.bytes = self.by_key.values().map(|kept| kept.sketch.size()).sum();
    }
}

impl Sketch {
    fn size(&self) -> usize {
        ENTRY_BYTES + if let Self::Text { grams, .. } = self { grams.size() } else { 0 }
    }
}

/// Stands for a resolved path. It has as many bits as a stamp.
pub fn key(root: usize, real: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one((root, real))
}
