//! What the pipeline offers to the capabilities that a tool declares.

use serde_json::Value;
use url::Url;

use super::pipeline::Call;
use super::setup::Setup;
use crate::error::Result;
use crate::guard::Gatekeeper;
use crate::guard::permission::Permission;
use crate::guard::rates::Meter;
use crate::question::Pending;
use crate::toolkit::Registered;
use crate::toolkit::capability::{HasPanel, Pipeline, Supplies};
use crate::toolkit::session::Session;
use crate::work::Workers;

impl Call {
    pub fn supplies<'a>(&'a self, setup: &'a Setup) -> Supplies<'a> {
        let mailbox = &*self.mailbox;
        Supplies {
            host: &*self.shared.host,
            workspace: &setup.workspace,
            sketches: &setup.sketches,
            standing: &setup.standing,
            store: &self.store,
            open_indexes: &self.shared.open_indexes,
            replay: &self.shared.replay,
            session: &self.session,
            sessions: &self.shared.sessions,
            pipeline: self,
            workers: self.workers(),
            waiting: mailbox,
            programs: mailbox,
            room: self.room(setup.settings()),
            audience: self.audience(),
            has_panel: HasPanel(self.config.has_editor),
            pdfs: mailbox,
            language_server: self.config.has_editor.then_some(mailbox),
            network: mailbox,
            proxies: &self.config.proxies,
            github_token: self.config.github_token.as_deref(),
            sign_in: self.config.has_editor.then_some(mailbox),
            model: self.has_model().then_some(mailbox),
        }
    }

    pub fn workers(&self) -> Workers<'_> {
        Workers::new(&*self.shared.host, &*self.mailbox, self.config.workers, &self.jobs_started)
    }
}

impl Gatekeeper for Call {
    fn authorise<'a>(&'a self, permission: Permission<'a>) -> Pending<'a, Result<()>> {
        Box::pin(async move { Call::authorise(self, permission, || ()).await.map(drop) })
    }

    fn is_host_granted(&self, url: &Url) -> bool {
        let given = self.session.given.borrow();
        self.last_setup().is_some_and(|setup| setup.standing.reaches(&given, url))
    }

    fn check_outbound(&self, text: &str, url: Option<&Url>) -> Result<()> {
        self.session.outbound.borrow_mut().check(text, url)
    }

    fn check_redirect(&self, asked: &Url, hop: &Url) -> Result<()> {
        self.session.outbound.borrow_mut().check_redirect(asked, hop)
    }

    fn meter(&self, meter: Meter) -> Result<()> {
        Call::meter(self, meter, self.setup()?.settings())
    }

    fn taint<'a>(&'a self, source: &'a str) -> Pending<'a, Result<()>> {
        Box::pin(Call::taint(self, source))
    }
}

impl Pipeline for Call {
    fn announce(&self) -> Pending<'_, Result<()>> {
        Box::pin(Call::announce(self, self.call_event(None)))
    }

    fn log(&self, event: Value) -> Pending<'_, Result<()>> {
        Box::pin(Call::log(self, event))
    }

    fn log_refusal<'a>(&'a self, event: Value, path: Option<&'a str>) -> Pending<'a, ()> {
        Box::pin(Call::log_refusal(self, event, path))
    }

    fn keep_taint<'a>(&'a self, session: &'a Session) -> Pending<'a, Result<()>> {
        Box::pin(Call::keep_taint(self, session))
    }

    fn keep_repository_grant<'a>(&'a self, repo: &'a str) -> Pending<'a, Result<()>> {
        Box::pin(Call::keep_repository_grant(self, repo))
    }

    fn count_tokens(&self, bytes: usize) {
        Call::count_tokens(self, bytes);
    }

    fn offered_tools(&self) -> Pending<'_, Vec<&Registered>> {
        Box::pin(Call::offered_tools(self))
    }

    fn gets_text_alone(&self) -> bool {
        Call::gets_text_alone(self)
    }

    fn prove_sandbox(&self) -> Pending<'_, Result<()>> {
        Box::pin(async { self.proved_sandbox().await.map(drop) })
    }
}
