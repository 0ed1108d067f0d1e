//! A change that the user allows in part, or types beside while it waits.

use cordon_core::Step;
use serde_json::{Value, json};

use crate::approvals::{answer, ask, asking};
use crate::world::{Agent, World, result};

fn allow_without(
    agent: &mut Agent,
    (ticket, hash): &(String, String),
    choice: &str,
    unticked: Value,
) -> Step {
    let decision =
        json!({ "choice": choice, "hash": hash, "unticked": unticked, "reason": "Not that." });
    agent.answer(ticket, json!({ "approve": { "decision": decision } }))
}

fn patch(body: &str) -> Value {
    json!({ "patch": format!("*** Begin Patch\n{body}\n*** End Patch") })
}

fn in_the_editor(world: &World) -> Agent {
    let settings = json!({ "limits.diagnosticsMs": 0 });
    world.agent_with(
        json!({ "grants": [], "can_ask": true, "has_editor": true, "settings": settings }),
    )
}

#[test]
fn only_the_ticked_files_and_hunks_are_written_as_one_change_and_the_agent_is_told_the_rest() {
    let long = format!("one\r\n{}one\r\n", "-\r\n".repeat(9));
    let world = World::with(&[("a.txt", &long), ("b.txt", "one\n"), ("c.txt", "one\n")]);
    let mut agent = asking(&world);
    let (ticket, _) = ask(
        &mut agent,
        "replace",
        json!({ "old_string": "one", "new_string": "two", "expected_replacements": 4 }),
    );
    let unticked = json!([{ "file": 0, "hunks": [1] }, { "file": 1 }]);
    let Step::Done(reply) = allow_without(&mut agent, &ticket, "once", unticked) else { panic!() };

    assert_eq!(world.text("a.txt"), long.replacen("one", "two", 1));
    assert_eq!([world.text("b.txt"), world.text("c.txt")], ["one\n", "two\n"]);
    let paths = |files: &Value| {
        Vec::from_iter(files.as_array().unwrap().iter().map(|file| file["file_path"].clone()))
    };
    assert_eq!(paths(&reply.result["files"]), ["a.txt", "c.txt"]);
    assert_eq!(paths(&reply.result["left_out"]["files"]), ["a.txt", "b.txt"]);
    let left_out = reply.result["left_out"]["diff"].as_str().unwrap();
    assert!(left_out.contains("@@ -8,4 +8,4 @@") && left_out.contains("b/b.txt"), "{left_out}");
    let text = reply.text.concat();
    assert!(
        text.starts_with("The user allowed only a part of this. They say: Not that."),
        "{text}"
    );

    agent.command("undo", json!({}));
    assert_eq!([world.text("a.txt"), world.text("c.txt")], [long, "one\n".into()]);
}

#[test]
fn an_unticked_move_stays_and_so_does_the_folder_of_an_unticked_deletion() {
    let world = World::with(&[("d/a", "a\n"), ("d/b", "b\n"), ("m", "m\n")]);
    let mut agent = asking(&world);
    let (ticket, _) = ask(&mut agent, "delete", json!({ "file_path": "d", "recursive": true }));
    assert_eq!(
        result(allow_without(&mut agent, &ticket, "once", json!([{ "file": 1 }])))["success"],
        true
    );
    assert!(world.disk.get(&world.path("d/a")).is_none());
    assert_eq!(world.text("d/b"), "b\n");

    let (ticket, _) = ask(
        &mut agent,
        "patch",
        patch("*** Update File: m\n*** Move to: n\n-m\n+n\n*** Add File: z\n+z"),
    );
    allow_without(&mut agent, &ticket, "once", json!([{ "file": 0 }]));
    assert_eq!([world.text("m"), world.text("z")], ["m\n", "z\n"]);
    assert!(world.disk.get(&world.path("n")).is_none());
}

#[test]
fn nothing_is_done_if_all_is_unticked_or_the_rest_depends_on_it_or_a_grant_comes_with_it() {
    let world = World::with(&[("a", "a\n")]);
    let before = world.snapshot();
    let mut agent = asking(&world);
    let two = patch("*** Add File: x\n+x\n*** Add File: y\n+y");
    let entangled = patch("*** Update File: a\n*** Move to: b\n*** Add File: a\n+new");
    let cases = [
        (&two, "once", json!([{ "file": 0 }, { "file": 1 }])),
        (&two, "session", json!([{ "file": 0 }])),
        (&two, "once", json!([{ "file": 2 }])),
        (&two, "once", json!([{ "file": 0, "hunks": [0] }])),
        (&entangled, "once", json!([{ "file": 1 }])),
    ];
    for (args, choice, unticked) in cases {
        let (ticket, _) = ask(&mut agent, "patch", args.clone());
        assert_eq!(
            result(allow_without(&mut agent, &ticket, choice, unticked))["code"],
            "rejected"
        );
        assert!(world.snapshot() == before);
    }
}

