//! Samples of each stored format. Those of released versions are never rewritten.

use cordon_core::Host;
use cordon_core::host::{Kind, Platform};
use serde_json::{Value, json};

use crate::audit::verdict;
use crate::world::World;

#[test]
fn a_state_folder_of_format_1_opens_whole() {
    let world = World::with(&[("a.txt", "two\n"), ("new/b.txt", "x\n")]);
    let sample: Value = serde_json::from_str(include_str!("../samples/state-1.json")).unwrap();
    put_files(&world, "../state", &sample);
    assert!(verdict(&world).contains("is intact, with 3 records"));
    let mut user = world.agent();
    let oldest = user.command("changes", json!({}))["changes"][2]["change_id"].clone();
    assert_eq!(
        user.command("undo", json!({ "change_id": oldest, "since": true }))["success"],
        true
    );
    assert_eq!(
        world.snapshot(),
        World::with(&[("a.txt", "one\n"), ("b.txt", "x\n"), ("c.txt", "gone\n")]).snapshot()
    );
}

#[test]
fn an_index_of_format_1_opens_whole_and_is_stored_anew() {
    let world = World::with(&[("a.py", "def kept(): pass"), ("gen.py", "def left(): pass")]);
    world.agent().ok("index", json!({}));
    let stored = || {
        world
            .disk
            .snapshot("-")
            .into_keys()
            .filter(|path| path.contains("/indexes/workspaces/"))
            .collect::<Vec<_>>()
    };
    let current = stored().remove(0);
    world.disk.remove_file(&current).unwrap();
    world.disk.put(
        &current.replace(".symbols", ".json"),
        Kind::File,
        include_bytes!("../samples/index-1.json"),
    );
    let mut agent = world.agent();
    assert_eq!(agent.command("indexes", json!({}))["has_workspace"], true);
    // Only another folder is gone through, so what is stored of `a.py` is the sample's.
    world.put("other/b.py", "def new(): pass");
    agent.command("index", json!({ "path": "other" }));
    assert!(stored_indexes(&world).contains("Stays."));
    assert_eq!(stored(), [current]);
    assert_eq!(world.agent().ok("symbols", json!({ "query": "left" }))["symbols"], json!([]));
}

#[test]
fn an_index_and_tokens_of_the_current_formats_open_whole() {
    let world = World::with(&[("other/b.py", "def new(): pass")]);
    let sample: Value = serde_json::from_str(include_str!("../samples/state-2.json")).unwrap();
    put_files(&world, "../state", &sample);
    let mut user = world.agent();
    let tokens = user.command("token_list", json!({}))["tokens"].clone();
    assert_eq!(
        [&tokens[0]["name"], &tokens[0]["scopes"], &tokens[1]["state"]],
        [&json!("one"), &json!(["read", "write"]), &json!("revoked")]
    );
    user.command("index", json!({ "path": "other" }));
    assert!(stored_indexes(&world).contains("def kept("));
}

#[test]
fn an_editors_rules_of_format_1_open_whole() {
    let world = World::with(&[("a.txt", ""), ("b.txt", "")]);
    let sample: Value = serde_json::from_str(include_str!("../samples/editors-1.json")).unwrap();
    put_files(&world, "../state", &sample);
    let mut agent = world.agent();
    assert_eq!(agent.call("read", json!({ "file_path": "a.txt" }))["code"], "denied");
    assert_eq!(agent.call("delete", json!({ "file_path": "b.txt" }))["code"], "read_only");
    assert_eq!(agent.call("ls", json!({}))["code"], "tool_disabled");
}

/// Its process was killed in a `replace` of `b.txt` and `c.txt`, between the two.
#[test]
fn a_projects_own_folder_of_format_1_opens_whole() {
    let world = World::with(&[]);
    let sample: Value = serde_json::from_str(include_str!("../samples/projects-1.json")).unwrap();
    put_files(&world, "..", &sample);
    let mut user = world.agent();
    assert_eq!(user.command("state_list", json!({}))["projects"][0]["path"], "/base/project");
    let changes = user.command("changes", json!({}))["changes"].clone();
    assert_eq!(changes[1]["is_undone"], true);
    user.command("undo", json!({ "change_id": changes[3]["change_id"], "since": true }));
    let files = [("a.txt", "one\n"), ("b.txt", "old\n"), ("c.txt", "old\n"), ("d/x.txt", "x\n")];
    assert_eq!(world.snapshot(), World::with(&files).snapshot());
    assert!(verdict(&world).contains("is intact, with 7 records"));
}

/// Its process was killed in a command, which found `a.txt` with one line and `*.log` ignored.
#[test]
fn an_interrupted_command_of_format_1_is_journalled() {
    let world = World::on(Platform::Macos);
    for (path, text) in [("a.txt", "two\n"), (".gitignore", "*.log\n"), ("a.log", "")] {
        world.put(path, text);
    }
    let sample: Value = serde_json::from_str(include_str!("../samples/command-1.json")).unwrap();
    put_files(&world, "../state", &sample);
    let undone = world.agent().command("undo", json!({}));
    assert_eq!(undone["files"], json!([{ "file_path": "a.txt", "action": "update" }]), "{undone}");
    assert_eq!(world.text("a.txt"), "one\n");
}

