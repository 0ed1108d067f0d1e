//! Decides where a command's connections may go. It has no network but the way through here.

use std::net::IpAddr;

use url::Url;

use super::process::{Clearance, Forward};
use crate::error::{Code, Result};
use crate::guard::grants::{HostScope, host_of};
use crate::settings::Settings;
use crate::web::address::{Reach, reach};
use crate::web::client::{Client, Private, Route};
use crate::web::fetch::is_trusted;
use crate::web::http::parse_url;

/// In a loopback of the command's own, this is past the ports that the system hands out.
pub const PROXY_PORT: u16 = 61_080;
/// The command is not patrolled while a name is looked up.
const RESOLVE_PATIENCE_MS: u32 = 5_000;
const MOST_REFUSALS: usize = 10;

/// The ways out that a command has.
pub struct Openings {
    pub hosts: Vec<HostScope>,
    pub proxy_port: u16,
    pub forwards: Vec<Forward>,
}

pub struct Gateway<'a> {
    client: Client<'a>,
    settings: &'a Settings,
    has_secrets: bool,
    /// Why connections were refused.
    pub refusals: Vec<String>,
    /// The last host whose content nobody vouches for.
    pub untrusted: Option<String>,
}

impl Openings {
    pub fn new(hosts: Vec<HostScope>, proxy_port: u16) -> Self {
        let forward = |scope: &HostScope| {
            let address = scope.host.trim_matches(['[', ']']);
            if address != "localhost" && !is_loopback(address) {
                return None;
            }
            let port = scope.port?;
            Some(Forward { port, url: format!("http://{}:{port}", scope.host) })
        };
        Self { forwards: hosts.iter().filter_map(forward).collect(), hosts, proxy_port }
    }
}

impl<'a> Gateway<'a> {
    pub fn new(client: Client<'a>, settings: &'a Settings, has_secrets: bool) -> Self {
        Self { client, settings, has_secrets, refusals: vec![], untrusted: None }
    }

    /// `granted` are the hosts that the session has at this moment.
    pub async fn judge(&mut self, url: String, granted: &[HostScope]) -> Clearance {
        let route = self.route(&url, granted).await;
        if let Err(refusal) = &route
            && self.refusals.len() < MOST_REFUSALS
        {
            self.refusals.push(refusal.to_string());
        }
        Clearance { url, route: route.ok() }
    }

    async fn route(&mut self, url: &str, granted: &[HostScope]) -> Result<Route> {
        let url = parse_url(url)?;
        let host = host_of(&url);
        let is_granted = |url: &Url| granted.iter().any(|scope| scope.covers(url));
        if self.has_secrets || !is_granted(&url) {
            let next = match self.has_secrets {
                true => "A command with `secrets` has no network.".to_owned(),
                false => format!("The user can allow it with the grant `connect:{host}`."),
            };
            return Err(Code::Network
                .because(format!("The sandbox refused a connection to {host}. {next}")));
        }
        let found =
            self.client.route(&url, Private::IfNamed, RESOLVE_PATIENCE_MS, &is_granted).await?;
        let route = found.ok_or_else(|| {
            Code::BlockedAddress.because(format!(
                "The sandbox refused a connection to {host}, which is at a private, loopback or \
                 link-local address. That also needs the grant `connect:ADDRESS`."
            ))
        })?;
        let is_local =
            !route.addresses.is_empty() && route.addresses.iter().all(|text| is_loopback(text));
        if !is_local && !is_trusted(self.settings, &url) {
            self.client.gatekeeper.taint(&host).await?;
            self.untrusted = Some(host);
        }
        Ok(route)
    }
}

fn is_loopback(address: &str) -> bool {
    address.parse::<IpAddr>().map(reach) == Ok(Reach::Loopback)
}
