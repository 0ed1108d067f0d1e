//! What the core asks of the network. It has decided where a request may go, and a door sends it
//! nowhere else.

use std::net::IpAddr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::error::{Code, Result, quoted};
use crate::question::{Ask, Question};

const MOST_URL_BYTES: usize = 8192;

pub trait Network: Ask<Resolve> + Ask<HttpRequest> {}

/// Look up the addresses of a host's name.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolve {
    pub name: String,
    pub patience_ms: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolved {
    Addresses(Vec<String>),
    /// With the system's short code.
    Unreachable(String),
}

/// Send a GET, and follow no redirect.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HttpRequest {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<String>,
    /// Without a proxy, connect to one of these and no other.
    pub addresses: Vec<String>,
    pub headers: Vec<[String; 2]>,
    /// After decompression. Stop reading past this.
    pub max_bytes: usize,
    /// Trust the system's certificates as well as Node's own.
    pub with_system_certificates: bool,
    pub patience_ms: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Responded {
    Response(HttpResponse),
    /// With the system's short code.
    Unreachable(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct HttpResponse {
    pub status: u16,
    /// With their names in lower case.
    pub headers: Vec<[String; 2]>,
    #[serde(with = "serde_bytes")]
    #[schemars(with = "serde_json::Value", extend("tsType" = "Uint8Array"))]
    pub bytes: Vec<u8>,
}

impl<T: Ask<Resolve> + Ask<HttpRequest>> Network for T {}

impl Question for Resolve {
    type Answer = Resolved;
}

impl Question for HttpRequest {
    type Answer = Responded;
}

impl Responded {
    /// Whether it failed because nobody who is trusted has signed the server's certificate.
    pub fn lacks_issuer(&self) -> bool {
        const CODES: &[&str] = &[
            "DEPTH_ZERO_SELF_SIGNED_CERT",
            "SELF_SIGNED_CERT_IN_CHAIN",
            "UNABLE_TO_GET_ISSUER_CERT",
            "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
            "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
        ];
        matches!(self, Self::Unreachable(code) if CODES.contains(&code.as_str()))
    }
}

impl HttpResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|[known, _]| known == name).map(|[_, value]| value.as_str())
    }

    pub fn redirect(&self, from: &Url) -> Result<Option<Url>> {
        if !matches!(self.status, 301..=303 | 307 | 308) {
            return Ok(None);
        }
        let Some(location) = self.header("location") else { return Ok(None) };
        match from.join(location).ok().and_then(|next| parse_url(next.as_str()).ok()) {
            Some(next) => Ok(Some(next)),
            None => Err(Code::Network
                .because("The server redirects to something that is no http or https URL.")),
        }
    }
}

pub fn parse_url(sent: &str) -> Result<Url> {
    match Url::parse(sent.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && sent.len() <= MOST_URL_BYTES => {
            Ok(url)
        }
        _ => Err(Code::InvalidArguments.because(format!(
            "{} is not an http or https URL of at most {MOST_URL_BYTES} bytes. Send a whole one.",
            quoted(sent)
        ))),
    }
}

/// The URL's host, if that is an address and no name.
pub fn literal_address(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}
