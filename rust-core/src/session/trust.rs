//! What a call does to its session's taint, and what the session notes of all that it is shown.

use serde_json::{Value, json};

use super::pipeline::Call;
use super::present::Presented;
use super::setup::Setup;
use crate::error::Result;
use crate::field::Role;
use crate::store::taint::KeptTaint;
use crate::toolkit::session::Session;

impl Call {
    /// Brings back the taint that the session had before a reload.
    pub fn resume_session(&self, setup: &Setup) -> Result<()> {
        if self.session.is_resumed.get() || !self.config.keeps_sessions {
            return Ok(());
        }
        for root in setup.workspace.roots().real_paths() {
            let kept: KeptTaint = self.store.load(root)?;
            for source in kept.sessions.get(self.session.name()).into_iter().flatten() {
                self.session.taint.borrow_mut().add(source);
            }
        }
        self.session.is_resumed.set(true);
        Ok(())
    }

    /// Taints the session before the content is shown. Fails if the taint cannot be kept.
    pub async fn taint(&self, source: &str) -> Result<()> {
        let is_new = !self.session.taint.borrow().sources.iter().any(|known| known == source);
        self.session.taint.borrow_mut().add(source);
        if is_new {
            _ = self.log(json!({ "event": "taint", "source": source })).await;
        }
        self.keep_taint(&self.session).await
    }

    pub async fn keep_taint(&self, session: &Session) -> Result<()> {
        if !self.config.keeps_sessions {
            return Ok(());
        }
        let setup = self.setup()?;
        let roots = setup.workspace.roots();
        let keep = |kept: &mut KeptTaint| {
            kept.set(session.name(), &session.taint.borrow().sources);
            Ok(())
        };
        self.store.update(roots, &roots.real_paths(), &*self.mailbox, keep).await
    }

    /// The arguments are joined, so that a token split over several shows too.
    pub fn check_canary(&self, args: &Value) -> Result<()> {
        match self.session.canary.get() {
            Some(canary) => canary.check(&joined(args)),
            None => Ok(()),
        }
    }

    /// Counts a result's text, and has the outbound check note what came from the workspace.
    pub fn note_shown(&self, presented: &Presented) {
        let is_from_workspace = !self.trace.borrow().is_in_repository;
        let mut outbound = self.session.outbound.borrow_mut();
        let mut bytes = 0;
        presented.each_text(self.tool(), &mut |role, text| {
            if role != Role::Base64 {
                bytes += text.len();
            }
            if is_from_workspace {
                outbound.note_shown(role, text);
            }
        });
        self.count_tokens(bytes);
    }
}

fn joined(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(joined).collect(),
        Value::Object(fields) => fields.values().map(joined).collect(),
        _ => String::new(),
    }
}
