//! Puts Cordon's entries into a configuration's text, or takes them out. All else stays as written,
//! comments too. An error says why the text cannot take it.

mod block;
mod json;
mod toml;

use serde_json::Value;

use super::configuration::{Entry, Form, OWN_FILE};

const NAME: &str = "cordon";

/// A text is `None` where there is no file.
pub fn with(text: Option<String>, entry: &Entry) -> Result<Option<String>, String> {
    if entry.value.is_null() {
        return without(text, entry);
    }
    let text = text.unwrap_or_default();
    Ok(Some(match entry.form {
        Form::File if text.is_empty() || is_own(&text) => {
            entry.value.as_str().unwrap_or_default().to_owned()
        }
        Form::File => return Err("Cordon did not write it".to_owned()),
        Form::Block => block::with(&text, entry.value.as_str().unwrap_or_default()),
        _ if is_toml(entry) => toml::with(&text, entry)?,
        _ => json::with(&text, entry)?,
    }))
}

/// A file in which nothing else is left goes too.
pub fn without(text: Option<String>, entry: &Entry) -> Result<Option<String>, String> {
    let Some(text) = text else { return Ok(None) };
    let left = match entry.form {
        Form::File if is_own(&text) => String::new(),
        Form::File => text.clone(),
        Form::Block => block::without(&text),
        _ if is_toml(entry) => toml::without(&text, entry)?,
        _ => json::without(&text, entry)?,
    };
    let bare: String = left.split_whitespace().collect();
    let is_empty = matches!(bare.as_str(), "" | "{}" | r#"{"version":1}"#);
    if is_empty && left != text { Ok(None) } else { Ok(Some(left)) }
}

/// The data in a configuration, or null.
pub fn data_of(file: &str, text: &str) -> Value {
    let data = if file.ends_with(".toml") { toml::data_of(text) } else { json::data_of(text) };
    data.unwrap_or_default()
}

/// The command line of a hook, if that is Cordon's.
pub fn hook_command(hook: &Value) -> Option<&str> {
    let mut commands = ["command", "bash"].into_iter().filter_map(|key| hook[key].as_str());
    commands.find(|command| {
        command.contains(" hook --host ") && command.to_ascii_lowercase().contains(NAME)
    })
}

fn is_own(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.ends_with(OWN_FILE))
}

fn is_toml(entry: &Entry) -> bool {
    entry.file.ends_with(".toml")
}

fn taken(name: &str) -> String {
    format!("its \"{name}\" is not of the kind that the host expects")
}
