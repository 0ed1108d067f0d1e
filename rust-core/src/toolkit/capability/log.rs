//! Reading the audit log, and adding a refusal to it.

use serde_json::Value;

use super::{Capability, Pipeline, Supplies};
use crate::error::Result;
use crate::question::Ask;
use crate::store::Store;
use crate::store::audit::Audit;
use crate::store::lock::Wait;
use crate::workspace::Roots;

pub struct Logs<'a> {
    store: &'a Store,
    roots: &'a Roots,
    waiting: &'a dyn Ask<Wait>,
}

pub struct RefusalLog<'a>(&'a dyn Pipeline);

impl<'a> Capability<'a> for Logs<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { store: supplies.store, roots: supplies.workspace.roots(), waiting: supplies.waiting }
    }
}

impl<'a> Capability<'a> for RefusalLog<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self(supplies.pipeline)
    }
}

impl Logs<'_> {
    /// Reads each log that bears on the workspace.
    pub async fn each<T>(&self, read: impl Fn(&Audit) -> T) -> Result<Vec<T>> {
        let projects = self.roots.projects_or_none();
        let lock = self.store.lock_records(&projects, self.waiting).await?;
        Ok(lock.logs(self.roots)?.iter().map(read).collect())
    }
}

impl RefusalLog<'_> {
    /// Logs to the project of `path`, or else to all. The refusal stands even if that fails.
    pub async fn add(&self, event: Value, path: Option<&str>) {
        self.0.log_refusal(event, path).await;
    }
}
