//! `status`, `revoke`, `pause` and `clear_taint`: what agents may do right now.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, NoArgs};
use crate::error::{Result, quoted};
use crate::guard::fence::Fence;
use crate::store::unusable;
use crate::tools::{Capability, Context, Output, Plan, Tool};

pub struct Status;
pub struct Revoke;
pub struct Pause;
pub struct ClearTaint;

#[derive(Serialize, JsonSchema)]
pub struct StatusResult {
    is_paused: bool,
    /// From the setting `grants` and from `--allow`.
    standing: Vec<String>,
    sessions: Vec<SessionStatus>,
}

#[derive(Serialize, JsonSchema)]
struct SessionStatus {
    session: String,
    grants: Vec<String>,
    /// Where its untrusted content came from.
    tainted_by: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RevokeArgs {
    session: String,
    /// As `status` lists it.
    grant: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct SessionArgs {
    session: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct PauseArgs {
    is_paused: bool,
}

impl Tool for Status {
    const NAME: &str = "status";
    const TITLE: &str = "List the grants";
    const NEEDS: &[Capability] = &[];

    type Args = NoArgs;
    type Output = StatusResult;

    async fn plan(context: &Context<'_>, _: NoArgs) -> Result<Plan<StatusResult>> {
        let (store, sessions) = (context.shared.store(), context.shared.sessions.borrow());
        let status = |(name, session): (&String, &std::rc::Rc<crate::session::Session>)| SessionStatus {
            session: name.clone(),
            grants: session.given.borrow().listed(),
            tainted_by: session.taint.borrow().sources.clone(),
        };
        Ok(Plan::answer(StatusResult {
            is_paused: context.workspace.roots().own().iter().any(|root| store.is_paused(root.real.as_str())),
            standing: [context.shared.config.borrow().grants.clone(), context.settings.grants.clone()].concat(),
            sessions: sessions.iter().map(status).collect(),
        }))
    }
}

impl Tool for Revoke {
    const NAME: &str = "revoke";
    const TITLE: &str = "Revoke a grant";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = RevokeArgs;
    type Output = Done;

    async fn plan(context: &Context<'_>, args: RevokeArgs) -> Result<Plan<Done>> {
        context.shared.session(&args.session).given.borrow_mut().revoke(&args.grant);
        Ok(Done::saying("The grant is revoked."))
    }
}

impl Tool for Pause {
    const NAME: &str = "pause";
    const TITLE: &str = "Pause or resume agents' access";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = PauseArgs;
    type Output = Done;

    async fn plan(context: &Context<'_>, PauseArgs { is_paused }: PauseArgs) -> Result<Plan<Done>> {
        let store = context.shared.store();
        context
            .workspace
            .roots()
            .own()
            .iter()
            .try_for_each(|root| store.set_paused(root.real.as_str(), is_paused))
            .map_err(unusable)?;
        let roots: Vec<_> = context.workspace.roots().own().iter().map(|root| quoted(root.given.as_str())).collect();
        let state = if is_paused { "paused" } else { "resumed" };
        Ok(Done::saying(format!("Agents' access is {state} in the workspace {}.", roots.join(", "))))
    }
}

impl Tool for ClearTaint {
    const NAME: &str = "clear_taint";
    const TITLE: &str = "Trust a session again";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = SessionArgs;
    type Output = Done;

    async fn plan(context: &Context<'_>, args: SessionArgs) -> Result<Plan<Done>> {
        let session = context.shared.session(&args.session);
        session.taint.borrow_mut().sources.clear();
        context.call.keep_taint(&args.session, &session)?;
        Ok(Done::saying("The session is no longer tainted."))
    }
}

impl Output for StatusResult {
    fn text(&self, _: &Fence) -> String {
        let grants = self.standing.iter().chain(self.sessions.iter().flat_map(|session| &session.grants));
        grants
            .map(|grant| format!("{grant}\n"))
            .chain(self.is_paused.then(|| "Agents' access is paused.\n".to_owned()))
            .collect()
    }
}
