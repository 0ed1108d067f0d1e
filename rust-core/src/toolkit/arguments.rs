//! Brings a call's arguments to the names that the schema advertises, and checks them against it.

use heck::ToSnakeCase;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Code, Error, Result, quoted};

/// Spellings that models are trained on. Each applies only where the tool has no argument of that
/// name.
const ALIASES: &[(&str, &str)] = &[
    ("path", "file_path"),
    ("file_path", "path"),
    ("offset", "start_line"),
    ("limit", "line_count"),
    ("input", "patch"),
    ("old_str", "old_string"),
    ("new_str", "new_string"),
];

/// `place` names the value in a message.
pub fn normalised(value: Value, schema: &Value, place: &str) -> Result<Value> {
    let minimum = schema["minimum"].as_u64().unwrap_or(0);
    match (schema["type"].as_str().unwrap_or_default(), value) {
        // The keys of a map are data, and its tool checks the values.
        ("object", map @ Value::Object(_)) if schema["additionalProperties"].is_object() => Ok(map),
        ("object", Value::Object(given)) => object(given, schema, place).map(Value::Object),
        ("array", Value::Array(items)) => {
            let item =
                |(index, item)| normalised(item, &schema["items"], &format!("{place}[{index}]"));
            items.into_iter().enumerate().map(item).collect()
        }
        ("integer", Value::Number(number)) => match number.as_f64() {
            // Past 32 bits a count means "all" just as well.
            Some(whole) if whole.fract() == 0.0 && whole >= minimum as f64 => {
                Ok((whole as u32).into())
            }
            _ => Err(invalid(format!(
                "{place} must be a whole number from {minimum}, not {number}."
            ))),
        },
        ("string", value)
            if schema["enum"].as_array().is_some_and(|choices| !choices.contains(&value)) =>
        {
            Err(invalid(format!("{place} must be one of {}.", schema["enum"])))
        }
        ("string", value @ Value::String(_))
        | ("number", value @ Value::Number(_))
        | ("boolean", value @ Value::Bool(_)) => Ok(value),
        (kind, _) => Err(invalid(format!("{place} must be a JSON {kind}."))),
    }
}

pub fn typed<A: DeserializeOwned>(args: &Map<String, Value>) -> Result<A> {
    A::deserialize(args).map_err(|error| {
        invalid(format!("The arguments are not valid: {}.", quoted(&error.to_string())))
    })
}

fn object(given: Map<String, Value>, schema: &Value, place: &str) -> Result<Map<String, Value>> {
    let properties = &schema["properties"];
    let accepted = || {
        properties
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .cloned()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut args = Map::new();
    for (key, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let snake = key.to_snake_case();
        let alias =
            ALIASES.iter().find(|(alias, _)| *alias == snake && properties.get(alias).is_none());
        let name = alias.map_or(snake.as_str(), |(_, name)| name);
        let Some(property) = properties.get(name) else {
            if name == "explanation" {
                continue;
            }
            return Err(invalid(format!(
                "{place} has no argument {}. It accepts: {}.",
                quoted(&key),
                accepted()
            )));
        };
        // Models that know `offset` send 0 for the start of a file.
        let value =
            if alias == Some(&("offset", "start_line")) && value == 0 { 1.into() } else { value };
        let value = normalised(value, property, &format!("{place}.{name}"))?;
        if args.get(name).is_some_and(|earlier| *earlier != value) {
            return Err(invalid(format!(
                "{place} got {name} twice, under two spellings that disagree. Send it once."
            )));
        }
        args.insert(name.to_owned(), value);
    }
    let mut required =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !args.contains_key(*name)) {
        Some(name) => {
            Err(invalid(format!("{place} needs the argument {name}. It accepts: {}.", accepted())))
        }
        None => Ok(args),
    }
}

fn invalid(message: String) -> Error {
    Code::InvalidArguments.because(message)
}
