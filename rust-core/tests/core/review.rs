//! Review after the fact: what waits, and what Keep and Undo make of it.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::documents::type_into;
use crate::properties::seeded;
use crate::world::{Agent, World};

const LINES: &str = "a\nb\nc\nd\ne\nf\ng\nh\n";

fn edit(agent: &mut Agent, path: &str, old: &str, new: &str) {
    agent.ok("edit", json!({ "file_path": path, "old_string": old, "new_string": new }));
}

fn waiting(user: &mut Agent) -> Vec<Value> {
    let listed = user.command("review", json!({}));
    listed["files"].as_array().unwrap_or_else(|| panic!("{listed}")).clone()
}

/// Each as its action and its path.
fn names(user: &mut Agent) -> Vec<String> {
    let name = |file: Value| format!("{} {}", file["action"], file["file_path"]).replace('"', "");
    waiting(user).into_iter().map(name).collect()
}

fn detailed(user: &mut Agent, path: &str) -> Value {
    user.command("review", json!({ "path": path }))["files"][0].clone()
}

fn removed(user: &mut Agent, path: &str) -> Vec<Value> {
    let file = detailed(user, path);
    file["hunks"].as_array().into_iter().flatten().map(|hunk| hunk["removed"].clone()).collect()
}

fn decision(file: &Value, hunk: Option<usize>) -> Value {
    let id = hunk.map(|index| file["hunks"][index]["id"].clone());
    json!({ "key": file["key"], "newest": file["newest"], "hunk": id })
}

#[track_caller]
fn decide(user: &mut Agent, verdict: &str, files: Vec<Value>) {
    let result = user.command(verdict, json!({ "files": files }));
    assert_eq!(result["success"], true, "{result}");
}

#[track_caller]
fn decide_hunk(user: &mut Agent, verdict: &str, path: &str, hunk: usize) {
    let file = detailed(user, path);
    decide(user, verdict, vec![decision(&file, Some(hunk))]);
}

#[track_caller]
fn decide_all(user: &mut Agent, verdict: &str) {
    let files = waiting(user).iter().map(|file| decision(file, None)).collect();
    decide(user, verdict, files);
}

