//! Reads from a host's event what its tool is about to do, and with which paths. One reading serves
//! all hosts, since they run each other's hooks and keep adding tools.

use heck::ToSnakeCase;
use serde_json::Value;

use super::globs::{choices, literal_names};
use crate::error::{Code, Result};
use crate::workspace::Intent;

/// In snake case, at any depth of a tool's input.
#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "file_path", "file_paths", "path", "paths", "files", "notebook_path", "dir_path", "absolute_path",
    "script_path",
];
const URL_KEYS: &[&str] = &["url", "urls", "uri"];
/// The globs by which a tool picks the files whose text it shows.
const GLOB_KEYS: &[&str] = &["glob", "include", "include_pattern"];
/// The tools that list names, and the keys of their globs.
const LISTING_TOOLS: &[&str] = &["glob", "file_search"];
const LISTING_KEYS: &[&str] = &["pattern", "query"];
const COMMAND_KEYS: &[&str] = &["command", "cmd"];
const PATCH_KEYS: &[&str] = &["input", "patch", "patch_text", "command"];
const MOST_GLOB_BYTES: usize = 4096;
const PATCH_MARKERS: &[&str] =
    &["*** add file:", "*** update file:", "*** delete file:", "*** move to:"];
/// A tool with one of these in its name changes what it names.
const WRITING_WORDS: &[&str] = &[
    "write", "edit", "create", "replace", "insert", "patch", "delete", "remove", "move", "rename",
];
/// A tool with any of these words in its name works on files, or runs programs, whatever its input.
#[rustfmt::skip]
const FILE_WORDS: &[&str] = &[
    "file", "files", "dir", "directory", "glob", "grep", "rg", "ls", "patch", "notebook", "worktree",
    "semantic", "codebase", "usages",
];
const SHELL_WORDS: &[&str] = &["bash", "shell", "powershell", "terminal", "exec", "stdin", "tests"];
const SHELL_TOOLS: &[&str] = &["run_task", "create_and_run_task"];
/// These touch no file, though their input has a `path` or a `command`.
const OTHER_TOOLS: &[&str] = &["memory", "task", "skill", "slash_command"];

pub struct Event {
    pub tool: String,
    pub folder: Option<String>,
    pub work: Work,
    pub intent: Intent,
    pub paths: Vec<String>,
    /// What stands after each `@` in the prompt for another agent.
    pub mentions: Vec<String>,
    /// A plain path that each of its globs matches, so that `**/.env` and `*.pem` are known for what
    /// they ask, with the refusal that would count against it.
    pub glob_samples: Vec<(String, Code)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Files,
    Shell,
    /// It touches no file, or is not the host's own.
    Other,
}

impl Event {
    pub fn parse(text: &str) -> Result<Self> {
        let unreadable =
            |why: &str| Code::InvalidArguments.because(format!("The hook's input {why}."));
        let event: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|error| unreadable(&format!("is not JSON: {error}")))?;
        let field = |names: [&str; 2]| names.iter().find_map(|name| event.get(name));
        let tool = field(["tool_name", "toolName"])
            .and_then(Value::as_str)
            .ok_or_else(|| unreadable("has no tool_name"))?;
        let input =
            field(["tool_input", "toolArgs"]).ok_or_else(|| unreadable("has no tool_input"))?;
        // Copilot sends the arguments as JSON in a string, or a bare patch in their place.
        let decoded = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let input = decoded.as_ref().unwrap_or(input);

