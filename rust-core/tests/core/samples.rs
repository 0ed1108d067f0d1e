//! Samples of each stored format. Those of released versions are never rewritten.

use cordon_core::Host;
use cordon_core::host::Kind;
use serde_json::{Value, json};

use crate::audit::verdict;
use crate::world::World;

#[test]
fn a_state_folder_of_format_1_opens_whole() {
    let world = World::with(&[("a.txt", "two\n"), ("new/b.txt", "x\n")]);
    let sample: Value = serde_json::from_str(include_str!("../samples/state-1.json")).unwrap();
    put_sample(&world, &sample);
    assert!(verdict(&world).contains("is intact, with 3 records"));
    let mut user = world.agent();
    let oldest = user.command("changes", json!({}))["changes"][2]["change_id"].clone();
    assert_eq!(user.command("undo", json!({ "change_id": oldest, "since": true }))["success"], true);
    assert_eq!(world.snapshot(), World::with(&[("a.txt", "one\n"), ("b.txt", "x\n"), ("c.txt", "gone\n")]).snapshot());
}

#[test]
fn an_index_of_format_1_opens_whole_and_is_stored_anew() {
    let world = World::with(&[("a.py", "def kept(): pass"), ("gen.py", "def left(): pass")]);
    world.agent().ok("index", json!({}));
    let stored = || {
        world.disk.snapshot("-").into_keys().filter(|path| path.contains("/indexes/workspaces/")).collect::<Vec<_>>()
    };
    let current = stored().remove(0);
    world.disk.remove_file(&current).unwrap();
    world.disk.put(&current.replace(".symbols", ".json"), Kind::File, include_bytes!("../samples/index-1.json"));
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
    put_sample(&world, &sample);
    let mut user = world.agent();
    let tokens = user.command("token_list", json!({}))["tokens"].clone();
    assert_eq!(
        [&tokens[0]["name"], &tokens[0]["scopes"], &tokens[1]["state"]],
        [&json!("one"), &json!(["read", "write"]), &json!("revoked")]
    );
    user.command("index", json!({ "path": "other" }));
    assert!(stored_indexes(&world).contains("def kept("));
}

/// All text in them, read by the documented format, since compression would hide it from a search of their bytes.
pub fn stored_indexes(world: &World) -> String {
    type Choices = (Vec<String>, Option<usize>, Option<usize>, bool, bool);
    type File<'a> = (&'a str, u32, usize, &'a str, usize, &'a [u8]);
    let mut text = String::new();
    for (_, node) in world.disk.snapshot("-").iter().filter(|(path, _)| path.ends_with(".symbols")) {
        let (_, mut rest) = postcard::take_from_bytes::<(u8, Choices)>(&node.bytes[..node.bytes.len() - 32]).unwrap();
        while !rest.is_empty() {
            let ((path, _, _, names, size, compressed), next) = postcard::take_from_bytes::<File>(rest).unwrap();
            text += &format!("{path} {names} {}", lz4_flex::decompress(compressed, size).unwrap().escape_ascii());
            rest = next;
        }
    }
    text
}

/// The sample has files of a state folder, by their path.
fn put_sample(world: &World, sample: &Value) {
    for (path, bytes) in sample.as_object().unwrap() {
        world.put(
            &format!("../state/{path}"),
            bytes.as_str().unwrap().chars().map(|byte| byte as u8).collect::<Vec<_>>(),
        );
    }
}
