//! A record of the audit log as a sentence.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

const MOST_NAMED: usize = 3;

/// For each tool: what was done, and what was wanted.
#[rustfmt::skip]
const VERBS: &[(&[&str], &str, &str)] = &[
    (&["read", "outline", "symbol"], "read", "read"),
    (&["write", "edit", "multiedit", "notebook", "patch", "replace", "rename"], "changed", "change"),
    (&["move"], "moved", "move"),
    (&["delete"], "deleted", "delete"),
    (&["env"], "used the variables of", "use the variables of"),
    (&["run"], "ran", "run"),
    (&["undo", "revert"], "undid", "undo"),
    (&["keep"], "kept the changes to", "keep the changes to"),
    (&["changes"], "listed its changes", "list its changes"),
    (&["ls"], "listed", "list"),
    (&["glob", "grep", "symbols", "references", "recall"], "searched for", "search for"),
    (&["index"], "indexed", "index"),
    (&["fetch", "research"], "fetched", "fetch"),
    (&["remember"], "remembered a fact about", "remember a fact about"),
    (&["revoke"], "revoked the grant", "revoke the grant"),
    (&["clear_taint"], "trusted a session again", "trust a session again"),
];

/// The arguments that say what a call is about, the most telling first.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "command", "pattern", "query", "grant", "url", "urls", "file_path", "file_paths", "from", "ids", "id",
    "files", "path", "repo", "subject", "change_id", "name",
];

#[derive(Serialize, JsonSchema)]
pub struct InWords {
    pub text: String,
    is_refusal: bool,
}

impl InWords {
    pub fn of(record: &Map<String, Value>) -> Self {
        let field = |name: &str| record.get(name).and_then(Value::as_str).unwrap_or_default();
        let who = if field("session") == "user" { "You" } else { "An agent" };
        let (done, wanted) = deed(record, field("tool"));
        let cause = field("outcome").replace('_', " ");
        let text = match (field("event"), field("outcome"), field("choice")) {
            ("call", "ok", _) => format!("{who} {done}"),
            ("call", "rejected", _) => format!("An agent was told no, when it wanted to {wanted}"),
            ("call", ..) => format!("{who} could not {wanted}: {cause}"),
            ("approval", _, "reject") => format!("You rejected a request to {wanted}"),
            ("approval", ..) => allowance(record, &wanted),
            ("lost", ..) => format!("A request to {wanted} was lost when its window closed"),
            ("hook", ..) => format!(
                "The hook stopped an agent's own {} {}: {cause}",
                field("tool"),
                subject(record)
            ),
            ("taint", ..) => {
                format!("A session took in untrusted content from {}", field("source"))
            }
            ("rollback", ..) => format!("The change {} was rolled back", field("change_id")),
            (event, ..) => {
                let details = ["source", "host", "status", "outcome", "change_id"].map(field);
                let details: Vec<&str> =
                    details.into_iter().filter(|detail| !detail.is_empty()).collect();
                format!("Cordon noted {}: {}", event.replace('_', " "), details.join(", "))
            }
        };
        Self {
            text: text.trim_end_matches([' ', ':']).to_owned(),
            is_refusal: Self::is_refusal(record),
        }
    }

    pub fn is_refusal(record: &Map<String, Value>) -> bool {
        record.get("outcome").is_some_and(|outcome| outcome != "ok")
            || record.get("choice").is_some_and(|choice| choice == "reject")
    }
}

fn allowance(record: &Map<String, Value>, wanted: &str) -> String {
    let allowed = format!("You allowed a request to {wanted}");
    match listed(record.get("grants")).or_else(|| listed(record.get("left_out"))) {
        Some(part) if record.contains_key("left_out") => {
            format!("{allowed}, but not all of {part}")
        }
        Some(grants) => format!("{allowed}, and granted {grants}"),
        None => allowed,
    }
}

/// What a call did, and what it wanted to do.
fn deed(record: &Map<String, Value>, tool: &str) -> (String, String) {
    if tool == "pause" {
        let is_paused = record.get("args").is_some_and(|args| args["is_paused"] == true);
        let verb = if is_paused { "pause" } else { "resume" };
        return (format!("{verb}d agents' access"), format!("{verb} agents' access"));
    }
    let subject = subject(record);
    let (done, wanted) = match VERBS.iter().find(|(tools, ..)| tools.contains(&tool)) {
        Some((_, done, wanted)) => (format!("{done} {subject}"), format!("{wanted} {subject}")),
        None => {
            let name = tool.replace('_', " ");
            (format!("used {name} {subject}"), format!("use {name} {subject}"))
        }
    };
    (done.trim_end().to_owned(), wanted.trim_end().to_owned())
}

/// What a record is about: the files that its change named, or else an argument.
fn subject(record: &Map<String, Value>) -> String {
    let is_command = record.get("tool").is_some_and(|tool| tool == "run");
    if !is_command && let Some(files) = changed_files(record) {
        return files;
    }
    let argument = |name: &&str| listed(record.get("args")?.get(name));
    SUBJECTS.iter().find_map(argument).unwrap_or_default()
}

/// The log has each file behind a word for what was done to it, which is left out here.
fn changed_files(record: &Map<String, Value>) -> Option<String> {
    let without_action = |file: &Value| Some(file.as_str()?.split_once(' ')?.1.to_owned());
    let files = record.get("files")?.as_array()?;
    listed(Some(&files.iter().map(without_action).collect()))
}

/// The first few names in a list, or a single one, on one line.
fn listed(value: Option<&Value>) -> Option<String> {
    let all = match value? {
        Value::Array(items) => items.as_slice(),
        only => std::slice::from_ref(only),
    };
    let names = all.iter().filter_map(|item| item.as_str().or(item["key"].as_str()));
    let named: Vec<&str> = names.take(MOST_NAMED).collect();
    match (named.join(", "), all.len() - named.len()) {
        (names, _) if names.is_empty() => None,
        (names, 0) => Some(names),
        (names, more) => Some(format!("{names} and {more} more")),
    }
}
