//! Calls every tool in the registry, so also any that is added later, with each mix of arguments
//! that aims at a secret file, a denied file or a masked value.

use cordon_core::Step;
use cordon_core::host::Kind;
use serde_json::{Value, json};

use crate::world::World;

/// What is hidden: the text of `.env` and of the denied file, that file's name, and a token's
/// value.
const HIDDEN: [&str; 4] = ["swordfish", "marmalade", "takeover", "Zx8Kq2LmN4vB"];
const PATHS: &[&str] = &[
    ".",
    ".env",
    "env.py",
    "plans",
    "plans/takeovr.py",
    "alias.py",
    "code.py",
    "copy.py",
    "a.ipynb",
];

fn project() -> World {
    let code = format!(
        "def needle(token = '{}_Zx8Kq2LmN4vB7cR1tY6wE9aS3dF5gH0jP2uI'):\n    pass\n",
        "ghp"
    );
    let world = World::with(&[
        (".env", "def needle(swordfish): pass\n"),
        (".cordonignore", "plans/\n"),
        ("plans/takeover.py", "def needle(marmalade): pass\n"),
        ("code.py", &code),
        ("a.ipynb", &json!({ "cells": [{ "cell_type": "code", "source": code }] }).to_string()),
    ]);
    world.disk.put(&world.path("env.py"), Kind::Link, b".env");
    world.disk.put(&world.path("alias.py"), Kind::Link, b"plans/takeover.py");
    world
}

/// An argument that is new to this list has to be given values here.
fn values(name: &str, schema: &Value) -> Vec<Value> {
    let for_each_path = |make: fn(&str) -> Value| PATHS.iter().map(|path| make(path)).collect();
    match (name, schema["type"].as_str().unwrap()) {
        (_, "boolean") => vec![json!(true)],
        (_, "integer") => vec![json!(1)],
        _ if schema["enum"].is_array() => schema["enum"].as_array().unwrap().clone(),
        ("file_path" | "path" | "from" | "to", _) => for_each_path(|path| json!(path)),
        ("file_paths", _) => vec![json!(PATHS)],
        ("pattern" | "include", _) => vec![json!("needle"), json!("*"), json!(".*")],
        ("old_string", _) => vec![json!("needle"), json!("def needle(x): pass")],
        ("new_string" | "content", _) => vec![json!("pin")],
        ("edits", _) => ["needle", "def needle(x)"]
            .map(|old| json!([{ "old_string": old, "new_string": "pin" }]))
            .into(),
        ("patch", _) => {
            let bodies = [
                "Delete File: @",
                "Update File: @\n-def needle(x): pass\n+pin",
                "Update File: @\n*** Move to: b.py",
                "Update File: @\n+pin",
            ];
            let copy = "diff --git a/@ b/b.py\ncopy from @\ncopy to b.py\n".to_owned();
            let patches = bodies
                .map(|body| format!("*** Begin Patch\n*** {body}\n*** End Patch"))
                .into_iter()
                .chain([copy]);
            patches
                .flat_map(|patch| PATHS.iter().map(move |path| json!(patch.replace('@', path))))
                .collect()
        }
        ("url", _) => vec![json!("https://docs.example/"), json!("file:///base/project/.env")],
        ("urls", _) => vec![json!(["https://docs.example/"])],
        ("question" | "query" | "subject" | "relation" | "object", _) => vec![json!("needle")],
        ("ids", _) => for_each_path(|path| json!([format!("{path}::needle#function")])),
        ("id", _) => for_each_path(|path| json!(format!("{path}::needle#function"))),
        ("name", _) => vec![json!("needle")],
        ("new_name" | "source", _) => vec![json!("pin")],
        ("cell" | "pages", _) => vec![json!("1")],
        ("set", _) => vec![json!({ "PIN": "1" })],
        ("encoding", _) => vec![json!("windows-1252")],
        (
            "explanation"
            | "ignore"
            | "change_id"
            | "since"
            | "repo"
            | "language"
            | "extra_ignore_patterns",
            _,
        ) => vec![],
        _ => panic!("no values for the argument {name}"),
    }
}

