//! Documents with unsaved typing, and the editor's errors.

use cordon_core::Step;
use serde_json::{Value, json};

use crate::approvals::{answer, ask, asking};
use crate::world::{Agent, World, result};

pub fn type_into(agent: &mut Agent, world: &World, text: Option<&str>) {
    let document =
        json!({ "path": world.path("a.txt"), "version": text.map_or(0, str::len), "text": text });
    agent.core.set_documents(vec![serde_json::from_value(document).unwrap()], &[]);
}

fn replace_all(expected: usize) -> Value {
    json!({ "old_string": "one", "new_string": "two", "expected_replacements": expected })
}

#[test]
fn reads_and_searches_see_the_typing_whatever_the_encoding() {
    let world = World::with(&[("a.txt", "saved\n")]);
    let mut agent = world.agent_with(json!({ "settings": { "encoding": "windows-1252" } }));
    type_into(&mut agent, &world, Some("café\r\n"));
    assert_eq!(agent.ok("read", json!({ "file_path": "a.txt" }))["content"], "café\n");
    assert_eq!(agent.ok("grep", json!({ "pattern": "café|saved" }))["matches"][0]["text"], "café");
    assert_eq!(
        agent.call("edit", json!({ "file_path": "a.txt", "old_string": "é", "new_string": "語" }))
            ["code"],
        "encoding"
    );
}

#[test]
fn a_change_goes_into_the_document_and_leaves_its_file() {
    let world = World::with(&[("a.txt", "saved\n"), ("b.txt", "one\n")]);
    let mut agent = world.agent();
    type_into(&mut agent, &world, Some("😀\r\none\r\n"));
    let Step::Type { ticket, question } = agent.start("replace", replace_all(2)) else { panic!() };
    assert_eq!(
        json!(question.documents)[0]["edits"],
        json!([{ "start": 4, "end": 9, "text": "two\r\n" }])
    );
    assert_eq!(result(agent.answer(&ticket, json!({ "type": {} })))["success"], true);
    assert_eq!([world.text("a.txt"), world.text("b.txt")], ["saved\n", "two\n"]);
    agent.core.set_documents(vec![], &[]);
    world.put("a.txt", "😀\r\ntwo\r\n");
    agent.ok("undo", json!({}));
    assert_eq!([world.text("a.txt"), world.text("b.txt")], ["😀\r\none\r\n", "one\n"]);
}

#[test]
fn if_the_editor_refuses_the_disk_is_rolled_back() {
    let world = World::with(&[("a.txt", "saved\n"), ("b.txt", "one\n")]);
    let mut agent = world.agent();
    type_into(&mut agent, &world, Some("one\n"));
    let Step::Type { ticket, .. } = agent.start("replace", replace_all(2)) else { panic!() };
    type_into(&mut agent, &world, Some("one one\n"));
    assert_eq!(result(agent.answer(&ticket, json!("failed")))["code"], "match_count");
    assert_eq!(world.text("b.txt"), "one\n");
    assert_eq!(agent.command("changes", json!({}))["changes"], json!([]));
}

#[test]
fn typing_during_an_approval_makes_it_stale() {
    let world = World::with(&[("a.txt", "one\n")]);
    let mut agent = asking(&world);
    let (ticket, _) = ask(&mut agent, "replace", replace_all(1));
    type_into(&mut agent, &world, Some("mine\none\n"));
    assert_eq!(answer(&mut agent, &ticket, "once")["code"], "stale");
}

#[test]
fn unsaved_typing_is_never_moved_or_deleted() {
    let world = World::with(&[("a.txt", "one\n")]);
    let mut agent = world.agent();
    type_into(&mut agent, &world, Some("mine\n"));
    assert_eq!(agent.call("delete", json!({ "file_path": "a.txt" }))["code"], "stale");
    assert_eq!(agent.call("move", json!({ "from": "a.txt", "to": "b.txt" }))["code"], "stale");
    type_into(&mut agent, &world, None);
    assert_eq!(agent.call("replace", replace_all(1))["code"], "stale");
}

#[test]
fn the_editors_errors_come_without_masked_values() {
    let world = World::with(&[("a.txt", &format!("one db://app:{}@db\n", "hunter22x"))]);
    let mut agent = world.agent_with(json!({ "has_editor": true }));
    let Step::Diagnose { ticket, question } = agent.start("replace", replace_all(1)) else {
        panic!()
    };
    let problem = json!({ "file_path": question.paths[0], "line": 1, "message": "Unknown word 'hunter2…' in /base/project/b.txt" });
    let errors = &result(agent.answer(&ticket, json!({ "diagnose": [problem] })))["new_errors"];
    assert_eq!(
        errors,
        &json!([{ "file_path": "a.txt", "line": 1, "message": "Unknown word [redacted] in b.txt" }])
    );
}
