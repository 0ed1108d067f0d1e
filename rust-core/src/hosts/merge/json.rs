//! Cordon's entries in JSON with comments.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::{NAME, hook_command, taken};
use crate::hosts::configuration::{CLAUDE_TURNS_OFF, Entry, Form};
use crate::settings::WITH_COMMENTS;

/// Rules for files that do not exist, since the list takes no comment.
const RULES_START: &str = "Read(.cordon-setup-wrote-from-here)";
const RULES_END: &str = "Read(.cordon-setup-wrote-up-to-here)";

pub fn with(text: &str, entry: &Entry) -> Result<String, String> {
    let Entry { within, form, value, .. } = entry;
    let root = parse(text)?;
    let mut object = root.object_value_or_create().ok_or("it is not a JSON object")?;
    if *form == Form::VersionedHook && object.get("version").is_none() {
        object.append("version", input(&json!(1)));
    }
    let (last, above) = within.split_last().ok_or("")?;
    for name in above {
        object = object.object_value_or_create(name).ok_or_else(|| taken(name))?;
    }
    if *form == Form::Server {
        let servers = object.object_value_or_create(last).ok_or_else(|| taken(last))?;
        set_members(&servers.object_value_or_create(NAME).ok_or_else(|| taken(NAME))?, value);
        return Ok(root.to_string());
    }
    let list = object.array_value_or_create(last).ok_or_else(|| taken(last))?;
    let wanted = match value.as_array() {
        Some(rules) => [&[json!(RULES_START)], &rules[..], &[json!(RULES_END)]].concat(),
        None => vec![value.clone()],
    };
    if !values_of(&list).windows(wanted.len()).any(|items| items == wanted) {
        remove_items(&list, entry);
        list.ensure_multiline();
        for item in &wanted {
            list.append(input(item));
        }
    }
    Ok(root.to_string())
}

pub fn without(text: &str, entry: &Entry) -> Result<String, String> {
    let root = parse(text)?;
    if let Some(object) = root.object_value() {
        remove(&object, entry.within, entry);
    }
    Ok(root.to_string())
}

pub fn data_of(text: &str) -> Option<Value> {
    parse(text).ok()?.to_serde_value()
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &WITH_COMMENTS)
        .map_err(|error| format!("it is not valid JSON: {error}"))
}

/// Members that the user has added to the entry stay.
fn set_members(object: &CstObject, value: &Value) {
    for (name, value) in value.as_object().into_iter().flatten() {
        let Some(member) = object.get(name) else {
            object.append(name, input(value));
            continue;
        };
        if member.value().and_then(|old| old.to_serde_value()).as_ref() == Some(value) {
            continue;
        }
        match member.object_value() {
            Some(inner) if value.is_object() => set_members(&inner, value),
            _ => member.set_value(input(value)),
        }
    }
}

/// Says whether it removed anything. What held only Cordon's entry goes with it.
fn remove(object: &CstObject, within: &[&str], entry: &Entry) -> bool {
    let Some((name, rest)) = within.split_first() else {
        if entry.form == Form::Server
            && let Some(server) = object.get(NAME)
        {
            server.remove();
            return true;
        }
        return false;
    };
    let Some(member) = object.get(name) else { return false };
    let Some(value) = member.value() else { return false };
    let is_changed = value.as_object().is_some_and(|inner| remove(&inner, rest, entry))
        || rest.is_empty() && value.as_array().is_some_and(|list| remove_items(&list, entry));
    let is_empty = value.children_exclude_trivia_and_tokens().is_empty()
        && !value.children().iter().any(CstNode::is_comment);
    if is_changed && is_empty {
        member.remove();
    }
    is_changed
}

/// Says whether it removed anything.
fn remove_items(list: &CstArray, entry: &Entry) -> bool {
    if entry.form == Form::Rules { remove_rules(list) } else { remove_hooks(list) }
}

/// The user may have put rules of their own between the marks, so only those go that are of the kind
/// that the set-up wrote.
fn remove_rules(list: &CstArray) -> bool {
    let ends = [RULES_START, RULES_END];
    let values = values_of(list);
    let [Some(first), Some(last)] = ends.map(|end| values.iter().position(|value| *value == end))
    else {
        return false;
    };
    let is_strict = values.iter().take(last).skip(first).any(|rule| rule == CLAUDE_TURNS_OFF[0]);
    let is_own = |rule: &str| match is_strict {
        true => ends.contains(&rule) || CLAUDE_TURNS_OFF.contains(&rule),
        false => rule.starts_with("Read("),
    };
    for (item, rule) in list.elements().into_iter().zip(&values).take(last + 1).skip(first) {
        if rule.as_str().is_some_and(is_own) {
            item.remove();
        }
    }
    true
}

fn values_of(list: &CstArray) -> Vec<Value> {
    list.elements().iter().map(|item| item.to_serde_value().unwrap_or_default()).collect()
}

/// Says whether it removed anything. The user may have put hooks of their own into Cordon's group,
/// so a group only goes once it is empty.
fn remove_hooks(hooks: &CstArray) -> bool {
    let mut is_changed = false;
    for hook in hooks.elements() {
        if let Some(group) = hook.as_object().and_then(|group| group.array_value("hooks"))
            && remove_hooks(&group)
        {
            is_changed = true;
            if group.elements().is_empty() {
                hook.remove();
            }
        } else if hook_command(&hook.to_serde_value().unwrap_or_default()).is_some() {
            is_changed = true;
            hook.remove();
        }
    }
    is_changed
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