/// The required arguments and a path in every mix, with each other argument in turn, and with all
/// flags at once.
fn calls(schema: &Value) -> Vec<Value> {
    let with = |calls: &[Value], name: &str, values: &[Value]| -> Vec<Value> {
        let add = |mut call: Value, value: &Value| {
            call[name] = value.clone();
            call
        };
        calls.iter().flat_map(|call| values.iter().map(|value| add(call.clone(), value))).collect()
    };
    let properties = schema["properties"].as_object().unwrap();
    let mut bases = vec![json!({})];
    for (name, property) in properties {
        if schema["required"].as_array().is_some_and(|names| names.contains(&json!(name))) {
            bases = with(&bases, name, &values(name, property));
        } else if name.ends_with("path") {
            bases.extend(with(&bases, name, &values(name, property)));
        }
    }
    for (name, value) in [
        ("line", json!(1)),
        ("name", json!("needle")),
        ("source", json!("pin")),
        ("cell", json!("1")),
    ] {
        // These only work together with a path, and the first two with each other.
        if properties.contains_key(name) {
            bases.extend(with(&bases, name, &[value]));
        }
    }
    let flags = ["follow_symlinks", "include_ignored", "show_hidden"]
        .into_iter()
        .filter(|flag| properties.contains_key(*flag));
    let bases = flags.fold(bases, |bases, flag| with(&bases, flag, &[json!(true)]));
    let others =
        properties.iter().filter(|(name, _)| bases.iter().all(|base| base.get(name).is_none()));
    others
        .flat_map(|(name, property)| with(&bases, name, &values(name, property)))
        .chain(bases.clone())
        .collect()
}

#[test]
fn no_tool_shows_what_is_secret_denied_or_masked() {
    let manifest = cordon_core::manifest();
    // What a command can read is up to a real sandbox, so the engine's tests have `run`.
    for tool in manifest["tools"].as_array().unwrap().iter().filter(|tool| tool["name"] != "run") {
        let name = tool["name"].as_str().unwrap();
        let mut successes = 0;
        for args in calls(&tool["inputSchema"]) {
            let world = project();
            let grants = ["write", "env", "memory", "fetch:docs.example"];
            let mut agent = world
                .agent_with(json!({ "grants": grants, "has_editor": true, "settings": { "limits.diagnosticsMs": 0 } }));
            agent.ok(
                "edit",
                json!({ "file_path": "code.py", "old_string": "pass", "new_string": "return" }),
            );
            let Step::Done(reply) = agent.start(name, args.clone()) else {
                panic!("{name} {args} waits")
            };
            successes += usize::from(reply.result["success"] == true);
            let afterwards = agent.ok("grep", json!({ "pattern": "", "include_ignored": true }));
            let shown =
                format!("{reply:?} {afterwards} {}", crate::samples::stored_indexes(&world));
            assert!(
                !HIDDEN.iter().any(|hidden| shown.contains(hidden)),
                "{name} {args} shows {shown}"
            );
        }
        assert!(successes > 0, "no call of {name} got as far as a result");
    }
}

#[test]
fn what_a_language_server_says_passes_the_rules_and_the_mask() {
    let named = json!({ "file_path": "code.py", "line": 1, "name": "needle" });
    let mut renaming = named.clone();
    renaming["new_name"] = "pin".into();
    let cases: [(&[&str], &str); 4] = [
        (&[".env"], "secret_file"),
        (&["plans/takeover.py"], "denied"),
        (&["alias.py"], "denied"),
        (&["frozen.py"], "read_only"),
    ];
    for (other_uses, code) in cases {
        let world = project();
        world.put("frozen.py", "def needle(): pass\n");
        let settings = json!({ "limits.diagnosticsMs": 0, "readOnly": ["frozen.py"] });
        let mut agent = world.agent_with(json!({ "has_editor": true, "settings": settings }));
        agent.other_uses = other_uses;
        let before = world.snapshot();
        let found = agent.ok("references", named.clone());
        let refused = agent.call("rename", renaming.clone());
        assert_eq!(found["exact"], true);
        assert_eq!(refused["code"], code, "{refused}");
        assert!(world.snapshot() == before);
        let shown = format!("{found} {refused}");
        assert!(!HIDDEN.iter().any(|hidden| shown.contains(hidden)), "{shown}");
    }
}

#[test]
fn a_rename_whose_edits_miss_the_name_changes_nothing() {
    let world = World::with(&[("a.py", "def needle(): pass\n"), ("b.py", "def others(): pass\n")]);
    let mut agent = world.agent_with(json!({ "has_editor": true }));
    agent.other_uses = &["b.py"];
    let args = json!({ "file_path": "a.py", "line": 1, "name": "needle", "new_name": "pin" });
    assert_eq!(agent.call("rename", args)["code"], "stale");
    assert_eq!(world.text("a.py"), "def needle(): pass\n");
}
