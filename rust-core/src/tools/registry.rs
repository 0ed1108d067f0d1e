//! Tools with their types erased, so that one pipeline serves them all.

use std::cell::LazyCell;
use std::pin::Pin;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Capability, Context, Output, Plan, Tool, arguments};
use crate::error::{Code, Error, Result, quoted};

pub struct Registry(pub Vec<Registered>);

pub struct Registered {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub needs: &'static [Capability],
    /// Flat and without unions, as every model's API accepts it.
    pub input_schema: LazyCell<Value>,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    pub plan: for<'a> fn(&'a Context<'a>, &'a Value) -> Planning<'a>,
    pub complete: fn(Error) -> Error,
}

type Planning<'a> = Pin<Box<dyn Future<Output = Result<AnyPlan>> + 'a>>;
pub type AnyPlan = Plan<Box<dyn AnyOutput>>;

pub trait AnyOutput: Output {
    fn fields(&self) -> Map<String, Value>;
}

impl<O: Output + Serialize> AnyOutput for O {
    fn fields(&self) -> Map<String, Value> {
        crate::session::fields_of(self)
    }
}

impl Registry {
    pub fn find(&self, name: &str) -> Result<&Registered> {
        self.0.iter().find(|tool| tool.is_named(name)).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().map(|tool| tool.name).collect();
            Code::UnknownTool.because(format!(
                "There is no tool {}. The tools are: {}.",
                quoted(name),
                names.join(", ")
            ))
        })
    }
}

impl Registered {
    pub fn new<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            title: T::TITLE,
            description: T::DESCRIPTION,
            needs: T::NEEDS,
            input_schema: LazyCell::new(input_schema::<T::Args>),
            output_schema: SchemaGenerator::subschema_for::<T::Output>,
            plan: |context, args| {
                Box::pin(async move {
                    let Plan { output, warnings, changes } = T::plan(context, arguments::typed(args)?).await?;
                    Ok(Plan { output: Box::new(output) as Box<dyn AnyOutput>, warnings, changes })
                })
            },
            complete: T::complete,
        }
    }

    /// A tool may also be named as the editor names it.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.strip_prefix("cordon_").unwrap_or(name))
    }

    /// Of all that a call can give: the tool's own fields, or a failure.
    pub fn result_schema(&self) -> Value {
        let mut generator = SchemaSettings::draft2020_12()
            .for_serialize()
            .with(|settings| settings.inline_subschemas = true)
            .with_transform(RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format")))
            .into_generator();
        let mut own = (self.output_schema)(&mut generator);
        generator.transforms_mut().for_each(|transform| transform.transform(&mut own));
        let text = json!({ "type": "string" });
        let mut properties =
            json!({ "success": { "type": "boolean" }, "warnings": { "type": "array", "items": text } });
        if self.needs.contains(&Capability::Write) {
            (properties["change_id"], properties["diff"]) = (text.clone(), text.clone());
        }
        let failure = json!({
            "type": "object",
            "properties": { "error": text, "error_type": text, "code": text },
            "required": ["error", "error_type", "code"],
        });
        let mut schema =
            json!({ "type": "object", "properties": properties, "required": ["success"], "anyOf": [own, failure] });
        let recursive = generator.take_definitions(true);
        if !recursive.is_empty() {
            schema["$defs"] = recursive.into();
        }
        schema
    }

    /// The arguments under their advertised names, and the caller's `explanation`.
    pub fn admit(&self, args: Value) -> Result<(Value, Option<String>)> {
        let mut args = arguments::normalised(args, &self.input_schema, self.name)?;
        let explanation = args.as_object_mut().and_then(|args| args.shift_remove("explanation"));
        Ok((args, explanation.as_ref().and_then(Value::as_str).map(str::to_owned)))
    }
}

fn input_schema<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<A>();
    schema.remove("title");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let about = "One sentence on why you make this call. The user sees it.";
        properties.insert("explanation".into(), json!({ "description": about, "type": "string" }));
    }
    schema.to_value()
}

/// An optional argument is advertised by its type alone, although `null` is accepted.
pub fn simplify(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
