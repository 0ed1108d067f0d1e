//! The stages that only a change goes through: authorise and commit.

use std::rc::Rc;

use serde_json::{Value, json};

use super::pipeline::Finished;
use super::{Call, Changed, Setup, syntax};
use crate::change::{ChangeSet, ChangedFile};
use crate::error::{Code, Error, Result};
use crate::guard::approval::{self, ApprovalRequest, Choice, Offer};
use crate::guard::redact;
use crate::store::{Lock, commit};
use crate::tools::{AnyPlan, Registered};
use crate::workspace::CheckedPath;

const ATTEMPTS: usize = 4;
const MOST_LOGGED_FILES: usize = 200;

impl Call {
    /// If a file changed since the plan and nobody was asked, the tool plans again. What a person approved is applied
    /// as it was shown, or not at all.
    pub async fn carry_out(&self, mut setup: Rc<Setup>, tool: &Registered, args: &Value) -> Result<Finished> {
        let store = self.shared.store();
        let mut held = None;
        for _ in 0..ATTEMPTS {
            // Planning again under the lock ends a race with other processes, but no call may wait while holding it.
            let mut plan = self.door.dropping_on_wait(&mut held, self.plan(&setup, tool, args)).await?;
            let Some(mut changes) = plan.changes.take().filter(|changes| !changes.files.is_empty()) else {
                return Ok((plan, None));
            };
            self.check_changeable(&setup, &changes)?;
            let was_asked = self.door.dropping_on_wait(&mut held, self.authorise(&setup, &changes)).await?;
            let planned_in = setup.clone();
            let context = self.context(&planned_in)?;
            // A worker parses while the disk flushes, unless a step for the editor or the lock would come between.
            let is_early = !self.is_user && held.is_none() && !self.shared.config.borrow().has_editor;
            let mut parsing = is_early.then(|| syntax::crew(&context, &changes));
            if let Some(crew) = parsing.as_mut().filter(|crew| !crew.is_idle()) {
                crew.send().await?;
            }
            setup = self.setup()?;
            let mut lock = held.take().map_or_else(|| store.lock(), Ok)?;
            if setup.workspace.has_roots_of(&planned_in.workspace) && changes.refresh(&setup.workspace)? {
                self.check_changeable(&setup, &changes)?;
                self.shared.notices.borrow_mut().append(&mut lock.notices);
                if let Some((plan, changed)) = self.commit(&setup, lock, tool, plan, &changes).await? {
                    let parsing = parsing.or_else(|| (!self.is_user).then(|| syntax::crew(&context, &changes)));
                    let warnings = if let Some(crew) = parsing { syntax::warnings(crew).await } else { vec![] };
                    return Ok((plan.warn(warnings), changed));
                }
            } else {
                held = Some(lock);
            }
            if was_asked {
                let next = "Nothing was changed. Read it again, and send the change anew";
                return Err(Code::Stale.because(format!("A file changed while the user was being asked. {next}.")));
            }
        }
        Err(Code::Stale.because("Somebody keeps changing the file, so nothing was changed. Try again later."))
    }

    /// Refuses what no approval could make possible.
    fn check_changeable(&self, setup: &Setup, changes: &ChangeSet) -> Result<()> {
        super::editor::check_unsaved(&setup.workspace, changes)?;
        changes.files.iter().try_for_each(|file| commit::check_writable(&*self.shared.host, file))
    }

    /// Says whether the user was asked.
    async fn authorise(&self, setup: &Setup, changes: &ChangeSet) -> Result<bool> {
        if self.is_user {
            return Ok(false);
        }
        let is_granted =
            |path: &CheckedPath, is_folder| setup.standing.cover(&self.session.given.borrow(), path, is_folder);
        let ungranted =
            || changes.to_be_granted().find(|(path, is_folder)| !is_granted(path, *is_folder)).map(|(path, _)| path);
        let (provenance, suspension) = (self.provenance(changes), self.suspension(setup));
        let is_covered = || provenance.is_none() && ungranted().is_none() && self.suspension(setup).is_none();
        if is_covered() {
            return Ok(false);
        }
        if !self.can_ask() {
            return Err(ungranted().map_or_else(|| approval::distrusted(provenance, suspension), approval::required));
        }
        let mut request = ApprovalRequest::for_change(&setup.workspace, changes);
        if provenance.is_some() {
            request.offers.truncate(1);
        } else if suspension.is_some() && ungranted().is_none() {
            request.offers = vec![Offer::once(), Offer::new(Choice::Session, "Allow and Restore Grants", vec![])];
        } else if suspension.is_some() {
            request.offers.retain(|offer| matches!(offer.choice, Choice::Once | Choice::Session));
        }
        request.cautions.extend(provenance.iter().chain(&suspension).cloned());
        let arrivals = self.session.taint.borrow().arrivals;
        let choice = self.choose(request, is_covered).await?;
        // The answer does not reach to content that came while the user was being asked.
        let mut taint = self.session.taint.borrow_mut();
        taint.is_restored |= choice == Choice::Session && taint.arrivals == arrivals;
        Ok(true)
    }

    /// Writes the disk first and the editor's documents after. `None` if the user typed in between, and all is as it was.
    async fn commit(
        &self,
        setup: &Setup,
        lock: Lock<'_>,
        tool: &Registered,
        plan: AnyPlan,
        changes: &ChangeSet,
    ) -> Result<Option<Finished>> {
        // Whatever could still go wrong in wording the result does so before anything is written.
        let (workspace, diff, plan) = (&setup.workspace, changes.diff(&setup.settings), plan.warn(changes.warnings()));
        if self.shared.host.cancelled() {
            return Err(Error::cancelled());
        }
        let root = workspace.root_of(&changes.files[0].path).real.as_str();
        let announce = |id: &str| {
            (self.trace.borrow_mut().change_id, self.trace.borrow_mut().root) = (Some(id.to_owned()), root.to_owned());
            let named = |file: &ChangedFile| redact::text(&file.to_string());
            let mut event = self.call_event(None);
            event["files"] = changes.summary().iter().take(MOST_LOGGED_FILES).map(named).collect();
            self.log_under(&lock, event)
        };
        let receipt = lock.commit(workspace, changes, tool.name, announce)?;
        drop(lock);
        if !self.type_into_documents(workspace, changes).await {
            let store = self.shared.store();
            let lock = store.lock_patiently()?;
            self.shared.notices.borrow_mut().extend(lock.take_back(root, &receipt.id)?);
            self.log_under(
                &lock,
                json!({ "event": "rollback", "change_id": self.trace.borrow_mut().change_id.take() }),
            )?;
            return Ok(None);
        }
        if !self.is_user {
            self.session.changes.borrow_mut().push(receipt.id.clone());
            self.session.seen.borrow_mut().note_changes(changes, &receipt.hashes);
        }
        let new_errors = self.new_errors(workspace, changes).await;
        Ok(Some((plan, Some(Changed { change_id: receipt.id, diff, new_errors }))))
    }
}
