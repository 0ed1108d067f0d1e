//! Gets a page. Each hop passes the outbound check, and needs its own host's grant.

use url::Url;

use super::address::{Reach, reach};
use super::budget::Unconverted;
use super::client::{Client, Get, Private, blocked};
use super::http::{HttpResponse, literal_address};
use super::page::{Page, PageJob};
use crate::error::{Code, Result};
use crate::guard::grants::{HostScope, host_of};
use crate::guard::permission::Permission;
use crate::guard::rates::Meter;
use crate::settings::Settings;
use crate::work::Workers;

const MOST_REDIRECTS: usize = 10;
const ACCEPTED: &str = "text/markdown, text/html, text/plain, application/json, */*;q=0.5";

pub struct Fetcher<'a> {
    pub client: Client<'a>,
    pub workers: Workers<'a>,
    pub settings: &'a Settings,
}

pub struct Fetched {
    pub asked: Url,
    /// Where it was in the end.
    pub url: Url,
    pub page: Page,
    /// The host that taints whoever is shown it, unless the user trusts all that it came through.
    pub untrusted: Option<String>,
}

impl Fetcher<'_> {
    /// It taints the session, unless every hop was to a trusted host.
    pub async fn page(&self, asked: Url) -> Result<Fetched> {
        let gatekeeper = self.client.gatekeeper;
        gatekeeper.meter(Meter::Fetches)?;
        gatekeeper.check_outbound(asked.as_str(), Some(&asked))?;
        let mut url = asked.clone();
        let mut patience_ms = self.settings.fetch_seconds.saturating_mul(1000);
        let mut untrusted = None;
        for _ in 0..=MOST_REDIRECTS {
            self.authorise(&url).await?;
            let started = self.workers.now();
            let response = self.client.get(self.request(&url, patience_ms)).await?;
            let spent_ms = self.workers.now().saturating_sub(started);
            patience_ms = patience_ms.saturating_sub(spent_ms as u32);
            if !is_trusted(self.settings, &url) {
                untrusted = Some(host_of(&url));
            }
            if let Some(next) = response.redirect(&url)? {
                gatekeeper.check_redirect(&asked, &next)?;
                url = next;
                continue;
            }
            let page = self.read(&url, response).await?;
            if let Some(source) = &untrusted {
                gatekeeper.taint(source).await?;
            }
            return Ok(Fetched { asked, url, page, untrusted });
        }
        let message = format!("The URL redirects more than {MOST_REDIRECTS} times. Try another.");
        Err(Code::Network.because(message))
    }

    /// Comes before the name is looked up, since that already sends it out.
    async fn authorise(&self, url: &Url) -> Result<()> {
        let gatekeeper = self.client.gatekeeper;
        let named = literal_address(url).map_or(Reach::Public, reach);
        if named == Reach::LinkLocal && !gatekeeper.is_host_granted(url) {
            return Err(blocked(url));
        }
        let is_local = named != Reach::Public || url.host_str() == Some("localhost");
        gatekeeper.authorise(Permission::Fetch { url, is_local }).await
    }

    fn request<'u>(&self, url: &'u Url, patience_ms: u32) -> Get<'u> {
        Get {
            url,
            private: Private::IfNamed,
            headers: vec![["accept".to_owned(), ACCEPTED.to_owned()]],
            max_bytes: self.settings.fetch_bytes,
            limit_name: "limits.fetchBytes",
            patience_ms,
        }
    }

    async fn read(&self, url: &Url, response: HttpResponse) -> Result<Page> {
        if !(200..300).contains(&response.status) {
            return Err(Code::Network.because(format!(
                "{} answered with status {}. Check the URL.",
                host_of(url),
                response.status
            )));
        }
        let job = PageJob {
            url: url.to_string(),
            content_type: response.header("content-type").unwrap_or_default().to_ascii_lowercase(),
            bytes: response.bytes,
            sanitises: self.settings.web_sanitize,
        };
        if !job.is_text() {
            return Err(Code::BinaryFile.because(
                "The URL leads to a binary file, and only pages and text can be fetched.",
            ));
        }
        // The budget refuses a page. The time only ends work that the budget cannot see.
        let seconds = self.settings.fetch_seconds;
        match self.workers.run(job, u64::from(seconds) * 1000).await? {
            Some(Ok(page)) => Ok(page),
            Some(Err(Unconverted::TooComplex)) => Err(Code::TooLarge
                .because("The page is too large or too deeply nested to read. Try a simpler one.")),
            Some(Err(Unconverted::Stopped)) | None => Err(Code::Timeout.because(format!(
                "The page could not be read within {seconds} s (limits.fetchSeconds). \
                 Try again, or try a simpler one."
            ))),
        }
    }
}

/// Whether what comes from a URL's host taints no session.
pub fn is_trusted(settings: &Settings, url: &Url) -> bool {
    let trusted = settings.web_trusted_hosts.iter();
    trusted.filter_map(|host| HostScope::parse(host)).any(|scope| scope.covers(url))
}
