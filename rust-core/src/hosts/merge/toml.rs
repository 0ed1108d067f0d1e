//! Cordon's entries in TOML.

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{NAME, taken};
use crate::hosts::configuration::{Entry, Form};

const MARK: &str = " # Set by cordon setup.";

pub fn with(text: &str, entry: &Entry) -> Result<String, String> {
    let mut document = parse(text)?;
    let (tables, key) = place_of(entry);
    // Braces have no room for the mark.
    if entry.form == Form::Switch && document.get(tables[0]).is_some_and(Item::is_inline_table) {
        return Err(format!("its \"{0}\" is in braces, and not a [{0}] table", tables[0]));
    }
    let table =
        tables.iter().try_fold(document.as_table_mut() as &mut dyn TableLike, inner_table)?;
    if entry.form == Form::Server {
        let server = inner_table(table, &key)?;
        for (name, value) in entry.value.as_object().into_iter().flatten() {
            set(server, name, value, "");
        }
    } else {
        set(table, key, &entry.value, MARK);
    }
    Ok(document.to_string())
}

pub fn without(text: &str, entry: &Entry) -> Result<String, String> {
    let mut document = parse(text)?;
    let (tables, key) = place_of(entry);
    let is_own = |item: &Item| {
        let comment = item.as_value().and_then(|value| value.decor().suffix()?.as_str());
        entry.form == Form::Server || comment == Some(MARK)
    };
    let Some(table) = document.get_mut(tables[0]).and_then(Item::as_table_like_mut) else {
        return Ok(text.to_owned());
    };
    if !table.get(key).is_some_and(is_own) {
        return Ok(text.to_owned());
    }
    let mut comments = comments_above(table.remove(key));
    if table.is_empty() {
        comments += &comments_above(document.remove(tables[0]));
    }
    Ok(document.to_string() + &comments)
}

/// The comments above a table that was removed. They are the user's, and must not go with it.
fn comments_above(removed: Option<Item>) -> String {
    let above = removed.as_ref().and_then(|item| item.as_table()?.decor().prefix()?.as_str());
    above.filter(|lines| lines.contains('#')).unwrap_or_default().to_owned()
}

pub fn data_of(text: &str) -> Option<Value> {
    Some(as_json(parse(text).ok()?.as_item()))
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        format!("it is not valid TOML: {} on line {line}", error.message())
    })
}

/// The tables that lead to an entry, and its key in the last.
fn place_of(entry: &Entry) -> (&'static [&'static str], &'static str) {
    match entry.within.split_last() {
        Some((key, tables)) if entry.form == Form::Switch => (tables, key),
        _ => (entry.within, NAME),
    }
}

fn inner_table<'t>(
    outer: &'t mut dyn TableLike,
    name: &&str,
) -> Result<&'t mut dyn TableLike, String> {
    if !outer.contains_key(name) {
        let mut table = Table::new();
        table.set_implicit(true);
        outer.insert(name, Item::Table(table));
    }
    outer.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| taken(name))
}

/// What has the value already stays as it is, and so do the user's members of an inner table.
fn set(table: &mut dyn TableLike, key: &str, value: &Value, comment: &str) {
    if let Some(members) = value.as_object()
        && let Ok(inner) = inner_table(table, &key)
    {
        return members.iter().for_each(|(name, value)| set(inner, name, value, comment));
    }
    if table.get(key).map(as_json).as_ref() != Some(value) {
        table.insert(key, Item::Value(as_toml(value).decorated(" ", comment)));
    }
}

fn as_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        Value::Array(items) => items.iter().map(as_toml).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn as_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        return table.iter().map(|(key, item)| (key, as_json(item))).collect();
    }
    match item.as_value() {
        Some(toml_edit::Value::String(text)) => json!(text.value()),
        Some(toml_edit::Value::Integer(number)) => json!(number.value()),
        Some(toml_edit::Value::Boolean(value)) => json!(value.value()),
        Some(toml_edit::Value::Array(items)) => {
            items.iter().map(|item| as_json(&Item::Value(item.clone()))).collect()
        }
        _ => Value::Null,
    }
}
