//! Copies of the user's settings for package managers and git. They keep where the registry is and who
//! the user is, and nothing that proves it.

use std::sync::LazyLock;

use regex::Regex;

use super::{Builder, Shows};
use crate::error::Result;
use crate::host::read_unchecked;
use crate::text::mask::{self, Known};
use crate::workspace::{joined, real_path};

const MOST_BYTES: usize = 1 << 20;
#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".npmrc", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".cargo/config.toml",
    ".config/go/env",
];
/// These are only replaced if they hold a credential.
const IN_SYSTEM: &[&str] = &["/etc/npmrc", "/etc/pip.conf", "/etc/gitconfig", "/etc/environment"];
#[rustfmt::skip]
const KEPT_KEYS: &[&str] = &[
    "registry", "prefix", "index-url", "extra-index-url", "trusted-host", "index", "url", "default",
    "native-tls", "replace-with", "protocol", "linker", "rustflags", "jobs", "goproxy", "gosumdb",
    "goprivate", "name", "email", "autocrlf", "eol", "defaultbranch",
];
const CERTIFICATE_KEYS: &[&str] = &["cafile", "cert", "cainfo", "sslcainfo"];

#[expect(clippy::expect_used, reason = "the pattern is a constant")]
static USER_IN_URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"://[^/ \t]*@").expect("a valid pattern"));

impl Builder<'_> {
    pub(super) fn add_settings_files(&mut self) -> Result<()> {
        for name in IN_HOME {
            let text = self.harmless_part(&self.users_file(name));
            if !text.is_empty() {
                self.put_in_home(name, &text)?;
            }
        }
        for path in IN_SYSTEM {
            let text = self.read_settings(path);
            if without_credentials(&text).as_ref() == Some(&text) {
                continue;
            }
            let harmless = self.harmless_part(&text);
            let copy =
                self.inputs.folder.put(&joined("system", &path[1..]), harmless.as_bytes())?;
            if let Ok(real) = real_path(self.disk.host, path)
                && self.policy.shows(&real)
            {
                self.policy.mount(&real, Shows::Readable(copy));
            }
        }
        self.add_maven_settings()
    }

    /// The text of a file in the user's home, which is empty if there is no such file.
    pub(super) fn users_file(&self, relative: &str) -> String {
        self.read_settings(&joined(&self.home.real, relative))
    }

    /// The lines with a key that is kept, under their sections' names.
    pub(super) fn harmless_part(&mut self, text: &str) -> String {
        let mut kept = String::new();
        let mut section = None;
        for line in text.lines().map(str::trim) {
            if line.starts_with('[') {
                section = Some(line);
            }
            let Some((key, value)) = line.split_once('=') else { continue };
            let key = key.trim().rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
            let is_certificate = CERTIFICATE_KEYS.contains(&key.as_str());
            let is_whole = !value.ends_with(['[', '{', ',', '\\']);
            if !is_whole || !(is_certificate || KEPT_KEYS.contains(&key.as_str())) {
                continue;
            }
            if is_certificate {
                self.show_tool(value.trim().trim_matches(['"', '\'']));
            }
            let lines = section.take().into_iter().chain([line]);
            kept.extend(lines.filter_map(without_credentials).map(|line| line + "\n"));
        }
        kept
    }

    /// Maven heeds no variable for a proxy. Of the user's settings it gets the mirrors.
    fn add_maven_settings(&mut self) -> Result<()> {
        let text = self.users_file(".m2/settings.xml");
        let mirrors =
            text.rsplit_once("<mirrors>").and_then(|(_, rest)| rest.split_once("</mirrors>"));
        let mirrors =
            mirrors.and_then(|(mirrors, _)| without_credentials(mirrors)).unwrap_or_default();
        let port = self.inputs.openings.proxy_port;
        let proxy = |protocol| {
            format!(
                "<proxy><id>{protocol}</id><protocol>{protocol}</protocol><host>127.0.0.1</host>\
                 <port>{port}</port><nonProxyHosts>localhost|127.0.0.1</nonProxyHosts></proxy>"
            )
        };
        let proxies = ["http", "https"].map(proxy).concat();
        let settings = format!(
            "<settings><mirrors>{mirrors}</mirrors><proxies>{proxies}</proxies></settings>\n"
        );
        self.put_in_home(".m2/settings.xml", &settings).map(drop)
    }

    pub(super) fn read_settings(&self, path: &str) -> String {
        let host = self.disk.host;
        let bytes = real_path(host, path).and_then(|real| read_unchecked(host, &real, MOST_BYTES));
        encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.into_owned()
    }
}

/// The text with no user or password in its URLs, unless it still holds a credential then.
pub fn without_credentials(text: &str) -> Option<String> {
    let text = USER_IN_URL.replace_all(text, "://");
    let is_clean = mask::find(text.as_bytes(), &Known::default()).is_empty();
    is_clean.then(|| text.into_owned())
}
