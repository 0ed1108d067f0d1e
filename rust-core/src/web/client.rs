//! One request, under the address rule: it is only connected to addresses that the rule has seen.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use super::address::{Reach, reach};
use super::http::{
    HttpRequest, HttpResponse, Network, Resolve, Resolved, Responded, literal_address,
};
use super::proxy::Proxies;
use crate::error::{Code, Error, Result, quoted};
use crate::guard::Gatekeeper;
use crate::guard::grants::host_of;
use crate::question::Unanswered;

#[derive(Clone, Copy)]
pub struct Client<'a> {
    pub network: &'a dyn Network,
    pub gatekeeper: &'a dyn Gatekeeper,
    pub proxies: &'a Proxies,
}

pub struct Get<'a> {
    pub url: &'a Url,
    pub private: Private,
    pub headers: Vec<[String; 2]>,
    pub max_bytes: usize,
    /// The setting that `max_bytes` comes from.
    pub limit_name: &'a str,
    pub patience_ms: u32,
}

/// The way to a host.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Route {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// Without a proxy, connect to one of these and no other.
    pub addresses: Vec<String>,
}

/// When a host may be at an address that is not public. A grant of the address always allows it.
#[derive(Clone, Copy, PartialEq)]
pub enum Private {
    ByGrant,
    /// The user has allowed this host, which is itself an address or `localhost`.
    IfNamed,
    Allowed,
}

impl Client<'_> {
    pub async fn get(&self, get: Get<'_>) -> Result<HttpResponse> {
        let Get { url, max_bytes, limit_name, .. } = get;
        let is_granted = |url: &Url| self.gatekeeper.is_host_granted(url);
        let route = self.route(url, get.private, get.patience_ms, &is_granted).await?;
        let Route { proxy, addresses } = route.ok_or_else(|| blocked(url))?;
        let request = HttpRequest {
            url: url.to_string(),
            proxy,
            addresses,
            headers: get.headers,
            max_bytes,
            with_system_certificates: false,
            patience_ms: get.patience_ms,
        };
        let mut responded = self.network.ask(request.clone()).await;
        // Listing the system's certificates has crashed editors on macOS, so it waits for a need.
        if responded.as_ref().is_ok_and(Responded::lacks_issuer)
            && !self.proxies.shuns_system_certificates
        {
            responded =
                self.network.ask(HttpRequest { with_system_certificates: true, ..request }).await;
        }
        match responded.map_err(|why| unanswered(url, why))? {
            Responded::Response(response) if response.bytes.len() <= max_bytes => Ok(response),
            Responded::Response(_) => Err(Code::TooLarge.because(format!(
                "The answer of {} is over {max_bytes} bytes ({limit_name}).",
                host_of(url)
            ))),
            Responded::Unreachable(code) => Err(unreachable(url, &code)),
        }
    }

    /// `None` if the address rule forbids it. `is_granted` says whether a grant names a URL's host.
    pub async fn route(
        &self,
        url: &Url,
        private: Private,
        patience_ms: u32,
        is_granted: &dyn Fn(&Url) -> bool,
    ) -> Result<Option<Route>> {
        let proxy = self.proxies.for_url(url);
        let addresses = self.addresses(url, patience_ms, proxy.is_some()).await?;
        let is_open =
            addresses.iter().all(|address| may_connect(url, private, *address, is_granted));
        let addresses = addresses.iter().map(IpAddr::to_string).collect();
        Ok(is_open.then_some(Route { proxy, addresses }))
    }

    async fn addresses(
        &self,
        url: &Url,
        patience_ms: u32,
        is_proxied: bool,
    ) -> Result<Vec<IpAddr>> {
        if let Some(address) = literal_address(url) {
            return Ok(vec![address]);
        }
        let name = url.host_str().unwrap_or_default().to_owned();
        let resolved = self.network.ask(Resolve { name, patience_ms }).await;
        match resolved.map_err(|why| unanswered(url, why))? {
            Resolved::Addresses(addresses) => {
                addresses.iter().map(|address| address.parse().map_err(|_| blocked(url))).collect()
            }
            // Behind a proxy, outside names often do not resolve at all.
            Resolved::Unreachable(_) if is_proxied => Ok(vec![]),
            Resolved::Unreachable(code) => Err(unreachable(url, &code)),
        }
    }
}

fn may_connect(
    url: &Url,
    private: Private,
    address: IpAddr,
    is_granted: &dyn Fn(&Url) -> bool,
) -> bool {
    let is_localhost = url.host_str() == Some("localhost");
    match (reach(address), private) {
        (Reach::Public, _) | (_, Private::Allowed) => true,
        (Reach::Loopback, Private::IfNamed) if is_localhost => true,
        (_, Private::IfNamed) if literal_address(url).is_some() => true,
        _ => {
            let mut direct = url.clone();
            direct.set_ip_host(address).is_ok() && is_granted(&direct)
        }
    }
}

pub(super) fn blocked(url: &Url) -> Error {
    Code::BlockedAddress.because(format!(
        "{} is at a private, loopback or link-local address. \
         Only a grant that names the address itself, as `fetch:ADDRESS`, opens it.",
        host_of(url)
    ))
}

fn unreachable(url: &Url, code: &str) -> Error {
    Code::Network.because(format!(
        "Cannot reach {}: {}. Check the URL, or try again later.",
        host_of(url),
        quoted(code)
    ))
}

fn unanswered(url: &Url, why: Unanswered) -> Error {
    let host = host_of(url);
    match why {
        Unanswered::Late => Code::Timeout
            .because(format!("{host} did not answer within limits.fetchSeconds. Try again later.")),
        Unanswered::Cancelled => Error::cancelled(),
        Unanswered::Failed => Code::Network.because(format!("Cannot reach {host}.")),
    }
}
