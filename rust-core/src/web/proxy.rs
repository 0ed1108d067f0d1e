//! Whether a request goes through a proxy, and which.

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::address::{Reach, reach};
use super::http::literal_address;

/// The editor's settings outrank the environment's variables.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Proxies {
    /// The editor's, for every request.
    pub url: Option<String>,
    /// The hosts that the editor reaches directly, with the names under them.
    pub except: Vec<String>,
    pub http_proxy: Option<String>,
    pub https_proxy: Option<String>,
    pub all_proxy: Option<String>,
    pub no_proxy: Option<String>,
    /// Whether the editor is set not to use the system's certificates.
    pub shuns_system_certificates: bool,
}

impl Proxies {
    pub fn for_url(&self, url: &Url) -> Option<String> {
        // A proxy's loopback is not this machine's.
        let is_loopback = url.host_str() == Some("localhost")
            || literal_address(url).map(reach) == Some(Reach::Loopback);
        if is_loopback || self.except.iter().any(|entry| names(entry, url)) {
            return None;
        }
        let mut no_proxy = self.no_proxy.as_deref().unwrap_or_default().split([',', ' ']);
        let is_excepted_by_environment = no_proxy.any(|entry| names(entry, url));
        let own_scheme = if url.scheme() == "https" { &self.https_proxy } else { &self.http_proxy };
        let proxy = match non_empty(&self.url) {
            Some(proxy) if !is_excepted_by_environment || !self.except.is_empty() => proxy,
            _ if is_excepted_by_environment => return None,
            _ => non_empty(own_scheme).or(non_empty(&self.all_proxy))?,
        };
        if proxy.contains("://") {
            Some(proxy.to_owned())
        } else {
            Some(format!("{}://{proxy}", url.scheme()))
        }
    }
}

fn non_empty(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|text| !text.is_empty())
}

/// Whether an entry of a list of exceptions names the URL's host, or a domain above it.
fn names(entry: &str, url: &Url) -> bool {
    let entry = entry.trim().to_ascii_lowercase();
    let domain = entry.trim_start_matches('*').trim_start_matches('.');
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let is_under = |own: &str| format!(".{own}").ends_with(&format!(".{domain}"));
    entry == "*" || !domain.is_empty() && (is_under(host) || is_under(&with_port))
}
