//! The stages of a call: admit, plan, authorise, carry out, record, present.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Map, Value};

use super::changing::Attempt;
use super::logging::Trace;
use super::mailbox::Mailbox;
use super::present::{self, Changed};
use super::setup::{self, Setup};
use super::{Caller, Config, MINUTE_MS, Reply, Shared, request};
use crate::error::{Code, Error, Result};
use crate::guard::fence::Fence;
use crate::store::Store;
use crate::toolkit::session::Session;
use crate::toolkit::{Action, AnyOutput, Plan, Registered};

/// How often a change is planned, if somebody keeps changing its files.
const ATTEMPTS: usize = 4;

pub struct Call {
    pub shared: Rc<Shared>,
    pub config: Rc<Config>,
    pub store: Rc<Store>,
    pub session: Rc<Session>,
    pub mailbox: Rc<Mailbox>,
    pub caller: Caller,
    pub origin: Origin,
    pub trace: RefCell<Trace>,
    pub jobs_started: Cell<u32>,
    /// The setup as the call last saw it.
    last_setup: RefCell<Option<Rc<Setup>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Agent,
    /// The user's own command, which needs no grant.
    User,
    /// An agent's call with an answer that nothing of its own was waiting for.
    Replay,
}

/// A plan that has been carried out.
pub struct Success {
    pub output: Box<dyn AnyOutput>,
    pub warnings: Vec<String>,
    pub changed: Option<Changed>,
}

impl Call {
    pub fn new(shared: Rc<Shared>, mailbox: Rc<Mailbox>, caller: Caller, origin: Origin) -> Self {
        Self {
            config: shared.config(),
            store: shared.store(),
            session: shared.sessions.open(&caller.session),
            shared,
            mailbox,
            caller,
            origin,
            trace: RefCell::default(),
            jobs_started: Cell::new(0),
            last_setup: RefCell::default(),
        }
    }

    pub async fn serve(self, request: Vec<u8>) -> Reply {
        self.count_tokens(request.len());
        let outcome = self.admit_and_carry_out(request).await;
        let warnings = self.record(outcome.as_ref().err()).await;
        let reply = self.present(outcome, warnings);
        self.store_tokens();
        self.end_idle_sessions();
        reply
    }

    /// A call asks for this again after each wait, so that what the user changed meanwhile binds it.
    pub fn setup(&self) -> Result<Rc<Setup>> {
        let setup = self.shared.setup().map_err(setup::unusable)?;
        self.last_setup.replace(Some(setup.clone()));
        Ok(setup)
    }

    pub fn last_setup(&self) -> Option<Rc<Setup>> {
        self.last_setup.borrow().clone()
    }

    pub fn is_user(&self) -> bool {
        self.origin == Origin::User
    }

    /// Whether it is a command of the user's that changes nothing.
    pub fn only_looks(&self) -> bool {
        self.is_user() && self.tool().is_none_or(|tool| tool.needs.is_empty())
    }

    /// The tool that the request named, once that is known.
    pub fn tool(&self) -> Option<&Registered> {
        self.find_tool(self.trace.borrow().tool?).ok()
    }

    async fn admit_and_carry_out(&self, request: Vec<u8>) -> Result<Success> {
        let setup = self.setup()?;
        let (name, sent) = request::parse(&request, setup.settings())?;
        drop(request);
        let tool = self.find_tool(&name)?;
        let args = self.admit(&setup, tool, sent).await?;
        self.collect_notices(&setup);
        self.recover(&setup).await;
        self.recover_commands(&setup).await;
        if let Some(log) = self.open_log(&setup, tool, &args)? {
            return self.answer_in(&setup, &log, tool, &args).await;
        }
        match self.open_repository(&setup, tool, &args).await? {
            Some(repository) => self.answer_from(&setup, repository, tool, &args).await,
            None => self.plan_and_carry_out(setup, tool, &args).await,
        }
    }

    /// If a file changed since the plan and nobody was asked, the tool plans again. It does so
    /// under the lock, which ends a race with Cordon's other processes.
    async fn plan_and_carry_out(
        &self,
        mut setup: Rc<Setup>,
        tool: &Registered,
        args: &Map<String, Value>,
    ) -> Result<Success> {
        let mut lock = None;
        for _ in 0..ATTEMPTS {
            let planned_in = setup.clone();
            planned_in.workspace.check_cancelled()?;
            let planned = (tool.plan)(&self.supplies(&planned_in), args).await;
            if planned.is_err() && lock.is_none() && self.waited_for_a_change(&planned_in).await {
                continue;
            }
            let Plan { action, mut warnings } = planned?;
            let (output, changed) = match action {
                Action::Answer(output) => (output, None),
                Action::Change(output, changes) if changes.is_empty() => (output, None),
                Action::Effect(effect) => {
                    let outcome = effect.carry_out(self).await?;
                    warnings.extend(outcome.warnings);
                    (outcome.output, None)
                }
                Action::Run(command, answer) => {
                    let finished = self.run_command(&command).await?;
                    warnings.extend(finished.warnings);
                    (answer(finished.ran), finished.changed)
                }
                Action::Change(output, changes) => {
                    let attempt = self.change(&planned_in, tool, changes, &mut lock).await?;
                    let Attempt::Made { changed, warnings: more } = attempt else {
                        setup = self.setup()?;
                        continue;
                    };
                    warnings.extend(more);
                    (output, Some(changed))
                }
            };
            return Ok(Success { output, warnings, changed });
        }
        Err(Code::Stale
            .because("Somebody keeps changing the file, so nothing was changed. Try again later."))
    }

    fn present(&self, outcome: Result<Success>, warnings: Vec<String>) -> Reply {
        let tool = self.tool();
        let format = self.caller.format;
        let isolates = self.last_setup().is_none_or(|setup| setup.settings().web_isolate);
        let fence = Fence { host: isolates.then_some(&*self.shared.host) };
        let outcome = if self.is_user() { outcome.map_err(Error::for_the_user) } else { outcome };
        let error_for_user = match &outcome {
            Err(error) if self.config.has_editor && !self.is_user() => {
                Some(error.clone().for_the_user().to_string())
            }
            _ => None,
        };
        let mut presented = match (outcome, tool) {
            (Ok(success), _) => present::success(success, format, &fence),
            (Err(error), Some(tool)) => present::failure(&(tool.complete)(error), format, &fence),
            (Err(error), None) => present::failure(&error, format, &fence),
        };
        if !self.is_user() {
            self.note_shown(&presented);
        }
        presented.warnings.extend(warnings);
        let cap = self.last_setup().and_then(|setup| self.text_cap(setup.settings()));
        Reply {
            tool: tool.map(|tool| tool.name),
            explanation: self.trace.borrow().explanation.clone(),
            error_for_user,
            is_text_alone: self.gets_text_alone(),
            ..presented.into_reply(cap)
        }
    }

    fn find_tool(&self, name: &str) -> Result<&Registered> {
        let registry = if self.is_user() { &self.shared.commands } else { &self.shared.tools };
        registry.find(name)
    }

    fn end_idle_sessions(&self) {
        let now = self.shared.host.now();
        self.session.touch(now);
        if let Some(setup) = self.last_setup() {
            let idle_ms = u64::from(setup.settings().session_minutes) * MINUTE_MS;
            self.shared.sessions.end_idle(now, idle_ms);
        }
    }
}
