//! The first stage: who may call what right now, and whether the arguments fit the tool.

use serde_json::{Map, Value, json};

use super::pipeline::{Call, Origin};
use super::setup::Setup;
use crate::error::{Code, Error, Result, quoted};
use crate::field::Role;
use crate::guard::rates::Meter;
use crate::guard::redact;
use crate::store::tokens::{TokenState, Tokens};
use crate::text::clean::Clean;
use crate::text::lines;
use crate::toolkit::{Admitted, Registered, Sender, TokenScope};

const MOST_EXPLANATION_CHARS: usize = 500;

impl Call {
    /// Gives the arguments under their advertised names.
    pub async fn admit(
        &self,
        setup: &Setup,
        tool: &Registered,
        sent: Value,
    ) -> Result<Map<String, Value>> {
        self.trace.borrow_mut().tool = Some(tool.name);
        self.resume_session(setup)?;
        match self.origin {
            Origin::Replay => {
                _ = self.log(json!({ "event": "refusal", "outcome": "replay" })).await;
                Err(super::not_waiting())
            }
            Origin::Agent => self.admit_agent(setup, tool, sent),
            // A door sends a command's arguments as their type has them, and one that only looks
            // is not logged.
            Origin::User => match sent {
                Value::Object(args) if tool.needs.is_empty() => Ok(args),
                sent => self.take_arguments(setup, tool, sent),
            },
        }
    }

    /// The same check decides what is listed and what runs.
    pub fn check_allowed(&self, setup: &Setup, tool: &Registered) -> Result<()> {
        if setup.settings().disabled_tools.iter().any(|name| tool.is_named(name)) {
            return Err(Code::ToolDisabled.because(format!(
                "The tool {} cannot be used. \
                 The user has turned it off (disabledTools). Go on without it.",
                quoted(tool.name)
            )));
        }
        self.check_scopes(setup, tool.needs)
    }

    /// The token is looked up each time, so revoking it also stops a call that was waiting.
    pub fn check_scopes(&self, setup: &Setup, needs: &[TokenScope]) -> Result<()> {
        let Some(id) = &self.caller.token else { return Ok(()) };
        let now = self.shared.host.now();
        for root in setup.workspace.roots().real_paths() {
            let tokens: Tokens = self.store.load(root)?;
            let Some(token) =
                tokens.by_id(id).filter(|token| token.state(now) == TokenState::Active)
            else {
                return Err(Code::ToolDisabled
                    .because("This token is revoked or expired. Stop, and tell the user."));
            };
            // The model that `research` uses is the client's own.
            let is_lacking =
                |need: &&TokenScope| **need != TokenScope::Model && !token.scopes.contains(need);
            if let Some(need) = needs.iter().find(is_lacking) {
                return Err(Code::ToolDisabled.because(format!(
                    "This token has no scope for {need}. \
                     The user can add it with `cordon token grant {id} {need}`."
                )));
            }
        }
        Ok(())
    }

    /// The user may have taken something away while the call waited.
    pub fn check_still_allowed(&self, setup: &Setup) -> Result<()> {
        match self.tool() {
            Some(tool) if !self.is_user() => {
                self.check_allowed(setup, tool)?;
                self.check_not_paused(setup)
            }
            _ => Ok(()),
        }
    }

    fn admit_agent(
        &self,
        setup: &Setup,
        tool: &Registered,
        sent: Value,
    ) -> Result<Map<String, Value>> {
        self.check_allowed(setup, tool)?;
        self.check_canary(&sent)?;
        self.check_tokens(setup)?;
        self.meter(Meter::Calls, setup.settings())?;
        let args = self.take_arguments(setup, tool, sent)?;
        self.check_not_paused(setup)?;
        let changing = [TokenScope::Write, TokenScope::Memory, TokenScope::Run];
        if tool.needs.iter().any(|need| changing.contains(need)) {
            self.meter(Meter::Writes, setup.settings())?;
        }
        Ok(args)
    }

    /// Checks the arguments, and notes what the log may keep of them, and whose log that is.
    fn take_arguments(
        &self,
        setup: &Setup,
        tool: &Registered,
        sent: Value,
    ) -> Result<Map<String, Value>> {
        let sender = if self.is_user() { Sender::Door } else { Sender::Agent };
        let Admitted { args, explanation } = tool.admit(sent, sender)?;
        let roles = tool.argument_roles();
        let shortened =
            |text: String| Clean::new(&lines::excerpt(&text, 0, MOST_EXPLANATION_CHARS));
        let mut trace = self.trace.borrow_mut();
        trace.explanation = explanation.map(shortened);
        trace.args = redact::arguments(&args, roles);
        trace.projects = setup.workspace.projects_named(&roles.texts(&args, Role::FilePath));
        Ok(args)
    }

    /// A project that lies inside a root has a pause of its own, which binds a change to it.
    fn check_not_paused(&self, setup: &Setup) -> Result<()> {
        let roots = setup.workspace.roots().own();
        let is_root_paused = roots.iter().any(|root| self.store.pause_over(root).is_some());
        let is_inner = |top: &&String| roots.iter().all(|root| root.project.top.as_str() != *top);
        let projects = &self.trace.borrow().projects;
        if is_root_paused || projects.iter().filter(is_inner).any(|top| self.store.is_paused(top)) {
            return Err(Error::paused());
        }
        Ok(())
    }
}
