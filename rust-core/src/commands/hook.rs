//! `hook`: what the rules say of a call to another agent's own tool. It can refuse or ask, and never
//! approves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Code, Error, Result};
use crate::field::Label;
use crate::guard::{approval, redact};
use crate::hosts::AgentHost;
use crate::hosts::event::{Event, Work};
use crate::hosts::readings::Reader;
use crate::toolkit::capability::{Access, RefusalLog};
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Intent, Workspace};

pub struct Hook;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    host: Label,
    /// The host's event.
    text: String,
    /// What `~` stands for.
    user_folder: String,
    /// Deny all of the host's own file and shell tools.
    #[serde(default)]
    strict: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct HookResult {
    /// What to print for the host. It is empty if there is no objection.
    reply: String,
}

/// What stands against a call.
struct Objection<'a> {
    /// The path that it is about, as it was sent.
    sent: Option<&'a str>,
    refusal: Error,
    /// Whether the host is to ask its user. Otherwise it denies the call.
    asks: bool,
}

impl Tool for Hook {
    const NAME: &str = "hook";
    const TITLE: &str = "Judge a call to another agent's own tool";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (&'a Workspace, Access<'a>, RefusalLog<'a>);
    type Args = Args;
    type Output = HookResult;

    async fn plan(
        (workspace, access, refusals): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, HookResult>> {
        let host = AgentHost::named(&args.host)?;
        let event = Event::parse(&args.text)?;
        let folder = event.folder.as_deref().unwrap_or(workspace.roots().first_path());
        let reader =
            Reader { workspace, host, event: &event, folder, user_folder: &args.user_folder };
        let work = if reader.mentioned_files().next().is_some() { Work::Files } else { event.work };
        let objection = match work {
            Work::Files if access.pause().is_some() => {
                Some(Objection::to_the_tool(Error::paused()))
            }
            Work::Files | Work::Shell if args.strict => {
                Some(Objection::to_the_tool(turned_off(&event)))
            }
            _ => objection_to_a_path(&reader),
        };
        let Some(Objection { sent, refusal, asks }) = objection else {
            return Ok(Plan::answer(HookResult { reply: String::new() }));
        };
        let decision = if asks { "ask" } else { "deny" };
        let details = &refusal.0.details;
        let first_named = event.paths.first().map(String::as_str);
        let path = details.file_path.as_deref().or(sent).or(first_named);
        let record = json!({
            "event": "hook",
            "session": format!("hook-{}", host.name()),
            "tool": redact::text(&event.tool),
            "args": path.map(|path| json!({ "path": redact::text(path) })),
            "outcome": refusal.code(),
            "decision": decision,
            "rule": details.rule,
        });
        refusals.add(record, sent).await;
        let reply = host.reply(decision, &format!("Cordon: {refusal}"));
        Ok(Plan::answer(HookResult { reply: format!("{reply}\n") }))
    }
}

impl Objection<'_> {
    fn to_the_tool(refusal: Error) -> Self {
        Self { sent: None, refusal, asks: false }
    }
}

/// A denial outranks a question.
fn objection_to_a_path<'a>(reader: &Reader<'a>) -> Option<Objection<'a>> {
    let Reader { workspace, host, event, folder, .. } = reader;
    let refusal_of = |path: String| match workspace.check_foreign(&path, folder, event.intent) {
        Ok(protected) => Some(approval::for_hook(&protected?, host.can_ask())),
        Err(refusal) => Some(refusal),
    };
    // Against a sample, any other refusal would be about a path that the agent never named.
    let named = event.paths.iter().chain(reader.mentioned_files()).map(|path| (path, None));
    let samples = event.glob_samples.iter().map(|(path, code)| (path, Some(*code)));
    let mut objections = vec![];
    for (sent, only) in named.chain(samples) {
        let refusals = reader.readings(sent).into_iter().filter_map(refusal_of);
        for refusal in refusals.filter(|refusal| only.is_none_or(|code| refusal.code() == code)) {
            let asks = refusal.code() == Code::ApprovalRequired && host.can_ask();
            objections.push(Objection { sent: Some(sent), refusal, asks });
        }
    }
    objections.into_iter().min_by_key(|objection| objection.asks)
}

fn turned_off(event: &Event) -> Error {
    let instead = match (event.work, event.intent) {
        (Work::Shell, _) => "`run`",
        (Work::Other, _) => "no `@` before a file's name, and then `read`",
        (_, Intent::Write) => "`edit`, `write` or `patch`",
        _ => "`read`, `grep`, `glob` or `ls`",
    };
    Code::ToolDisabled.because(format!(
        "The user has turned this agent's own file and shell tools off in this project. \
         Use {instead} of the MCP server `cordon`."
    ))
}

impl Output for HookResult {}
