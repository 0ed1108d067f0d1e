//! Who may call what right now: turned-off tools, a token's scopes, and the pause.

use super::{Call, Setup};
use crate::error::{Code, Result, quoted};
use crate::store::tokens::{TokenState, Tokens};
use crate::tools::{Capability, Registered};

impl Call {
    /// The same check decides what is listed and what runs.
    pub fn check_allowed(&self, setup: &Setup, tool: &Registered) -> Result<()> {
        if setup.settings.disabled_tools.iter().any(|name| tool.is_named(name)) {
            let why = "The user has turned it off (disabledTools). Go on without it";
            return Err(Code::ToolDisabled.because(format!("The tool {} cannot be used. {why}.", quoted(tool.name))));
        }
        self.check_scopes(setup, tool.needs)
    }

    /// The token is looked up each time, so revoking it also stops a call that was waiting.
    pub fn check_scopes(&self, setup: &Setup, needs: &[Capability]) -> Result<()> {
        let Some(id) = &self.caller.token else { return Ok(()) };
        for root in setup.workspace.roots().own() {
            let tokens: Tokens = self.shared.store().load(Some(root.real.as_str()))?;
            let token = tokens.by_id(id).filter(|token| token.state(self.shared.host.now()) == TokenState::Active);
            let token = token.ok_or_else(|| {
                Code::ToolDisabled.because("This token is revoked or expired. Stop, and tell the user.")
            })?;
            // The model that `research` uses is the client's own.
            if let Some(need) = needs.iter().find(|need| **need != Capability::Model && !token.scopes.contains(need)) {
                return Err(Code::ToolDisabled.because(format!(
                    "This token has no scope for {need}. The user can add it with `cordon token grant {id} {need}`."
                )));
            }
        }
        Ok(())
    }

    pub fn check_not_paused(&self) -> Result<()> {
        let (setup, store) = (self.setup()?, self.shared.store());
        if !self.is_user && setup.workspace.roots().own().iter().any(|root| store.is_paused(root.real.as_str())) {
            return Err(Code::ToolDisabled
                .because("The user has paused agents' access to this workspace. Stop, and ask them to resume it."));
        }
        Ok(())
    }

    /// The user may have taken something away while the call waited.
    pub fn check_still_allowed(&self) -> Result<()> {
        let tool =
            self.trace.borrow().tool.and_then(|name| self.shared.tools.find(name).ok()).filter(|_| !self.is_user);
        tool.map_or(Ok(()), |tool| self.check_allowed(&*self.setup()?, tool))?;
        self.check_not_paused()
    }
}
