//! Follows a file from one change through all later ones: where it is now, and which of them has
//! moved or changed it. Paths are resolved ones, as records hold them.

use std::collections::{HashMap, HashSet};

use super::choice::Choice;
use crate::store::record::{Entry, Header, Operation};

/// The journal's records, the oldest first, and then the reversals that have been planned so far.
pub struct Trail {
    events: Vec<Event>,
    /// Where each record is among the events.
    positions: HashMap<String, usize>,
}

/// What became of the file that a change left at some path.
#[derive(Default)]
pub struct Whereabouts {
    pub path: String,
    /// The newest change that stands and gave it another name, not only its folder.
    pub renamed_by: Option<String>,
    /// The newest change that stands and deleted it, or wrote it anew under another name.
    pub removed_by: Option<String>,
    /// The newest change that stands and wrote, removed or replaced it.
    pub changed_by: Option<String>,
    /// The hash that the last record left it with, unless somebody else wrote it before that.
    pub journalled_hash: Option<String>,
}

/// What a record or a reversal did to paths.
#[derive(Default)]
struct Event {
    id: String,
    undoes: Vec<String>,
    /// Whether it is neither undone nor about to be.
    stands: bool,
    /// From the old path to the new.
    moves: HashMap<String, String>,
    /// The new paths of the moves.
    arrivals: HashSet<String>,
    written: HashMap<String, Write>,
    removed: HashSet<String>,
    /// The files that it renamed and then wrote, from the old path to the new.
    written_after_move: HashMap<String, String>,
}

/// The hashes of a file's bytes, where it had any.
struct Write {
    before: Option<String>,
    after: Option<String>,
}

/// Where an event left the file.
struct Stop<'a> {
    by: &'a Event,
    path: String,
    is_there: bool,
}

impl Trail {
    pub fn new(choice: &Choice) -> Self {
        let chosen: HashSet<&String> = choice.ids.iter().collect();
        let mut trail = Self { events: vec![], positions: HashMap::new() };
        for (id, listed) in &choice.records {
            let stands = !listed.is_undone && !chosen.contains(id);
            trail.positions.insert(id.clone(), trail.events.len());
            trail.events.push(Event::of_record(&listed.header, stands));
        }
        trail
    }

    /// Notes that a change has been taken back, with these moves from an old path to a new.
    pub fn add_reversal(&mut self, id: &str, moves: HashMap<String, String>) {
        let arrivals = moves.values().cloned().collect();
        let undoes = vec![id.to_owned()];
        self.events.push(Event { undoes, moves, arrivals, ..Event::default() });
    }

    /// Follows what change `id` left at `path`.
    pub fn follow(&self, id: &str, path: &str) -> Whereabouts {
        let position = self.positions[id];
        let change = &self.events[position];
        let is_there = change.has_left_something_at(path);
        let start = Stop { by: change, path: path.to_owned(), is_there };
        let mut stops: Vec<Stop> = vec![];
        let mut changed_by = None;
        let mut journalled_hash = change.written.get(path).and_then(|write| write.after.clone());
        for event in &self.events[position + 1..] {
            let last = stops.last().unwrap_or(&start);
            let met_at = event.written_after_move.get(&last.path).unwrap_or(&last.path);
            if event.is_in_the_way_of(id) && event.changes(met_at) {
                changed_by = Some(event.id.clone());
            }
            if let Some(write) = event.written.get(met_at) {
                let follows_on = journalled_hash.is_some() && journalled_hash == write.before;
                journalled_hash = if follows_on { write.after.clone() } else { None };
            }
            // An undo takes the file back over the stops that it undoes.
            let is_undone = |stop: &mut Stop| event.undoes.contains(&stop.by.id);
            if stops.pop_if(is_undone).is_some() {
                while stops.pop_if(is_undone).is_some() {}
            } else {
                stops.extend(event.next_stop(stops.last().unwrap_or(&start)));
            }
        }
        Whereabouts { changed_by, journalled_hash, ..Whereabouts::after_stops(id, start, stops) }
    }

