//! Reads from a host's event which paths its tool is about to use. One reading serves all hosts, since they run each
//! other's hooks and keep adding tools.

use heck::ToSnakeCase;
use serde_json::Value;

use crate::error::{Code, Result};
use crate::workspace::Intent;

/// In snake case, at any depth of a tool's input.
const PATH_KEYS: &[&str] =
    &["file_path", "file_paths", "path", "paths", "files", "notebook_path", "dir_path", "absolute_path"];
/// The globs by which a tool picks the files whose text it shows.
const GLOB_KEYS: &[&str] = &["glob", "include", "include_pattern"];
const MOST_GLOB_BYTES: usize = 4096;
const MOST_CHOICES: usize = 64;
const PATCH_MARKERS: &[&str] = &["*** add file:", "*** update file:", "*** delete file:", "*** move to:"];
/// A tool with one of these in its name changes what it names.
const WRITING_WORDS: &[&str] =
    &["write", "edit", "create", "replace", "insert", "patch", "delete", "remove", "move", "rename"];

pub struct Event {
    pub tool: String,
    pub folder: Option<String>,
    pub intent: Intent,
    pub paths: Vec<String>,
    /// The plainest path that each of its globs matches, so that `**/.env` and `*.pem` are known for what they ask.
    pub likenesses: Vec<String>,
}

impl Event {
    pub fn parse(text: &str) -> Result<Self> {
        let unreadable = |why: &str| Code::InvalidArguments.because(format!("The hook's input {why}."));
        let event: Value = serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|error| unreadable(&format!("is not JSON: {error}")))?;
        let field = |names: [&str; 2]| names.iter().find_map(|name| event.get(name));
        let tool =
            field(["tool_name", "toolName"]).and_then(Value::as_str).ok_or_else(|| unreadable("has no tool_name"))?;
        let input = field(["tool_input", "toolArgs"]).ok_or_else(|| unreadable("has no tool_input"))?;
        // Copilot sends the arguments as JSON in a string, or a bare patch in their place.
        let decoded = input.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let (input, name) = (decoded.as_ref().unwrap_or(input), tool.to_ascii_lowercase());
        let is_built_in = !name.starts_with("mcp_") && !name.starts_with("cordon") && event["mcp_context"].is_null();
        let writes = WRITING_WORDS.iter().any(|word| name.contains(word)) && input["command"] != "view";
        let (mut paths, mut likenesses) = (vec![], vec![]);
        if is_built_in {
            collect(input, PATH_KEYS, false, &mut paths);
            let (base, mut globs) = (paths.first().map_or(".".to_owned(), Clone::clone), vec![]);
            collect(input, GLOB_KEYS, false, &mut globs);
            for glob in globs
                .iter()
                .filter(|glob| glob.len() <= MOST_GLOB_BYTES)
                .flat_map(|glob| choices(glob))
                .filter(|glob| !glob.starts_with('!'))
            {
                let is_absolute = glob.starts_with('/') || glob.get(1..2) == Some(":");
                let whole = |path: &str| if is_absolute { path.to_owned() } else { format!("{base}/{path}") };
                let literal = glob.find(['*', '?']).map_or(glob.len(), |at| glob[..at].rfind('/').unwrap_or(0));
                paths.extend((literal > 0).then(|| whole(&glob[..literal])));
                likenesses.push(whole(&glob.replace(['*', '?'], "")));
            }
            let patches = [input, &input["input"], &input["patch"]].into_iter().filter_map(Value::as_str);
            paths.extend(patches.filter(|_| writes).flat_map(str::lines).filter_map(patched));
        }
        let (folder, intent) =
            (event["cwd"].as_str().map(str::to_owned), if writes { Intent::Write } else { Intent::Read });
        Ok(Self { tool: tool.to_owned(), folder, intent, paths, likenesses })
    }
}

fn collect(value: &Value, keys: &[&str], is_wanted: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_wanted && !text.trim().is_empty() => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect(item, keys, is_wanted, found)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, value)| collect(value, keys, keys.contains(&key.to_snake_case().as_str()), found)),
        _ => {}
    }
}

/// A glob's alternatives, in braces or between commas.
fn choices(glob: &str) -> Vec<String> {
    let (mut open, mut done) = (vec![glob.to_owned()], vec![]);
    for _ in 0..MOST_CHOICES {
        let Some(glob) = open.pop() else { break };
        match glob.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after))) {
            Some(((before, inner), after)) => {
                open.extend(inner.split(',').take(MOST_CHOICES).map(|choice| [before, choice, after].concat()))
            }
            None => done.extend(glob.split([',', '|']).map(|choice| choice.trim().to_owned())),
        }
        open.truncate(MOST_CHOICES);
    }
    done
}

/// Lenient, because a host may apply a patch that Cordon's own parser would refuse.
fn patched(line: &str) -> Option<String> {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    let marker = PATCH_MARKERS
        .iter()
        .find(|marker| line.get(..marker.len()).is_some_and(|start| start.eq_ignore_ascii_case(marker)))?;
    Some(line[marker.len()..].trim().to_owned())
}