        let name = tool.to_snake_case();
        let writes =
            WRITING_WORDS.iter().any(|word| name.contains(word)) && input["command"] != "view";
        let mut parsed = Self {
            tool: tool.to_owned(),
            folder: event["cwd"].as_str().map(str::to_owned),
            work: Work::Other,
            intent: if writes { Intent::Write } else { Intent::Read },
            paths: vec![],
            mentions: mentions_in(input["prompt"].as_str().unwrap_or_default()),
            glob_samples: vec![],
        };
        let is_built_in = !name.starts_with("mcp_")
            && !name.starts_with("cordon")
            && event["mcp_context"].is_null();
        if is_built_in && !OTHER_TOOLS.contains(&name.as_str()) {
            parsed.read_paths(&name, input);
            parsed.work = work_of(&name, input, !parsed.paths.is_empty());
        }
        Ok(parsed)
    }

    fn read_paths(&mut self, name: &str, input: &Value) {
        self.paths = texts_under(input, PATH_KEYS);
        let base = self.paths.first().map_or(".", String::as_str).to_owned();
        self.add_globs(&base, texts_under(input, GLOB_KEYS));
        if LISTING_TOOLS.contains(&name) {
            self.add_listing_globs(&base, texts_under(input, LISTING_KEYS));
        }
        let urls = texts_under(input, URL_KEYS);
        self.paths.extend(urls.iter().filter_map(|url| file_url(url)));
        if self.intent == Intent::Write {
            let patches = texts_under(input, PATCH_KEYS);
            let lines =
                patches.iter().map(String::as_str).chain(input.as_str()).flat_map(str::lines);
            self.paths.extend(lines.filter_map(patched_path));
        }
    }

    fn add_globs(&mut self, base: &str, globs: Vec<String>) {
        for glob in each_choice(globs) {
            let names = literal_names(&glob);
            if !names.is_empty() {
                self.paths.push(from_base(base, names));
            }
            let sample = from_base(base, &glob.replace(['*', '?'], ""));
            self.glob_samples.push((sample, Code::SecretFile));
        }
    }

    /// A secret file's name may be listed, and a denied one's may not.
    fn add_listing_globs(&mut self, base: &str, globs: Vec<String>) {
        for glob in each_choice(globs).map(|glob| from_base(base, &glob)) {
            let sample = glob.replace("**/", "").replace(['*', '?'], "x");
            self.glob_samples.push((sample, Code::Denied));
        }
    }
}

/// What a built-in tool works on, by its name in snake case and its input.
fn work_of(name: &str, input: &Value, names_paths: bool) -> Work {
    let has_word = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    // Cordon's tools would go on working in the first checkout.
    let makes_worktree = input["isolation"] == "worktree";
    let has_command = COMMAND_KEYS.iter().any(|key| input.get(key).is_some());
    let is_on_files = has_word(FILE_WORDS) || makes_worktree || names_paths;
    if has_word(SHELL_WORDS) || SHELL_TOOLS.contains(&name) || has_command && !is_on_files {
        Work::Shell
    } else if is_on_files {
        Work::Files
    } else {
        Work::Other
    }
}

/// A `file:` URL without its query and fragment. `None` for any other URL.
fn file_url(url: &str) -> Option<String> {
    let url = url.trim();
    if !url.to_ascii_lowercase().starts_with("file:") {
        return None;
    }
    url.split(['?', '#']).next().map(str::to_owned)
}

fn mentions_in(prompt: &str) -> Vec<String> {
    let mention = |rest: &str| {
        let word =
            rest.split(|letter: char| letter.is_whitespace() || "`,".contains(letter)).next();
        word.unwrap_or_default().trim_end_matches('.').to_owned()
    };
    prompt.split('@').skip(1).map(mention).filter(|word| !word.is_empty()).collect()
}

fn each_choice(globs: Vec<String>) -> impl Iterator<Item = String> {
    let short = globs.into_iter().filter(|glob| glob.len() <= MOST_GLOB_BYTES);
    short.flat_map(|glob| choices(&glob)).filter(|glob| !glob.starts_with('!'))
}

/// A relative glob starts at the tool's first path.
fn from_base(base: &str, glob: &str) -> String {
    let is_absolute = glob.starts_with('/') || glob.get(1..2) == Some(":");
    if is_absolute { glob.to_owned() } else { format!("{base}/{glob}") }
}

fn texts_under(input: &Value, keys: &[&str]) -> Vec<String> {
    let mut found = vec![];
    collect(input, keys, false, &mut found);
    found
}

/// Adds the strings that stand under any of `keys`. `is_wanted` says whether `value` itself does.
fn collect(value: &Value, keys: &[&str], is_wanted: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_wanted && !text.trim().is_empty() => found.push(text.clone()),
        Value::Array(items) => {
            for item in items {
                collect(item, keys, is_wanted, found);
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                collect(value, keys, keys.contains(&key.to_snake_case().as_str()), found);
            }
        }
        _ => {}
    }
}

/// The path that a line of a patch names. This is lenient, because a host may apply a patch that
/// Cordon's own parser would refuse.
fn patched_path(line: &str) -> Option<String> {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    let marker = PATCH_MARKERS.iter().find(|marker| {
        line.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker))
    })?;
    Some(line[marker.len()..].trim().to_owned())
}
