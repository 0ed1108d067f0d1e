//! The names that models know from other agents' tools. Each applies only to a tool that has the
//! argument meant, and none of that name.

use serde_json::{Map, Value};

use super::values;
use crate::index::languages::LANGUAGES;

#[derive(Clone, Copy)]
pub enum Meaning {
    Same,
    /// The same, with another spelling of its value.
    Respelled(fn(&Value) -> Option<Value>),
    /// One of several counts, of which the highest holds.
    AtLeast,
    /// The last line of a window, which gives its count.
    LastLine,
    /// Words for the user. One set of them is enough.
    Remark,
}

use Meaning::{AtLeast, LastLine, Remark, Respelled, Same};

/// The names sent, the argument meant, and how.
#[rustfmt::skip]
const SYNONYMS: &[(&[&str], &str, Meaning)] = &[
    (&["path", "absolute_path", "notebook_path", "target_file", "file"], "file_path", Same),
    (&["paths", "files"], "file_paths", Same),
    (&["file_path", "paths", "dir_path", "directory", "target_directory"], "path", Same),
    (&["source", "old_path"], "from", Same),
    (&["destination", "new_path"], "to", Same),
    (&["offset", "start_line_one_indexed"], "start_line", Respelled(from_one)),
    (&["limit", "head"], "line_count", Same),
    (&["tail"], "start_line", Respelled(from_the_end)),
    (&["end_line", "end_line_one_indexed_inclusive"], "line_count", LastLine),
    (&["file_text", "contents"], "content", Same),
    (&["input", "patch_text"], "patch", Same),
    (&["old_str", "old_text"], "old_string", Same),
    (&["new_str", "new_text"], "new_string", Same),
    (&["allow_multiple"], "replace_all", Same),
    (&["replacements"], "edits", Same),
    (&["query", "glob_pattern"], "pattern", Same),
    (&["glob", "include_pattern"], "include", Same),
    (&["type"], "include", Respelled(files_of_type)),
    (&["i", "ignore_case"], "case_sensitive", Respelled(opposite)),
    (&["is_regexp"], "literal", Respelled(opposite)),
    (&["is_regexp"], "regex", Same),
    (&["fixed_strings"], "literal", Same),
    (&["output_mode"], "output", Respelled(shape)),
    (&["a", "b", "c", "after", "before"], "context", AtLeast),
    (&["head_limit", "limit", "max_results", "total_max_matches"], "max_matches", Respelled(zero_for_all)),
    (&["head_limit", "limit"], "max_results", Respelled(zero_for_all)),
    (&["include_ignored_files", "no_ignore"], "include_ignored", Same),
    (&["respect_git_ignore"], "include_ignored", Respelled(opposite)),
    (&["cmd"], "command", Same),
    (&["workdir", "dir_path", "directory"], "cwd", Same),
    (&["timeout"], "timeout_seconds", Respelled(seconds)),
    (&["timeout_ms"], "timeout_seconds", Respelled(from_milliseconds)),
    (&["cell_id"], "cell", Same),
    (&["new_source", "new_code"], "source", Same),
    (&["edit_mode"], "action", Same),
    (&["description", "instruction", "goal", "justification", "prompt"], "explanation", Remark),
];

/// The argument that a name in snake case stands for. A singular stands for a list of one.
pub fn find<'a>(sent: &str, properties: &'a Map<String, Value>) -> Option<(&'a str, Meaning)> {
    let own = |name: &str| Some(properties.get_key_value(name)?.0.as_str());
    if let Some(name) = own(sent) {
        return Some((name, Same));
    }
    for (names, meant, meaning) in SYNONYMS {
        if names.contains(&sent)
            && let Some(name) = own(meant)
        {
            return Some((name, *meaning));
        }
    }
    let plural = own(&format!("{sent}s"))?;
    let is_list = properties[plural]["type"] == "array";
    is_list.then_some((plural, Same))
}

