//! The stages of a call: admit, plan, authorise, commit, present, record.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::logging::Trace;
use super::{Caller, Changed, Door, Reply, Session, Setup, Shared, config, present, request};
use crate::error::{Code, Result};
use crate::guard::fence::Fence;
use crate::guard::rates::Meter;
use crate::guard::redact;
use crate::index::github;
use crate::settings::Settings;
use crate::text::clean::Clean;
use crate::text::lines;
use crate::tools::{AnyPlan, Capability, Context, Registered};

const MAX_EXPLANATION_CHARS: usize = 500;

pub struct Call {
    pub shared: Rc<Shared>,
    pub session: Rc<Session>,
    pub door: Rc<Door>,
    pub caller: Caller,
    /// Whether this is the user's own command, which needs no grant.
    pub is_user: bool,
    /// Whether it came with an answer that nothing of its own was waiting for.
    pub is_replay: bool,
    pub trace: RefCell<Trace>,
    pub last_setup: RefCell<Option<Rc<Setup>>>,
}

/// A plan that has been carried out.
pub type Finished = (AnyPlan, Option<Changed>);

impl Call {
    pub async fn serve(self, request: Vec<u8>) -> Reply {
        let mut tool = None;
        let sent_bytes = request.len();
        let outcome = self.run(request, &mut tool).await;
        let is_logged = outcome.is_ok() && self.trace.borrow().change_id.is_some();
        // The user's looking at things is not the log's business.
        let is_wanted = !self.is_user
            || tool.is_some_and(|tool| !tool.needs.is_empty())
            || outcome.as_ref().is_err_and(|error| error.code() == Code::CanaryLeak);
        let unlogged =
            (is_wanted && !is_logged).then(|| self.log(self.call_event(outcome.as_ref().err())).err()).flatten();
        let mut notices = if self.is_user && !is_wanted { vec![] } else { self.shared.notices.take() };
        notices.extend(unlogged.map(|error| format!("This call is not in the audit log. {error}")));
        let setup = self.last_setup.take();
        let fence =
            setup.as_ref().map_or(Fence { host: Some(&*self.shared.host) }, |setup| self.fence(&setup.settings));
        let reply = match outcome {
            Ok((plan, changed)) => present::success(plan.warn(notices), changed, self.caller.format, &fence),
            Err(error) => {
                let error = if let Some(tool) = tool { (tool.complete)(error) } else { error };
                present::failure(&error, &notices, self.caller.format, &fence)
            }
        };
        if let Some(setup) = setup.filter(|_| !self.is_user) {
            if reply.result.get("trust_level").is_none_or(|level| level == "workspace")
                && self.trace.borrow().args["repo"].is_null()
            {
                reply
                    .result
                    .iter()
                    .for_each(|(field, value)| self.session.outbound.borrow_mut().note_result(field, value));
            }
            self.count_tokens(&setup, sent_bytes + present::size_of(&reply.result));
        }
        Reply { tool: tool.map(|tool| tool.name), explanation: self.trace.take().explanation, ..reply }
    }

    async fn run<'a>(&'a self, request: Vec<u8>, found: &mut Option<&'a Registered>) -> Result<Finished> {
        self.trace.borrow_mut().root =
            self.shared.config.borrow().roots.first().map(|root| root.path.clone()).unwrap_or_default();
        let setup = self.setup()?;
        self.trace.borrow_mut().root = setup.workspace.root_named(None).to_owned();
        let (name, args) = request::parse(&request, setup.settings.max_request_bytes)?;
        drop(request);
        let tool = *found.insert(if self.is_user { &self.shared.commands } else { &self.shared.tools }.find(&name)?);
        let args = self.admit(&setup, tool, args)?;
        let store = self.shared.store();
        if store.has_pending() {
            self.shared.notices.borrow_mut().append(&mut store.lock()?.notices);
        }
        self.carry_out(setup, tool, &args).await
    }

    pub fn setup(&self) -> Result<Rc<Setup>> {
        self.shared.setup().map_err(config::unusable).inspect(|setup| _ = self.last_setup.replace(Some(setup.clone())))
    }

    pub fn fence(&self, settings: &Settings) -> Fence<'_> {
        Fence { host: (settings.web_isolate).then_some(&*self.shared.host) }
    }

    pub fn can_ask(&self) -> bool {
        self.caller.can_ask || self.shared.config.borrow().can_ask
    }

    fn admit(&self, setup: &Setup, tool: &Registered, args: Value) -> Result<Value> {
        self.trace.borrow_mut().tool = Some(tool.name);
        self.resume_session(setup)?;
        if self.is_replay {
            _ = self.log(json!({ "event": "refusal", "outcome": "replay" }));
            return Err(super::not_waiting());
        }
        if !self.is_user {
            self.check_allowed(setup, tool)?;
            self.check_canary(&args)?;
            self.check_tokens(setup)?;
            self.meter(Meter::Calls, &setup.settings)?;
        }
        // A door sends a command's arguments as their type has them, and one that only looks is not logged.
        if self.is_user && tool.needs.is_empty() {
            return Ok(args);
        }
        let (args, explanation) = tool.admit(args)?;
        let subject = ["file_path", "path", "from"].iter().find_map(|name| args[name].as_str());
        let mut trace = self.trace.borrow_mut();
        trace.explanation = explanation.map(|text| Clean::new(&lines::excerpt(&text, 0, MAX_EXPLANATION_CHARS)));
        (trace.args, trace.root) = (redact::arguments(&args), setup.workspace.root_named(subject).to_owned());
        self.check_not_paused()?;
        if !self.is_user && tool.needs.iter().any(|need| matches!(need, Capability::Write | Capability::Memory)) {
            self.meter(Meter::Writes, &setup.settings)?;
        }
        Ok(args)
    }

    /// A tool that takes `repo` runs in that repository's workspace. Only `index` goes to fetch one.
    pub async fn plan(&self, setup: &Setup, tool: &Registered, args: &Value) -> Result<AnyPlan> {
        let Some(repo) = args["repo"].as_str().filter(|_| tool.name != "index") else {
            return (tool.plan)(&self.context(setup)?, args).await;
        };
        let plan = (tool.plan)(&self.context(&github::open(&self.shared, setup, repo)?)?, args).await?;
        self.session
            .taint
            .borrow_mut()
            .note_text(&format!("the repository {repo}"), &plan.output.text(&Fence { host: None }));
        Ok(plan)
    }

    /// Even the names in a repository are untrusted, so whoever is given its context is tainted.
    pub fn context<'a>(&'a self, setup: &'a Setup) -> Result<Context<'a>> {
        let Self { shared, session, door, .. } = self;
        let context = Context {
            workspace: &setup.workspace,
            settings: &setup.settings,
            setup,
            shared,
            session,
            door,
            call: self,
        };
        context.check_cancelled()?;
        setup
            .repository
            .as_ref()
            .map_or(Ok(()), |repository| self.taint(&format!("the repository {}", repository.repo)))?;
        Ok(context)
    }
}
