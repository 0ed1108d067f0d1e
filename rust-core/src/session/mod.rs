//! The one way in. Every door hands its calls to the [`Core`], which takes each through the same
//! stages for the caller's session.

mod admit;
mod author;
mod authorise;
mod changing;
mod config;
mod editor;
mod fitting;
mod following;
mod logging;
mod logs;
mod mailbox;
mod metering;
mod pipeline;
mod present;
mod recovery;
mod repository;
mod request;
mod running;
mod settling;
mod setup;
mod shared;
mod step;
mod supplies;
mod syntax;
mod trust;
mod user_settings;

use std::collections::HashMap;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::error::{Code, Error, Result};
use crate::host::Host;
use crate::question::Pending;
use crate::settings::Settings;
use crate::workspace::{AbsolutePath, Document};
pub use config::{Caller, Config, Format, Results};
use mailbox::{Mailbox, Posted};
use pipeline::{Call, Origin};
pub use present::Changed;
use shared::Shared;
pub use step::{Answer, Reply, Step};

const MINUTE_MS: u64 = 60_000;

pub struct Core {
    shared: Rc<Shared>,
    /// The calls that wait for an answer, by ticket.
    waiting: HashMap<String, OpenCall>,
}

/// A call that has begun and not ended.
struct OpenCall {
    mailbox: Rc<Mailbox>,
    /// Stands for its session and its request, if its answers come through its own client.
    asker: Option<blake3::Hash>,
    stages: Pending<'static, Reply>,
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
        match self.shared.setup() {
            Ok(setup) => setup.root_problems.first().cloned(),
            Err(error) => Some(error),
        }
    }

    /// What the user has set to no effect, worded for them. No agent is told it.
    pub fn notices(&self) -> Vec<String> {
        self.shared.setup().map(|setup| setup.notices.clone()).unwrap_or_default()
    }

    /// Stores the rules of the editor's user settings, where they bind every other door. It works
    /// whatever else is wrong with the settings.
    pub fn share_rules(&self) -> Result<()> {
        let config = self.shared.config();
        let Some(editor) = &config.editor else { return Ok(()) };
        let rules = user_settings::rules_to_share(editor, &config, &self.shared.tools);
        let kept = self.shared.store().keep_editor_rules(&editor.id, &rules);
        let failed = "Your rules in the editor could not be passed on to other agents";
        kept.map_err(|error| error.for_the_user().within(failed))
    }

    /// A door need not keep more of a request than one byte past this.
    pub fn max_request_bytes(&mut self) -> usize {
        match self.shared.setup() {
            Ok(setup) => setup.settings().max_request_bytes,
            Err(_) => Settings::default().max_request_bytes,
        }
    }

    /// Why a door that parses JSON itself must not parse this, if there is a reason.
    pub fn size_problem(&self, json: &[u8]) -> Option<Error> {
        match self.shared.setup() {
            Ok(setup) => request::check_size(json, setup.settings()).err(),
            Err(_) => request::check_size(json, &Settings::default()).err(),
        }
    }

    /// Does the little that a result need not wait for. If a door never asks, later calls do it.
    pub fn tidy(&self) {
        for session in self.shared.sessions.all() {
            session.outbound.borrow_mut().tidy();
        }
    }

    /// Whether the command `chores` has anything to do.
    pub fn has_chores(&self) -> bool {
        let Ok(setup) = self.shared.setup() else { return false };
        let has_any = setup.sketches.borrow().needs_pass || setup.workspace.is_sweep_due();
        has_any && setup.settings().search_cache_bytes > 0
    }

    /// Takes all of the editor's documents that have unsaved typing: those that have changed, and
    /// the paths of the rest.
    pub fn set_documents(&mut self, changed: Vec<Document>, unchanged: &[String]) {
        let platform = self.shared.config().platform;
        let mut documents = self.shared.documents.borrow_mut();
        documents.retain(|_, document| unchanged.contains(&document.path));
        for document in changed {
            let Some(path) = AbsolutePath::parse(&document.path, platform) else { continue };
            let real = path.resolved(&*self.shared.host, platform);
            documents.insert(real.as_str().to_owned(), Rc::new(document));
        }
    }

    /// Takes the paths that the user has saved, made, moved or deleted in the editor, so that no
    /// running command is taken to have done it.
    pub fn note_user_acts(&self, paths: &[String]) {
        self.shared.note_user_acts(paths);
    }

    /// Serves an agent's `{"tool": …, "args": {…}}`.
    pub fn call(&mut self, request: Vec<u8>, caller: Caller) -> Step {
        self.start(request, caller, Origin::Agent)
    }

    /// Serves one of the user's commands, in the same form. No agent's text may ever be sent here.
    pub fn command(&mut self, request: Vec<u8>, caller: Caller) -> Step {
        self.start(request, caller, Origin::User)
    }

    /// Goes on with the call that a ticket stands for.
    pub fn resume(&mut self, ticket: &str, answer: Answer) -> Step {
        let Some(open) = self.waiting.remove(ticket) else {
            return Step::Done(present::bare_failure(&not_waiting()));
        };
        open.mailbox.incoming.replace(Some(answer));
        self.advance(open)
    }

    /// Goes on with a call whose client has sent it again with an answer. That works once, for the
    /// same session and the same request. Anything else is refused and audited, and leaves the
    /// ticket as it was.
    pub fn take_up(
        &mut self,
        request: Vec<u8>,
        caller: Caller,
        ticket: &str,
        answer: Answer,
    ) -> Step {
        let expected = self.waiting.get(ticket).and_then(|open| open.asker);
        if expected == Some(asker(&request, &caller)) {
            return self.resume(ticket, answer);
        }
        self.start(request, caller, Origin::Replay)
    }

    /// The result of a call in which the core itself failed.
    pub fn crashed() -> Step {
        let error = Code::Internal.because(
            "Cordon's engine failed and was restarted. \
             Read the file again to see where things stand.",
        );
        Step::Done(present::bare_failure(&error))
    }

    fn start(&mut self, request: Vec<u8>, mut caller: Caller, origin: Origin) -> Step {
        let asker = (caller.can_ask || caller.has_model).then(|| asker(&request, &caller));
        if let Some(id) = &caller.token {
            caller.session = format!("token:{id}");
            caller.client = caller.session.clone();
        }
        let mailbox = Rc::new(Mailbox::new(self.shared.host.clone()));
        let call = Call::new(self.shared.clone(), mailbox.clone(), caller, origin);
        self.advance(OpenCall { mailbox, asker, stages: Box::pin(call.serve(request)) })
    }

    fn advance(&mut self, mut open: OpenCall) -> Step {
        let mut context = Context::from_waker(Waker::noop());
        if let Poll::Ready(reply) = open.stages.as_mut().poll(&mut context) {
            return Step::Done(reply);
        }
        let Some(Posted { ticket, step }) = open.mailbox.outgoing.take() else {
            return Self::crashed();
        };
        self.waiting.insert(ticket, open);
        step
    }
}

fn asker(request: &[u8], Caller { session, token, .. }: &Caller) -> blake3::Hash {
    let who = format!("{session:?} {token:?}");
    blake3::Hasher::new().update(who.as_bytes()).update(request).finalize()
}

fn not_waiting() -> Error {
    Code::Rejected.because("This request is no longer waiting for an answer. Make the call again.")
}
