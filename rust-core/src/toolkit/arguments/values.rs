//! Reads a value that was sent as another type than its argument has.

use serde_json::{Number, Value};

use super::invalid;
use crate::error::Result;
use crate::field::ROLE_KEY;

/// The value in its schema's type, where it can only mean one thing. Otherwise it stays as it is.
pub fn as_meant(value: Value, schema: &Value) -> Value {
    let parsed = |is_wanted: fn(&Value) -> bool| {
        serde_json::from_str(value.as_str()?).ok().filter(is_wanted)
    };
    match schema["type"].as_str().unwrap_or_default() {
        "integer" | "number" => parsed(Value::is_number).unwrap_or(value),
        "object" => parsed(Value::is_object).unwrap_or(value),
        "array" => match parsed(Value::is_array).unwrap_or(value) {
            list @ Value::Array(_) => list,
            only => vec![only].into(),
        },
        "boolean" => truth(&value).map_or(value, Value::Bool),
        // A number cannot stand for a file's text, since 1.0 and 1 are the same number.
        "string" if value.is_u64() && schema[ROLE_KEY] == "Label" => value.to_string().into(),
        _ => value,
    }
}

pub fn truth(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.trim().to_ascii_lowercase().parse().ok())
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// Past 32 bits a count means "all" just as well.
pub fn whole(number: &Number, schema: &Value, place: &str) -> Result<Value> {
    let minimum = schema["minimum"].as_f64();
    match number.as_f64().filter(|sent| sent.fract() == 0.0) {
        Some(sent) if minimum.is_none() => Ok((sent as i32).into()),
        Some(sent) if Some(sent) >= minimum => Ok((sent as u32).into()),
        _ => {
            let from = minimum.map(|least| format!(" from {least}")).unwrap_or_default();
            Err(invalid(format!("{place} must be a whole number{from}, not {number}.")))
        }
    }
}
