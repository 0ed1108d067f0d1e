//! One project's finished changes: a file for each, named by an id that sorts by time, within a
//! size limit.

use serde::{Deserialize, Serialize};

use super::Store;
use super::record::Header;
use crate::error::Result;
use crate::host::{HostResult, random_hex, read_unchecked};
use crate::workspace::AbsolutePath;

/// A file takes at least this much of a disk.
const BLOCK_BYTES: u64 = 4096;
const TALLY_FILE: &str = "tally";
const TALLY_BYTES: usize = 128;
/// An id starts with its time, in so many hex digits.
const TIME_DIGITS: usize = 11;
/// Deleting a large file must not push all other changes out, so records over this size have a
/// limit of their own: so many times the journal's.
const LARGE_RECORD_BYTES: u64 = 64 << 20;
const LARGE_RECORDS_SHARE: u64 = 8;

pub struct Journal<'a> {
    store: &'a Store,
    folder: AbsolutePath,
    tally: Tally,
}

/// Saves listing the journal for every change. It is counted afresh if it is lost.
#[derive(Default, Serialize, Deserialize)]
struct Tally {
    /// The time in the newest id.
    time: u64,
    bytes: u64,
}

impl<'a> Journal<'a> {
    /// The caller holds the lock.
    pub(super) fn open(store: &'a Store, project: &str) -> Self {
        let folder = store.project_folder(project).join("journal");
        let mut journal = Self { store, folder, tally: Tally::default() };
        let stored =
            read_unchecked(&*store.host, journal.folder.join(TALLY_FILE).as_str(), TALLY_BYTES);
        match stored.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            Some(tally) => journal.tally = tally,
            None => journal.trim_to(u64::MAX),
        }
        journal
    }

    /// An id later than every one in these journals, even if the clock was set back.
    pub fn next_id(store: &Store, journals: &mut [Self]) -> String {
        let newest = journals.iter().map(|journal| journal.tally.time).max().unwrap_or(0);
        let earliest = newest.max(store.newest_id.get()).saturating_add(1);
        let time = store.host.now().max(earliest);
        store.newest_id.set(time);
        for journal in journals {
            journal.tally.time = time;
        }
        format!("{time:0TIME_DIGITS$x}{}", random_hex(&*store.host, 1))
    }

    /// Moves a finished change's record in. The newest change is kept whatever the limit.
    pub fn keep(
        mut self,
        record: &AbsolutePath,
        header: &Header,
        size: usize,
        limit: u64,
    ) -> Result<()> {
        let path = self.folder.join(&format!("{}.change", header.id));
        let moved = self.store.move_file(record, &path);
        moved.map_err(|error| self.store.cannot_record(&self.folder, error))?;
        // If the record were pending again after a power cut, and one of its files had been saved
        // since, recovery would roll the others back.
        if header.operations.len() > 1 {
            _ = self.store.host.flush_folder(self.folder.as_str());
        }
        let stored_size = (size as u64).next_multiple_of(BLOCK_BYTES);
        self.tally.bytes = self.tally.bytes.saturating_add(stored_size);
        if self.tally.bytes > limit || stored_size > LARGE_RECORD_BYTES {
            // Going somewhat below the limit keeps the listing rare.
            self.trim_to(limit - limit / 10);
        }
        _ = self.save_tally();
        Ok(())
    }

    /// Differs once a change has been added to a project's journal.
    pub(super) fn revision(store: &Store, project: &str) -> Vec<u8> {
        let tally = store.project_folder(project).join("journal").join(TALLY_FILE);
        read_unchecked(&*store.host, tally.as_str(), TALLY_BYTES).unwrap_or_default()
    }

    /// Drops the oldest records that are over the limit, and counts the tally afresh.
    fn trim_to(&mut self, limit: u64) {
        let host = &self.store.host;
        let mut names = self.store.names_in(&self.folder);
        names.retain(|name| name.ends_with(".change"));

        let time_of = |name: &String| u64::from_str_radix(name.get(..TIME_DIGITS)?, 16).ok();
        let newest = names.last().and_then(time_of);
        self.tally = Tally { time: self.tally.time.max(newest.unwrap_or(0)), bytes: 0 };
        let mut total = 0;
        let mut large_total = 0;
        for (age, name) in names.iter().rev().enumerate() {
            let path = self.folder.join(name);
            match self.store.size_of(&path).next_multiple_of(BLOCK_BYTES) {
                size @ ..=LARGE_RECORD_BYTES => total += size,
                size => large_total += size,
            }
            if age == 0 || total <= limit && large_total / LARGE_RECORDS_SHARE <= limit {
                self.tally.bytes = total;
            } else {
                _ = host.remove_file(path.as_str());
            }
        }
    }

    fn save_tally(&self) -> HostResult<()> {
        let text = serde_json::json!(self.tally).to_string();
        let padded = format!("{text:TALLY_BYTES$}");
        self.store.overwrite(&self.folder.join(TALLY_FILE), padded.as_bytes())
    }
}
