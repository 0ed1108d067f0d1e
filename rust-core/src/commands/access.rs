//! `status`, `revoke`, `pause` and `clear_taint`: what agents may do right now.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, NoArgs};
use crate::error::{Result, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::store::taint::KeptTaint;
use crate::toolkit::capability::{Access, Reviews, Stored};
use crate::toolkit::session::Session;
use crate::toolkit::{Output, Plan, TokenScope, Tool};

/// An older chat shows its taint again when it is taken up.
const MOST_EARLIER_CHATS: usize = 3;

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
    /// Differs once any process has made or kept a change.
    revision: String,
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
    session: Label,
    /// As `status` lists it.
    grant: Label,
}

#[derive(Deserialize, JsonSchema)]
pub struct SessionArgs {
    session: Label,
}

#[derive(Deserialize, JsonSchema)]
pub struct PauseArgs {
    is_paused: bool,
}

impl Tool for Status {
    const NAME: &str = "status";
    const TITLE: &str = "List the grants";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (Access<'a>, Reviews<'a>, Stored<'a, KeptTaint>);
    type Args = NoArgs;
    type Output = StatusResult;

    async fn plan(
        (access, reviews, taint): Self::Uses<'_>,
        _: NoArgs,
    ) -> Result<Plan<'_, StatusResult>> {
        let status = |session: &Rc<Session>| SessionStatus {
            session: session.name().to_owned(),
            grants: session.given.borrow().listed(),
            tainted_by: session.taint.borrow().sources.clone(),
        };
        let mut sessions: Vec<SessionStatus> = access.sessions().iter().map(status).collect();
        for kept in taint.load_each().unwrap_or_default() {
            add_kept(&mut sessions, kept);
        }
        Ok(Plan::answer(StatusResult {
            is_paused: access.pause().is_some(),
            standing: access.standing_grants(),
            sessions,
            revision: reviews.revision(),
        }))
    }
}

/// After a reload, a session only takes up its taint with its next call.
fn add_kept(sessions: &mut Vec<SessionStatus>, KeptTaint { sessions: mut kept }: KeptTaint) {
    let of_window = kept.remove_entry("");
    let newest_chats = kept.into_iter().rev().take(MOST_EARLIER_CHATS);
    for (session, tainted_by) in of_window.into_iter().chain(newest_chats) {
        match sessions.iter_mut().find(|open| open.session == session) {
            Some(open) if open.tainted_by.is_empty() => open.tainted_by = tainted_by,
            Some(_) => {}
            None => sessions.push(SessionStatus { session, grants: vec![], tainted_by }),
        }
    }
}

impl Tool for Revoke {
    const NAME: &str = "revoke";
    const TITLE: &str = "Revoke a grant";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Access<'a>;
    type Args = RevokeArgs;
    type Output = Done;

    async fn plan(access: Self::Uses<'_>, args: RevokeArgs) -> Result<Plan<'_, Done>> {
        Ok(Done::effect(async move |cleared| {
            access.revoke(cleared, &args.session, &args.grant);
            Ok("The grant is revoked.".to_owned())
        }))
    }
}

impl Tool for Pause {
    const NAME: &str = "pause";
    const TITLE: &str = "Pause or resume agents' access";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Access<'a>;
    type Args = PauseArgs;
    type Output = Done;

    async fn plan(
        access: Self::Uses<'_>,
        PauseArgs { is_paused }: PauseArgs,
    ) -> Result<Plan<'_, Done>> {
        Ok(Done::effect(async move |cleared| {
            access.set_paused(cleared, is_paused)?;
            let mut tops: Vec<_> =
                access.roots.iter().map(|root| quoted(&root.project_name())).collect();
            tops.dedup();
            let tops = tops.join(", ");
            Ok(match access.pause() {
                _ if is_paused => format!("Agents' access is paused in the project {tops}."),
                None => format!("Agents' access is resumed in the project {tops}."),
                Some(parent) => format!(
                    "Agents' access stays paused, since {} is. Resume it there.",
                    quoted(parent.as_str())
                ),
            })
        }))
    }
}

impl Tool for ClearTaint {
    const NAME: &str = "clear_taint";
    const TITLE: &str = "Trust a session again";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Access<'a>;
    type Args = SessionArgs;
    type Output = Done;

    async fn plan(access: Self::Uses<'_>, args: SessionArgs) -> Result<Plan<'_, Done>> {
        Ok(Done::effect(async move |cleared| {
            access.clear_taint(cleared, &args.session).await?;
            Ok("The session is no longer tainted.".to_owned())
        }))
    }
}

impl Output for StatusResult {
    fn text(&self, _: &Fence) -> String {
        let grants =
            self.standing.iter().chain(self.sessions.iter().flat_map(|session| &session.grants));
        let mut text: String = grants.map(|grant| format!("{grant}\n")).collect();
        if self.is_paused {
            text += "Agents' access is paused.\n";
        }
        text
    }
}
