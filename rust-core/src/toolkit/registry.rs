//! Tools with their types erased, so that one pipeline serves them all.

use std::cell::LazyCell;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::capability::{Capability, Supplies};
use super::{Output, Plan, Sender, TokenScope, Tool, arguments};
use crate::error::{Code, Error, Result, quoted};
use crate::field::{ROLE_KEY, Roles, fields_of};
use crate::question::Pending;

/// Declares the module of each `module::Tool`, and a function `registry` that lists the tools.
macro_rules! registry {
    ($($module:ident::$tool:ident,)+) => {
        $(pub mod $module;)+

        pub fn registry() -> $crate::toolkit::Registry {
            let tools = vec![$($crate::toolkit::Registered::new::<$module::$tool>()),+];
            $crate::toolkit::Registry(tools)
        }
    };
}
pub(crate) use registry;

pub struct Registry(pub Vec<Registered>);

pub struct Registered {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub needs: &'static [TokenScope],
    pub needs_editor: bool,
    /// Whether a call can reach beyond the machine.
    pub reaches_out: bool,
    /// Flat and without unions, as every model's API accepts it, but with each text's role.
    arguments: LazyCell<Arguments>,
    pub output_schema: fn(&mut SchemaGenerator) -> Schema,
    pub output_roles: LazyCell<Roles>,
    pub plan: for<'a> fn(&Supplies<'a>, &'a Map<String, Value>) -> Planning<'a>,
    pub complete: fn(Error) -> Error,
}

/// A call's arguments under their advertised names.
pub struct Admitted {
    pub args: Map<String, Value>,
    /// Why the caller says that it makes the call.
    pub explanation: Option<String>,
}

struct Arguments {
    schema: Value,
    roles: Roles,
}

type Planning<'a> = Pending<'a, Result<Plan<'a, Box<dyn AnyOutput>>>>;

pub trait AnyOutput: Output {
    fn fields(&self) -> Map<String, Value>;
}

impl<O: Output + Serialize> AnyOutput for O {
    fn fields(&self) -> Map<String, Value> {
        fields_of(self)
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
            needs_editor: T::NEEDS_EDITOR,
            reaches_out: T::Uses::REACHES_OUT,
            arguments: LazyCell::new(Arguments::of::<T::Args>),
            output_schema: SchemaGenerator::subschema_for::<T::Output>,
            output_roles: LazyCell::new(Roles::of::<T::Output>),
            plan: plan::<T>,
            complete: T::complete,
        }
    }

    /// A tool may also be named as the editor names it.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.strip_prefix("cordon_").unwrap_or(name))
    }

    pub fn input_schema(&self) -> Value {
        let mut schema = Schema::try_from(self.arguments.schema.clone()).unwrap_or_default();
        RecursiveTransform(drop_role).transform(&mut schema);
        schema.to_value()
    }

    pub fn argument_roles(&self) -> &Roles {
        &self.arguments.roles
    }

    /// The schema of all that a call can give: the tool's own fields, or a failure.
    pub fn result_schema(&self) -> Value {
        let settings = SchemaSettings::draft2020_12()
            .for_serialize()
            .with(|settings| settings.inline_subschemas = true)
            .with_transform(RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format")))
            .with_transform(RecursiveTransform(drop_role));
        let mut generator = settings.into_generator();
        let mut own = (self.output_schema)(&mut generator);
        for transform in generator.transforms_mut() {
            transform.transform(&mut own);
        }
        let text = json!({ "type": "string" });
        let mut properties = json!({
            "success": { "type": "boolean" },
            "warnings": { "type": "array", "items": text },
        });
        if self.needs.iter().any(|need| matches!(need, TokenScope::Write | TokenScope::Run)) {
            properties["change_id"] = text.clone();
            properties["diff"] = text.clone();
        }
        let failure = json!({
            "type": "object",
            "properties": { "error": text, "error_type": text, "code": text },
            "required": ["error", "error_type", "code"],
        });
        let mut schema = json!({
            "type": "object",
            "properties": properties,
            "required": ["success"],
            "anyOf": [own, failure],
        });
        let recursive = generator.take_definitions(true);
        if !recursive.is_empty() {
            schema["$defs"] = recursive.into();
        }
        schema
    }

    pub fn admit(&self, sent: Value, sender: Sender) -> Result<Admitted> {
        let schema = &self.arguments.schema;
        let mut args = match arguments::normalised(sent, schema, self.name, sender)? {
            Value::Object(args) => args,
            _ => Map::new(),
        };
        let explanation = match args.shift_remove("explanation") {
            Some(Value::String(text)) => Some(text),
            _ => None,
        };
        Ok(Admitted { args, explanation })
    }
}

impl Arguments {
    fn of<A: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft07().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
        let mut schema = generator.into_root_schema_for::<A>();
        schema.remove("title");
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            let about = "Why, for the user.";
            properties
                .insert("explanation".into(), json!({ "description": about, "type": "string" }));
        }
        let schema = schema.to_value();
        Self { roles: Roles::in_schema(&schema), schema }
    }
}

fn plan<'a, T: Tool>(supplies: &Supplies<'a>, args: &'a Map<String, Value>) -> Planning<'a> {
    let uses = T::Uses::supply(supplies);
    Box::pin(async move {
        let plan = T::plan(uses, arguments::typed(args)?).await?;
        Ok(plan.map(|output| Box::new(output) as Box<dyn AnyOutput>))
    })
}

pub fn drop_role(schema: &mut Schema) {
    schema.remove(ROLE_KEY);
}

/// An optional argument is advertised by its type alone, although `null` is accepted. Each word of a
/// schema is sent with every request to a model.
pub fn simplify(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    let goes_without_saying = [Value::Null, false.into(), json!([])];
    if schema.get("default").is_some_and(|default| goes_without_saying.contains(default)) {
        schema.remove("default");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
