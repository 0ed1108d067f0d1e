//! Decides which of the journal's changes an undo takes back.

use std::collections::BTreeMap;

use crate::error::{Code, Error, Result, quoted};
use crate::store::history::{BadRecord, Listed};

/// What an undo was asked for.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// The newest change that is neither undone nor itself an undo.
    Newest,
    /// The same, among these ids.
    NewestOf(&'a [String]),
    /// This very record, which may be an undo.
    One(&'a str),
    /// What still stands of this change and all later ones.
    Since(&'a str),
    /// What still stands of these.
    Several(&'a [String]),
}

pub struct Choice {
    /// The ids to take back, the newest first.
    pub ids: Vec<String>,
    /// By id, every readable record from the newest to the oldest of those, at least.
    pub records: BTreeMap<String, Listed>,
}

impl Choice {
    /// `history` comes the newest first, and is read no further than is needed.
    pub fn new(
        history: impl Iterator<Item = Result<Listed, BadRecord>>,
        wanted: Wanted,
    ) -> Result<Self> {
        let mut reader = Reader { rest: history, read: BTreeMap::new() };
        let ids = match wanted {
            Wanted::Newest => reader.newest()?,
            Wanted::NewestOf(ids) => reader.newest_of(ids)?,
            Wanted::One(id) => reader.one(id)?,
            Wanted::Since(id) => reader.since(id)?,
            Wanted::Several(ids) => reader.standing_of(ids)?,
        };
        if ids.is_empty() {
            return Err(Code::NotFound.because("There is no change left to undo."));
        }
        let readable = reader.read.into_values().flatten();
        let records = readable.map(|listed| (listed.header.id.clone(), listed)).collect();
        Ok(Self { ids, records })
    }

    /// The changes to take back, the newest first.
    pub fn changes(&self) -> impl Iterator<Item = &Listed> {
        self.ids.iter().map(|id| &self.records[id])
    }
}

struct Reader<History> {
    rest: History,
    read: BTreeMap<String, Result<Listed, BadRecord>>,
}

impl<History: Iterator<Item = Result<Listed, BadRecord>>> Reader<History> {
    fn newest(&mut self) -> Result<Vec<String>> {
        while let Some(id) = self.read_next() {
            if self.get(&id)?.stands() {
                return Ok(vec![id]);
            }
        }
        Ok(vec![])
    }

    fn newest_of(&mut self, ids: &[String]) -> Result<Vec<String>> {
        for id in newest_first(ids) {
            if self.has(&id) && self.get(&id)?.stands() {
                return Ok(vec![id]);
            }
        }
        Ok(vec![])
    }

    fn one(&mut self, id: &str) -> Result<Vec<String>> {
        if self.get(id)?.is_undone {
            let message = format!("Change {} has already been undone.", quoted(id));
            return Err(Code::Stale.because(message));
        }
        Ok(vec![id.to_owned()])
    }

    fn since(&mut self, id: &str) -> Result<Vec<String>> {
        self.get(id)?;
        let later: Vec<String> = self.read.keys().cloned().collect();
        self.standing_of(&later)
    }

    /// What was undone stays undone, so no undo is taken back unless it brought a change back. A
    /// record and its undo cancel out.
    fn standing_of(&mut self, ids: &[String]) -> Result<Vec<String>> {
        let mut standing = vec![];
        for id in newest_first(ids) {
            let undoes = &self.get(&id)?.header.undoes;
            let cancels_another = undoes.iter().any(|undone| ids.contains(undone));
            if !cancels_another && self.keeps_a_change(&id) {
                standing.push(id);
            }
        }
        Ok(standing)
    }

    /// Whether a record is a change that stands, or the undo of an undo of one.
    fn keeps_a_change(&mut self, id: &str) -> bool {
        let mut candidates = vec![id.to_owned()];
        while let Some(id) = candidates.pop() {
            match self.get(&id) {
                Ok(listed) if listed.stands() => return true,
                Ok(listed) if !listed.is_undone => {}
                _ => continue,
            }
            for undo in self.undone_by(&id) {
                candidates.extend(self.undone_by(&undo));
            }
        }
        false
    }

    /// Only earlier ids count, so that no garbled record can lead round in a circle.
    fn undone_by(&mut self, id: &str) -> Vec<String> {
        let Ok(listed) = self.get(id) else { return vec![] };
        listed.header.undoes.iter().filter(|undone| undone.as_str() < id).cloned().collect()
    }

    fn get(&mut self, id: &str) -> Result<&Listed> {
        if !self.has(id) {
            let mut bad = self.read.values().filter_map(|record| record.as_ref().err());
            let unlisted = bad.find(|bad| bad.is_whole_journal());
            return Err(unlisted.map_or_else(|| unknown(id), BadRecord::refusal));
        }
        self.read[id].as_ref().map_err(BadRecord::refusal)
    }

    fn has(&mut self, id: &str) -> bool {
        while self.read.keys().next().is_none_or(|oldest| oldest.as_str() > id) {
            if self.read_next().is_none() {
                break;
            }
        }
        self.read.contains_key(id)
    }

    /// Gives the id of the record that it read.
    fn read_next(&mut self) -> Option<String> {
        let next = self.rest.next()?;
        let id = match &next {
            Ok(listed) => listed.header.id.clone(),
            Err(bad) => bad.id.clone(),
        };
        self.read.insert(id.clone(), next);
        Some(id)
    }
}

fn newest_first(ids: &[String]) -> Vec<String> {
    let mut ids = ids.to_vec();
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();
    ids
}

fn unknown(id: &str) -> Error {
    Code::NotFound.because(format!(
        "The journal has no change {}. `cordon changes` lists its ids; it drops the oldest at \
         limits.journalBytes.",
        quoted(id)
    ))
}
