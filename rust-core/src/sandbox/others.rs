//! What others changed while a command ran: Cordon's other calls, and the user in the editor.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::store::Store;
use crate::store::anchor::Disk;
use crate::store::record::{Contents, Operation};
use crate::workspace::{Roots, is_within};

const MOST_NOTED_BYTES: usize = 4 << 20;

/// What the editor has told of while one command ran, by path.
#[derive(Default)]
pub struct EditorActs(RefCell<BTreeMap<String, Noted>>);

#[derive(Clone)]
struct Noted {
    time: u64,
    /// Absent if no file was there.
    bytes: Option<Vec<u8>>,
}

pub enum Act {
    /// `before` is unknown for the user's own.
    Put {
        path: String,
        before: Option<Contents>,
        after: Contents,
    },
    Move {
        from: String,
        to: String,
    },
    /// The user made, moved or deleted this, with all in it.
    Handled(String),
}

/// The oldest first.
pub struct Others(pub Vec<Act>);

impl EditorActs {
    /// A file's bytes are noted too, since the command may go on to change it.
    pub fn note(&self, disk: Disk, path: &str) {
        let bytes = disk.read(path, MOST_NOTED_BYTES).map(|(_, bytes)| bytes);
        self.0.borrow_mut().insert(path.to_owned(), Noted { time: disk.host.now(), bytes });
    }
}

impl Others {
    /// `since` is the id of the last change before the command.
    pub fn gather(store: &Store, roots: &Roots, since: &str, editor: &EditorActs) -> Self {
        let mut acts: Vec<(u64, Act)> = vec![];
        let newer = store.history(roots).flatten().take_while(|listed| *listed.header.id > *since);
        let records: Vec<_> = newer.filter_map(|listed| store.record(&listed).ok()).collect();
        for record in records.iter().rev() {
            let act = |operation: &Operation| match operation {
                Operation::Put { path, .. } => {
                    let (before, after) = record.sides(operation)?;
                    Some(Act::Put { path: path.clone(), before: Some(before), after })
                }
                Operation::Move { from, to, .. } => {
                    Some(Act::Move { from: from.clone(), to: to.clone() })
                }
                Operation::Type { .. } => None,
            };
            let operations = record.header.operations.iter();
            acts.extend(operations.filter_map(act).map(|act| (record.header.time, act)));
        }
        for (path, Noted { time, bytes }) in editor.0.borrow().clone() {
            let saved = bytes.map(|bytes| Contents::File { bytes, mode: None, owner: None });
            acts.push(match saved {
                Some(after) => (time, Act::Put { path, before: None, after }),
                None => (time, Act::Handled(path)),
            });
        }
        acts.sort_by_key(|(time, _)| *time);
        Self(acts.into_iter().map(|(_, act)| act).collect())
    }

    /// The last act that put something at `path` or in it.
    pub fn maker_of(&self, path: &str) -> Option<&Act> {
        self.0.iter().rev().find(|act| match act {
            Act::Put { path: made, after, .. } => !after.is_absent() && is_within(made, path),
            Act::Move { to: made, .. } | Act::Handled(made) => {
                is_within(made, path) || is_within(path, made)
            }
        })
    }
}
