//! `remember`: keeps a fact about the project for later sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Capability, Context, Output, Plan, Tool};
use crate::error::{Code, Result};
use crate::guard::approval::{ApprovalRequest, Choice, Offer};
use crate::guard::fence::Fence;
use crate::guard::grants::Grant;
use crate::host::random_hex;
use crate::store::memory::{Fact, FactSource, FactStatus, Memory};
use crate::text::clean::Clean;
use crate::text::{fold, mask, placeholder};

const MOST_CHARS: usize = 1000;
const MOST_FACTS: usize = 5000;

pub struct Remember;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// What the fact is about, such as `the build`.
    subject: String,
    /// Such as `uses`.
    relation: String,
    /// Such as `pnpm, not npm`.
    object: String,
}

#[derive(Serialize, JsonSchema)]
pub struct RememberResult {
    id: String,
    /// `quarantined` if the session has taken in untrusted content. The user can then promote it.
    status: FactStatus,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const TITLE: &str = "Remember a fact";
    const DESCRIPTION: &str = "Keeps one lasting fact about this project for later sessions, as subject, relation and object. \
        Use it for what the user tells you and what took work to find out, never for credentials. A fact from a session \
        that has read the web waits for the user's review.";
    const NEEDS: &[Capability] = &[Capability::Memory];

    type Args = Args;
    type Output = RememberResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<RememberResult>> {
        let [subject, relation, object] =
            [args.subject, args.relation, args.object].map(|part| Clean::new(part.trim()));
        if [&subject, &relation, &object].iter().any(|part| part.trim().is_empty() || part.chars().count() > MOST_CHARS)
        {
            return Err(Code::InvalidArguments
                .because(format!("subject, relation and object each take 1 to {MOST_CHARS} characters.")));
        }
        let (host, session) = (&*context.shared.host, context.session);
        let source = FactSource {
            session: context.call.session_id().to_owned(),
            time: crate::store::timestamp(host.now()),
            tainted_by: vec![],
        };
        let mut fact = Fact { id: random_hex(host, 4), subject, relation, object, status: FactStatus::Active, source };
        let sentence = fact.sentence();
        if !mask::find_all(sentence.as_bytes()).is_empty() || placeholder::find(&sentence).next().is_some() {
            return Err(Code::Placeholder
                .because("The fact holds a credential, which memory never keeps. Say where it is kept instead."));
        }
        authorise(context, &sentence).await?;
        fact.source.tainted_by = session.taint.borrow().sources.clone();
        if context.settings.web_quarantine && !fact.source.tainted_by.is_empty() {
            fact.status = FactStatus::Quarantined;
        }
        let store = context.shared.store();
        let lock = store.lock()?;
        let add = |memory: &mut Memory| {
            let is_same = |known: &&Fact| {
                fold::case(&known.sentence()) == fold::case(&sentence)
                    && (known.status == fact.status || known.status == FactStatus::Active)
            };
            if let Some(known) = memory.facts.iter().find(is_same) {
                return Ok(RememberResult { id: known.id.clone(), status: known.status });
            }
            if memory.facts.len() >= MOST_FACTS {
                return Err(Code::TooLarge.because(format!(
                    "Memory holds {MOST_FACTS} facts, which is its limit. Ask the user to forget some."
                )));
            }
            context.call.log_under(&lock, json!({ "event": "fact", "id": fact.id, "status": fact.status }))?;
            memory.facts.push(fact.clone());
            Ok(RememberResult { id: fact.id, status: fact.status })
        };
        lock.update(Some(context.workspace.root_named(None)), add).map(Plan::answer)
    }
}

async fn authorise(context: &Context<'_>, sentence: &str) -> Result<()> {
    let provenance = context.session.taint.borrow_mut().provenance(sentence);
    let is_granted = || provenance.is_none() && context.setup.standing.remembers(&context.session.given.borrow());
    if is_granted() {
        return Ok(());
    }
    if !context.call.can_ask() {
        let why = provenance.map_or("The user can grant it with `--allow memory`.".to_owned(), |why| {
            format!("{why} That always asks.")
        });
        return Err(Code::ApprovalRequired
            .because(format!("Remembering this needs approval, and there is nobody to ask here. {why}")));
    }
    let mut request = ApprovalRequest::to(
        format!("remember “{sentence}”"),
        Offer::new(Choice::Session, "Allow for This Session", vec![Grant::Memory]),
    );
    request.offers.truncate(if provenance.is_some() { 1 } else { 2 });
    request.cautions.extend(provenance.clone());
    context.call.approve(request, is_granted).await
}

impl Output for RememberResult {
    fn text(&self, _: &Fence) -> String {
        let wait =
            if self.status == FactStatus::Quarantined { " It is quarantined until the user promotes it." } else { "" };
        format!("Remembered as {}.{wait}\n", self.id)
    }
}
