//! What the user lets a session do without asking. A session starts with the standing grants alone.

use url::Url;

use super::command_line::plain_words;
use super::redact;
use crate::error::{Code, Result, quoted};
use crate::text::fold;
use crate::workspace::{AbsolutePath, CheckedPath, Patterns, RepositoryName, Roots, syntax};

/// The grants from `--allow` and the setting `grants`.
pub struct Standing {
    /// As the user wrote them.
    pub listed: Vec<String>,
    /// Those that a session can also be given.
    grants: Vec<Grant>,
    pub writes_after_web: bool,
    /// The globs of the `write:GLOB` grants, compiled for each root.
    writes: Vec<Patterns>,
}

/// The grants that the user gave in answer to requests.
#[derive(Default)]
pub struct Given(Vec<Grant>);

#[derive(Clone, Debug, PartialEq)]
pub enum Grant {
    WriteAll,
    Write {
        real: AbsolutePath,
        shown: String,
        is_folder: bool,
    },
    Fetch(HostScope),
    Github(String),
    Memory,
    /// Adds new variables to env files.
    Env,
    /// Plain commands that start with these words, or any command if there are none.
    Run(Vec<String>),
    RunExactly(String),
    Connect(HostScope),
    Git,
}

/// A host, on one port or on any.
#[derive(Clone, Debug, PartialEq)]
pub struct HostScope {
    pub host: String,
    pub port: Option<u16>,
}

impl HostScope {
    /// `HOST`, `HOST:PORT` or `*.DOMAIN`, spelled as URLs come to spell it.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().rsplit("://").next()?.trim_end_matches('/');
        let (host, port) = match text.rsplit_once(':') {
            // The colons of an IPv6 address without brackets do not start a port.
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, Some(port)),
            _ => (text, None),
        };
        let (star, name) = match host.strip_prefix("*.") {
            Some(domain) => ("*.", domain),
            None => ("", host),
        };
        let name = url::Host::parse(name.trim_end_matches('.'))
            .or_else(|_| url::Host::parse(&format!("[{name}]")))
            .ok()?;
        Some(Self { host: format!("{star}{name}"), port: port.map(str::parse).transpose().ok()? })
    }

    /// A URL's own host and port.
    pub fn of(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        Self { host: host.to_owned(), port: url.port_or_known_default() }
    }

    pub fn covers(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let is_under = self.host.strip_prefix('*').is_some_and(|domain| {
            domain.starts_with('.') && url.domain().is_some() && host.ends_with(domain)
        });
        (host == self.host || is_under)
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

impl std::fmt::Display for HostScope {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.port {
            Some(port) => write!(out, "{}:{port}", self.host),
            None => write!(out, "{}", self.host),
        }
    }
}

impl std::fmt::Display for Grant {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::WriteAll => write!(out, "write"),
            Self::Github(repo) => write!(out, "github:{repo}"),
            Self::Memory => write!(out, "memory"),
            Self::Env => write!(out, "env"),
            Self::Git => write!(out, "git"),
            Self::Run(words) if words.is_empty() => write!(out, "run"),
            Self::Run(words) => write!(out, "run:{}", words.join(" ")),
            Self::RunExactly(line) => write!(out, "run exactly: {}", redact::text(line)),
            Self::Fetch(scope) => write!(out, "fetch:{scope}"),
            Self::Connect(scope) => write!(out, "connect:{scope}"),
            Self::Write { shown, is_folder, .. } => {
                write!(out, "write:{shown}{}", if *is_folder { "/**" } else { "" })
            }
        }
    }
}

impl Given {
    pub fn add(&mut self, grants: Vec<Grant>) {
        let new: Vec<Grant> = grants.into_iter().filter(|grant| !self.0.contains(grant)).collect();
        self.0.extend(new);
    }

    pub fn listed(&self) -> Vec<String> {
        self.0.iter().map(Grant::to_string).collect()
    }

    pub fn revoke(&mut self, listed: &str) {
        self.0.retain(|grant| grant.to_string() != listed);
    }

    fn cover(&self, path: &AbsolutePath) -> bool {
        let is_under = |folder: &AbsolutePath| {
            path.as_str().strip_prefix(folder.as_str()).is_some_and(|rest| rest.starts_with('/'))
        };
        self.0.iter().any(|grant| match grant {
            Grant::WriteAll => true,
            Grant::Write { real, is_folder, .. } => real == path || *is_folder && is_under(real),
            _ => false,
        })
    }
}

/// One thing that a user can grant beforehand.
#[derive(Clone, Debug, PartialEq)]
pub enum StandingGrant {
    Plain(Grant),
    /// Allows writes to the files that match.
    WriteGlob(String),
    Read(String),
    WriteAfterWeb,
}

