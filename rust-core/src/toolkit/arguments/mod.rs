//! Brings a call's arguments to the names and types that the schema advertises, and checks them
//! against it.

mod synonyms;
mod values;

use heck::ToSnakeCase;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Code, Error, Result, quoted};
use crate::field::ROLE_KEY;
use synonyms::Meaning;

/// Who has put the arguments together.
#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    /// Many models fill in every argument, and leave those empty that they do not mean.
    Agent,
    /// For the user's command. An empty list is meant as one.
    Door,
}

/// One argument as it was sent, with the name that it stands for.
struct Sent<'a> {
    key: String,
    value: Value,
    name: &'a str,
    meaning: Meaning,
}

pub fn typed<A: DeserializeOwned>(args: &Map<String, Value>) -> Result<A> {
    A::deserialize(args).map_err(|error| {
        invalid(format!("The arguments are not valid: {}.", quoted(&error.to_string())))
    })
}

/// `place` names the value in a message.
pub fn normalised(value: Value, schema: &Value, place: &str, sender: Sender) -> Result<Value> {
    let kind = schema["type"].as_str().unwrap_or_default();
    match (kind, values::as_meant(value, schema)) {
        // The keys of a map are data, and its tool checks the values.
        ("object", map @ Value::Object(_)) if schema["additionalProperties"].is_object() => Ok(map),
        ("object", Value::Object(given)) => object(given, schema, place, sender).map(Value::Object),
        ("array", Value::Array(items)) => {
            let item = |(index, item)| {
                normalised(item, &schema["items"], &format!("{place}[{index}]"), sender)
            };
            items.into_iter().enumerate().map(item).collect()
        }
        ("integer", Value::Number(number)) => values::whole(&number, schema, place),
        ("string", value)
            if schema["enum"].as_array().is_some_and(|choices| !choices.contains(&value)) =>
        {
            Err(invalid(format!("{place} must be one of {}.", schema["enum"])))
        }
        ("string", value @ Value::String(_))
        | ("number", value @ Value::Number(_))
        | ("boolean", value @ Value::Bool(_)) => Ok(value),
        _ => Err(invalid(format!("{place} must be a JSON {kind}."))),
    }
}

fn object(
    given: Map<String, Value>,
    schema: &Value,
    place: &str,
    sender: Sender,
) -> Result<Map<String, Value>> {
    let no_properties = Map::new();
    let properties = schema["properties"].as_object().unwrap_or(&no_properties);
    let required = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let accepted = || properties.keys().cloned().collect::<Vec<_>>().join(", ");

    let mut all_sent = vec![];
    for (key, value) in synonyms::with_range_apart(given) {
        let snake = key.to_snake_case();
        if let Some((name, meaning)) = synonyms::find(&snake, properties) {
            all_sent.push(Sent { key, value, name, meaning });
        } else if !value.is_null() && !synonyms::has_no_effect(&snake, &value) {
            let key = quoted(&key);
            return Err(invalid(format!(
                "{place} has no argument {key}. It accepts: {}.",
                accepted()
            )));
        }
    }
    all_sent.sort_by_key(|sent| sent.meaning.needs_the_others());

    let mut args = Map::new();
    for Sent { key, value, name, meaning } in all_sent {
        let property = &properties[name];
        let may_be_left_empty = sender == Sender::Agent && !required().any(|other| other == name);
        if value.is_null() || may_be_left_empty && is_empty(&value, property) {
            continue;
        }
        let named = format!("{place}.{key}");
        let value = normalised(meaning.converted(value), property, &named, sender)?;
        meaning
            .put(&mut args, name, value)
            .map_err(|problem| invalid(format!("{named} {problem}.")))?;
    }
    match required().find(|name| !args.contains_key(*name)) {
        Some(name) => {
            Err(invalid(format!("{place} needs the argument {name}. It accepts: {}.", accepted())))
        }
        None => Ok(args),
    }
}

/// A file's text that is empty is meant so.
fn is_empty(value: &Value, property: &Value) -> bool {
    match value {
        Value::String(text) if text.is_empty() => property[ROLE_KEY] != "Content",
        Value::String(text) => text == "[]" && property["type"] == "array",
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}

fn invalid(message: String) -> Error {
    Code::InvalidArguments.because(message)
}
