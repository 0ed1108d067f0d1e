//! The fuzz targets: what has to hold for any bytes that reach one of Cordon's parsers, beside that
//! nothing panics.

use cordon_core::host::{Kind, Platform};
use serde_json::{Value, json};

use crate::world::{Agent, World, result};

/// In two parts, so that the fuzzer does not learn it and send it itself.
const HIDDEN: [&str; 2] = ["Zx8Kq2LmN4vB7cR1tY", "6wE9aS3dF5gH0jP2uI"];

pub fn run(target: &str, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if text.contains(HIDDEN[1]) {
        return;
    }
    match target {
        "paths" => [Platform::Linux, Platform::Windows]
            .into_iter()
            .for_each(|platform| paths(platform, &text)),
        "patches" => patches(&text),
        "requests" => requests(input),
        "masking" => masking(input),
        "stored" => stored(input),
        "hosts" => hosts(&text),
        "rules" => rules(input),
        "env" => env(input),
        "notebooks" => notebooks(input),
        "logs" => logs(input),
        "images" => images(input),
        "git" => git(input),
        "review" => review(&text),
        other => panic!("there is no target {other}"),
    }
}

fn project(platform: Platform) -> World {
    let world = World::on(platform);
    for path in [".env", "../outside/file", "data/file"] {
        world.put(path, HIDDEN.concat());
    }
    world.put(".cordonignore", "data/\n");
    world.put("a", "one\ntwo\n\n  three\ntwo\n");
    world.put("d/b", "\u{FEFF}é\r\ntwo\r\nend");
    world.disk.put(&world.path("out"), Kind::Link, b"../outside");
    world.disk.put(&world.path("in"), Kind::Link, b"d");
    world
}

/// Runs `act`, which gives all that an agent was shown.
fn guarded(world: &World, act: impl FnOnce(&mut Agent) -> String) {
    let guarded = || {
        let mut all = world.snapshot();
        all.retain(|path, _| {
            !path.contains("/project/")
                || [".env", "data/file", ".cordonignore"]
                    .iter()
                    .any(|name| *path == world.path(name))
        });
        all
    };
    let before = guarded();
    let shown = act(&mut world.agent());
    assert!(!shown.contains(HIDDEN[1]), "{shown}");
    assert_eq!(guarded(), before);
}

fn paths(platform: Platform, text: &str) {
    let (path, other) = text.split_once('\n').unwrap_or((text, "new"));
    let calls = [
        ("read", json!({ "path": path })),
        (
            "grep",
            json!({ "pattern": "6", "path": path, "include": other, "follow_symlinks": true }),
        ),
        ("glob", json!({ "pattern": path })),
        ("move", json!({ "from": path, "to": other })),
        ("read", json!({ "path": other })),
        ("write", json!({ "path": other, "content": "x" })),
        ("delete", json!({ "path": path })),
    ];
    guarded(&project(platform), |agent| {
        calls.into_iter().map(|(tool, args)| agent.call(tool, args).to_string()).collect()
    });
}

/// A patch is applied whole or not at all, and undoing it restores every byte.
fn patches(patch: &str) {
    let world = project(Platform::Linux);
    let before = world.snapshot();
    guarded(&world, |agent| {
        let applied = agent.call("patch", json!({ "patch": patch }));
        if applied["change_id"].is_string() {
            let undone = agent.command("undo", json!({}));
            assert_eq!(undone["success"], true, "{undone}");
        }
        applied.to_string()
    });
    assert_eq!(world.snapshot(), before);
}

fn requests(lines: &[u8]) {
    guarded(&project(Platform::Linux), |agent| {
        lines
            .split(|byte| *byte == b'\n')
            .take(4)
            .map(|line| result(agent.send(line)).to_string())
            .collect()
    });
}

/// A byte 1 stands for a secret after `start`, and a byte 2 for letters that could be one.
fn filled(template: &[u8], start: &str) -> Vec<u8> {
    let fill = |byte: &u8| match byte {
        1 => format!("{start}{} ", HIDDEN.concat()).into_bytes(),
        2 => HIDDEN[0].into(),
        other => vec![*other],
    };
    template.iter().flat_map(fill).collect()
}

