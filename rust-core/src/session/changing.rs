//! How a change is carried out: authorised, checked again under its projects' locks, logged, and
//! written to the disk and then to the editor's documents.

use std::rc::Rc;

use serde_json::json;

use super::authorise::Authorised;
use super::logging::files_for_log;
use super::pipeline::Call;
use super::present::Partial;
use super::setup::Setup;
use super::{Changed, editor, syntax};
use crate::change::{ChangeSet, Unticked, Wording};
use crate::error::{Code, Error, Result};
use crate::guard::approval;
use crate::guard::permission::Permission;
use crate::store::commit::{self, Written};
use crate::store::lock::ChangeLock;
use crate::toolkit::Registered;
use crate::workspace::Workspace;

pub enum Attempt {
    Made {
        changed: Changed,
        warnings: Vec<String>,
    },
    /// A file is no longer what the change was planned on, and all is as it was.
    Outdated,
}

impl Call {
    /// What a person approved is applied as it was shown, or not at all. `held` keeps the lock from
    /// an outdated attempt for the next.
    pub async fn change(
        &self,
        planned_in: &Setup,
        tool: &Registered,
        mut changes: ChangeSet,
        held: &mut Option<ChangeLock>,
    ) -> Result<Attempt> {
        let planned_in = planned_in.workspace.reaching(&changes.outside)?;
        let projects = changes.projects_to_keep_it(&planned_in);
        self.trace.borrow_mut().projects = projects.clone();
        let authorised = self.authorise_change(&planned_in, &mut changes, held).await?;
        let partial = match &authorised {
            Authorised::InPart { unticked, reason } => {
                Some(leave_out(&planned_in, &mut changes, unticked, reason.as_deref())?)
            }
            _ => None,
        };

        // A worker parses while the disk flushes, unless a step for the editor would come between.
        let mut parsing = syntax::Parsing::new(self, &planned_in, &changes);
        if !self.config.has_editor {
            parsing.send().await?;
        }
        let lock = self.lock_and_recover(&projects, held.take()).await?;
        let attempt = match self.refresh(&planned_in, &mut changes)? {
            Some(workspace) => self.commit(&workspace, lock, tool, &changes).await?,
            None => {
                *held = Some(lock);
                Attempt::Outdated
            }
        };
        match attempt {
            Attempt::Made { changed, mut warnings } => {
                warnings.extend(parsing.warnings().await);
                Ok(Attempt::Made { changed: Changed { partial, ..changed }, warnings })
            }
            Attempt::Outdated if matches!(authorised, Authorised::ByGrant) => Ok(Attempt::Outdated),
            Attempt::Outdated => Err(changed_while_asking()),
        }
    }

    /// In the editor, a change follows the user's typing elsewhere in its files, and is shown afresh.
    async fn authorise_change(
        &self,
        planned_in: &Workspace,
        changes: &mut ChangeSet,
        held: &mut Option<ChangeLock>,
    ) -> Result<Authorised> {
        self.check_changeable(planned_in, changes)?;
        if !self.is_user() {
            changes.check_moves_keep_masks(planned_in)?;
        }
        let mut was_asked = false;
        loop {
            let authorised =
                self.authorise(Permission::Change(planned_in, changes), || *held = None).await?;
            if matches!(authorised, Authorised::ByGrant) {
                return Ok(if was_asked { Authorised::AfterAsking } else { authorised });
            }
            was_asked = true;
            let is_answered = !matches!(authorised, Authorised::Outdated);
            if is_answered && !self.config.has_editor {
                return Ok(authorised);
            }
            let shown = changes.hash();
            let workspace = self.setup()?.workspace.reaching(&changes.outside)?;
            if !workspace.has_roots_of(planned_in) || !changes.rebase(&workspace)? {
                return Err(changed_while_asking());
            }
            self.check_changeable(&workspace, changes)?;
            if is_answered && changes.hash() == shown {
                return Ok(authorised);
            }
        }
    }

    /// Refuses what no approval could make possible.
    fn check_changeable(&self, workspace: &Workspace, changes: &ChangeSet) -> Result<()> {
        editor::check_unsaved(workspace, changes)?;
        commit::check_writable(&*self.shared.host, workspace, changes)
    }

    /// Checks the change against the rules and the files as they are now. Gives the workspace to
    /// make it in, unless it is outdated.
    fn refresh(
        &self,
        planned_in: &Workspace,
        changes: &mut ChangeSet,
    ) -> Result<Option<Rc<Workspace>>> {
        let setup = self.setup()?;
        self.check_still_allowed(&setup)?;
        let workspace = setup.workspace.reaching(&changes.outside)?;
        if !workspace.has_roots_of(planned_in) || !changes.refresh(&workspace)? {
            return Ok(None);
        }
        self.check_changeable(&workspace, changes)?;
        Ok(Some(workspace))
    }

    async fn commit(
        &self,
        workspace: &Workspace,
        lock: ChangeLock,
        tool: &Registered,
        changes: &ChangeSet,
    ) -> Result<Attempt> {
        // Whatever could still go wrong in wording the result does so before anything is written.
        let diff = changes.unified_diff(Wording::AsRead, workspace.settings());
        let warnings = changes.warnings();
        workspace.check_cancelled()?;
        let commit = lock.begin();
        let change_id = commit.id.clone();
        self.announce_change(&change_id, changes).await?;
        let written = commit.write(workspace, changes, tool.name, self.author())?;
        let projects = lock.projects.clone();
        drop(lock);
        let Written::All(hashes) = written else { return self.withdraw(&change_id).await };
        if !self.type_into_documents(workspace, changes).await {
            self.take_back(&projects, &change_id).await?;
            return self.withdraw(&change_id).await;
        }
        if !self.is_user() {
            self.session.changes.borrow_mut().push(change_id.clone());
            self.session.seen.borrow_mut().note_changes(changes, &hashes);
        }
        let new_errors = self.new_errors(workspace, changes).await;
        let changed =
            Changed { change_id: change_id.into(), diff: diff.into(), new_errors, partial: None };
        Ok(Attempt::Made { changed, warnings })
    }

    async fn announce_change(&self, id: &str, changes: &ChangeSet) -> Result<()> {
        self.trace.borrow_mut().change_id = Some(id.to_owned());
        let mut event = self.call_event(None);
        event["files"] = files_for_log(&changes.summary());
        self.announce(event).await
    }

    /// The editor refused its part, so the disk's part goes too, even if the call is cancelled.
    async fn take_back(&self, projects: &[String], id: &str) -> Result<()> {
        let lock = self.lock_regardless(projects).await?;
        let notices = lock.take_back(id)?;
        self.trace.borrow_mut().notices.extend(notices);
        Ok(())
    }

    /// Logs that a change which was announced has been rolled back.
    async fn withdraw(&self, id: &str) -> Result<Attempt> {
        self.trace.borrow_mut().withdraw();
        self.log(json!({ "event": "rollback", "change_id": id })).await?;
        Ok(Attempt::Outdated)
    }
}

/// Takes what the user unticked out of a change. To untick all of it is to reject it.
fn leave_out(
    workspace: &Workspace,
    changes: &mut ChangeSet,
    unticked: &[Unticked],
    reason: Option<&str>,
) -> Result<Partial> {
    let left_out = changes.leave_out(workspace, unticked)?;
    if changes.files.is_empty() {
        return Err(approval::rejected(reason));
    }
    Ok(Partial { left_out, written: changes.summary(), word: approval::their_word(reason) })
}

fn changed_while_asking() -> Error {
    Code::Stale.because(
        "A file changed while the user was being asked. \
         Nothing was changed. Read it again, and send the change anew.",
    )
}
