//! `hook`: what the rules say of a call to another agent's own file tool. It can refuse or ask, and never approves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Code, Result};
use crate::guard::{approval, redact};
use crate::hosts::AgentHost;
use crate::hosts::event::Event;
use crate::tools::{Capability, Context, Output, Plan, Tool};

pub struct Hook;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    host: String,
    /// The host's event.
    text: String,
    /// What `~` stands for.
    user_folder: String,
}

#[derive(Serialize, JsonSchema)]
pub struct HookResult {
    /// What to print for the host. It is empty if there is no objection.
    reply: String,
}

impl Tool for Hook {
    const NAME: &str = "hook";
    const TITLE: &str = "Judge a call to another agent's file tool";
    const NEEDS: &[Capability] = &[];

    type Args = Args;
    type Output = HookResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<HookResult>> {
        let (host, event) = (AgentHost::named(&args.host)?, Event::parse(&args.text)?);
        let folder = event.folder.as_deref().unwrap_or(context.workspace.root_named(None));
        let mut objections: Vec<_> = (event.paths.iter().map(|path| (path, true)))
            .chain(event.likenesses.iter().map(|path| (path, false)))
            .filter_map(|(sent, is_named)| {
                let path = sent.strip_prefix("~/").map_or(sent.clone(), |rest| format!("{}/{rest}", args.user_folder));
                let protected = context.workspace.check_foreign(&path, folder, event.intent);
                let refusal =
                    protected.map_or_else(Some, |path| path.map(|path| approval::for_hook(&path, host.can_ask())))?;
                // Any other rule would be about a path that the agent never named.
                (is_named || refusal.code() == Code::SecretFile).then_some(())?;
                Some((refusal.code() == Code::ApprovalRequired && host.can_ask(), sent, refusal))
            })
            .collect();
        objections.sort_by_key(|(asks, ..)| *asks);
        let Some((asks, sent, refusal)) = objections.first() else {
            return Ok(Plan::answer(HookResult { reply: String::new() }));
        };
        let decision = if *asks { "ask" } else { "deny" };
        context.call.trace.borrow_mut().root = context.workspace.root_named(Some(sent)).to_owned();
        context.call.log_refusal(json!({
            "event": "hook",
            "session": format!("hook-{}", host.name()),
            "tool": redact::text(&event.tool),
            "args": { "path": redact::text(refusal.0.details.file_path.as_ref().unwrap_or(sent)) },
            "outcome": refusal.code(),
            "decision": decision,
            "rule": refusal.0.details.rule,
        }));
        Ok(Plan::answer(HookResult { reply: format!("{}\n", host.reply(decision, &format!("Cordon: {refusal}"))) }))
    }
}

impl Output for HookResult {}
