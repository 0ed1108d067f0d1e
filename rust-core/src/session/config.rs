//! What a door tells the core about its surroundings, and about each caller.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::host::Platform;
use crate::web::proxy::Proxies;
use crate::workspace::RootConfig;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Config {
    pub platform: Platform,
    /// The absolute path of Cordon's state folder.
    pub home: String,
    /// Where indexes go, if not into that folder.
    pub index_folder: Option<String>,
    /// Names this process to whoever waits for one of its locks.
    pub process: Option<String>,
    pub roots: Vec<RootConfig>,
    /// Laid over the user's `settings.json`.
    pub settings: Map<String, Value>,
    /// More of them, as for `--set`, where a key may come twice.
    #[serde(default)]
    pub assignments: Vec<Assignment>,
    /// The editor whose user settings these are.
    pub editor: Option<Editor>,
    /// Standing grants, as for `--allow`.
    pub grants: Vec<String>,
    /// An untrusted workspace is read-only.
    pub trusted: bool,
    /// Whether there is a person to ask.
    pub can_ask: bool,
    /// Whether there is an editor that reports errors and has models.
    #[serde(default)]
    pub has_editor: bool,
    /// Whether a session's conversation outlasts the engine, so that its taint has to as well.
    #[serde(default)]
    pub keeps_sessions: bool,
    /// Whether this engine takes the place of one that failed, and so cannot know what its
    /// sessions had taken in.
    #[serde(default)]
    pub is_restart: bool,
    /// How many workers there are for long work.
    #[serde(default)]
    pub workers: usize,
    /// What a relative `read:DIR` starts from.
    pub current_folder: Option<String>,
    #[serde(default)]
    pub proxies: Proxies,
    /// The environment's `GITHUB_TOKEN`.
    pub github_token: Option<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Assignment {
    pub key: String,
    pub value: Value,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Editor {
    /// The same for all windows that share their user settings, and for no others.
    pub id: String,
    pub name: String,
}

/// Who makes a call, as far as the door knows.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Caller {
    pub format: Format,
    /// Calls with the same name share what they have read and been granted.
    pub session: String,
    /// The answer in a chat that the call is a part of.
    pub turn: Option<String>,
    /// Calls with the same name share their rates.
    pub client: String,
    /// The id of the token that the gate admitted. It is a session and a client of its own, and has
    /// only its scopes.
    pub token: Option<String>,
    /// Whether the caller can itself put a question to the user.
    pub can_ask: bool,
    /// Whether it can have a model write.
    pub has_model: bool,
    /// The name that an MCP client gives itself.
    pub program: Option<String>,
    /// The default follows from that name.
    pub results: Option<Results>,
    /// Whether the door hands a program the result's fields beside the text.
    pub takes_fields: bool,
}

/// What an MCP client is sent of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Results {
    Text,
    /// The text, and the fields.
    Both,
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
