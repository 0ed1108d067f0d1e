//! What waits for the user's review. Its texts are unmasked, so only the user's own commands are
//! handed this.

use std::cell::{Ref, RefCell};

use super::{Capability, Supplies};
use crate::change::ChangeSet;
use crate::error::Result;
use crate::question::Ask;
use crate::review::{self, Pending, Replay};
use crate::store::Store;
use crate::store::kept::{Kept, KeptFile, Rest};
use crate::store::lock::Wait;
use crate::toolkit::Cleared;
use crate::workspace::Workspace;

pub struct Reviews<'a> {
    pub workspace: &'a Workspace,
    store: &'a Store,
    replay: &'a RefCell<Replay>,
    waiting: &'a dyn Ask<Wait>,
}

impl<'a> Capability<'a> for Reviews<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        let &Supplies { workspace, store, replay, waiting, .. } = supplies;
        Self { workspace, store, replay, waiting }
    }
}

impl Reviews<'_> {
    /// Differs once any process has made or kept a change.
    pub fn revision(&self) -> String {
        self.store.review_revision(&self.workspace.projects())
    }

    /// It must not be held while the call waits.
    pub fn current(&self) -> Result<Ref<'_, Replay>> {
        let load = |top: String| Ok((top.clone(), self.store.load(&top)?));
        let kept = self.workspace.projects().into_iter().map(load).collect::<Result<_>>()?;
        self.replay.borrow_mut().catch_up(self.workspace, self.store, kept);
        Ok(self.replay.borrow())
    }

    /// The id of the newest change that [`Self::current`] has taken in.
    pub fn as_last_seen(&self) -> String {
        self.replay.borrow().newest.clone()
    }

    pub fn plan_undo(&self, decided: &[(Pending, Option<&str>)]) -> Result<ChangeSet> {
        review::plan_undo(self.workspace, self.store, &self.replay.borrow(), decided)
    }

    /// Keeps all of each file, but for its rest, as of the change with the id `through`.
    pub async fn keep(
        &self,
        _: &Cleared<'_>,
        through: &str,
        files: &[(String, Option<Rest>)],
    ) -> Result<()> {
        for top in self.workspace.projects() {
            let is_own = |key: &str| self.replay.borrow().project_of(key) == Some(&top);
            let mark = |kept: &mut Kept| {
                for (key, rest) in files.iter().filter(|(key, _)| is_own(key)) {
                    let file = KeptFile { through: through.to_owned(), rest: rest.clone() };
                    kept.files.insert(key.clone(), file);
                }
                Ok(())
            };
            self.store.update(self.workspace.roots(), &[&top], self.waiting, mark).await?;
        }
        self.settle().await
    }

    /// Once nothing is left to review, one id stands for all that is kept.
    async fn settle(&self) -> Result<()> {
        let through = {
            let replay = self.current()?;
            if !replay.is_all_kept(self.workspace) {
                return Ok(());
            }
            replay.newest.clone()
        };
        let projects = self.workspace.projects();
        let tops: Vec<&str> = projects.iter().map(String::as_str).collect();
        let settle = |kept: &mut Kept| {
            kept.through = through.clone().max(kept.through.clone());
            kept.files.retain(|_, file| file.through > through);
            Ok(())
        };
        self.store.update(self.workspace.roots(), &tops, self.waiting, settle).await
    }
}
