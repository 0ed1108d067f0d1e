//! `remember`: keeps a fact about the project for later sessions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Code, Result};
use crate::field::{Content, Label};
use crate::guard::fence::Fence;
use crate::settings::Settings;
use crate::store::memory::{Fact, FactSource, FactStatus, Memory};
use crate::store::timestamp;
use crate::text::clean::Clean;
use crate::text::{fold, mask, placeholder};
use crate::toolkit::capability::{Clock, Conversation, Stored};
use crate::toolkit::{Effect, Output, Plan, TokenScope, Tool};

const MOST_CHARS: usize = 1000;
const MOST_FACTS: usize = 5000;
const ID_BYTES: usize = 4;

pub struct Remember;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// What the fact is about, such as `the build`.
    subject: Label,
    /// Such as `uses`.
    relation: Label,
    /// Such as `pnpm, not npm`.
    object: Content,
}

#[derive(Serialize, JsonSchema)]
pub struct RememberResult {
    id: Label,
    /// `quarantined` if the session has taken in untrusted content. The user can then promote it.
    status: FactStatus,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const TITLE: &str = "Remember a fact";
    const DESCRIPTION: &str = "\
        Keeps one lasting fact about this project for later sessions, as subject, relation and \
        object. Use it for what the user tells you and what took work to find out, never for \
        credentials. A fact from a session that has read the web waits for the user's review.";
    const NEEDS: &[TokenScope] = &[TokenScope::Memory];

    type Uses<'a> = (Stored<'a, Memory>, Conversation<'a>, Clock<'a>, &'a Settings);
    type Args = Args;
    type Output = RememberResult;

    async fn plan(
        (memory, conversation, clock, settings): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, RememberResult>> {
        let source = FactSource {
            session: conversation.id().to_owned(),
            time: timestamp(clock.now()),
            tainted_by: vec![],
        };
        let mut fact = Fact {
            id: clock.random_hex(ID_BYTES),
            subject: part(&args.subject)?,
            relation: part(&args.relation)?,
            object: part(&args.object)?,
            status: FactStatus::Active,
            source,
        };
        let sentence = fact.sentence();
        if !mask::find(sentence.as_bytes(), &Default::default()).is_empty()
            || placeholder::find(&sentence).next().is_some()
        {
            return Err(Code::Placeholder.because(
                "The fact holds a credential, which memory never keeps. \
                 Say where it is kept instead.",
            ));
        }
        let keep = Effect::new(async move |cleared| {
            // The session may have taken in more while the user was being asked.
            fact.source.tainted_by = conversation.taint_sources();
            if settings.web_quarantine && !fact.source.tainted_by.is_empty() {
                fact.status = FactStatus::Quarantined;
            }
            if known(&memory.load()?, &fact).is_none() {
                let event = json!({ "event": "fact", "id": fact.id, "status": fact.status });
                cleared.log(event).await?;
            }
            Ok(memory.update(&cleared, |memory| add(memory, &fact)).await?.into())
        });
        Ok(Plan::effect(keep.remembering(&sentence)))
    }
}

fn part(sent: &str) -> Result<Clean> {
    let part = Clean::new(sent.trim());
    if part.trim().is_empty() || part.chars().count() > MOST_CHARS {
        let message =
            format!("subject, relation and object each take 1 to {MOST_CHARS} characters.");
        return Err(Code::InvalidArguments.because(message));
    }
    Ok(part)
}

fn add(memory: &mut Memory, fact: &Fact) -> Result<RememberResult> {
    let result = |fact: &Fact| RememberResult { id: fact.id.as_str().into(), status: fact.status };
    if let Some(known) = known(memory, fact) {
        return Ok(result(known));
    }
    if memory.facts.len() >= MOST_FACTS {
        return Err(Code::TooLarge.because(format!(
            "Memory holds {MOST_FACTS} facts, which is its limit. Ask the user to forget some."
        )));
    }
    memory.facts.push(fact.clone());
    Ok(result(fact))
}

/// The same sentence, kept with at least as much trust.
fn known<'a>(memory: &'a Memory, fact: &Fact) -> Option<&'a Fact> {
    let sentence = fold::case(&fact.sentence());
    let is_as_trusted =
        |known: &&Fact| known.status == fact.status || known.status == FactStatus::Active;
    memory
        .facts
        .iter()
        .filter(is_as_trusted)
        .find(|known| fold::case(&known.sentence()) == sentence)
}

impl Output for RememberResult {
    fn text(&self, _: &Fence) -> String {
        let wait = if self.status == FactStatus::Quarantined {
            " It is quarantined until the user promotes it."
        } else {
            ""
        };
        format!("Remembered as {}.{wait}\n", self.id)
    }
}
