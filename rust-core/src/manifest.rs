//! The core's description of itself. The editor's manifest, the TypeScript types and the reference
//! pages are generated from it.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use crate::error::{Code, Failure};
use crate::session::{Answer, Caller, Changed, Config, Reply, Step};
use crate::settings::Settings;
use crate::text::kind;
use crate::toolkit::{self, Registered, TokenScope};
use crate::tools;
use crate::workspace::built_in;

pub fn manifest() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(toolkit::drop_role));
    let mut sent = settings.clone().for_serialize().into_generator();
    let mut received = settings.for_deserialize().into_generator();
    let mut tool = |tool: &Registered| {
        json!({
            "name": tool.name,
            "title": tool.title,
            "description": tool.description,
            "changes": tool.needs.contains(&TokenScope::Write),
            "inputSchema": tool.input_schema(),
            "outputSchema": (tool.output_schema)(&mut sent),
        })
    };
    let tools: Vec<Value> = tools::registry().0.iter().map(&mut tool).collect();
    let commands: Vec<Value> = crate::commands::registry().0.iter().map(tool).collect();
    // Asking for a type's schema adds it to the generator's definitions.
    _ = [
        sent.subschema_for::<Step>(),
        sent.subschema_for::<Reply>(),
        sent.subschema_for::<Failure>(),
        sent.subschema_for::<Changed>(),
    ];
    _ = [
        received.subschema_for::<Config>(),
        received.subschema_for::<Answer>(),
        received.subschema_for::<Caller>(),
        received.subschema_for::<crate::workspace::Document>(),
    ];
    let mut definitions = received.take_definitions(true);
    definitions.extend(sent.take_definitions(true));
    let settings = SchemaSettings::draft07()
        .with_transform(RecursiveTransform(toolkit::simplify))
        .into_generator();
    json!({
        "tools": tools,
        "commands": commands,
        "definitions": definitions,
        "settings": settings.into_root_schema_for::<Settings>().get("properties"),
        "codes": Code::ALL.iter().map(|code| json!([code.error_type(), code])).collect::<Value>(),
        "lists": {
            "secretFiles": built_in::SECRET_FILES,
            "publicFiles": built_in::PUBLIC_FILES,
            "secretFolders": built_in::SECRET_FOLDERS,
            "templateExtensions": built_in::TEMPLATE_EXTENSIONS,
            "sourceExtensions": built_in::SOURCE_EXTENSIONS,
            "denyFiles": built_in::DENY_FILES,
            "hosts": crate::hosts::HOSTS.map(|host| host.name),
            "hostTitles": crate::hosts::HOSTS.map(|host| host.title),
            "protected": built_in::PROTECTED,
            "maskedKinds": crate::text::mask::kinds().collect::<Vec<_>>(),
            "binaryExtensions": kind::BINARY_EXTENSIONS,
        },
    })
}
