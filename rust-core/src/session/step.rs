//! What a session gives back to its door: a finished call, or something to wait for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::editor::{Problem, Typing};
use crate::guard::approval::{ApprovalRequest, Choice};
use crate::text::clean::Clean;
use crate::web::fetch::{HttpRequest, HttpResponse};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Done(Reply),
    /// The call goes on when `Core::resume` is given the ticket, which works once.
    Approve {
        ticket: String,
        request: Box<ApprovalRequest>,
        /// After this long, answer `late`.
        patience_ms: u32,
    },
    /// Make all of these edits, without saving, or none. Answer `typed` or `failed`.
    Type {
        ticket: String,
        documents: Vec<Typing>,
    },
    /// Answer with the errors that the editor newly reports in these files.
    Diagnose {
        ticket: String,
        paths: Vec<String>,
        patience_ms: u32,
    },
    /// Answer with the addresses of the URL's host. If a proxy is in use and none are known here, that is none.
    Resolve {
        ticket: String,
        url: String,
        patience_ms: u32,
    },
    Http {
        ticket: String,
        request: HttpRequest,
    },
    /// Answer with the user's token for GitHub, if there is one.
    GithubToken {
        ticket: String,
    },
    /// Have a model without tools answer these messages.
    Model {
        ticket: String,
        messages: Vec<String>,
    },
    /// Start these jobs, and answer with the first of the call's jobs to finish.
    Work {
        ticket: String,
        orders: Vec<Order>,
        /// After this long, answer `late`.
        patience_ms: u32,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply {
    /// The tool that was called, if the request named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<&'static str>,
    /// The agent's own words on why it made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Clean>,
    #[schemars(extend("tsType" = "ToolResult"))]
    pub result: Map<String, Value>,
    /// What a model is shown, if the door asked for it, in parts that a chat passes on whole.
    pub text: Vec<String>,
}

/// What the door found out while a call waited.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "answer", rename_all = "snake_case")]
pub enum Answer {
    Approval {
        choice: Choice,
        /// The request's own.
        hash: String,
        /// Why the user rejects it, for the agent.
        reason: Option<String>,
    },
    /// The user has granted something in answer to another request, which may cover this one.
    Granted,
    Typed,
    Token {
        token: Option<String>,
    },
    Resolved {
        addresses: Vec<String>,
    },
    Responded {
        response: HttpResponse,
    },
    /// With the system's short code.
    Unreachable {
        code: String,
    },
    Written {
        text: String,
    },
    Problems {
        problems: Vec<Problem>,
    },
    Worked {
        id: u32,
        #[serde(with = "serde_bytes")]
        #[schemars(with = "Value", extend("tsType" = "Uint8Array"))]
        bytes: Vec<u8>,
    },
    Late,
    Failed,
    Cancelled,
}

/// A job for a worker.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Order {
    pub id: u32,
    /// Whether the worker needs its parser for it.
    pub parses: bool,
    #[serde(with = "serde_bytes")]
    #[schemars(with = "Value", extend("tsType" = "Uint8Array"))]
    pub bytes: Vec<u8>,
}

/// Who makes a call, as far as the door knows.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Caller {
    pub format: Format,
    /// Calls with the same name share what they have read and been granted.
    pub session: String,
    /// Calls with the same name share their rates.
    pub client: String,
    /// The id of the token that the gate admitted. It is a session and a client of its own, and has only its scopes.
    pub token: Option<String>,
    /// Whether the caller can itself put a question to the user, and have a model write.
    pub can_ask: bool,
    pub has_model: bool,
}

/// What a door wants of a result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Json,
    /// The JSON, and the text that a model is shown.
    Text,
}
