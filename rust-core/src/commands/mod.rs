//! The user's own commands. They go through the same pipeline as tools, but no agent's call can
//! reach them. One that changes anything is in the audit log.

mod access;
mod agent;
mod audit;
mod audit_words;
mod check;
mod chores;
mod doctor;
mod gate;
mod hook;
mod indexes;
mod journal;
mod memory;
mod restrict;
mod review;
mod review_rules;
mod setup;
mod state;
mod tokens;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::guard::fence::Fence;
use crate::toolkit::{Cleared, Effect, Output, Plan, Registered, Registry};

pub fn registry() -> Registry {
    Registry(vec![
        Registered::new::<check::Check>(),
        Registered::new::<restrict::Restrict>(),
        Registered::new::<restrict::Unrestrict>(),
        Registered::new::<review_rules::ReviewRules>(),
        Registered::new::<journal::Changes>(),
        Registered::new::<journal::Undo>(),
        Registered::new::<journal::ChangeDiff>(),
        Registered::new::<review::Review>(),
        Registered::new::<review::ReviewDiff>(),
        Registered::new::<review::Keep>(),
        Registered::new::<review::Revert>(),
        Registered::new::<audit::NoteLost>(),
        Registered::new::<audit::AuditList>(),
        Registered::new::<audit::AuditVerify>(),
        Registered::new::<access::Status>(),
        Registered::new::<access::Revoke>(),
        Registered::new::<access::Pause>(),
        Registered::new::<indexes::Index>(),
        Registered::new::<indexes::Indexes>(),
        Registered::new::<indexes::IndexRemove>(),
        Registered::new::<access::ClearTaint>(),
        Registered::new::<memory::MemoryList>(),
        Registered::new::<memory::MemoryReview>(),
        Registered::new::<agent::Tools>(),
        Registered::new::<agent::Prompt>(),
        Registered::new::<agent::Screen>(),
        Registered::new::<agent::FitImage>(),
        Registered::new::<tokens::TokenCreate>(),
        Registered::new::<tokens::TokenList>(),
        Registered::new::<tokens::TokenRotate>(),
        Registered::new::<tokens::TokenGrant>(),
        Registered::new::<tokens::TokenRevoke>(),
        Registered::new::<state::StateList>(),
        Registered::new::<state::StateRemove>(),
        Registered::new::<chores::Chores>(),
        Registered::new::<gate::Gate>(),
        Registered::new::<hook::Hook>(),
        Registered::new::<setup::Setup>(),
        Registered::new::<doctor::Doctor>(),
    ])
}

#[derive(Deserialize, JsonSchema)]
pub struct NoArgs {}

/// The result of a command that has only a sentence to say.
#[derive(Serialize, JsonSchema)]
pub struct Done {
    message: String,
}

impl Done {
    fn saying(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// The plan of an effect that gives its sentence.
    fn effect<'a>(run: impl AsyncFnOnce(&Cleared<'a>) -> Result<String> + 'a) -> Plan<'a, Self> {
        Plan::effect(Effect::new(
            async move |cleared| Ok(Self::saying(run(&cleared).await?).into()),
        ))
    }
}

impl Output for Done {
    fn text(&self, _: &Fence) -> String {
        format!("{}\n", self.message)
    }
}
