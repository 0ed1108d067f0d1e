//! The one place where a call is let go ahead: by a grant, or by the user's answer. An answer
//! counts once, for the request that it names, and only for a while.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::pipeline::Call;
use crate::change::Unticked;
use crate::error::{Code, Error, Result};
use crate::guard::approval::{self, ApprovalRequest, Choice, NOBODY_TO_ASK, PATIENCE_MS};
use crate::guard::permission::{Circumstances, Permission, Verdict};
use crate::guard::redact;
use crate::question::{Ask, Question, Unanswered};
use crate::toolkit::TokenScope;
use crate::work::Deadline;

/// How many of the grants and of the files that an answer is about are logged.
const MOST_LOGGED: usize = 20;

/// Put this request to the user.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Approve {
    pub request: ApprovalRequest,
    /// After this long, answer `late`.
    pub patience_ms: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    Decision(Decision),
    /// The user has granted something in answer to another request, which may cover this one.
    Reconsider,
    /// The user has typed in a file of the change.
    Outdated,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Decision {
    choice: Choice,
    /// The request's own.
    hash: String,
    /// Why the user rejects it or a part of it, for the agent.
    reason: Option<String>,
    /// The parts of a change that are not to be made.
    #[serde(default)]
    unticked: Vec<Unticked>,
}

pub enum Authorised {
    ByGrant,
    /// The user has been shown the request.
    AfterAsking,
    /// The user has allowed all but these parts of a change, perhaps with a reason.
    InPart {
        unticked: Vec<Unticked>,
        reason: Option<String>,
    },
    /// Nothing is authorised yet: the change has to be moved onto the user's typing, and shown again.
    Outdated,
}

impl Question for Approve {
    type Answer = Approval;
}

impl Call {
    /// `before_asking` lets go of whatever must not be held while a person thinks.
    pub async fn authorise(
        &self,
        permission: Permission<'_>,
        before_asking: impl FnOnce(),
    ) -> Result<Authorised> {
        let authorised = self.grant_or_ask(permission, before_asking).await;
        authorised.map_err(|error| self.with_way_to_grant(error, permission))
    }

    /// An agent without a person declines or cancels each request by itself, so such an error also
    /// says which grant would do.
    fn with_way_to_grant(&self, mut error: Error, permission: Permission) -> Error {
        let is_declined = matches!(error.code(), Code::Rejected | Code::Cancelled);
        if is_declined
            && self.caller.can_ask
            && let Err(refusal) = self.judge_where(false, permission)
            && let Some((_, way)) = refusal.to_string().split_once(NOBODY_TO_ASK)
        {
            error.0.error +=
                &format!(" If no person was there to answer, as in a headless run:{way}");
        }
        error
    }

    async fn grant_or_ask(
        &self,
        permission: Permission<'_>,
        before_asking: impl FnOnce(),
    ) -> Result<Authorised> {
        let Verdict::Ask(mut request) = self.judge(permission)? else {
            return Ok(Authorised::ByGrant);
        };
        before_asking();
        let arrivals = self.session.taint.borrow().arrivals;
        let deadline = Deadline::after(PATIENCE_MS.into(), self.shared.host.now());
        let is_change = matches!(permission, Permission::Change(..));
        let (choice, authorised) = loop {
            request.explanation = self.trace.borrow().explanation.clone();
            match self.put_to_user(&request, &deadline).await? {
                Approval::Decision(decision) => break self.accept(&request, decision).await?,
                Approval::Outdated if is_change => return Ok(Authorised::Outdated),
                Approval::Reconsider | Approval::Outdated => match self.judge(permission)? {
                    Verdict::Granted => break (Choice::Once, Authorised::AfterAsking),
                    Verdict::Ask(renewed) => request = renewed,
                },
            }
        };
        self.check_still_allowed(&*self.setup()?)?;
        // The answer does not reach to content that came while the user was being asked.
        let mut taint = self.session.taint.borrow_mut();
        let is_for_writes = matches!(permission, Permission::Change(..) | Permission::Run(_));
        if is_for_writes && choice == Choice::Session && taint.arrivals == arrivals {
            taint.is_restored = true;
        }
        Ok(authorised)
    }