/// That release was killed in a `replace` of `b.txt` and `c.txt`, between the two.
fn left_by_the_first_release() -> World {
    let world = World::with(&[("../other/d.txt", "")]);
    let sample: Value =
        serde_json::from_str(include_str!("../samples/release-0.1.0.json")).unwrap();
    put_files(&world, "..", &sample);
    world
}

#[test]
fn all_that_the_first_release_stored_opens_whole() {
    let world = left_by_the_first_release();
    let mut agent = world.agent();
    assert_eq!(agent.call("ls", json!({}))["code"], "tool_disabled");
    agent.command("pause", json!({ "is_paused": false }));
    assert_eq!([world.text("b.txt"), world.text("c.txt")], ["old\n"; 2]);
    assert_eq!(world.disk.list(&world.path("")).unwrap().len(), 4);
    assert_eq!(agent.command("token_list", json!({}))["tokens"][0]["name"], "laptop");
    assert_eq!(agent.command("indexes", json!({}))["has_workspace"], true);
    assert!(stored_indexes(&world).contains("Stays."));
    assert_eq!(agent.ok("recall", json!({ "query": "build" }))["facts"][0]["object"], "make");
    assert_eq!(agent.command("undo", json!({}))["files"][0]["file_path"], "a.txt");
    assert_eq!(world.text("a.txt"), "one\n");
    let records = agent.command("audit_list", json!({}))["records"].clone();
    let records = records.as_array().unwrap();
    assert!(
        ["token_create", "pause"]
            .iter()
            .all(|tool| records.iter().any(|record| record["tool"] == *tool))
    );
    assert!(verdict(&world).contains(&format!("is intact, with {} records", records.len())));
    let projects = agent.command("state_list", json!({}))["projects"].clone();
    assert_eq!(projects.as_array().unwrap().len(), 1);
}

#[test]
fn what_the_first_release_did_in_a_subfolder_is_the_projects() {
    let world = left_by_the_first_release();
    world.put("../.git/HEAD", "");
    let mut at_the_top = world.agent_with(json!({ "roots": [{ "path": world.base }] }));
    at_the_top.command("pause", json!({ "is_paused": false }));
    world.agent().ok("ls", json!({}));
    assert_eq!(at_the_top.command("undo", json!({}))["success"], true);
    assert_eq!(world.text("a.txt"), "one\n");
}

#[test]
fn the_first_releases_journal_and_log_are_only_read() {
    let world = left_by_the_first_release();
    let its_own = || {
        let mut files = world.disk.snapshot("-");
        files.retain(|path, _| {
            path.contains("/state/workspaces/")
                && (path.contains("/journal") || path.contains("/audit"))
        });
        files
    };
    let before = its_own();
    let mut agent = world.agent();
    agent.command("pause", json!({ "is_paused": false }));
    agent.command("undo", json!({}));
    agent.ok("write", json!({ "file_path": "e.txt", "content": "" }));
    assert!(before.len() > 3 && its_own() == before);
}

#[test]
fn the_first_releases_change_is_left_to_its_own_project_and_to_whoever_holds_its_lock() {
    let world = left_by_the_first_release();
    let mut other = world.agent_with(json!({ "roots": [{ "path": world.path("../other") }] }));
    other.ok("write", json!({ "file_path": "e.txt", "content": "" }));
    let key = world.bytes("../state/keys/state").try_into().unwrap();
    let lock = format!("cordon-{}", blake3::keyed_hash(&key, b"lock"));
    world.disk.locks.borrow_mut().insert(lock.clone());
    let mut agent = world.agent_with(json!({ "grants": ["write", "memory"] }));
    agent.command("pause", json!({ "is_paused": false }));
    agent.ok("write", json!({ "file_path": "e.txt", "content": "" }));
    agent.ok("remember", json!({ "subject": "a", "relation": "b", "object": "c" }));
    assert_eq!(world.text("b.txt"), "new\n");
    world.disk.unlock(&lock);
    assert_eq!(agent.ok("read", json!({ "file_path": "b.txt" }))["content"], "old\n");
}

/// All text in them, read by the documented format, since compression would hide it from a search
/// of their bytes.
pub fn stored_indexes(world: &World) -> String {
    type Choices = (Vec<String>, Option<usize>, Option<usize>, bool, bool);
    type File<'a> = (&'a str, u32, usize, &'a str, usize, &'a [u8]);
    let mut text = String::new();
    for (_, node) in world.disk.snapshot("-").iter().filter(|(path, _)| path.ends_with(".symbols"))
    {
        let (_, mut rest) =
            postcard::take_from_bytes::<(u8, Choices)>(&node.bytes[..node.bytes.len() - 32])
                .unwrap();
        while !rest.is_empty() {
            let ((path, _, _, names, size, compressed), next) =
                postcard::take_from_bytes::<File>(rest).unwrap();
            text += &format!(
                "{path} {names} {}",
                lz4_flex::decompress(compressed, size).unwrap().escape_ascii()
            );
            rest = next;
        }
    }
    text
}

/// The sample has files by their path from `folder`, with a character for each byte.
fn put_files(world: &World, folder: &str, sample: &Value) {
    for (path, text) in sample.as_object().unwrap() {
        let bytes: Vec<u8> = text.as_str().unwrap().chars().map(|byte| byte as u8).collect();
        world.put(&format!("{folder}/{path}"), bytes);
    }
}
