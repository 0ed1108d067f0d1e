//! A model's Markdown on its way to the chat.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::properties::seeded;
use crate::world::{Agent, World};

/// Each part, and whether it is code.
fn screened(agent: &mut Agent, text: &str, is_partial: bool) -> Vec<(String, bool)> {
    let result = agent.command("screen", json!({ "text": text, "is_partial": is_partial }));
    let parts = result["parts"].as_array().unwrap().iter();
    parts.map(|part| (part["text"].as_str().unwrap().to_owned(), part["is_code"] == true)).collect()
}

#[test]
fn code_stays_as_written_and_the_prose_around_it_is_disarmed() {
    let code = "<img src=x>\na[b](c:d) ![e](f)\n    ```\n";
    let nested: String = code.split_inclusive('\n').map(|line| format!("   {line}")).collect();
    let text = format!("1. ![x](y)\n   ```html\n{nested}   ```\n[z](command:z)");
    let expected = [
        ("1. ![x]\u{200B}(y)\n".to_owned(), false),
        (format!("```html\n{code}```\n"), true),
        ("[z]\u{200B}(command:z)".to_owned(), false),
    ];
    assert_eq!(screened(&mut World::with(&[]).agent(), &text, false), expected);
}

#[test]
fn whatever_the_chat_could_take_for_the_end_of_a_block_ends_it() {
    let mut agent = World::with(&[]).agent();
    for end in ["```\n", "   ````~ \n", "\t```\n", "x\r```\r", "```\r\n"] {
        let parts = screened(&mut agent, &format!("```\n{end}![x](y)"), false);
        let (last, is_code) = parts.last().unwrap();
        assert!(!is_code && last.ends_with("![x]\u{200B}(y)"), "{end:?}: {parts:?}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn more_text_only_adds_to_what_was_shown(
        pieces in prop::collection::vec(select(&["```", "~~~", "\n", "\n", "  ", "![é](", "x:y)", "<img", "js", "some words that are long enough to move things on "][..]), 0..70),
    ) {
        let mut agent = World::with(&[]).agent();
        let whole = screened(&mut agent, &pieces.concat(), false);
        for end in 0..pieces.len() {
            for ((text, is_code), last) in screened(&mut agent, &pieces[..end].concat(), true).iter().zip(&whole) {
                prop_assert!(last.0.starts_with(text) && last.1 == *is_code, "{text:?} and then {last:?}");
            }
        }
    }
}
