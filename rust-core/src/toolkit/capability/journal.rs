//! Reading the journal, and planning to take its changes back.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Capability, Supplies};
use crate::change::ChangeSet;
use crate::error::Result;
use crate::store::Store;
use crate::store::history::{BadRecord, Listed};
use crate::store::record::Contents;
use crate::toolkit::session::Session;
use crate::undo::{self, Choice, Net, Wanted};
use crate::workspace::{CheckedPath, Intent, Workspace};

pub struct History<'a> {
    store: &'a Store,
    workspace: &'a Rc<Workspace>,
    session: &'a Session,
}

/// What one change did to one path.
pub struct Put {
    pub path: String,
    pub before: Contents,
    pub after: Contents,
}

impl<'a> Capability<'a> for History<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { store: supplies.store, workspace: supplies.workspace, session: supplies.session }
    }
}

impl<'a> History<'a> {
    /// The newest first.
    pub fn all(&self) -> impl Iterator<Item = Result<Listed, BadRecord>> + use<'a> {
        self.store.history(self.workspace.roots())
    }

    pub fn damage_to(&self, listed: &Listed) -> Option<BadRecord> {
        self.store.damage_to(listed)
    }

    /// What the standing changes of one tool did, the newest first.
    pub fn puts_by(&self, tool: &str) -> Vec<Put> {
        let standing =
            self.all().flatten().filter(|listed| listed.header.tool == tool && !listed.is_undone);
        let mut puts = vec![];
        for record in standing.filter_map(|listed| self.store.record(&listed).ok()) {
            puts.extend(record.header.operations.iter().filter_map(|operation| {
                let (before, after) = record.sides(operation)?;
                Some(Put { path: operation.path().to_owned(), before, after })
            }));
        }
        puts
    }

    /// The ids of the session's own changes.
    pub fn own_ids(&self) -> Vec<String> {
        self.session.changes.borrow().clone()
    }

    /// Those of the session's own changes that the journal still has, the oldest first.
    pub fn own(&self) -> Vec<Listed> {
        let ids = self.session.changes.borrow();
        let Some(oldest) = ids.iter().min() else { return vec![] };
        let recent = self.all().flatten().take_while(|listed| listed.header.id >= *oldest);
        let mut own: Vec<Listed> =
            recent.filter(|listed| ids.contains(&listed.header.id)).collect();
        own.reverse();
        own
    }

    /// What these changes, the oldest first, come to in the files at or under a path.
    pub fn net_diff<'l>(
        &self,
        changes: impl IntoIterator<Item = &'l Listed>,
        under: Option<&CheckedPath>,
    ) -> Result<String> {
        Net::of(self.workspace, self.store, changes)?.diff(under)
    }

    /// The changes of the first of these answers in a chat that has any left to undo.
    pub fn ids_of_first_standing(&self, turns: &[String]) -> Vec<String> {
        let all: Vec<Listed> = self.all().flatten().collect();
        for turn in turns {
            let is_of_turn = |listed: &&Listed| {
                let author = listed.header.author.as_ref();
                author.is_some_and(|author| author.turn.as_ref() == Some(turn))
            };
            let changes = all.iter().filter(is_of_turn);
            if changes.clone().any(Listed::stands) {
                return changes.map(|listed| listed.header.id.clone()).collect();
            }
        }
        vec![]
    }

    pub fn choose(&self, wanted: Wanted) -> Result<Choice> {
        Choice::new(self.all(), wanted)
    }

    /// The user's own undo takes back all of a change, also what lies outside the roots in the
    /// projects that it touched.
    pub fn plan_undo(&self, choice: &Choice, intent: Intent) -> Result<ChangeSet> {
        let outside = if intent == Intent::User { self.outside(choice) } else { vec![] };
        let workspace = self.workspace.reaching(&outside)?;
        let changes = undo::plan(&workspace, self.store, choice, intent)?;
        Ok(ChangeSet { outside, ..changes })
    }

    fn outside(&self, choice: &Choice) -> Vec<String> {
        let roots = self.workspace.roots().real_paths();
        let mut folders = BTreeSet::new();
        for Listed { header, .. } in choice.changes() {
            folders.extend(&header.projects);
            if header.projects.is_empty() {
                folders.insert(&header.root);
            }
        }
        folders.into_iter().filter(|folder| !roots.contains(&folder.as_str())).cloned().collect()
    }
}
