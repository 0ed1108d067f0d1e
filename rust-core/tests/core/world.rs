//! A project on an in-memory disk, and agents that work in it.

use std::collections::BTreeMap;
use std::rc::Rc;

use cordon_core::host::{Kind, Platform};
use cordon_core::{Answer, Caller, Config, Core, Finished, Format, Step, Worker};
use serde_json::{Value, json};

use crate::memory::{Memory, Node};

pub struct World {
    pub disk: Rc<Memory>,
    /// The folder that holds `project` and Cordon's `state`.
    pub base: &'static str,
}

pub struct Agent {
    pub core: Core,
    worker: Worker,
    pub caller: Caller,
    /// Otherwise a call that has to wait for a lock is given back as its step.
    pub waits_for_locks: bool,
    /// The files that the language server names beside the one that it is asked about.
    pub other_uses: &'static [&'static str],
}

impl World {
    pub fn on(platform: Platform) -> Self {
        let base = if platform == Platform::Windows { "C:/base" } else { "/base" };
        let world = Self { disk: Rc::new(Memory::new(platform)), base };
        world.disk.put(&format!("{base}/project"), Kind::Folder, b"");
        world
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let world = Self::on(Platform::Linux);
        files.iter().for_each(|(path, text)| world.put(path, text));
        world
    }

    pub fn path(&self, relative: &str) -> String {
        match relative.strip_prefix("../") {
            Some(rest) => format!("{}/{rest}", self.base),
            None => format!("{}/project/{relative}", self.base),
        }
    }

    pub fn put(&self, relative: &str, bytes: impl AsRef<[u8]>) {
        self.disk.put(&self.path(relative), Kind::File, bytes.as_ref());
    }

    pub fn bytes(&self, relative: &str) -> Vec<u8> {
        self.disk.get(&self.path(relative)).unwrap_or_else(|| panic!("{relative} is missing")).bytes
    }

    pub fn text(&self, relative: &str) -> String {
        String::from_utf8(self.bytes(relative)).unwrap()
    }

    /// Everything but Cordon's state.
    pub fn snapshot(&self) -> BTreeMap<String, Node> {
        self.disk.snapshot(&self.path("../state"))
    }

    /// `changes` are fields of the config.
    pub fn config(&self, changes: Value) -> Config {
        let mut config = json!({
            "platform": self.disk.platform, "home": self.path("../state"), "roots": [{ "path": self.path("") }],
            "settings": {}, "grants": ["write"], "trusted": true, "can_ask": false,
        });
        config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        serde_json::from_value(config).unwrap()
    }

    pub fn agent_with(&self, changes: Value) -> Agent {
        Agent {
            core: Core::new(self.disk.clone(), self.config(changes)).unwrap(),
            worker: Worker::new(self.disk.clone()),
            caller: Caller { format: Format::Text, ..Caller::default() },
            waits_for_locks: true,
            other_uses: &[],
        }
    }

    pub fn agent(&self) -> Agent {
        self.agent_with(json!({}))
    }
}

impl Agent {
    pub fn send(&mut self, request: &[u8]) -> Step {
        let step = self.core.call(request.to_vec(), self.caller.clone());
        self.work(step)
    }

    /// The user's own command.
    pub fn command(&mut self, tool: &str, args: Value) -> Value {
        let step = self
            .core
            .command(json!({ "tool": tool, "args": args }).to_string().into(), self.caller.clone());
        result(self.work(step))
    }

    pub fn answer(&mut self, ticket: &str, answer: Value) -> Step {
        let step = self.core.resume(ticket, parsed(answer));
        self.work(step)
    }

    /// Does a call's jobs, the latest first, since workers finish in any order.
    fn work(&mut self, mut step: Step) -> Step {
        let mut running = vec![];
        loop {
            let (ticket, answer) = match step {
                Step::Work { ticket, question } => {
                    running.extend(question.orders);
                    let order = running.pop().unwrap();
                    let bytes = self.worker.work(&order.bytes).unwrap();
                    (ticket, Answer::Work(Finished { id: order.id, bytes }))
                }
                Step::Wait { ticket, .. } if self.waits_for_locks => {
                    (ticket, parsed(json!({ "wait": {} })))
                }
                // Every name is public, and every page and every model says one word.
                Step::Resolve { ticket, .. } => {
                    (ticket, parsed(json!({ "resolve": { "addresses": ["192.0.2.1"] } })))
                }
                Step::Http { ticket, .. } => {
                    let response = json!({ "status": 200, "headers": [], "bytes": b"word" });
                    (ticket, parsed(json!({ "http": { "response": response } })))
                }
                Step::Model { ticket, .. } => {
                    (ticket, parsed(json!({ "model": { "text": "word" } })))
                }
                Step::Pdf { ticket, .. } => (ticket, parsed(json!({ "pdf": "damaged" }))),
                // The language server finds a name of six letters after the first `def ` of a file.
                Step::Lookup { ticket, question } => {
                    let text = question.new_name.unwrap_or_default();
                    let folder = &question.path[..=question.path.rfind('/').unwrap()];
                    let others = self.other_uses.iter().map(|path| format!("{folder}{path}"));
                    let point = |column| json!({ "line": 0, "column": column });
                    let spot = |path| json!({ "path": path, "start": point(4), "end": point(10), "text": text });
                    let spots: Vec<Value> =
                        others.chain([question.path.clone()]).map(spot).collect();
                    (ticket, parsed(json!({ "lookup": { "spots": spots, "moves": [] } })))
                }
                Step::Describe { ticket, .. } => {
                    let account = json!({ "environment": {}, "home": "/base/user", "node": "/node", "listener": "" });
                    (ticket, parsed(json!({ "describe": account })))
                }
                other => return other,
            };
            step = self.core.resume(&ticket, answer);
        }
    }

    pub fn start(&mut self, tool: &str, args: Value) -> Step {
        self.send(json!({ "tool": tool, "args": args }).to_string().as_bytes())
    }

    pub fn call(&mut self, tool: &str, args: Value) -> Value {
        result(self.start(tool, args))
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, args: Value) -> Value {
        let result = self.call(tool, args);
        assert_eq!(result["success"], true, "{result}");
        result
    }
}

#[track_caller]
pub fn result(step: Step) -> Value {
    let Step::Done(reply) = step else { panic!("the call is not done: {step:?}") };
    reply.result.into()
}

fn parsed(answer: Value) -> Answer {
    serde_json::from_value(answer).unwrap()
}
