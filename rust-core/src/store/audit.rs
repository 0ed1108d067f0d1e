//! One project's audit log: JSON lines, each with a keyed hash that covers the one before. The head
//! is kept apart, so that a cut tail shows.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Store;
use super::lock::RecordsLock;
use crate::error::Result;
use crate::host::{HostResult, OpenFile, Purpose, read_unchecked};
use crate::workspace::{AbsolutePath, Roots};

pub const VERSION: u32 = 1;
const FILE_BYTES: u64 = 4 << 20;
/// A file grows past `FILE_BYTES` by one record, so only a damaged one comes near this.
const MOST_READ_BYTES: usize = 16 * FILE_BYTES as usize;
const FILES_KEPT: usize = 32;
const MAC_DIGITS: usize = 32;
const MAC_FIELD: &str = ",\"mac\":\"";
const LINE_END: &str = "\"}\n";
const HEAD_FILE: &str = "audit-head";
const HEAD_BYTES: usize = 256;

pub struct Audit<'a> {
    store: &'a Store,
    folder: AbsolutePath,
    key: [u8; 32],
}

#[derive(Default, Serialize, Deserialize)]
struct Head {
    /// The number of the oldest record that is kept.
    first: u64,
    /// The number of the first record in the newest file. A file is named by its first record.
    file: u64,
    /// The newest file's size.
    size: u64,
    /// The number of the last record.
    seq: u64,
    /// The hash of the last record.
    last: String,
}

/// How a record hangs in the chain.
#[derive(Deserialize)]
struct Link {
    seq: u64,
    prev: String,
}

impl RecordsLock<'_> {
    /// Appends one record to the log of each locked project, with the same time in all.
    pub fn log(&self, event: &Map<String, Value>) -> Result<()> {
        let time = super::timestamp(self.store.host.now());
        for project in self.projects {
            let open = || self.store.audit(project, self.store.project_folder(project));
            let mut audit = open()?;
            let mut head = audit.head();
            if head.is_none() {
                // The state folder may have been deleted, and have another key by now.
                self.store.forget();
                audit = open()?;
                head = audit.head();
            }
            let unusable = |error| self.store.cannot_use(&audit.folder.join("audit"), error);
            audit.append(head, &time, event).map_err(unusable)?;
        }
        Ok(())
    }

    /// Every log that bears on these roots, which lie in the locked projects.
    pub fn logs(&self, roots: &Roots) -> Result<Vec<Audit<'_>>> {
        self.store.forget();
        let folders = self.store.record_folders(roots).into_iter();
        folders.map(|folder| self.store.audit(&folder.owner, folder.path)).collect()
    }
}

impl Store {
    /// A log's key is its owner's alone, so a record cannot be moved to another's log.
    fn audit(&self, owner: &str, folder: AbsolutePath) -> Result<Audit<'_>> {
        let key = blake3::keyed_hash(&self.key()?, format!("audit {owner}").as_bytes());
        Ok(Audit { store: self, folder, key: *key.as_bytes() })
    }
}

