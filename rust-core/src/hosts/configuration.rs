//! Where each host keeps a project's MCP servers, hooks and own rules, and what Cordon's entries there are.

use serde_json::{Value, json};

use super::AgentHost;
use super::shell::{for_posix, for_powershell};
use crate::host::Platform;

const HOOK_SECONDS: u32 = 30;
/// The built-in tools for which each host is to run the hook.
const CLAUDE_TOOLS: &str = "Read|Write|Edit|MultiEdit|NotebookRead|NotebookEdit|Glob|Grep|LS|LSP";
const GEMINI_TOOLS: &str = "read_file|read_many_files|write_file|replace|list_directory|glob|\
                            grep_search|search_file_content";
/// Any name that does not start as an MCP tool's does. Codex has no lookahead.
const ALL_OWN_TOOLS: &str = "^([^m]|m[^c])";
/// Without `Read`, a mention of a file in a prompt brings in nothing either.
pub const CLAUDE_TURNS_OFF: &[&str] =
    &["Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep", "Bash", "PowerShell"];
pub(super) const CLAUDE_SETTINGS: &str = ".claude/settings.local.json";
pub(super) const GEMINI_SETTINGS: &str = ".gemini/settings.json";
pub(super) const CODEX_SETTINGS: &str = ".codex/config.toml";
pub(super) const CODEX_HOOKS: &str = ".codex/hooks.json";
/// Codex gives up on a call after a minute, and a command may take longer.
const CALL_SECONDS: u32 = 3600;
/// The first line of a file that is wholly Cordon's, after its comment sign.
pub const OWN_FILE: &str = "Written by `cordon setup`, which also removes it.";
const PLUGIN: &str = include_str!("opencode-plugin.js");

/// How a host is to start Cordon.
pub struct Launch {
    /// The program and its first arguments.
    pub program: Vec<String>,
    pub options: Vec<String>,
    /// The state folder, if it has been moved. A host may start without the user's environment.
    pub home: Option<String>,
    pub platform: Platform,
    pub is_strict: bool,
    /// What the host's own rules are to hide, as lines of an ignore file.
    pub hidden: Vec<String>,
}

/// Something that Cordon puts into a host's configuration.
pub struct Entry {
    pub file: &'static str,
    /// The names that lead to it.
    pub within: &'static [&'static str],
    pub form: Form,
    /// Null where only another kind of set-up has it.
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The member `cordon` of an object or a table.
    Server,
    /// An item of a list.
    Hook,
    /// An item of a list, in a file that has to state its version.
    VersionedHook,
    /// Some lines of an ignore file, between two comments that mark them.
    Block,
    /// Some of Claude Code's rules, between two that mark them as Cordon's.
    Rules,
    /// A value in a table, with a comment that marks it.
    Switch,
    File,
}

impl AgentHost {
    /// The server comes first and the hook second. No two hosts share a file, so removing one's
    /// entries leaves the others'.
    pub fn entries(self, launch: &Launch) -> Vec<Entry> {
        let mut entries = vec![self.server_entry(launch), self.hook_entry(launch)];
        entries.extend(self.own_rules(launch));
        entries
    }

    fn server_entry(self, launch: &Launch) -> Entry {
        let entry = |file, within, value| Entry { file, within, form: Form::Server, value };
        let mut entry = match self {
            // Otherwise the model has to search for each tool first.
            Self::Claude => {
                entry(".mcp.json", &["mcpServers"], json!({ "type": "stdio", "alwaysLoad": true }))
            }
            Self::Vscode => entry(".vscode/mcp.json", &["servers"], json!({ "type": "stdio" })),
            Self::Copilot => {
                let value =
                    json!({ "type": "local", "tools": ["*"], "timeout": CALL_SECONDS * 1000 });
                entry(".github/mcp.json", &["mcpServers"], value)
            }
            Self::Gemini => entry(GEMINI_SETTINGS, &["mcpServers"], json!({})),
            // Cordon does its own asking.
            Self::Codex => {
                let value = json!({ "default_tools_approval_mode": "approve", "tool_timeout_sec": CALL_SECONDS });
                entry(CODEX_SETTINGS, &["mcp_servers"], value)
            }
            Self::Opencode => entry("opencode.json", &["mcp"], json!({ "type": "local" })),
        };
        let words = launch.words(&["mcp", "--results", "text"]);
        if self == Self::Opencode {
            entry.value["command"] = json!(words);
        } else {
            entry.value["command"] = json!(words.first());
            entry.value["args"] = json!(words[1..]);
        }
        if let Some(home) = &launch.home {
            let key = if self == Self::Opencode { "environment" } else { "env" };
            entry.value[key] = json!({ "CORDON_HOME": home });
        }
        entry
    }

