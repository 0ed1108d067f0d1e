//! The command's variables. Only those that are known to say where tools are and how they behave
//! come from the user's, and none with a credential in it.

use super::home::OWN;
use super::settings_files::without_credentials;
use super::{Builder, Shows};
use crate::sandbox::gateway::Openings;
use crate::workspace::joined;

#[rustfmt::skip]
const PASSED: &[&str] = &[
    "PATH", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "CI", "CC", "CXX", "CFLAGS", "CXXFLAGS",
    "CPPFLAGS", "LDFLAGS", "MAKEFLAGS", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH",
    "LIBRARY_PATH", "CPATH", "SDKROOT", "DEVELOPER_DIR", "RUSTUP_TOOLCHAIN", "RUSTFLAGS",
    "RUST_BACKTRACE", "CARGO_INCREMENTAL", "CARGO_BUILD_JOBS", "NODE_ENV", "NODE_PATH",
    "PYENV_VERSION", "PYTHONPATH", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "RBENV_VERSION",
    "CONDA_DEFAULT_ENV", "GOFLAGS", "GOPROXY", "GOSUMDB", "GOPRIVATE", "GOTOOLCHAIN", "CGO_ENABLED",
    "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST",
    "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_NATIVE_TLS", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
];
/// These name a toolchain's folder or a file of certificates, which the command is shown too.
#[rustfmt::skip]
pub const NAMING_TOOLS: &[&str] = &[
    "RUSTUP_HOME", "NVM_DIR", "VOLTA_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "GOROOT",
    "JAVA_HOME", "MAVEN_HOME", "M2_HOME", "GRADLE_HOME", "ANDROID_HOME", "DOTNET_ROOT", "RBENV_ROOT",
    "GEM_HOME", "ASDF_DATA_DIR", "UV_PYTHON_INSTALL_DIR", "PLAYWRIGHT_BROWSERS_PATH",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
    "PIP_CERT", "CARGO_HTTP_CAINFO", "GIT_SSL_CAINFO", "NPM_CONFIG_CAFILE",
];
/// There is no terminal, and nobody to type. A look for updates would only be refused.
const FIXED: &[(&str, &str)] = &[
    ("TERM", "dumb"),
    ("PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_EDITOR", "true"),
    ("npm_config_update_notifier", "false"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
];
const PROXY_VARIABLES: &[&str] = &["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
const LOOPBACK: &str = "localhost,127.0.0.1,::1,0.0.0.0";

impl Builder<'_> {
    pub(super) fn add_environment(&mut self) {
        let extra = &self.inputs.workspace.settings().run_environment;
        let is_passed = |name: &str| {
            let listed = PASSED.iter().chain(NAMING_TOOLS).copied();
            let mut all = listed.chain(extra.iter().map(|name| name.trim()));
            name.starts_with("LC_") || all.any(|passed| passed.eq_ignore_ascii_case(name))
        };
        let variables = &self.inputs.account.environment;
        for (name, value) in variables.iter().filter(|(name, _)| is_passed(name)) {
            let line = without_credentials(&format!("{name}={value}"));
            if let Some((_, value)) = line.as_ref().and_then(|line| line.split_once('=')) {
                self.policy.environment.entry(name.clone()).or_insert(value.to_owned());
            }
        }
        for (name, value) in FIXED {
            self.set(name, value);
        }
    }

    /// The proxy is there even without a grant, since it tells which host was wanted.
    pub(super) fn add_network(&mut self) {
        let Openings { proxy_port, forwards, hosts } = self.inputs.openings;
        for name in PROXY_VARIABLES {
            self.set(name, &format!("http://127.0.0.1:{proxy_port}"));
        }
        self.set("no_proxy", LOOPBACK);
        self.set("NO_PROXY", LOOPBACK);
        if !hosts.is_empty() {
            self.set("NODE_USE_ENV_PROXY", "1");
        }
        let ports = forwards.iter().map(|forward| forward.port).chain([*proxy_port]);
        if !self.can_mount() {
            return self.policy.loopback_ports.extend(ports);
        }
        let account = self.inputs.account;
        let listener = joined(OWN, "listener.js");
        self.policy.mount(&listener, Shows::Readable(account.listener.clone()));
        let node =
            ["env", "-i", "ELECTRON_RUN_AS_NODE=1", "NODE_CHANNEL_FD=4", &account.node, &listener];
        let ports = ports.map(|port| port.to_string());
        self.policy.preparations.push(node.map(String::from).into_iter().chain(ports).collect());
        self.policy.forwards.clone_from(forwards);
    }
}