/// Whether an argument of another agent's tool asks for what Cordon does anyway.
pub fn has_no_effect(sent: &str, value: &Value) -> bool {
    match sent {
        "explanation" | "n" => true,
        "run_in_background" | "is_background" | "should_read_entire_file" => {
            values::truth(value) == Some(false)
        }
        "format" => value == "markdown",
        _ => false,
    }
}

/// `view_range` is a first and a last line.
pub fn with_range_apart(mut given: Map<String, Value>) -> Map<String, Value> {
    if let Some([first, last]) =
        given.get("view_range").and_then(Value::as_array).map(|all| &all[..])
    {
        let last = if *last == -1 { Value::Null } else { last.clone() };
        given.extend([("start_line".to_owned(), first.clone()), ("end_line".to_owned(), last)]);
        given.shift_remove("view_range");
    }
    given
}

impl Meaning {
    pub fn needs_the_others(self) -> bool {
        matches!(self, AtLeast | LastLine | Remark)
    }

    /// A value that cannot be converted is left for the check of its type.
    pub fn converted(self, value: Value) -> Value {
        match self {
            Respelled(convert) => convert(&value).unwrap_or(value),
            _ => value,
        }
    }

    /// The error says what is wrong with the argument.
    pub fn put(
        self,
        args: &mut Map<String, Value>,
        name: &str,
        value: Value,
    ) -> Result<(), String> {
        let earlier = args.get(name);
        let value = match self {
            AtLeast => value.as_u64().max(earlier.and_then(Value::as_u64)).into(),
            LastLine => {
                let first = args.get("start_line").and_then(Value::as_i64).unwrap_or(1);
                let count = value.as_i64().unwrap_or_default() - first + 1;
                if first < 1 || count < 1 {
                    return Err("needs a first line from 1 that is not after it".to_owned());
                }
                count.into()
            }
            _ => value,
        };
        match (self, earlier) {
            (Remark, Some(_)) => {}
            (Same | Respelled(_) | LastLine, Some(earlier)) if *earlier != value => {
                return Err(format!("gives {name} twice, and the two disagree. Send it once"));
            }
            _ => _ = args.insert(name.to_owned(), value),
        }
        Ok(())
    }
}

/// Models that know `offset` send 0 for the start of a file.
fn from_one(value: &Value) -> Option<Value> {
    (values::number(value)? == 0.0).then(|| 1.into())
}

fn zero_for_all(value: &Value) -> Option<Value> {
    (values::number(value)? == 0.0).then(|| u32::MAX.into())
}

fn from_the_end(value: &Value) -> Option<Value> {
    Some((-values::number(value)?).into())
}

fn opposite(value: &Value) -> Option<Value> {
    Some((!values::truth(value)?).into())
}

fn shape(value: &Value) -> Option<Value> {
    match value.as_str()? {
        "content" => Some("lines".into()),
        "files_with_matches" => Some("files".into()),
        _ => None,
    }
}

/// As ripgrep's `--type`: the files of a language, or else those with that extension.
fn files_of_type(value: &Value) -> Option<Value> {
    let sent = value.as_str()?;
    let name = LANGUAGES.iter().find(|language| language.is_named(sent)).map(|found| found.name);
    let grammars = LANGUAGES.iter().filter(|language| Some(language.name) == name);
    let extensions: Vec<&str> = match sent {
        "c" => vec!["c", "h"],
        "md" | "markdown" => vec!["md", "markdown", "mdx"],
        "yaml" | "yml" => vec!["yaml", "yml"],
        _ if name.is_some() => grammars.flat_map(|language| language.extensions).copied().collect(),
        _ => vec![sent],
    };
    Some(format!("*.{{{}}}", extensions.join(",")).into())
}

/// Agents' own tools take milliseconds, and no command is meant to have less than a second.
fn seconds(value: &Value) -> Option<Value> {
    if values::number(value)? < 1000.0 { None } else { from_milliseconds(value) }
}

fn from_milliseconds(value: &Value) -> Option<Value> {
    Some((values::number(value)? / 1000.0).into())
}
