//! The other agents whose built-in tools Cordon can guard, and the formats that they speak.

pub mod configuration;
pub mod event;
mod globs;
pub mod hidden;
pub mod installed;
pub mod limits;
pub mod merge;
pub mod readings;
mod shell;

use serde_json::{Value, json};

use crate::error::{Code, Result, quoted};
use crate::text::window::TextCap;

#[derive(Clone, Copy, PartialEq)]
pub enum AgentHost {
    Claude,
    Vscode,
    Copilot,
    Gemini,
    Codex,
    Opencode,
}

/// What is known of one host.
pub struct Profile {
    pub host: AgentHost,
    pub name: &'static str,
    pub title: &'static str,
    /// The start of the name by which it introduces itself to an MCP server.
    client: &'static str,
    /// A little less than where it cuts a result, in bytes.
    most_bytes: usize,
}

/// In the order of [`AgentHost`], which indexes it.
#[rustfmt::skip]
pub const HOSTS: [Profile; 6] = [
    Profile { host: AgentHost::Claude, name: "claude", title: "Claude Code", client: "claude-code", most_bytes: 40_000 },
    Profile { host: AgentHost::Vscode, name: "vscode", title: "VS Code's agent mode", client: "Visual Studio Code", most_bytes: 100_000 },
    Profile { host: AgentHost::Copilot, name: "copilot", title: "Copilot CLI", client: "copilot-cli", most_bytes: 19_000 },
    Profile { host: AgentHost::Gemini, name: "gemini", title: "Gemini CLI", client: "gemini-cli", most_bytes: 36_000 },
    Profile { host: AgentHost::Codex, name: "codex", title: "Codex", client: "codex", most_bytes: 36_000 },
    Profile { host: AgentHost::Opencode, name: "opencode", title: "opencode", client: "opencode", most_bytes: 45_000 },
];
/// opencode also cuts a result after 2,000 lines.
const OPENCODE_LINES: usize = 1_950;

impl AgentHost {
    pub fn named(name: &str) -> Result<Self> {
        let known = HOSTS.iter().find(|profile| profile.name.eq_ignore_ascii_case(name.trim()));
        known.map(|profile| profile.host).ok_or_else(|| {
            let names = HOSTS.map(|profile| profile.name).join(", ");
            Code::InvalidArguments
                .because(format!("{} is not a host. The hosts are: {names}.", quoted(name)))
        })
    }

    /// The host whose MCP client gives itself this name.
    pub fn of_client(name: &str) -> Option<Self> {
        HOSTS.iter().find(|profile| name.starts_with(profile.client)).map(|profile| profile.host)
    }

    pub fn name(self) -> &'static str {
        HOSTS[self as usize].name
    }

    pub fn title(self) -> &'static str {
        HOSTS[self as usize].title
    }

    /// How much of a result reaches its model.
    pub fn text_cap(self) -> TextCap {
        let lines = if self == Self::Opencode { OPENCODE_LINES } else { usize::MAX };
        TextCap { bytes: HOSTS[self as usize].most_bytes, lines }
    }

    /// Whether a hook's question is known to reach its user, or else to stop the call.
    pub fn can_ask(self) -> bool {
        matches!(self, Self::Claude | Self::Vscode | Self::Copilot)
    }

    /// What the hook prints. `decision` is `deny` or `ask`: `allow` would skip the user's own
    /// prompt.
    pub fn reply(self, decision: &str, reason: &str) -> Value {
        match self {
            Self::Claude | Self::Vscode | Self::Codex => json!({ "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            } }),
            Self::Copilot => {
                json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
            }
            Self::Gemini | Self::Opencode => json!({ "decision": decision, "reason": reason }),
        }
    }
}
