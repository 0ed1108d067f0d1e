//! The one way in. Every door hands its calls to the [`Core`], which takes each through the same stages for the
//! caller's session.

mod asking;
mod changing;
mod config;
mod door;
mod editor;
mod firewall;
mod logging;
mod metering;
mod pipeline;
mod present;
mod request;
mod state;
mod step;
mod syntax;
mod trust;

use std::collections::HashMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Poll, Waker};

use crate::error::{Code, Error, Result};
use crate::guard::fence::Fence;
use crate::host::Host;
use crate::settings::Settings;
use crate::workspace::{AbsolutePath, Document};
pub use config::{Config, Setup};
pub use door::Door;
pub use pipeline::Call;
pub use present::{Changed, fields_of};
pub use state::{Session, Shared};
pub use step::{Answer, Caller, Format, Order, Reply, Step};

pub struct Core {
    shared: Rc<Shared>,
    /// By ticket.
    waiting: HashMap<String, Running>,
}

struct Running {
    door: Rc<Door>,
    /// Stands for its session and its request, while it waits for an answer that comes through its own client.
    asker: Option<blake3::Hash>,
    stages: Pin<Box<dyn Future<Output = Reply>>>,
}

impl Core {
    pub fn new(host: Rc<dyn Host>, config: Config) -> Result<Self> {
        Ok(Self { shared: Rc::new(Shared::new(host, config)?), waiting: HashMap::new() })
    }

    /// Takes new roots, settings or trust. What sessions have read and been granted stays.
    pub fn configure(&mut self, config: Config) -> Result<()> {
        self.shared.configure(config)
    }

    /// What is wrong with the settings, the grants or a root, worded for the user.
    pub fn problem(&mut self) -> Option<Error> {
        self.shared.setup().map_or_else(Some, |setup| setup.root_problems.first().cloned())
    }

    /// A door need not keep more of a request than one byte past this.
    pub fn max_request_bytes(&mut self) -> usize {
        self.shared.setup().map_or(Settings::default().max_request_bytes, |setup| setup.settings.max_request_bytes)
    }

    /// Does the little that a result need not wait for. It is done in the next calls if a door never asks.
    pub fn tidy(&self) {
        self.shared.sessions.borrow().values().for_each(|session| session.outbound.borrow_mut().tidy());
    }

    /// Whether the command `chores` has anything to do.
    pub fn has_chores(&self) -> bool {
        let has_chores = |setup: Rc<Setup>| {
            setup.settings.search_cache_bytes > 0 && (!setup.is_listed.get() || setup.sketches.borrow().needs_pass)
        };
        self.shared.setup().is_ok_and(has_chores)
    }

    /// Takes all of the editor's documents that have unsaved typing: those that have changed, and the paths of the rest.
    pub fn set_documents(&mut self, changed: Vec<Document>, unchanged: &[String]) {
        let (platform, mut documents) = (self.shared.config.borrow().platform, self.shared.documents.borrow_mut());
        documents.retain(|_, document| unchanged.contains(&document.path));
        for document in changed {
            let real = AbsolutePath::parse(&document.path, platform)
                .map(|path| crate::store::resolved(&*self.shared.host, platform, path));
            documents.extend(real.map(|real| (real.as_str().to_owned(), Rc::new(document))));
        }
    }

    /// Serves an agent's `{"tool": …, "args": {…}}`.
    pub fn call(&mut self, request: Vec<u8>, caller: Caller) -> Step {
        self.start(request, caller, false, false)
    }

    /// Serves one of the user's commands, in the same form. No agent's text may ever be sent here.
    pub fn command(&mut self, request: Vec<u8>, caller: Caller) -> Step {
        self.start(request, caller, true, false)
    }

    /// Goes on with the call that a ticket stands for.
    pub fn resume(&mut self, ticket: &str, answer: Answer) -> Step {
        let Some(running) = self.waiting.remove(ticket) else {
            return Step::Done(present::failure(&not_waiting(), &[], Format::Text, &Fence { host: None }));
        };
        running.door.answer.replace(Some(answer));
        self.advance(running)
    }

    /// Goes on with a call whose client has sent it again with an answer. That works once, for the same session and
    /// the same request. Anything else is refused and audited, and leaves the ticket as it was.
    pub fn take_up(&mut self, request: Vec<u8>, caller: Caller, ticket: &str, answer: Answer) -> Step {
        if self.waiting.get(ticket).is_some_and(|running| running.asker == Some(asker(&request, &caller))) {
            return self.resume(ticket, answer);
        }
        self.start(request, caller, false, true)
    }

    /// The result of a call in which the core itself failed.
    pub fn crashed() -> Step {
        let message = "Cordon's engine failed and was restarted. Read the file again to see where things stand.";
        Step::Done(present::failure(&Code::Internal.because(message), &[], Format::Text, &Fence { host: None }))
    }

    fn start(&mut self, request: Vec<u8>, mut caller: Caller, is_user: bool, is_replay: bool) -> Step {
        let asker = (caller.can_ask || caller.has_model).then(|| asker(&request, &caller));
        if let Some(id) = &caller.token {
            (caller.session, caller.client) = (format!("token:{id}"), format!("token:{id}"));
        }
        let (door, session) = (Rc::new(Door::default()), self.shared.session(&caller.session));
        let call = Call {
            shared: self.shared.clone(),
            session,
            door: door.clone(),
            caller,
            is_user,
            is_replay,
            trace: Default::default(),
            last_setup: Default::default(),
        };
        self.advance(Running { door, asker, stages: Box::pin(call.serve(request)) })
    }

    fn advance(&mut self, mut running: Running) -> Step {
        if let Poll::Ready(reply) = running.stages.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop())) {
            return Step::Done(reply);
        }
        let Some((ticket, step)) = running.door.step.take() else { return Self::crashed() };
        self.waiting.insert(ticket, running);
        step
    }
}

fn asker(request: &[u8], Caller { session, token, .. }: &Caller) -> blake3::Hash {
    blake3::Hasher::new().update(format!("{session:?} {token:?}").as_bytes()).update(request).finalize()
}

fn not_waiting() -> Error {
    Code::Rejected.because("This request is no longer waiting for an answer. Make the call again.")
}