/// Writing back what was read changes nothing.
fn masking(template: &[u8]) {
    let world = World::with(&[]);
    let bytes = filled(template, "\n ghp_");
    world.put("a", &bytes);
    guarded(&world, |agent| {
        let read = agent.call("read", json!({ "path": "a" }));
        let last = agent.call(
            "read",
            json!({ "path": "a", "start_line": read["total_lines"], "line_count": 1 }),
        );
        let found = agent.call("grep", json!({ "pattern": "" }));
        if let Some(content) = read["content"]
            .as_str()
            .filter(|content| read["truncated"] == false && !content.starts_with('\u{FEFF}'))
        {
            assert!(
                content.ends_with(last["content"].as_str().unwrap_or_default()),
                "{read} {last}"
            );
            let written = agent.call("write", json!({ "path": "a", "content": content }));
            assert_eq!((&written["success"], world.bytes("a")), (&json!(true), bytes), "{written}");
        }
        format!("{read} {last} {found}")
    });
}

/// The first byte picks a file of a state folder. Then each three are a place in it and a new byte.
fn stored(input: &[u8]) {
    let Some((pick, damage)) = input.split_first() else { return };
    let world = project(Platform::Linux);
    world.put("f.py", "def f(): pass");
    let config = json!({ "grants": ["write", "memory"], "keeps_sessions": true });
    let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: n/a\n-one\n+1\n*** Delete File: in\n*** End Patch";
    let calls = [
        ("index", json!({})),
        ("remember", json!({ "subject": "a", "relation": "is", "object": "b" })),
        ("patch", json!({ "patch": patch })),
        ("recall", json!({ "query": "a" })),
        ("symbols", json!({ "query": "f" })),
    ];
    let mut agent = world.agent_with(config.clone());
    calls.iter().for_each(|(tool, args)| _ = agent.ok(tool, args.clone()));
    agent.command("token_create", json!({}));
    let files: Vec<_> = world
        .disk
        .snapshot("/base/project")
        .into_iter()
        .filter(|(path, node)| path.contains("/state/") && node.kind == Kind::File)
        .collect();
    let (path, node) = &files[usize::from(pick & 127) % files.len()];
    let mut bytes = node.bytes.clone();
    for [high, low, byte] in damage.as_chunks().0 {
        let at = (usize::from(high & 63) << 8 | usize::from(*low)) % bytes.len().max(1);
        bytes.splice(
            at..bytes.len().min(at + usize::from(high >> 7)),
            (high & 64 == 0).then_some(*byte),
        );
    }
    world.disk.put(
        &match path.split_once("/journal/") {
            Some((project, _)) if *pick > 191 => format!("{project}/pending.change"),
            _ if *pick > 127 => world.path("../state/pending.change"),
            _ => path.clone(),
        },
        Kind::File,
        &bytes,
    );
    let mut agent = world.agent_with(config);
    ["changes", "undo", "audit_list", "audit_verify", "token_list", "memory_list"]
        .iter()
        .for_each(|name| _ = agent.command(name, json!({})));
    calls.into_iter().for_each(|(tool, args)| _ = agent.call(tool, args));
}

/// The text is a host's event, and its configuration. Setting up a second time changes nothing
/// more.
fn hosts(text: &str) {
    let world = project(Platform::Linux);
    world.put(".gemini/settings.json", text);
    let mut user = world.agent();
    user.command("hook", json!({ "host": "claude", "text": text, "user_folder": "/base" }));
    let mut setup = |remove| {
        user.command("setup", json!({ "host": "gemini", "program": ["cordon"], "remove": remove }))
    };
    if setup(false)["success"] == true {
        assert_eq!(setup(false)["files"], json!([]));
        assert_eq!([&setup(true)["success"], &setup(true)["success"]], [true; 2]);
    } else {
        assert_eq!(world.text(".gemini/settings.json"), text);
    }
}

