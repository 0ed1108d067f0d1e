//! What bears on the caller's own conversation with its model.

use super::{Capability, Pipeline, Supplies};
use crate::error::Result;
use crate::guard::canary::Canary;
use crate::guard::fence::Fence;
use crate::host::Host;
use crate::toolkit::Registered;
use crate::toolkit::session::Session;

/// Who reads the result.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// It takes the fields.
    Program,
    /// It is shown the text alone.
    Model,
    Both,
}

impl Capability<'_> for Audience {
    fn supply(supplies: &Supplies) -> Self {
        supplies.audience
    }
}

/// Whether the editor's panel shows the result too.
#[derive(Clone, Copy)]
pub struct HasPanel(pub bool);

impl Capability<'_> for HasPanel {
    fn supply(supplies: &Supplies) -> Self {
        supplies.has_panel
    }
}

/// The tools that the caller may use.
pub struct Catalog<'a>(&'a dyn Pipeline);

/// What the session's model has been told, and what it can trust of that.
pub struct Conversation<'a> {
    host: &'a dyn Host,
    session: &'a Session,
    pipeline: &'a dyn Pipeline,
    isolates: bool,
}

impl<'a> Capability<'a> for Catalog<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self(supplies.pipeline)
    }
}

impl<'a> Catalog<'a> {
    pub async fn tools(&self) -> Vec<&'a Registered> {
        self.0.offered_tools().await
    }

    /// Whether the caller gets a result's fields, and so has a use for their schema.
    pub fn has_results(&self) -> bool {
        !self.0.gets_text_alone()
    }
}

impl<'a> Capability<'a> for Conversation<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        let &Supplies { host, session, pipeline, .. } = supplies;
        Self { host, session, pipeline, isolates: supplies.workspace.settings().web_isolate }
    }
}

impl<'a> Conversation<'a> {
    /// As the audit log names the session.
    pub fn id(&self) -> &'a str {
        self.session.id(self.host)
    }

    pub fn fence(&self) -> Fence<'a> {
        Fence { host: self.isolates.then_some(self.host) }
    }

    /// Set once Cordon has made a system prompt for the session.
    pub fn canary(&self) -> Option<&'a Canary> {
        self.session.canary.get()
    }

    pub fn plant_canary(&self) -> &'a Canary {
        self.session.canary.get_or_init(|| Canary::new(self.host))
    }

    pub fn taint_sources(&self) -> Vec<String> {
        self.session.taint.borrow().sources.clone()
    }

    /// Is called before the model is shown untrusted text. A change that repeats it names `origin`.
    pub async fn take_in(&self, source: &str, origin: &str, text: &str) -> Result<()> {
        self.pipeline.taint(source).await?;
        self.session.taint.borrow_mut().note_text(origin, text);
        Ok(())
    }
}