    pub fn hook_words(self, launch: &Launch) -> Vec<String> {
        let mut words = launch.words(&["hook", "--host", self.name()]);
        if launch.is_strict {
            words.push("--strict".to_owned());
        }
        words
    }

    fn hook_entry(self, launch: &Launch) -> Entry {
        let words = self.hook_words(launch);
        let posix = for_posix(&words, launch.home.as_deref());
        let powershell = for_powershell(&words, launch.home.as_deref());
        let is_windows = launch.platform == Platform::Windows;
        let native = if is_windows { &powershell } else { &posix };
        let mut command = json!({ "type": "command", "command": native, "timeout": HOOK_SECONDS });
        let group = |tools, command| {
            let matcher = if launch.is_strict { ALL_OWN_TOOLS } else { tools };
            json!({ "matcher": matcher, "hooks": [command] })
        };
        let before_use =
            |file, value| Entry { file, within: &["hooks", "PreToolUse"], form: Form::Hook, value };
        match self {
            Self::Claude => {
                // Which shell it would take there depends on whether Git Bash is installed.
                if is_windows {
                    command["shell"] = json!("powershell");
                }
                before_use(CLAUDE_SETTINGS, group(CLAUDE_TOOLS, command))
            }
            Self::Codex => before_use(CODEX_HOOKS, group(ALL_OWN_TOOLS, command)),
            Self::Vscode => before_use(".github/hooks/cordon-vscode.json", command),
            Self::Copilot => Entry {
                file: ".github/hooks/cordon-copilot.json",
                within: &["hooks", "preToolUse"],
                form: Form::VersionedHook,
                value: json!({ "type": "command", "bash": posix, "powershell": powershell, "timeoutSec": HOOK_SECONDS }),
            },
            Self::Gemini => {
                command["name"] = json!("cordon");
                command["timeout"] = json!(HOOK_SECONDS * 1000);
                let value = group(GEMINI_TOOLS, command);
                Entry {
                    file: GEMINI_SETTINGS,
                    within: &["hooks", "BeforeTool"],
                    form: Form::Hook,
                    value,
                }
            }
            Self::Opencode => opencode_plugin(&words, launch.home.as_deref()),
        }
    }

    /// The host's own rules, which close the ways to a file that pass no hook.
    fn own_rules(self, launch: &Launch) -> Vec<Entry> {
        match self {
            Self::Claude => {
                let rules: Vec<String> = match launch.is_strict {
                    true => CLAUDE_TURNS_OFF.iter().map(|tool| (*tool).to_owned()).collect(),
                    false => launch.hidden.iter().map(|line| format!("Read({line})")).collect(),
                };
                vec![Entry {
                    file: CLAUDE_SETTINGS,
                    within: &["permissions", "deny"],
                    form: Form::Rules,
                    value: json!(rules),
                }]
            }
            Self::Gemini => {
                let lines =
                    if launch.is_strict { "*".to_owned() } else { launch.hidden.join("\n") };
                vec![Entry {
                    file: ".geminiignore",
                    within: &[],
                    form: Form::Block,
                    value: json!(lines),
                }]
            }
            Self::Codex => {
                let value = if launch.is_strict { json!(false) } else { Value::Null };
                let off = |within| Entry {
                    file: CODEX_SETTINGS,
                    within,
                    form: Form::Switch,
                    value: value.clone(),
                };
                vec![off(&["features", "shell_tool"]), off(&["features", "view_image"])]
            }
            Self::Vscode | Self::Copilot | Self::Opencode => vec![],
        }
    }
}

impl Launch {
    /// The whole command line for one of Cordon's commands.
    fn words(&self, command: &[&str]) -> Vec<String> {
        let mut words = self.program.clone();
        words.extend(command.iter().map(|word| word.to_string()));
        words.extend_from_slice(&self.options);
        words
    }
}

/// opencode runs no hook of its own accord, so a plugin runs the one that `words` start.
fn opencode_plugin(words: &[String], home: Option<&str>) -> Entry {
    let variables = home.map_or(json!({}), |home| json!({ "CORDON_HOME": home }));
    let constants = format!("const HOOK = {};\nconst VARIABLES = {variables};", json!(words));
    let script = PLUGIN.split_once("\n\n").map_or(PLUGIN, |(_, script)| script);
    let text = format!("// {OWN_FILE}\n{constants}\n\n{script}");
    Entry { file: ".opencode/plugins/cordon.js", within: &[], form: Form::File, value: text.into() }
}
