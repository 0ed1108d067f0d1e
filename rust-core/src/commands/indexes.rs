//! `indexes` and `index_remove`: the workspace's index, and those of repositories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, NoArgs};
use crate::error::Result;
use crate::index::{self, github, stored};
use crate::tools::{Capability, Context, Output, Plan, Tool};

pub struct Indexes;
pub struct IndexRemove;

#[derive(Serialize, JsonSchema)]
pub struct IndexesResult {
    /// Whether the workspace has a stored index.
    has_workspace: bool,
    /// How many of its files the latest refresh has got through.
    progress: usize,
    repositories: Vec<github::Repository>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Otherwise the workspace's.
    repository: Option<String>,
}

impl Tool for Indexes {
    const NAME: &str = "indexes";
    const TITLE: &str = "List the indexes";
    const NEEDS: &[Capability] = &[];

    type Args = NoArgs;
    type Output = IndexesResult;

    async fn plan(context: &Context<'_>, _: NoArgs) -> Result<Plan<IndexesResult>> {
        let (store, own) = (context.shared.store(), index::name_of(context));
        Ok(Plan::answer(IndexesResult {
            has_workspace: store.index_names("workspaces").iter().any(|file| stored::files_of(&own).contains(file)),
            progress: context.shared.indexes.borrow().get(&own).map_or(0, |index| index.borrow().freshness.progress),
            repositories: store
                .index_names("repositories")
                .iter()
                .filter_map(|folder| github::stored(context.shared, folder))
                .collect(),
        }))
    }
}

impl Tool for IndexRemove {
    const NAME: &str = "index_remove";
    const TITLE: &str = "Remove an index";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = Args;
    type Output = Done;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<Done>> {
        let name = args
            .repository
            .map_or_else(|| Ok(index::name_of(context)), |sent| github::Name::parse(&sent).map(|name| name.folder()))?;
        context.shared.indexes.borrow_mut().retain(|open, _| !open.starts_with(&name));
        stored::files_of(&name).iter().chain([&name]).for_each(|file| context.shared.store().remove_index(file));
        Ok(Done::saying("The index is removed."))
    }
}

impl Output for IndexesResult {}
