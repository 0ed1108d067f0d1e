//! Where each host keeps a project's MCP servers and hooks, and what Cordon's entries there are.

use serde_json::{Value, json};

use super::AgentHost;
use crate::host::Platform;

const HOOK_SECONDS: u32 = 30;

/// How a host is to start Cordon.
pub struct Launch {
    /// The program and its first arguments.
    pub program: Vec<String>,
    pub options: Vec<String>,
    /// The state folder, if it has been moved. A host may start without the user's environment.
    pub home: Option<String>,
    pub platform: Platform,
}

pub struct Entry {
    pub file: &'static str,
    /// The names that lead to it.
    pub within: &'static [&'static str],
    pub form: Form,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The member `cordon` of an object.
    Server,
    /// An item of a list.
    Hook,
    /// The same, in a file that has to state its version.
    VersionedHook,
}

impl AgentHost {
    /// No two hosts share a file, so removing one's entries leaves the others'.
    pub fn entries(self, launch: &Launch) -> [Entry; 2] {
        let server = |file, within, mut value: Value| {
            value["command"] = json!(launch.program.first());
            value["args"] = json!(launch.words(&["mcp"])[1..]);
            if let Some(home) = &launch.home {
                value["env"] = json!({ "CORDON_HOME": home });
            }
            Entry { file, within, form: Form::Server, value }
        };
        let hook = |file, within, value| Entry { file, within, form: Form::Hook, value };
        let words = launch.words(&["hook", "--host", self.name()]);
        let (posix, powershell) = (for_posix(&words, &launch.home), for_powershell(&words, &launch.home));
        let native = if launch.platform == Platform::Windows { &powershell } else { &posix };
        match self {
            // Claude Code has a POSIX shell on Windows too.
            Self::Claude => [
                server(".mcp.json", &["mcpServers"], json!({ "type": "stdio" })),
                hook(
                    ".claude/settings.local.json",
                    &["hooks", "PreToolUse"],
                    json!({
                        "matcher": "Read|Write|Edit|MultiEdit|NotebookRead|NotebookEdit|Glob|Grep|LS",
                        "hooks": [{ "type": "command", "command": posix, "timeout": HOOK_SECONDS }],
                    }),
                ),
            ],
            Self::Vscode => [
                server(".vscode/mcp.json", &["servers"], json!({ "type": "stdio" })),
                hook(
                    ".github/hooks/cordon-vscode.json",
                    &["hooks", "PreToolUse"],
                    json!({
                        "type": "command", "command": native, "timeout": HOOK_SECONDS,
                    }),
                ),
            ],
            Self::Copilot => [
                server(".github/mcp.json", &["mcpServers"], json!({ "type": "local", "tools": ["*"] })),
                Entry {
                    form: Form::VersionedHook,
                    ..hook(
                        ".github/hooks/cordon-copilot.json",
                        &["hooks", "preToolUse"],
                        json!({
                            "type": "command", "bash": posix, "powershell": powershell, "timeoutSec": HOOK_SECONDS,
                        }),
                    )
                },
            ],
            Self::Gemini => [
                server(".gemini/settings.json", &["mcpServers"], json!({})),
                hook(
                    ".gemini/settings.json",
                    &["hooks", "BeforeTool"],
                    json!({
                        "matcher": "read_file|read_many_files|write_file|replace|list_directory|glob|grep_search|search_file_content",
                        "hooks": [{ "type": "command", "name": "cordon", "command": native, "timeout": HOOK_SECONDS * 1000 }],
                    }),
                ),
            ],
        }
    }
}

impl Launch {
    fn words(&self, command: &[&str]) -> Vec<String> {
        [self.program.clone(), command.iter().map(|word| word.to_string()).collect(), self.options.clone()].concat()
    }
}

/// Hosts let a call through if a hook ends with any status but 2, as it does when its program has gone missing.
fn for_posix(words: &[String], home: &Option<String>) -> String {
    let escaped = |word: &str| word.replace('\'', r"'\''");
    let home = home.as_ref().map_or(String::new(), |home| format!("CORDON_HOME='{}' ", escaped(home)));
    format!("{home}{} || exit 2", quoted(words, escaped))
}

fn for_powershell(words: &[String], home: &Option<String>) -> String {
    let doubled = |word: &str| {
        "'‘’‚‛".chars().fold(word.to_owned(), |word, quote| word.replace(quote, &format!("{quote}{quote}")))
    };
    let home = home.as_ref().map_or(String::new(), |home| format!("$env:CORDON_HOME = '{}'; ", doubled(home)));
    format!("{home}$LASTEXITCODE = 2; & {}; if ($LASTEXITCODE) {{ exit 2 }}", quoted(words, doubled))
}

fn quoted(words: &[String], escaped: impl Fn(&str) -> String) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_/.".contains(&byte))
    };
    words
        .iter()
        .map(|word| if is_plain(word) { word.clone() } else { format!("'{}'", escaped(word)) })
        .collect::<Vec<_>>()
        .join(" ")
}
