//! What reaches beyond the machine: pages, repositories, and a model without tools.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Capability, Pipeline, Supplies};
use crate::error::{Code, Error, Result, quoted};
use crate::guard::canary::Canary;
use crate::host::Host;
use crate::index::Indexer;
use crate::index::github::{Download, Downloader};
use crate::question::{Ask, Question, Unanswered};
use crate::text::clean::Clean;
use crate::toolkit::Cleared;
use crate::toolkit::session::Session;
use crate::web::client::Client;
use crate::web::fetch::{Fetched, Fetcher};
use crate::workspace::RepositoryName;

pub struct Web<'a> {
    fetcher: Fetcher<'a>,
    session: &'a Session,
}

pub struct Downloads<'a> {
    downloader: Downloader<'a>,
    pipeline: &'a dyn Pipeline,
}

pub struct Model<'a> {
    host: &'a dyn Host,
    door: Option<&'a dyn Ask<Compose>>,
    pipeline: &'a dyn Pipeline,
}

/// Have a model without tools answer these messages.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Compose {
    pub messages: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Composed {
    text: String,
    /// The model's own error, if it failed.
    problem: Option<String>,
}

impl Question for Compose {
    type Answer = Composed;
}

impl<'a> Capability<'a> for Web<'a> {
    const REACHES_OUT: bool = true;

    fn supply(supplies: &Supplies<'a>) -> Self {
        let settings = supplies.workspace.settings();
        let fetcher = Fetcher { client: client(supplies), workers: supplies.workers, settings };
        Self { fetcher, session: supplies.session }
    }
}

impl<'a> Capability<'a> for Downloads<'a> {
    const REACHES_OUT: bool = true;

    fn supply(supplies: &Supplies<'a>) -> Self {
        let downloader = Downloader {
            host: supplies.host,
            client: client(supplies),
            indexer: Indexer::supply(supplies),
            editor: supplies.sign_in,
            environment_token: supplies.github_token,
        };
        Self { downloader, pipeline: supplies.pipeline }
    }
}

impl<'a> Capability<'a> for Model<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { host: supplies.host, door: supplies.model, pipeline: supplies.pipeline }
    }
}

impl Web<'_> {
    pub async fn fetch(&self, url: Url) -> Result<Fetched> {
        self.fetcher.page(url).await
    }

    /// Keeps the page, so that reading on does not get another version of it.
    pub async fn open(&self, url: Url, reads_on: bool) -> Result<Rc<Fetched>> {
        let kept = self.session.last_page.borrow().clone();
        let fetched = match kept {
            Some(kept) if reads_on && kept.asked == url => kept,
            _ => Rc::new(self.fetch(url).await?),
        };
        self.session.last_page.replace(Some(fetched.clone()));
        Ok(fetched)
    }

    /// The agent may follow the links in what it is shown of a page.
    pub fn note_links(&self, shown: &str) {
        self.session.outbound.borrow_mut().note_links(shown);
    }
}

impl Downloads<'_> {
    /// The ref is the agent's own text, and goes out in a URL.
    pub fn check(&self, name: &RepositoryName) -> Result<()> {
        self.pipeline.check_outbound(name.reference.as_deref().unwrap_or_default(), None)
    }

    pub async fn download(&self, _: &Cleared<'_>, name: &RepositoryName) -> Result<Download> {
        let download = self.downloader.download(name).await?;
        self.pipeline.keep_repository_grant(&name.repo).await?;
        // Even the names in a repository are untrusted.
        self.pipeline.taint(&format!("the repository {}", name.repo)).await?;
        Ok(download)
    }
}

impl Model<'_> {
    /// Refuses, before anything is fetched for it, a question that cannot be put.
    pub fn check(&self, question: &str) -> Result<()> {
        self.pipeline.check_outbound(question, None)?;
        self.door.map(drop).ok_or_else(no_model)
    }

    /// An answer that repeats the instructions is discarded.
    pub async fn compose(&self, instructions: &str, mut messages: Vec<String>) -> Result<Clean> {
        let canary = Canary::new(self.host);
        messages.insert(0, format!("{instructions} {}", canary.instruction()));
        self.pipeline.count_tokens(messages.iter().map(String::len).sum());
        let answer = match self.door.ok_or_else(no_model)?.ask(Compose { messages }).await {
            Ok(Composed { problem: Some(problem), .. }) => {
                return Err(Code::Unavailable
                    .because(format!("The model's request failed: {}", quoted(&problem))));
            }
            Ok(Composed { text, .. }) => Clean::new(&text),
            Err(Unanswered::Cancelled) => return Err(Error::cancelled()),
            Err(_) => return Err(no_model()),
        };
        canary.check(&answer)?;
        Ok(answer)
    }
}

fn client<'a>(supplies: &Supplies<'a>) -> Client<'a> {
    Client { network: supplies.network, gatekeeper: supplies.pipeline, proxies: supplies.proxies }
}

fn no_model() -> Error {
    Code::Unavailable
        .because("There is no model here to write the answer. Use fetch to read the pages.")
}
