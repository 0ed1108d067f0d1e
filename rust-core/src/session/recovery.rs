//! Ends the interrupted changes of a call's own projects before it goes on, and tells it of them.

use serde_json::json;

use super::pipeline::Call;
use super::setup::Setup;
use crate::error::{Code, Result};
use crate::store::lock::{ChangeLock, Patience};
use crate::store::recovery::Unfinished;

impl Call {
    /// Takes on what earlier recoveries have left to be reported.
    pub fn collect_notices(&self, setup: &Setup) {
        for project in setup.workspace.projects() {
            let notices = self.store.waiting_notices(&project);
            if !notices.is_empty() && !self.only_looks() {
                _ = self.store.drop_notices(&project);
            }
            self.trace.borrow_mut().notices.extend(notices);
        }
    }

    /// A failure is only a warning here. A change meets it again when it takes the lock.
    pub async fn recover(&self, setup: &Setup) {
        let projects = setup.workspace.projects();
        for project in projects.chunks(1).filter(|project| self.store.has_pending(project)) {
            let lock = self.store.lock_changes(project, &*self.mailbox, Patience::Brief).await;
            let warning = match lock.and_then(|lock| lock.recover()) {
                Ok(unfinished) => {
                    self.report(unfinished).await;
                    continue;
                }
                Err(error) if error.code() == Code::Timeout => {
                    format!("A change is under way, so files may be half changed. {error}")
                }
                Err(error) => error.to_string(),
            };
            self.trace.borrow_mut().warnings.push(warning);
        }
    }

    /// Files are written in place, so a plan may have failed on one that another process had half
    /// written. Says whether a change began since the call did, and has now ended.
    pub async fn waited_for_a_change(&self, setup: &Setup) -> bool {
        let was_warned = || !self.trace.borrow().warnings.is_empty();
        if was_warned() || !self.store.has_pending(&setup.workspace.projects()) {
            return false;
        }
        self.recover(setup).await;
        !was_warned()
    }

    /// Takes the projects' lock, or keeps `held` if it is that one, and ends interrupted changes.
    pub async fn lock_and_recover(
        &self,
        projects: &[String],
        held: Option<ChangeLock>,
    ) -> Result<ChangeLock> {
        // Whatever was in the way when the call began is met again here.
        self.trace.borrow_mut().warnings.clear();
        let lock = match held.filter(|lock| lock.projects == projects) {
            Some(lock) => lock,
            None => {
                self.store.lock_changes(projects, &*self.mailbox, Patience::UntilCancelled).await?
            }
        };
        self.report(lock.recover()?).await;
        Ok(lock)
    }

    /// The lock for what has to be done even if the call is cancelled.
    pub async fn lock_regardless(&self, projects: &[String]) -> Result<ChangeLock> {
        let lock = self.store.lock_changes(projects, &*self.mailbox, Patience::Regardless).await?;
        self.report(lock.recover()?).await;
        Ok(lock)
    }

    /// Adds notices to the result. Perhaps nobody reads that of a call which only looks, so the
    /// next call is told too.
    pub fn tell(&self, project: &str, notices: Vec<String>) {
        if self.only_looks() && !notices.is_empty() {
            _ = self.store.leave_notices(project, &notices);
        }
        self.trace.borrow_mut().notices.extend(notices);
    }

    async fn report(&self, unfinished: Vec<Unfinished>) {
        for Unfinished { rolled_back, projects, notices } in unfinished {
            self.tell(&projects[0], notices);
            if let Some(id) = rolled_back {
                _ = self.log_in(&projects, json!({ "event": "rollback", "change_id": id })).await;
            }
        }
    }
}
