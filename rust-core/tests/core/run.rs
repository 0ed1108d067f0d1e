//! `run` with a scripted door, for the platforms and the timings that a real one cannot give.

use cordon_core::Step;
use cordon_core::host::{Kind, Platform};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::masking::made_up;
use crate::properties::seeded;
use crate::world::{Agent, World, result};

const PROXY_PORT: u16 = 50_123;

/// What a door was asked to start last, and to show.
#[derive(Default)]
struct Seen {
    args: Vec<String>,
    shown: String,
}

fn mac(files: &[(&str, &str)]) -> World {
    let world = World::on(Platform::Macos);
    files.iter().for_each(|(path, text)| world.put(path, made_up(text)));
    world.disk.put("/usr/bin/sandbox-exec", Kind::File, b"");
    world.disk.alter("/usr/bin/sandbox-exec", |node| node.mode = 0o755);
    world.put("../user/.rustup/settings.toml", "");
    world
}

/// Passes the proof, and then has the command write `chunks`, one each time that it is asked.
fn run(world: &World, agent: &mut Agent, chunks: &[&[u8]]) -> (Value, Seen) {
    let mut step = agent.start("run", json!({ "command": "make" }));
    let mut seen = Seen::default();
    let mut output: Vec<Vec<u8>> = vec![];
    loop {
        let (ticket, answer) = match step {
            Step::Listen { ticket, .. } => (ticket, json!({ "listen": { "port": PROXY_PORT } })),
            Step::Launch { ticket, question } => {
                output = match world.disk.get(&format!("{}/open", question.cwd)) {
                    Some(decoy) => vec![decoy.bytes],
                    None => chunks.iter().rev().map(|chunk| chunk.to_vec()).collect(),
                };
                seen.args = question.args;
                (ticket, json!({ "launch": {} }))
            }
            Step::Follow { ticket, question } => {
                seen.shown += &question.shown;
                let bytes = output.pop().unwrap_or_default();
                let ending = json!({ "exit_code": 0, "has_begun": true, "decoy_visits": 0 });
                let ending = output.is_empty().then_some(ending);
                (ticket, json!({ "follow": { "bytes": bytes, "wanted": [], "ending": ending } }))
            }
            done => return (result(done), seen),
        };
        step = agent.answer(&ticket, answer);
    }
}

fn runner(world: &World) -> Agent {
    world.agent_with(json!({ "grants": ["run", "connect:localhost:5432"] }))
}

#[test]
fn on_windows_it_is_unavailable_and_names_wsl() {
    let world = World::on(Platform::Windows);
    let (refusal, seen) = run(&world, &mut runner(&world), &[]);
    assert_eq!(refusal["code"], "unavailable");
    assert!(refusal["error"].as_str().unwrap().contains("WSL") && seen.args.is_empty());
}

#[test]
fn on_macos_the_same_policy_is_a_profile() {
    let world =
        mac(&[("api/.env", ""), ("AGENTS.md", ""), (".cordonignore", "data/"), ("data/a", "")]);
    let (_, Seen { args, .. }) = run(&world, &mut runner(&world), &[]);
    let start = args.iter().position(|arg| arg == "/usr/bin/sandbox-exec").unwrap();
    let profile = &args[start + 2];
    let in_order = [
        "(deny default)",
        r#"(allow file-read* file-write* (subpath "/base/project"))"#,
        r#"(deny file-write* (subpath "/base/project/.cordonignore"))"#,
        r#"(deny file-write* (subpath "/base/project/AGENTS.md"))"#,
        r#"(deny file-read-data file-read-xattr file-write* (subpath "/base/project/api/.env"))"#,
        r#"(deny file-read-data file-read-xattr file-write* (subpath "/base/project/data"))"#,
        r#"(allow file-read* (subpath "/base/user/.rustup"))"#,
        r#"(deny file-write-unlink (literal "/base/project/api"))"#,
        r#"(allow network-outbound (remote ip "localhost:5432"))"#,
        r#"(allow network-outbound (remote ip "localhost:50123"))"#,
    ];
    let after = |rest: &'_ str, rule: &&str| rest.split_once(rule).expect(rule).1.to_owned();
    in_order.iter().fold(profile.clone(), |rest, rule| after(&rest, rule));
    for private in [r#""/base/user""#, r#""/base/state""#] {
        assert!(!profile.contains(private), "{private}");
    }
    assert!(args.iter().any(|arg| arg.starts_with("HOME=/base/state/")));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn output_is_masked_alike_wherever_it_is_cut(cuts in prop::collection::btree_set(1..560usize, 0..40)) {
        use base64::Engine;
        let world = mac(&[("api/.env", "API_KEY=<32x>\n")]);
        let encoded = base64::prelude::BASE64_STANDARD.encode(made_up(&format!("{} <32x>", "é ".repeat(14))));
        let (first, second) = encoded.split_at(76);
        let text = made_up(&format!(
            "é\u{1b}[1mghp_<20>\u{1b}[0m<16C>\r\npassword: hunter2x9\r\n{first}\n{second}\nplain <32x>.\n\
             -----BEGIN PRI VATE KEY-----\n<64>\n<64>\nAb3xZ9\n-----END PRI VATE KEY-----\n{}",
            "end ".repeat(40)
        ));
        let ends: Vec<usize> = [0].into_iter().chain(cuts).chain([text.len()]).collect();
        let chunks: Vec<&[u8]> = ends.windows(2).map(|pair| &text.as_bytes()[pair[0]..pair[1]]).collect();
        let (ran, Seen { shown, .. }) = run(&world, &mut runner(&world), &chunks);
        let expected = made_up("é#\npassword: #\n#\n#\nplain #.\n-----BEGIN PRI VATE KEY-----\n#\n#\n#\n-----END");
        let placeholder = regex::Regex::new("⟦.*?⟧").unwrap();
        for text in [&shown, ran["output"].as_str().unwrap()] {
            let hashed = placeholder.replace_all(text, "#");
            prop_assert!(hashed.starts_with(&expected), "{}", hashed);
        }
    }
}