impl StandingGrant {
    pub fn parse(text: &str) -> Result<Self> {
        Self::recognise(text.trim()).ok_or_else(|| {
            Code::InvalidArguments.because(format!(
                "{} is not a scope. The scopes are: write, write:GLOB, read:DIR, fetch:HOST, \
                 github:OWNER/REPO, memory, env, run, run:WORDS, connect:HOST, git, \
                 write-after-web.",
                quoted(text)
            ))
        })
    }

    fn recognise(text: &str) -> Option<Self> {
        let (kind, detail) = match text.split_once(':') {
            Some((_, "")) => return None,
            Some((kind, detail)) => (kind, Some(detail)),
            None => (text, None),
        };
        Some(match (kind.to_ascii_lowercase().as_str(), detail) {
            ("write", None) => Self::Plain(Grant::WriteAll),
            ("write", Some(glob)) => Self::WriteGlob(glob.to_owned()),
            ("read", Some(folder)) => Self::Read(folder.to_owned()),
            ("fetch", Some(host)) => Self::Plain(Grant::Fetch(HostScope::parse(host)?)),
            ("memory", None) => Self::Plain(Grant::Memory),
            ("env", None) => Self::Plain(Grant::Env),
            ("run", None) => Self::Plain(Grant::Run(vec![])),
            ("run", Some(words)) => Self::Plain(Grant::Run(plain_words(words)?)),
            ("connect", Some(host)) => Self::Plain(Grant::Connect(HostScope::parse(host)?)),
            ("git", None) => Self::Plain(Grant::Git),
            ("write-after-web", None) => Self::WriteAfterWeb,
            ("github", Some(repo)) => {
                Self::Plain(Grant::Github(RepositoryName::parse(repo).ok()?.repo))
            }
            _ => return None,
        })
    }
}

impl Standing {
    /// `roots` already has the folders that `read:DIR` opens.
    pub fn new(listed: Vec<String>, roots: &Roots) -> Result<Self> {
        let mut grants = vec![];
        let mut globs = vec![];
        let mut writes_after_web = false;
        for text in &listed {
            match StandingGrant::parse(text)? {
                StandingGrant::Plain(grant) => grants.push(grant),
                StandingGrant::WriteGlob(glob) => globs.push(syntax::with_literal_brackets(&glob)),
                StandingGrant::WriteAfterWeb => writes_after_web = true,
                StandingGrant::Read(_) => {}
            }
        }
        let for_root = |root| Patterns::from_setting("grants", &globs, root);
        let writes = roots.all.iter().map(for_root).collect::<Result<_>>()?;
        Ok(Self { listed, grants, writes_after_web, writes })
    }

    pub fn includes(&self, given: &Given, grant: &Grant) -> bool {
        self.with(given).any(|granted| granted == grant)
    }

    pub fn reaches(&self, given: &Given, url: &Url) -> bool {
        self.with(given).any(|grant| matches!(grant, Grant::Fetch(host) if host.covers(url)))
    }

    pub fn lets_run(&self, given: &Given, line: &str) -> bool {
        let words = plain_words(line).unwrap_or_default();
        self.with(given).any(|grant| match grant {
            Grant::Run(start) => words.starts_with(start),
            Grant::RunExactly(granted) => granted == line,
            _ => false,
        })
    }

    pub fn hosts_to_connect(&self, given: &Given) -> Vec<HostScope> {
        let host = |grant: &Grant| {
            if let Grant::Connect(host) = grant { Some(host.clone()) } else { None }
        };
        self.with(given).filter_map(host).collect()
    }

    /// A grant follows where the bytes land, not the link that led there. No grant covers a
    /// protected file.
    pub fn cover(&self, given: &Given, path: &CheckedPath, is_folder: bool) -> bool {
        let place = path.place();
        let covers = |path: &str| self.writes[place.root].covers(&fold::case(path), false);
        // `src/**` does not name `src`, but a folder comes and goes with what is in it.
        let by_glob =
            || covers(&place.relative) || is_folder && covers(&format!("{}/*", place.relative));
        let writes_all = self.grants.contains(&Grant::WriteAll);
        path.protection().is_none() && (writes_all || given.cover(path.real()) || by_glob())
    }

    fn with<'a>(&'a self, given: &'a Given) -> impl Iterator<Item = &'a Grant> {
        self.grants.iter().chain(&given.0)
    }
}

/// `host`, or `host:port` where the port is not the scheme's own.
pub fn host_of(url: &Url) -> String {
    let host = HostScope::of(url).host;
    match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host,
    }
}