    /// The path with the same name, in the folder that held it at change `id`, wherever that is now.
    pub fn follow_folder(&self, id: &str, path: &str) -> String {
        let Some((folder, name)) = path.rsplit_once('/') else { return path.to_owned() };
        let change = &self.events[self.positions[id]];
        let folder = if change.has_left_something_at(folder) {
            self.follow(id, folder).path
        } else {
            self.follow_folder(id, folder)
        };
        format!("{folder}/{name}")
    }
}

impl Whereabouts {
    /// Where the stops lead, and which of them renamed or removed what change `id` left.
    fn after_stops(id: &str, start: Stop, stops: Vec<Stop>) -> Self {
        let mut found = Self { path: start.path, ..Self::default() };
        let mut was_there = start.is_there;
        for Stop { by, path, is_there } in stops {
            if was_there && by.is_in_the_way_of(id) {
                if by.moves.contains_key(&found.path) {
                    found.renamed_by = Some(by.id.clone());
                }
                if by.undoes.is_empty() && by.changes(&found.path) {
                    found.removed_by = Some(by.id.clone());
                }
            }
            found.path = path;
            was_there = is_there;
        }
        found
    }
}

impl Event {
    fn of_record(header: &Header, stands: bool) -> Self {
        let id = header.id.clone();
        let mut event = Self { id, undoes: header.undoes.clone(), stands, ..Self::default() };
        // If a file was written anew at another place, only the summary has its move.
        for file in &header.absolute_files {
            if let Some(from) = &file.from {
                event.moves.insert(from.to_string(), file.file_path.to_string());
            }
        }
        for operation in &header.operations {
            let path = operation.path().to_owned();
            if let Some(from) = operation.moved_from() {
                event.written_after_move.insert(from.to_owned(), path.clone());
            }
            match operation {
                Operation::Move { from, .. } => _ = event.moves.insert(from.clone(), path),
                Operation::Put { after: None, .. } => _ = event.removed.insert(path),
                Operation::Put { before, after, .. } | Operation::Type { before, after, .. } => {
                    let write = Write { before: hash_of(before), after: hash_of(after) };
                    event.written.insert(path, write);
                }
            }
        }
        event.arrivals = event.moves.values().cloned().collect();
        event
    }

    fn has_left_something_at(&self, path: &str) -> bool {
        let is_vacated = self.removed.contains(path) || self.moves.contains_key(path);
        !is_vacated || self.written.contains_key(path)
    }

    fn changes(&self, path: &str) -> bool {
        self.written.contains_key(path)
            || self.removed.contains(path)
            || self.arrivals.contains(path)
    }

    /// An undo of what came after change `id` has only cancelled that out.
    fn is_in_the_way_of(&self, id: &str) -> bool {
        let reaches_back = self.undoes.iter().any(|undone| undone.as_str() < id);
        self.stands && (self.undoes.is_empty() || reaches_back)
    }

    /// `None` if the event left the file where it was.
    fn next_stop(&self, last: &Stop) -> Option<Stop<'_>> {
        // What comes to the place of a removed file is another file, and is not followed.
        for moved in ancestors(&last.path).skip(if last.is_there { 0 } else { 1 }) {
            if let Some(to) = self.moves.get(moved) {
                let path = format!("{to}{}", &last.path[moved.len()..]);
                return Some(Stop { by: self, path, is_there: last.is_there });
            }
        }
        let is_replaced = ancestors(&last.path).any(|path| self.arrivals.contains(path));
        if is_replaced || last.is_there && self.removed.contains(&last.path) {
            return Some(Stop { by: self, path: last.path.clone(), is_there: false });
        }
        None
    }
}

fn hash_of(entry: &Option<Entry>) -> Option<String> {
    if let Some(Entry::File { hash, .. }) = entry { Some(hash.clone()) } else { None }
}

/// The path itself, and then each folder above it.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
