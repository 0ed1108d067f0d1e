//! Reads back a set-up, and the host's own settings that decide whether it is loaded.

use serde_json::Value;

use super::AgentHost;
use super::configuration::{Entry, Form, Launch};
use super::merge::{data_of, hook_command};
use super::shell::words_of_posix;
use crate::error::quoted;
use crate::host::{Host, Platform, read_unchecked};
use crate::workspace::AbsolutePath;

const MOST_BYTES: usize = 4 << 20;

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
            let why =
                super::merge::without(text.contains("cordon").then_some(text), place).err()?;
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
            AgentHost::Claude => {
                listed_in(".claude/settings.local.json", "/disabledMcpjsonServers")
            }
            AgentHost::Gemini => listed_in(".gemini/settings.json", "/mcp/excluded"),
            _ => self.data_at(&self.places()[0])["cordon"]["enabled"] == false,
        }
    }

    /// The words that start the server, and the state folder that it is given.
    pub fn server(&self) -> Option<(Vec<String>, Option<String>)> {
        let server = &self.data_at(&self.places()[0])["cordon"];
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
        let place = &self.places()[1];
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
            AgentHost::Claude => (
                &[".claude/settings.local.json", ".claude/settings.json"],
                "/disableAllHooks",
                true,
            ),
            AgentHost::Copilot => (
                &[
                    ".github/copilot/settings.local.json",
                    ".github/copilot/settings.json",
                    ".copilot/settings.json",
                ],
                "/disableAllHooks",
                true,
            ),
            AgentHost::Gemini => (&[".gemini/settings.json"], "/hooksConfig/enabled", false),
            AgentHost::Codex => (&[".codex/config.toml"], "/features/hooks", false),
            AgentHost::Vscode | AgentHost::Opencode => return None,
        };
        let paths = [&self.folder, user]
            .into_iter()
            .flat_map(|folder| files.iter().map(|file| folder.join(file)));
        let mut set =
            paths.filter_map(|path| Some((self.data_in(&path).pointer(key)?.as_bool()?, path)));
        let (_, path) = set.next().filter(|(value, _)| *value == off)?;
        Some(format!("{} in {}", key[1..].replace('/', "."), quoted(path.as_str())))
    }

    pub fn folder_trust(&self, user: &AbsolutePath) -> Trust {
        let keys_where = |data: &Value, is_trusted: &dyn Fn(&Value) -> bool| {
            let trusted = data.as_object()?.iter().filter(|(_, value)| is_trusted(value));
            Some(trusted.map(|(folder, _)| folder.clone()).collect::<Vec<_>>())
        };
        let trusted = match self.host {
            AgentHost::Copilot => serde_json::from_value(
                self.data_in(&user.join(".copilot/config.json"))["trustedFolders"].take(),
            )
            .ok(),
            AgentHost::Gemini => {
                let levels = self.data_in(&user.join(".gemini/trustedFolders.json"));
                let parents =
                    keys_where(&levels, &|level| level == "TRUST_PARENT").into_iter().flatten();
                let own = keys_where(&levels, &|level| level == "TRUST_FOLDER");
                own.map(|own| own.into_iter().chain(parents.map(|folder| folder + "/..")).collect())
            }
            AgentHost::Codex => {
                let projects = &self.data_in(&user.join(".codex/config.toml"))["projects"];
                keys_where(projects, &|project| project["trust_level"] == "trusted")
            }
            _ => return Trust::Given,
        };
        let holds = |folder: &String| {
            let folder = AbsolutePath::parse(folder, self.platform)
                .map(|path| path.resolved(self.machine, self.platform));
            folder.is_some_and(|folder| self.folder.under(&folder, self.platform).is_some())
        };
        match trusted {
            None => Trust::Unknown,
            Some(folders) if folders.iter().any(holds) => Trust::Given,
            Some(_) => Trust::Withheld,
        }
    }

    /// Codex keeps a hash of each hook that its user has trusted. This only tells that there is one.
    pub fn is_hook_trusted(&self, user: &AbsolutePath) -> bool {
        let hooks = self.folder.join(".codex/hooks.json");
        let state = &self.data_in(&user.join(".codex/config.toml"))["hooks"]["state"];
        let mut keys = state.as_object().into_iter().flat_map(|state| state.keys());
        self.host != AgentHost::Codex
            || keys.any(|key| key.replace('\\', "/").contains(hooks.as_str()))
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

    fn data_at(&self, entry: &Entry) -> Value {
        let data = self.data_in(&self.folder.join(entry.file));
        entry.within.iter().fold(&data, |outer, name| &outer[name]).clone()
    }

    fn data_in(&self, path: &AbsolutePath) -> Value {
        Some(data_of(path.as_str(), &self.text_of(path)))
            .filter(Value::is_object)
            .unwrap_or_default()
    }

    fn text_of(&self, path: &AbsolutePath) -> String {
        let real = path.clone().resolved(self.machine, self.platform);
        let bytes = read_unchecked(self.machine, real.as_str(), MOST_BYTES).unwrap_or_default();
        encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n")
    }
}
