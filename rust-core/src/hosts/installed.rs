//! Reads back a set-up, and the host's own settings that decide whether it is loaded.

use serde_json::Value;

use super::AgentHost;
use super::configuration::{
    CLAUDE_SETTINGS, CODEX_HOOKS, CODEX_SETTINGS, Entry, Form, GEMINI_SETTINGS, Launch,
};
use super::merge::{data_of, hook_command};
use super::shell::words_of_posix;
use crate::error::quoted;
use crate::host::{Host, Platform, read_unchecked};
use crate::workspace::AbsolutePath;

const MOST_BYTES: usize = 4 << 20;
/// Where [`AgentHost::entries`] has the server and the hook.
const SERVER_PLACE: usize = 0;
const HOOK_PLACE: usize = 1;

/// A host's files in one folder.
pub struct Installed<'a> {
    pub machine: &'a dyn Host,
    pub host: AgentHost,
    pub platform: Platform,
    pub folder: AbsolutePath,
}

/// Whether a host would load a folder's set-up.
pub enum Trust {
    Given,
    Withheld,
    /// It has never asked its user about any folder.
    Unknown,
}

impl Installed<'_> {
    pub fn is_present(&self) -> bool {
        self.server().is_some() || self.hook_line().is_some() || self.damage().is_some()
    }

    /// What is wrong with a file that has Cordon's entries and cannot be read.
    pub fn damage(&self) -> Option<String> {
        self.places().iter().find_map(|place| {
            let text = self.text_of(&self.folder.join(place.file));
            if !text.contains("cordon") {
                return None;
            }
            let why = super::merge::without(Some(text), place).err()?;
            Some(format!("{} cannot be read, since {why}. Mend it.", quoted(place.file)))
        })
    }

    /// Whether the host has been told not to start the server.
    pub fn is_server_turned_off(&self) -> bool {
        let listed_in = |file: &str, key: &str| {
            let data = self.data_in(&self.folder.join(file));
            data.pointer(key)
                .and_then(Value::as_array)
                .is_some_and(|names| names.contains(&"cordon".into()))
        };
        match self.host {
            AgentHost::Claude => listed_in(CLAUDE_SETTINGS, "/disabledMcpjsonServers"),
            AgentHost::Gemini => listed_in(GEMINI_SETTINGS, "/mcp/excluded"),
            _ => self.server_data()["enabled"] == false,
        }
    }

    /// The words that start the server, and the state folder that it is given.
    pub fn server(&self) -> Option<(Vec<String>, Option<String>)> {
        let server = self.server_data();
        let command =
            server["command"].as_array().cloned().unwrap_or(vec![server["command"].clone()]);
        let words = command.iter().chain(server["args"].as_array().into_iter().flatten());
        let words = words.map(|word| Some(word.as_str()?.to_owned())).collect::<Option<_>>()?;
        let home =
            ["env", "environment"].iter().find_map(|key| server[key]["CORDON_HOME"].as_str());
        Some((words, home.map(str::to_owned)))
    }

    /// The hook's command line, as its shell gets it.
    pub fn hook_line(&self) -> Option<String> {
        let place = &self.places()[HOOK_PLACE];
        if place.form == Form::File {
            let text = self.text_of(&self.folder.join(place.file));
            let list = text.lines().find_map(|line| line.strip_prefix("const HOOK = "))?;
            let words: Vec<String> = serde_json::from_str(list.trim_end_matches(';')).ok()?;
            return Some(super::shell::for_posix(&words, None));
        }
        let groups = self.data_at(place);
        let in_group =
            |group: &Value| group["hooks"].as_array().cloned().unwrap_or(vec![group.clone()]);
        let hooks: Vec<Value> = groups.as_array()?.iter().flat_map(in_group).collect();
        hooks.iter().find_map(hook_command).map(str::to_owned)
    }

    /// The hook's own words. Those of a line for PowerShell are not read back.
    pub fn hook_words(&self) -> Option<Vec<String>> {
        words_of_posix(&self.hook_line()?)
    }

    /// Whether the files hold all that a set-up would write now.
    pub fn is_up_to_date(&self, launch: &Launch) -> bool {
        self.host.entries(launch).iter().all(|entry| {
            let text = Some(self.text_of(&self.folder.join(entry.file)));
            super::merge::with(text.clone(), entry) == Ok(text)
        })
    }

    /// The setting by which the host runs no hook at all, if one is set.
    pub fn hooks_turned_off(&self, user: &AbsolutePath) -> Option<String> {
        let (files, key, off): (&[&str], &str, bool) = match self.host {
            AgentHost::Claude => {
                (&[CLAUDE_SETTINGS, ".claude/settings.json"], "/disableAllHooks", true)
            }
            AgentHost::Copilot => (
                &[
                    ".github/copilot/settings.local.json",
                    ".github/copilot/settings.json",
                    ".copilot/settings.json",
                ],
                "/disableAllHooks",
                true,
            ),
            AgentHost::Gemini => (&[GEMINI_SETTINGS], "/hooksConfig/enabled", false),
            AgentHost::Codex => (&[CODEX_SETTINGS], "/features/hooks", false),
            AgentHost::Vscode | AgentHost::Opencode => return None,
        };
        // The first file that has the setting decides.
        for folder in [&self.folder, user] {
            for file in files {
                let path = folder.join(file);
                let Some(value) = self.data_in(&path).pointer(key).and_then(Value::as_bool) else {
                    continue;
                };
                if value != off {
                    return None;
                }
                let setting = key[1..].replace('/', ".");
                return Some(format!("{setting} in {}", quoted(path.as_str())));
            }
        }
        None
    }

    pub fn folder_trust(&self, user: &AbsolutePath) -> Trust {
        let trusted = match self.host {
            AgentHost::Copilot => self.trusted_by_copilot(user),
            AgentHost::Gemini => self.trusted_by_gemini(user),
            AgentHost::Codex => self.trusted_by_codex(user),
            _ => return Trust::Given,
        };
        match trusted {
            None => Trust::Unknown,
            Some(folders) if folders.iter().any(|folder| self.lies_in(folder)) => Trust::Given,
            Some(_) => Trust::Withheld,
        }
    }

    /// Codex keeps a hash of each hook that its user has trusted. This only tells that there is one.
    pub fn is_hook_trusted(&self, user: &AbsolutePath) -> bool {
        if self.host != AgentHost::Codex {
            return true;
        }
        let hooks = self.folder.join(CODEX_HOOKS);
        let state = &self.data_in(&user.join(CODEX_SETTINGS))["hooks"]["state"];
        let mut keys = state.as_object().into_iter().flat_map(|state| state.keys());
        keys.any(|key| key.replace('\\', "/").contains(hooks.as_str()))
    }

    fn trusted_by_copilot(&self, user: &AbsolutePath) -> Option<Vec<String>> {
        let mut config = self.data_in(&user.join(".copilot/config.json"));
        serde_json::from_value(config["trustedFolders"].take()).ok()
    }

    fn trusted_by_gemini(&self, user: &AbsolutePath) -> Option<Vec<String>> {
        let levels = self.data_in(&user.join(".gemini/trustedFolders.json"));
        let mut folders = keys_where(&levels, |level| level == "TRUST_FOLDER")?;
        let children = keys_where(&levels, |level| level == "TRUST_PARENT")?;
        folders.extend(children.into_iter().map(|child| child + "/.."));
        Some(folders)
    }

    fn trusted_by_codex(&self, user: &AbsolutePath) -> Option<Vec<String>> {
        let settings = self.data_in(&user.join(CODEX_SETTINGS));
        keys_where(&settings["projects"], |project| project["trust_level"] == "trusted")
    }

    fn lies_in(&self, folder: &str) -> bool {
        let Some(folder) = AbsolutePath::parse(folder, self.platform) else { return false };
        let real = folder.resolved(self.machine, self.platform);
        self.folder.under(&real, self.platform).is_some()
    }

    /// Where the server and the hook are, which no option changes.
    fn places(&self) -> Vec<Entry> {
        let program = vec![String::new()];
        let platform = self.platform;
        self.host.entries(&Launch {
            program,
            options: vec![],
            home: None,
            platform,
            is_strict: false,
            hidden: vec![],
        })
    }

    /// Cordon's entry among the host's servers, or null.
    fn server_data(&self) -> Value {
        self.data_at(&self.places()[SERVER_PLACE])["cordon"].clone()
    }

    fn data_at(&self, entry: &Entry) -> Value {
        let data = self.data_in(&self.folder.join(entry.file));
        entry.within.iter().fold(&data, |outer, name| &outer[name]).clone()
    }

    fn data_in(&self, path: &AbsolutePath) -> Value {
        let data = data_of(path.as_str(), &self.text_of(path));
        if data.is_object() { data } else { Value::Null }
    }

    fn text_of(&self, path: &AbsolutePath) -> String {
        let real = path.clone().resolved(self.machine, self.platform);
        let bytes = read_unchecked(self.machine, real.as_str(), MOST_BYTES).unwrap_or_default();
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        text.replace("\r\n", "\n")
    }
}

/// The keys whose values are wanted. `None` if `data` is no object.
fn keys_where(data: &Value, is_wanted: impl Fn(&Value) -> bool) -> Option<Vec<String>> {
    let wanted = data.as_object()?.iter().filter(|(_, value)| is_wanted(value));
    Some(wanted.map(|(key, _)| key.clone()).collect())
}