impl Audit<'_> {
    fn append(&self, head: Option<Head>, time: &str, event: &Map<String, Value>) -> HostResult<()> {
        let mut head = match head {
            Some(head) => head,
            None => self.start_chain()?,
        };
        let mut file = self.open_newest(&mut head)?;
        while head.size >= FILE_BYTES {
            file = self.rotate(&mut head)?;
        }
        let mut record = Map::new();
        record.insert("v".into(), VERSION.into());
        record.insert("seq".into(), (head.seq + 1).into());
        record.insert("time".into(), time.into());
        record.extend(event.clone());
        record.insert("prev".into(), std::mem::take(&mut head.last).into());
        let (line, mac) = self.sealed(&record);
        file.write_all(line.as_bytes())?;
        self.save(&Head {
            size: head.size + line.len() as u64,
            seq: head.seq + 1,
            last: mac,
            ..head
        })
    }

    /// Without its head a log starts a new chain after the old one, where `verify` finds the break.
    fn start_chain(&self) -> HostResult<Head> {
        let last_seq =
            self.records(1, &|_| true).first().and_then(|last| last.get("seq")?.as_u64());
        let seq = last_seq.unwrap_or(0);
        let first = self.files().first().copied().unwrap_or(seq + 1);
        let head = Head { first, file: seq + 1, seq, ..Head::default() };
        self.save(&head)?;
        Ok(head)
    }

    /// Starts the next file, and drops the oldest once there are too many.
    fn rotate(&self, head: &mut Head) -> HostResult<OpenFile<'_>> {
        head.file = head.seq + 1;
        head.size = 0;
        let file = self.open_newest(head)?;
        let files = self.files();
        if let Some(oldest_kept) = files.iter().rev().nth(FILES_KEPT - 1) {
            head.first = head.first.max(*oldest_kept);
        }
        self.save(head)?;
        for old in files.into_iter().filter(|old| *old < head.first) {
            _ = self.store.host.remove_file(self.path(old).as_str());
        }
        Ok(file)
    }

    /// The newest `most` records that are wanted, oldest first. A line that is no record is passed
    /// over: `verify` reports it.
    pub fn records(
        &self,
        most: usize,
        is_wanted: &dyn Fn(&Map<String, Value>) -> bool,
    ) -> Vec<Map<String, Value>> {
        let of_file = |first| -> Vec<_> {
            let bytes = self.read(first).unwrap_or_default();
            let newest_first = bytes.rsplit(|byte| *byte == b'\n');
            newest_first
                .filter_map(|line| serde_json::from_slice(line).ok())
                .filter(is_wanted)
                .take(most)
                .collect()
        };
        let mut records: Vec<_> =
            self.files().into_iter().rev().flat_map(of_file).take(most).collect();
        records.reverse();
        records
    }

    /// The number of records, or what is wrong with the first bad one.
    pub fn verify(&self) -> Result<u64, String> {
        // The head is read first, since release 0.1.0 may be adding to its own log meanwhile.
        let head = self.head();
        let files = self.files();
        let has_head =
            matches!(self.store.host.stat(self.folder.join(HEAD_FILE).as_str()), Ok(Some(_)));
        let first = head.as_ref().map_or(files.first().copied().unwrap_or(1), |head| head.first);
        let mut next = first;
        let mut last: Option<String> = None;
        let mut has_met_head = head.as_ref().is_some_and(|head| head.seq < first);
        for file in files.iter().filter(|file| **file >= first) {
            let bytes = self
                .read(*file)
                .map_err(|error| format!("record {next} cannot be read: {error}"))?;
            let lines = bytes.split_inclusive(|byte| *byte == b'\n');
            // A line without its end is what a crash leaves, and the next record takes its place.
            let whole_lines = lines.filter(|line| line.ends_with(b"\n"));
            for (number, line) in (1..).zip(whole_lines) {
                let bad = |why: &str| {
                    format!("record {next} ({}, line {number}) {why}", self.path(*file).name())
                };
                let (link, mac) =
                    self.unsealed::<Link>(line).ok_or_else(|| bad("has been altered"))?;
                if link.seq != next || last.is_some_and(|last| last != link.prev) {
                    return Err(bad("does not follow the one before it"));
                }
                has_met_head |= head.as_ref().is_some_and(|head| head.last == mac);
                next += 1;
                last = Some(mac);
            }
        }
        match head {
            Some(head) if !has_met_head => Err(format!(
                "record {next} is missing: the log has been cut, and went on to record {}",
                head.seq
            )),
            None if has_head || next > first => Err(format!(
                "its head is missing or altered, so anything from record {next} on may have been \
                 cut"
            )),
            _ => Ok(next - first),
        }
    }

    /// Takes in what a process appended before it died, short of saving the head.
    fn open_newest(&self, head: &mut Head) -> HostResult<OpenFile<'_>> {
        let host = &*self.store.host;
        let path = self.path(head.file);
        let file =
            self.store.in_folder(&path, || OpenFile::new(host, path.as_str(), Purpose::Append))?;
        let mut size = host.stat_open(file.handle)?.size;
        if size != head.size {
            let bytes = self.read(head.file)?;
            let appended = bytes.get(head.size as usize..).unwrap_or_default();
            for line in appended.split_inclusive(|byte| *byte == b'\n') {
                match self.unsealed::<Link>(line) {
                    Some((link, mac)) if link.prev == head.last => {
                        head.seq = link.seq;
                        head.last = mac;
                    }
                    None if !line.ends_with(b"\n") => size -= line.len() as u64,
                    _ => {}
                }
            }
            host.truncate(OpenFile::new(host, path.as_str(), Purpose::Overwrite)?.handle, size)?;
        }
        head.size = size;
        Ok(file)
    }

    fn head(&self) -> Option<Head> {
        let path = self.folder.join(HEAD_FILE);
        let bytes = read_unchecked(&*self.store.host, path.as_str(), HEAD_BYTES).ok()?;
        let line = bytes.split_inclusive(|byte| *byte == b'\n').next()?;
        let (head, _) = self.unsealed(line)?;
        Some(head)
    }

    fn save(&self, head: &Head) -> HostResult<()> {
        let (line, _) = self.sealed(head);
        let padded = format!("{line:HEAD_BYTES$}");
        self.store.overwrite(&self.folder.join(HEAD_FILE), padded.as_bytes())
    }

    /// A line of JSON whose last field is the hash of all before it.
    fn sealed(&self, value: &impl Serialize) -> (String, String) {
        let json = serde_json::to_string(value).unwrap_or_default();
        let open = json.strip_suffix('}').unwrap_or_default();
        let mac = self.mac(open.as_bytes());
        (format!("{open}{MAC_FIELD}{mac}{LINE_END}"), mac)
    }

    fn unsealed<T: serde::de::DeserializeOwned>(&self, line: &[u8]) -> Option<(T, String)> {
        let seal_length = MAC_FIELD.len() + MAC_DIGITS + LINE_END.len();
        let (open, seal) = line.split_at(line.len().checked_sub(seal_length)?);
        let mac = self.mac(open);
        if seal != format!("{MAC_FIELD}{mac}{LINE_END}").as_bytes() {
            return None;
        }
        Some((serde_json::from_slice(line).ok()?, mac))
    }

    fn mac(&self, bytes: &[u8]) -> String {
        blake3::keyed_hash(&self.key, bytes).to_hex()[..MAC_DIGITS].to_owned()
    }

    fn files(&self) -> Vec<u64> {
        let names = self.store.host.list(self.folder.join("audit").as_str()).unwrap_or_default();
        let mut files: Vec<u64> = names
            .iter()
            .filter_map(|(name, _)| name.strip_suffix(".jsonl")?.parse().ok())
            .collect();
        files.sort_unstable();
        files
    }

    fn path(&self, first: u64) -> AbsolutePath {
        self.folder.join(&format!("audit/{first:012}.jsonl"))
    }

    fn read(&self, first: u64) -> HostResult<Vec<u8>> {
        read_unchecked(&*self.store.host, self.path(first).as_str(), MOST_READ_BYTES)
    }
}