#[test]
fn in_the_editor_a_request_follows_an_edit_elsewhere_and_is_asked_again() {
    let world = World::with(&[("a.txt", "one\n-\nend\n")]);
    let mut agent = in_the_editor(&world);
    agent.ok("read", json!({ "file_path": "a.txt" }));
    let (first, _) =
        ask(&mut agent, "write", json!({ "file_path": "a.txt", "content": "two\n-\nend\n" }));

    world.put("a.txt", "one\n-\nmine\n");
    let Step::Approve { ticket, question } =
        agent.answer(&first.0, json!({ "approve": "outdated" }))
    else {
        panic!()
    };
    assert!(question.request.diff.ends_with("-one\n+two\n -\n mine\n"));

    // An answer that comes before the editor has told of the typing is not spent on another text.
    world.put("a.txt", "one\n-\nmine\nmore\n");
    let Step::Approve { ticket, question } =
        allow_without(&mut agent, &(ticket, question.request.hash), "once", json!([]))
    else {
        panic!()
    };
    assert_eq!(world.text("a.txt"), "one\n-\nmine\nmore\n");
    assert_eq!(answer(&mut agent, &(ticket, question.request.hash), "once")["success"], true);
    assert_eq!(world.text("a.txt"), "two\n-\nmine\nmore\n");

    // The agent has not seen those lines, so it cannot overwrite them.
    assert_eq!(
        agent.call("write", json!({ "file_path": "a.txt", "content": "three\n" }))["code"],
        "incomplete_content"
    );
}

#[test]
fn an_edit_of_the_same_lines_ends_the_request() {
    let world = World::with(&[("a.txt", "one\n")]);
    let mut agent = in_the_editor(&world);
    let ((ticket, _), _) = ask(
        &mut agent,
        "edit",
        json!({ "file_path": "a.txt", "old_string": "one", "new_string": "two" }),
    );
    world.put("a.txt", "one of mine\n");
    assert_eq!(result(agent.answer(&ticket, json!({ "approve": "outdated" })))["code"], "stale");
}

#[test]
fn the_log_says_in_words_what_was_answered_and_its_filters_reach_every_record() {
    let world = World::with(&[("src/a.txt", "one\n")]);
    let mut agent = asking(&world);
    agent.call("read", json!({ "file_path": ".env" }));
    let (ticket, _) = ask(
        &mut agent,
        "edit",
        json!({ "file_path": "src/a.txt", "old_string": "one", "new_string": "two" }),
    );
    answer(&mut agent, &ticket, "folder");
    agent.command("note_lost", json!({ "tool": "delete", "subject": "b.txt" }));
    let mut words = |args: Value| {
        let listed = agent.command("audit_list", args);
        Vec::from_iter(
            listed["in_words"].as_array().unwrap().iter().map(|words| words["text"].clone()),
        )
    };
    let all = [
        "An agent could not read .env: secret file",
        "You allowed a request to change src/a.txt, and granted write:src/**",
        "An agent changed src/a.txt",
        "A request to delete b.txt was lost when its window closed",
    ];
    assert_eq!(words(json!({})), all);
    assert_eq!(words(json!({ "most": 1, "tool": "read", "refused": true })), all[..1]);
    assert_eq!(words(json!({ "most": 1, "text": "GRANTED" })), all[1..2]);
}

#[test]
fn the_user_is_not_told_to_ask_the_user_nor_in_the_words_of_rust() {
    let world = World::with(&[("a.txt", "one\n")]);
    let mut agent = in_the_editor(&world);
    crate::documents::type_into(&mut agent, &world, Some("mine\n"));
    let Step::Done(reply) = agent.start("delete", json!({ "file_path": "a.txt" })) else {
        panic!()
    };
    assert!(reply.text.concat().contains("Ask the user to save it"));
    assert!(reply.error_for_user.unwrap().ends_with("You can save it, then try again."));

    let mut agent = world.agent_with(json!({ "settings": { "limits.maxEdits": -1 } }));
    let error = agent.command("status", json!({}))["error"].to_string();
    assert!(error.contains("a whole number") && !error.contains("usize"), "{error}");
}