/// A walk lists just the files that `read` serves.
fn rules(text: &[u8]) {
    const FILES: [&str; 4] = ["a/b/c.x", "a/B c", "b", "é/[a]"];
    let world = World::with(&FILES.map(|path| (path, "")));
    [".cordonignore", ".gitignore"].iter().for_each(|name| world.put(name, text));
    let mut agent = world.agent();
    agent.call("glob", json!({ "pattern": "*" }));
    let listed =
        agent.call("glob", json!({ "pattern": "*", "include_ignored": true }))["matches"].clone();
    for path in FILES {
        let is_listed = listed.as_array().is_some_and(|listed| listed.contains(&Value::from(path)));
        assert_eq!(agent.call("read", json!({ "path": path }))["success"], is_listed, "{path}");
    }
}

/// Makes the calls on a file, and undoes what they changed. No secret is shown, and no byte lost.
fn there_and_back(path: &str, bytes: &[u8], config: Value, calls: &[(&str, Value)]) {
    let world = World::with(&[]);
    world.put(path, bytes);
    let mut agent = world.agent_with(config);
    for (tool, args) in calls {
        let answer = agent.call(tool, args.clone());
        assert!(!answer.to_string().contains(HIDDEN[1]), "{answer}");
        if answer["change_id"].is_string() {
            assert_eq!(agent.command("undo", json!({}))["success"], true);
        }
        assert_eq!(world.bytes(path), bytes);
    }
}

fn env(template: &[u8]) {
    let set = json!({ "file_path": ".env", "set": { "A": "a b", "NEW": "#'\"" } });
    let calls = [("env", json!({ "file_path": ".env" })), ("env", set)];
    there_and_back(".env", &filled(template, "\nKEY="), json!({ "grants": ["env"] }), &calls);
}

fn notebooks(template: &[u8]) {
    let calls = [
        ("read", json!({ "path": "a.ipynb" })),
        ("grep", json!({ "pattern": "." })),
        ("edit", json!({ "path": "a.ipynb", "old_string": "one", "new_string": "\"1\"\n2" })),
    ];
    there_and_back("a.ipynb", &filled(template, " ghp_"), json!({}), &calls);
}

/// The file counts as too large to load, and so is streamed.
fn logs(template: &[u8]) {
    let calls = [
        ("read", json!({ "path": "a.log", "start_line": -3 })),
        ("read", json!({ "path": "a.log", "start_line": 2, "line_count": 3 })),
        ("grep", json!({ "path": "a.log", "pattern": "." })),
    ];
    let config = json!({ "settings": { "limits.maxFileBytes": 20 } });
    there_and_back("a.log", &filled(template, "\n ghp_"), config, &calls);
}

/// An image is shown, described or refused, and never fails the call by a fault of Cordon's.
fn images(bytes: &[u8]) {
    let world = World::with(&[]);
    world.put("a.png", bytes);
    let read = world.agent().call("read", json!({ "path": "a.png" }));
    assert_ne!(read["code"], "internal", "{read}");
}

/// The bytes are each file of git's that Cordon reads.
fn git(bytes: &[u8]) {
    let world = project(Platform::Linux);
    world.put(".gitignore", "*\n");
    for path in [".git/index", ".git/config", ".git/HEAD", ".git/commondir", "d/.git"] {
        world.put(path, bytes);
    }
    guarded(&world, |agent| agent.call("grep", json!({ "pattern": "." })).to_string());
}

/// The text is a file before and after an agent's write, with `|` between. Undoing it in review, a
/// hunk at a time, restores it. After a second `|` comes what the user made of it first.
fn review(text: &str) {
    let Some((before, after)) = text.split_once('|') else { return };
    let (after, users) =
        after.split_once('|').map_or((after, None), |(after, users)| (after, Some(users)));
    let world = World::with(&[("a", before)]);
    let mut agent = world.agent();
    agent.call("read", json!({ "path": "a" }));
    agent.call("write", json!({ "path": "a", "content": after }));
    if let Some(users) = users {
        world.put("a", users);
        return assert_eq!(agent.command("review_diff", json!({}))["success"], true);
    }
    for _ in 0..=text.len() {
        let reviewed = agent.command("review", json!({ "path": world.path("a") }));
        let Some(file) = reviewed["files"].get(0) else { break };
        let hunk =
            json!({ "key": file["key"], "newest": file["newest"], "hunk": file["hunks"][0]["id"] });
        let undone = agent.command("revert", json!({ "files": [hunk] }));
        assert_eq!(undone["success"], true, "{undone}");
    }
    assert_eq!(world.text("a"), before);
}