#[test]
fn one_hunk_is_kept_and_another_undone_with_the_users_own_edits_between() {
    let world = World::with(&[("a.txt", &LINES.replace('\n', "\r\n"))]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    agent.caller.program = Some("some-agent".into());
    let edits =
        json!([{ "old_string": "b", "new_string": "B" }, { "old_string": "g", "new_string": "G" }]);
    agent.ok("multiedit", json!({ "file_path": "a.txt", "edits": edits, "explanation": "Shout." }));
    let made = &waiting(&mut user)[0]["changes"][0];
    assert_eq!((&made["author"], &made["explanation"]), (&json!("some-agent"), &json!("Shout.")));

    world.put(
        "a.txt",
        format!("mine\r\n{}", world.text("a.txt").replace("B\r\n", "B\r\nafter\r\n")),
    );
    assert_eq!(removed(&mut user, "a.txt"), ["b\n", "g\n"]);
    decide_hunk(&mut user, "keep", "a.txt", 0);
    let mut user = world.agent();
    assert_eq!(removed(&mut user, "a.txt"), ["g\n"]);
    decide_hunk(&mut user, "revert", "a.txt", 0);
    assert_eq!(world.text("a.txt").replace("\r\n", " "), "mine a B after c d e f g h ");
    assert_eq!(names(&mut user), [""; 0]);

    edit(&mut agent, "a.txt", "B", "louder");
    assert_eq!(removed(&mut user, "a.txt"), ["B\n"]);
}

#[test]
fn it_follows_unsaved_typing_and_an_undo() {
    let world = World::with(&[("a.txt", LINES)]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    edit(&mut agent, "a.txt", "c", "C");
    type_into(&mut user, &world, Some(&format!("é\n{}", LINES.replace('c', "C and more"))));
    let hunk = &detailed(&mut user, "a.txt")["hunks"];
    assert_eq!((hunk.as_array().unwrap().len(), &hunk[0]["line"]), (1, &json!(4)));
    type_into(&mut user, &world, Some(&format!("é\n{LINES}")));
    assert_eq!(names(&mut user), [""; 0]);

    let mut user = world.agent();
    assert_eq!(names(&mut user), ["update a.txt"]);
    user.command("undo", json!({}));
    assert_eq!(names(&mut user), [""; 0]);
}

#[test]
fn undo_leaves_the_users_own_lines_and_takes_back_what_they_only_touched_up() {
    // What an agent writes over "a b c", what the user makes of that, and what an undo leaves.
    for (agents, users, left) in [
        ("a AGENT c", "wholly mine", "wholly mine"),
        ("a AGENT c", "a mine c", "a mine c"),
        ("a A1 A2 c", "a A1 mine A2 c", "a b mine c"),
        ("a A1 A2 c", "a mine A2 c", "a mine b c"),
        ("a f('x') c", "a f(\"x\"); c", "a b c"),
        ("a c", "a c mine", "a b c mine"),
        ("a f(x) c", "a above f(x);note below c", "a above b below c"),
        ("a f(x) c", "a! f(x); c+mine", "a! b c+mine"),
    ] {
        let lines = |words: &str| words.replace(' ', "\n") + "\n";
        let world = World::with(&[("a.txt", &lines("a b c"))]);
        let (mut agent, mut user) = (world.agent(), world.agent());
        edit(&mut agent, "a.txt", &lines("a b c"), &lines(agents));
        world.put("a.txt", lines(users));
        if !waiting(&mut user).is_empty() {
            decide_all(&mut user, "revert");
        }
        assert_eq!(world.text("a.txt"), lines(left), "{users}");
    }
}

#[test]
fn undo_leaves_the_users_line_endings_and_what_they_typed_after_the_last_line() {
    for (users, left) in [("a\r\nb\r\nagent", "a\r\nb"), ("a\nb\nagent\nmine\n", "a\nb\nmine\n")] {
        let world = World::with(&[("a.txt", "a\nb")]);
        edit(&mut world.agent(), "a.txt", "b", "b\nagent");
        world.put("a.txt", users);
        decide_hunk(&mut world.agent(), "revert", "a.txt", 0);
        assert_eq!(world.text("a.txt"), left);
    }
}

#[test]
fn a_new_file_keeps_the_lines_that_the_user_added() {
    let world = World::with(&[]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    agent.ok("write", json!({ "file_path": "a.txt", "content": "one\n" }));
    world.put("a.txt", "one;\n\n");
    assert_eq!(names(&mut user), ["create a.txt"]);
    world.put("a.txt", "one\nmine\n");
    decide_all(&mut user, "revert");
    assert_eq!(world.text("a.txt"), "mine\n");
}

#[test]
fn a_redo_brings_a_change_back_for_review() {
    let world = World::with(&[("a.txt", LINES)]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    edit(&mut agent, "a.txt", "c", "C");
    let mut last = user.command("undo", json!({}));
    for expected in [&["c\n"][..], &[]] {
        last = user.command("undo", json!({ "change_id": last["change_id"] }));
        assert_eq!(removed(&mut user, "a.txt"), expected);
    }
}

#[test]
fn a_change_that_no_line_shows_is_put_into_words() {
    let world = World::with(&[("a.txt", LINES)]);
    let mode = "diff --git a/a.txt b/a.txt\nold mode 100644\nnew mode 100755\n";
    world.agent().ok("patch", json!({ "patch": mode }));
    assert_eq!(waiting(&mut world.agent())[0]["remark"], "Its mode went from 644 to 755.");
}

#[test]
fn undoing_a_change_that_was_kept_leaves_nothing_to_review() {
    let world = World::with(&[("a.txt", LINES), ("b.txt", LINES)]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    edit(&mut agent, "b.txt", "c", "C");
    edit(&mut agent, "a.txt", "c", "C");
    decide_hunk(&mut user, "keep", "a.txt", 0);
    user.command("undo", json!({}));
    assert_eq!(names(&mut user), ["update b.txt"]);
}

#[test]
fn undo_all_restores_every_kind_of_change_to_the_byte() {
    let world = World::with(&[
        ("d/a.txt", LINES),
        ("b.txt", "\u{FEFF}b\r\n"),
        ("c.bin", "\0c"),
        ("x", "x\n"),
        ("y", "y\n"),
    ]);
    let before = world.snapshot();
    let (mut agent, mut user) = (world.agent(), world.agent());
    agent.ok("move", json!({ "from": "d", "to": "lib/e" }));
    edit(&mut agent, "lib/e/a.txt", "c", "C");
    agent.ok("write", json!({ "file_path": "new/deep/n.txt", "content": "n\n" }));
    for path in ["b.txt", "c.bin", "y"] {
        agent.ok("delete", json!({ "file_path": path }));
    }
    agent.ok("move", json!({ "from": "x", "to": "y" }));
    let expected = [
        "delete b.txt",
        "delete c.bin",
        "move lib/e",
        "update lib/e/a.txt",
        "create new/deep/n.txt",
        "move y",
        "delete y",
    ];
    assert_eq!(names(&mut user), expected);

    decide_all(&mut user, "revert");
    let bytes = |nodes: std::collections::BTreeMap<String, crate::memory::Node>| {
        Vec::from_iter(nodes.into_iter().map(|(path, node)| (path, node.bytes)))
    };
    assert_eq!(bytes(world.snapshot()), bytes(before));
    assert_eq!(names(&mut user), [""; 0]);
}

#[test]
fn a_decision_does_not_reach_what_the_user_has_not_seen() {
    let world = World::with(&[("a.txt", LINES), ("b.txt", LINES)]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    edit(&mut agent, "a.txt", "c", "C");
    let seen = decision(&waiting(&mut user)[0], None);
    edit(&mut agent, "b.txt", "c", "C");
    decide(&mut user, "keep", vec![seen]);
    assert_eq!(names(&mut user), ["update b.txt"]);

    let seen = json!({ "files": [decision(&waiting(&mut user)[0], None)] });
    edit(&mut agent, "b.txt", "h", "H");
    for verdict in ["keep", "revert"] {
        assert_eq!(user.command(verdict, seen.clone())["code"], "stale");
    }
    decide_all(&mut user, "keep");
    assert_eq!(names(&mut world.agent()), [""; 0]);
}

#[test]
fn a_second_click_on_one_of_two_hunks_that_are_alike_does_nothing() {
    let world = World::with(&[("a.txt", "x\n-\nx\n")]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    agent.ok(
        "edit",
        json!({ "file_path": "a.txt", "old_string": "x", "new_string": "y", "replace_all": true }),
    );
    let click = json!({ "files": [decision(&detailed(&mut user, "a.txt"), Some(0))] });
    user.command("revert", click.clone());
    assert_eq!(user.command("revert", click)["code"], "stale");
    assert_eq!(world.text("a.txt"), "x\n-\ny\n");
}

#[test]
fn the_printed_diff_is_masked_and_has_no_line_of_a_secret_file() {
    let token = format!("{}_Zx8Kq2LmN4vB7cR1tY6wE9aS3dF5gH0jP2uI", "ghp");
    let world = World::with(&[("a.txt", &format!("{token}\none\n")), (".env", "OLD=swordfish\n")]);
    let mut agent = world.agent_with(json!({ "grants": ["write", "env"] }));
    edit(&mut agent, "a.txt", "one", "two");
    agent.ok("env", json!({ "file_path": ".env", "set": { "PORT": "1" } }));
    let diff = agent.command("review_diff", json!({}))["diff"].to_string();
    assert!(diff.contains("-one\\n+two") && diff.contains("update .env"), "{diff}");
    assert!(!diff.contains(&token) && !diff.contains("swordfish"), "{diff}");
    assert_eq!(agent.call("review", json!({}))["code"], "unknown_tool");
}

#[test]
fn a_stored_review_of_format_1_opens_whole() {
    let world = World::with(&[("a.txt", LINES)]);
    let (mut agent, mut user) = (world.agent(), world.agent());
    edit(&mut agent, "a.txt", "b", "B");
    edit(&mut agent, "a.txt", "g", "G");
    let newest = waiting(&mut user)[0]["newest"].as_str().unwrap().to_owned();
    decide_hunk(&mut user, "keep", "a.txt", 0);
    let path = world
        .disk
        .snapshot("/nowhere")
        .into_keys()
        .find(|path| path.ends_with("/review.json"))
        .unwrap();
    let sample = include_str!("../samples/review-1.json").replace("NEWEST", &newest);
    world.disk.put(&path, cordon_core::host::Kind::File, sample.as_bytes());
    assert_eq!(removed(&mut world.agent(), "a.txt"), ["b\n"]);
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Each line is the user's or the agent's to change, so what every decision must leave is known.
    #[test]
    fn only_the_agents_hunks_that_were_not_kept_are_undone(steps in prop::collection::vec((0..4_u8, 0..8_usize), 1..14)) {
        let mut now: Vec<String> = (0..8).map(|slot| format!("slot {slot}\n")).collect();
        let mut kept = now.clone();
        let text = |slots: &[String]| String::from_iter(slots.iter().enumerate().map(|(at, slot)| format!("{slot}fixed {at}\n")));
        let world = World::with(&[("a.txt", &text(&now))]);
        let (mut agent, mut user) = (world.agent(), world.agent());
        for (number, (kind, slot)) in steps.into_iter().enumerate() {
            let new = format!("step {number}\n").repeat(1 + number % 2);
            let pending: Vec<usize> = (0..8).filter(|at| now[*at] != kept[*at]).collect();
            match (kind, pending.get(slot % pending.len().max(1))) {
                (0, _) => edit(&mut agent, "a.txt", &std::mem::replace(&mut now[slot], new.clone()), &new),
                (1, _) if now[slot] == kept[slot] => {
                    (now[slot], kept[slot]) = (new.clone(), new);
                    world.put("a.txt", text(&now));
                }
                (2, Some(&at)) => {
                    decide_hunk(&mut user, "keep", "a.txt", slot % pending.len());
                    kept[at] = now[at].clone();
                }
                (3, Some(&at)) => {
                    decide_hunk(&mut user, "revert", "a.txt", slot % pending.len());
                    now[at] = kept[at].clone();
                }
                _ => {}
            }
            prop_assert_eq!(world.text("a.txt"), text(&now));
        }
        if now != kept {
            decide_all(&mut world.agent(), "revert");
        }
        prop_assert_eq!(world.text("a.txt"), text(&kept));
        prop_assert!(waiting(&mut user).is_empty());
    }
}

#[test]
fn a_file_is_read_in_the_encoding_of_its_own_root_and_not_of_one_with_a_like_name() {
    let world = World::with(&[("old/a", ""), ("older/a", "é\n")]);
    let roots = json!([
        { "path": world.path("") },
        { "path": world.path("old"), "encoding": "windows1252" },
    ]);
    let mut agent = world.agent_with(json!({ "roots": roots }));
    let path = world.path("older/a");
    edit(&mut agent, &path, "é", "e");
    assert_eq!(removed(&mut agent, &path), ["é\n"]);
}
