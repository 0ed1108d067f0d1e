//! The tools. Each plans and returns; the pipeline in `session` does everything that changes the disk.

mod arguments;
pub mod context;
mod delete;
pub mod edit;
mod fetch;
mod glob;
pub mod grep;
pub mod index;
mod ls;
mod move_entry;
pub mod multiedit;
mod outline;
mod patch;
pub mod read;
pub mod recall;
mod registry;
mod remember;
mod replace;
mod research;
mod source;
mod symbol;
mod symbols;
pub mod undo;
pub mod write;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::change::ChangeSet;
use crate::error::{Error, Result};
use crate::guard::fence::Fence;
pub use context::Context;
pub use registry::{AnyPlan, Registered, Registry, simplify};
pub use source::Source;

pub fn registry() -> Registry {
    Registry(vec![
        Registered::new::<read::Read>(),
        Registered::new::<write::Write>(),
        Registered::new::<edit::Edit>(),
        Registered::new::<multiedit::MultiEdit>(),
        Registered::new::<patch::Patch>(),
        Registered::new::<replace::Replace>(),
        Registered::new::<move_entry::Move>(),
        Registered::new::<delete::Delete>(),
        Registered::new::<undo::Undo>(),
        Registered::new::<ls::Ls>(),
        Registered::new::<glob::Glob>(),
        Registered::new::<grep::Grep>(),
        Registered::new::<index::Index>(),
        Registered::new::<outline::Outline>(),
        Registered::new::<symbols::Symbols>(),
        Registered::new::<symbol::Symbol>(),
        Registered::new::<fetch::Fetch>(),
        Registered::new::<research::Research>(),
        Registered::new::<remember::Remember>(),
        Registered::new::<recall::Recall>(),
    ])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Read,
    Write,
    Network,
    Memory,
    Model,
}

impl std::fmt::Display for Capability {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub trait Tool: 'static {
    const NAME: &str;
    /// For people.
    const TITLE: &str;
    /// For models: what it does, and how to get a call right the first time.
    const DESCRIPTION: &str = "";
    /// A token without one of these is not offered the tool. A command that needs any is in the audit log.
    const NEEDS: &[Capability];

    type Args: DeserializeOwned + JsonSchema;
    type Output: Output + Serialize + JsonSchema;

    async fn plan(context: &Context<'_>, args: Self::Args) -> Result<Plan<Self::Output>>;

    /// Adds what every failure of this tool carries, wherever in the pipeline it arose.
    fn complete(error: Error) -> Error {
        error
    }
}

/// A tool's own result fields.
pub trait Output {
    /// The same, as a model is shown it, with all that comes from files, the web or memory inside the fence.
    fn text(&self, _fence: &Fence) -> String {
        String::new()
    }
}

/// What a tool would answer, and what has to change on disk for that to be true.
pub struct Plan<O> {
    pub output: O,
    pub warnings: Vec<String>,
    pub changes: Option<ChangeSet>,
}

impl<O> Plan<O> {
    pub fn answer(output: O) -> Self {
        Self { output, warnings: vec![], changes: None }
    }

    pub fn change(output: O, changes: impl Into<ChangeSet>) -> Self {
        Self { output, warnings: vec![], changes: Some(changes.into()) }
    }

    pub fn warn(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}