    /// Whether the user would be asked for this. Fails if there is nobody to ask.
    pub fn would_ask(&self, permission: Permission) -> Result<bool> {
        Ok(matches!(self.judge(permission)?, Verdict::Ask(_)))
    }

    fn judge(&self, permission: Permission) -> Result<Verdict> {
        self.judge_where(self.caller.can_ask || self.config.can_ask, permission)
    }

    fn judge_where(&self, can_ask: bool, permission: Permission) -> Result<Verdict> {
        if self.is_user() {
            return Ok(Verdict::Granted);
        }
        let setup = self.setup()?;
        self.check_scopes(&setup, &[scope_for(permission)])?;
        let mut circumstances = Circumstances {
            settings: setup.settings(),
            standing: &setup.standing,
            given: &self.session.given.borrow(),
            taint: &mut self.session.taint.borrow_mut(),
            can_ask,
        };
        circumstances.judge(permission)
    }

    async fn put_to_user(
        &self,
        request: &ApprovalRequest,
        deadline: &Deadline,
    ) -> Result<Approval> {
        let host = &self.shared.host;
        let patience_ms = deadline.left_ms(host.now()) as u32;
        match self.mailbox.ask(Approve { request: request.clone(), patience_ms }).await {
            Ok(approval) if !deadline.has_passed(host.now()) => Ok(approval),
            Ok(_) | Err(Unanswered::Late) => Err(Code::Timeout.because(
                "The user did not answer in time, and nothing was done. \
                 Ask them before you try again.",
            )),
            Err(_) => Err(Error::cancelled()),
        }
    }

    /// Logs the decision, and gives the session what it grants. A choice not offered is a no.
    async fn accept(
        &self,
        request: &ApprovalRequest,
        decision: Decision,
    ) -> Result<(Choice, Authorised)> {
        if decision.hash != request.hash {
            return Err(Code::Rejected.because(
                "The answer was to another request, so nothing was done. Make the call again.",
            ));
        }
        let Decision { choice, reason, unticked, .. } = decision;
        let left_out: Vec<_> =
            unticked.iter().filter_map(|part| request.files.get(part.file)).collect();
        // A grant would let the agent write what was left out with its next call.
        let is_possible =
            unticked.is_empty() || choice == Choice::Once && left_out.len() == unticked.len();
        let offer = request.offers.iter().find(|offer| offer.choice == choice && is_possible);
        let (choice, grants) = match offer {
            Some(offer) => (offer.choice, offer.grants.clone()),
            None => (Choice::Reject, vec![]),
        };
        let files = request.files.iter().map(|one| redact::text(&one.file.to_string()));
        let left_out = left_out.iter().map(|one| redact::text(&one.file.file_path));
        let event = json!({
            "event": "approval",
            "hash": request.hash,
            "choice": choice,
            "grants": first_few(grants.iter().map(ToString::to_string)).unwrap_or_default(),
            "args": self.trace.borrow().args,
            "files": first_few(files),
            "left_out": first_few(left_out),
        });
        self.log(event).await?;
        if choice == Choice::Reject {
            return Err(approval::rejected(reason.as_deref()));
        }
        self.session.given.borrow_mut().add(grants);
        let authorised = if unticked.is_empty() {
            Authorised::AfterAsking
        } else {
            Authorised::InPart { unticked, reason }
        };
        Ok((choice, authorised))
    }
}

/// As many names as the log takes, or `None` if there are none.
fn first_few(names: impl Iterator<Item = String>) -> Option<Vec<String>> {
    let names: Vec<String> = names.take(MOST_LOGGED).collect();
    if names.is_empty() { None } else { Some(names) }
}

fn scope_for(permission: Permission) -> TokenScope {
    match permission {
        Permission::Change(..) => TokenScope::Write,
        Permission::Fetch { .. } | Permission::Download(_) => TokenScope::Network,
        Permission::ReadRepository(_) => TokenScope::Read,
        Permission::Remember(_) => TokenScope::Memory,
        Permission::Run(_) => TokenScope::Run,
    }
}
