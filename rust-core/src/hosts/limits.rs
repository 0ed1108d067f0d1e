//! What a set-up leaves open in each host, and what it depends on, in words for the user.

use super::AgentHost;

impl AgentHost {
    /// What the user has to do or know before the set-up binds.
    pub fn conditions(self) -> &'static [&'static str] {
        match self {
            Self::Claude => {
                &["Claude Code asks once whether to use the project's MCP server. Say yes."]
            }
            Self::Vscode | Self::Opencode => &[],
            Self::Copilot => &[
                "Copilot CLI loads neither server nor hook, and does not say so, until you have trusted this folder in it.",
            ],
            Self::Gemini => &[
                "Start Gemini CLI in this very folder, and trust it. In a subfolder it loads neither \
                 server nor hook, and does not say so.",
            ],
            Self::Codex => &[
                "Codex loads nothing until you trust this folder in it, and skips the hook until you also trust that, under /hooks.",
            ],
        }
    }

    pub fn guarded(self, is_strict: bool) -> &'static str {
        match is_strict {
            true => {
                "Its own file and shell tools are off or denied, so masking, the journal and the sandbox bind its work."
            }
            false => "Its own file tools are refused secret, denied and read-only paths.",
        }
    }

    pub fn still_open(self, is_strict: bool) -> Vec<&'static str> {
        let mut open = vec![];
        if !is_strict {
            open.push("Its own shell can read, change and send anything. `--strict` closes that.");
            open.push("Its own file tools mask nothing and journal nothing, and a wide search can show hidden files.");
        }
        open.extend(match (self, is_strict) {
            (Self::Claude | Self::Gemini, false) => Some(
                "A file that a prompt mentions is sent unmasked. Of the hidden ones, those are stopped \
                 that were known at the last `setup`.",
            ),
            (Self::Vscode, _) => Some("A file that you attach, or have open, is sent as it is."),
            _ => None,
        });
        open.push("Its web tools, other MCP servers, and commands that you type into it are not Cordon's to guard.");
        open
    }
}
