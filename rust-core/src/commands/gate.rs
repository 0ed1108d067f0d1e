//! `gate`: whether an HTTP request is let in, and as which token. Each refusal is audited, without
//! the token's text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::error::Result;
use crate::settings::Settings;
use crate::store::tokens::{TokenState, Tokens};
use crate::toolkit::capability::{Clock, RefusalLog, Stored};
use crate::toolkit::{Output, Plan, TokenScope, Tool};

pub struct Gate;

/// The request's headers.
#[derive(Deserialize, JsonSchema)]
pub struct Args {
    host: Option<String>,
    origin: Option<String>,
    authorization: Option<String>,
    /// How long the body is said or found to be.
    bytes: f64,
    /// The token that began the protocol session which the request names.
    session_of: Option<String>,
    /// Whether it answers a question that is not open.
    #[serde(default)]
    is_unasked: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum GateResult {
    Admitted { token: String, max_bytes: usize },
    Refused { status: u16, reason: &'static str, message: String },
}

impl Tool for Gate {
    const NAME: &str = "gate";
    const TITLE: &str = "Admit or refuse an HTTP request";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (Stored<'a, Tokens>, Clock<'a>, RefusalLog<'a>, &'a Settings);
    type Args = Args;
    type Output = GateResult;

    async fn plan(
        (tokens, clock, refusals, settings): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, GateResult>> {
        let text = args.authorization.as_deref().and_then(bearer_token);
        let identified = match text {
            Some(text) => identify(&tokens, text, clock.now())?,
            None => None,
        };
        let (token, state) = identified.unzip();
        let address = args.host.as_deref().and_then(loopback_address);
        let is_foreign = |origin: &str| {
            Url::parse(origin).ok().map(|url| url.origin()) != address.as_ref().map(Url::origin)
        };
        let max_bytes = settings.max_request_bytes;
        let too_large =
            format!("The request is over the limit of {max_bytes} bytes (limits.maxRequestBytes).");
        let (status, reason, message) = match state {
            _ if address.is_none() => {
                (403, "foreign_host", "The Host header must name 127.0.0.1 or localhost.")
            }
            _ if args.origin.as_deref().is_some_and(is_foreign) => {
                (403, "foreign_origin", "Web pages cannot call Cordon.")
            }
            _ if text.is_none() => (
                401,
                "missing_token",
                "Send `Authorization: Bearer TOKEN`. `cordon token create` makes one.",
            ),
            None => (
                401,
                "wrong_token",
                "This is no token of this workspace. `cordon token create` makes one.",
            ),
            Some(TokenState::Revoked) => (401, "revoked_token", "The user has revoked this token."),
            Some(TokenState::Expired) => {
                (401, "expired_token", "This token has expired, or has been given a new text.")
            }
            _ if args.session_of.is_some() && args.session_of != token => {
                (404, "replay", "This token has no such session.")
            }
            _ if args.is_unasked => (400, "replay", "No question is waiting for this answer."),
            _ if args.bytes > max_bytes as f64 => (413, "too_large", too_large.as_str()),
            Some(TokenState::Active) => {
                return Ok(Plan::answer(GateResult::Admitted {
                    token: token.unwrap_or_default(),
                    max_bytes,
                }));
            }
        };
        let event =
            json!({ "event": "refusal", "tool": "http", "outcome": reason, "token": token });
        refusals.add(event, None).await;
        Ok(Plan::answer(GateResult::Refused { status, reason, message: message.to_owned() }))
    }
}

fn bearer_token(authorization: &str) -> Option<&str> {
    let (scheme, text) = authorization.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(text.trim())
}

/// A token has to be good for every root that is served.
fn identify(stored: &Stored<Tokens>, text: &str, now: u64) -> Result<Option<(String, TokenState)>> {
    let mut found = None;
    for tokens in stored.load_each()? {
        found = tokens.by_text(text, now).map(|(token, state)| (token.id.clone(), state));
        if !matches!(found, Some((_, TokenState::Active))) {
            break;
        }
    }
    Ok(found)
}

/// The address in a Host header, if it is this machine's. Any port will do, since a tunnel changes
/// it. A rebound name never will.
fn loopback_address(host: &str) -> Option<Url> {
    let url = Url::parse(&format!("http://{host}")).ok()?;
    let is_loopback = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
    let is_bare = url.username().is_empty() && url.path() == "/";
    (is_loopback && is_bare).then_some(url)
}

impl Output for GateResult {}
