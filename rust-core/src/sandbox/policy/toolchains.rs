//! The user's own compilers and runtimes, read-only: those in the usual folders of the home, those
//! that a variable names, and those on the search path.

use super::environment::NAMING_TOOLS;
use super::{Builder, Shows};
use crate::error::Result;
use crate::host::Kind;
use crate::workspace::survey::upwards;
use crate::workspace::{built_in, is_within, joined, real_path};

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".rustup", ".cargo/bin", ".nvm", ".fnm", ".local/share/fnm", ".volta", ".bun/bin", ".deno/bin",
    ".pyenv", ".local/share/uv/python", ".local/share/uv/tools", ".local/bin", ".local/lib",
    ".local/pipx", ".local/share/pipx", ".local/share/virtualenvs", ".local/share/pypoetry",
    ".local/share/mise/installs", ".asdf", ".tool-versions", ".rbenv", ".rvm", "go/bin", "sdk",
    ".sdkman/candidates", ".m2/wrapper", ".cache/puppeteer",
];
/// What a tool would look for in the cache folder, which is the command's own, and the variable that
/// leads it to the user's.
const IN_CACHE: &[(&str, &str)] = &[
    (".cache/ms-playwright", "PLAYWRIGHT_BROWSERS_PATH"),
    (".cache/node/corepack", "COREPACK_HOME"),
    (".cache/pypoetry/virtualenvs", "POETRY_VIRTUALENVS_PATH"),
];
/// Where a toolchain keeps credentials under names that are not secret elsewhere.
const CREDENTIALS: &[&str] =
    &["etc/npmrc", ".condarc", "pip.conf", "credentials", "credentials.toml"];

impl Builder<'_> {
    pub(super) fn add_toolchains(&mut self) -> Result<()> {
        let account = self.inputs.account;
        let cached = IN_CACHE.iter().map(|(folder, _)| folder);
        let in_home = IN_HOME.iter().chain(cached).map(|folder| joined(&self.home.real, folder));
        let named = NAMING_TOOLS.iter().filter_map(|name| self.policy.environment.get(*name));
        let mut paths: Vec<String> = in_home.chain(named.cloned()).collect();
        let mut prefixes = vec![];
        for folder in account.search_path().chain(upwards(&account.node).nth(1)) {
            paths.push(folder.trim_end_matches('/').to_owned());
            prefixes.extend(self.prefix_of(folder));
        }
        paths.extend(prefixes.clone());
        paths.sort_by_key(String::len);
        for path in &paths {
            self.show_tool(path);
        }
        for folder in prefixes.iter().map(String::as_str).chain(account.variable("CARGO_HOME")) {
            self.hide_credentials_in(folder);
        }

        for folder in IN_HOME {
            self.link_into_home(folder)?;
        }
        for (folder, variable) in IN_CACHE {
            let path = joined(&self.home.real, folder);
            if self.policy.shows(&path) {
                self.policy.environment.entry((*variable).to_owned()).or_insert(path);
            }
        }
        Ok(())
    }

    /// The installation that a folder of programs belongs to, with their libraries.
    fn prefix_of(&self, programs: &str) -> Option<String> {
        let host = self.disk.host;
        let real = real_path(host, programs).ok()?;
        let in_opt = upwards(&real).find(|folder| upwards(folder).nth(1) == Some("/opt"));
        let prefix = in_opt.or(real.strip_suffix("/bin"))?;
        let has = |name: &str| host.exists(&joined(prefix, name));
        let is_installation = in_opt.is_some() || has("lib");
        let is_users = prefix == joined(&self.home.real, ".local") || has(".git");
        (is_installation && !is_users).then(|| prefix.to_owned())
    }

    /// Shows a file or folder under its own path and the one given, unless it holds more than tools.
    pub(super) fn show_tool(&mut self, given: &str) {
        if !given.starts_with('/') {
            return;
        }
        let Ok(real) = real_path(self.disk.host, given) else { return };
        let roots = self.inputs.workspace.roots().all.iter().map(|root| root.real.as_str());
        let holds_more = roots.chain([&*self.home.real, "/tmp"]).any(|path| is_within(path, &real));
        let own_folders = self.inputs.store.own_folders();
        let is_own = own_folders.iter().any(|folder| is_within(&real, folder.as_str()));
        if holds_more || is_own || self.is_in_workspace(&real) {
            return;
        }
        if !self.policy.shows(&real) {
            self.policy.show(&real);
            self.hide_credentials_in(&real);
        }
        let is_free = !self.policy.has_mount_within(given) && !self.is_in_workspace(given);
        if is_free && !self.policy.shows(given) && !given.contains("/..") {
            self.policy.mount(given, Shows::Link(real));
        }
    }

    /// Looks at the folder's own entries, and no deeper. A program may well have "secret" in its name.
    fn hide_credentials_in(&mut self, folder: &str) {
        let entries = self.disk.host.list(folder).unwrap_or_default();
        let is_secret = |name: &str| {
            let rule = built_in::secret("", &name.to_ascii_lowercase(), None);
            rule.is_some_and(|rule| rule.pattern != "*secret*")
        };
        let files = entries.iter().filter(|(_, kind)| *kind == Kind::File);
        let secret = files.map(|(name, _)| name.as_str()).filter(|name| is_secret(name));
        let may_exist = |path: &&str| entries.iter().any(|(name, _)| is_within(path, name));
        for name in secret.chain(CREDENTIALS.iter().copied().filter(may_exist)) {
            self.hide(&joined(folder, name));
        }
    }
}
