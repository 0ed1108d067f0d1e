//! Puts a request to the user. An answer counts once, for the request that it names, and only for a while.

use serde_json::json;

use super::{Answer, Call, Step};
use crate::error::{Code, Error, Result};
use crate::guard::approval::{self, ApprovalRequest, Choice, PATIENCE_MS};

impl Call {
    /// `is_granted` is asked again when the user grants something else meanwhile.
    pub async fn approve(&self, request: ApprovalRequest, is_granted: impl Fn() -> bool) -> Result<()> {
        self.choose(request, is_granted).await.map(drop)
    }

    /// Gives the way in which the user said yes.
    pub async fn choose(&self, mut request: ApprovalRequest, is_granted: impl Fn() -> bool) -> Result<Choice> {
        let host = &*self.shared.host;
        let deadline = host.now() + u64::from(PATIENCE_MS);
        request.explanation = self.trace.borrow().explanation.clone();
        let (choice, hash, reason) = loop {
            let (request, patience_ms) = (request.clone().into(), deadline.saturating_sub(host.now()) as u32);
            match self.door.ask(host, |ticket| Step::Approve { ticket, request, patience_ms }).await {
                Answer::Approval { choice, hash, reason } if host.now() <= deadline => break (choice, hash, reason),
                Answer::Granted if is_granted() => return self.check_still_allowed().map(|()| Choice::Once),
                Answer::Granted => {}
                Answer::Approval { .. } | Answer::Late => {
                    return Err(Code::Timeout.because(
                        "The user did not answer in time, and nothing was done. Ask them before you try again.",
                    ));
                }
                _ => return Err(Error::cancelled()),
            }
        };
        if hash != request.hash {
            return Err(
                Code::Rejected.because("The answer was to another request, so nothing was done. Make the call again.")
            );
        }
        let offer = request.offers.into_iter().find(|offer| offer.choice == choice);
        let grants: Vec<String> =
            offer.iter().flat_map(|offer| &offer.grants).take(20).map(ToString::to_string).collect();
        let choice = if offer.is_some() { choice } else { Choice::Reject };
        self.log(json!({ "event": "approval", "hash": hash, "choice": choice, "grants": grants }))?;
        self.session.given.borrow_mut().add(offer.ok_or_else(|| approval::rejected(reason.as_deref()))?.grants);
        self.check_still_allowed().map(|()| choice)
    }
}
