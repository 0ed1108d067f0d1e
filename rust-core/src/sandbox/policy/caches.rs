//! Package caches. A project's commands share ones of their own, and never write the user's. Where a
//! build needs what the user has downloaded, that is read-only and the project's cache links to it.

use super::home::OWN;
use super::{Builder, Shows};
use crate::error::Result;
use crate::host::mixed;
use crate::workspace::{joined, real_path};

const GENERAL: &str = ".cordon-cache";
#[rustfmt::skip]
const CACHES: &[&str] = &[
    GENERAL, ".npm", ".cargo/registry", ".cargo/git", ".m2/repository", ".gradle", "go/pkg",
    ".local/share/pnpm/store", ".yarn/berry", ".bun/install/cache", ".nuget/packages",
];
/// Deeper changes to a user's cache go unseen for so long.
const REFILL_MS: u64 = 60 * 60 * 1000;

/// A part of the user's cache that a project with the file `manifest` starts from.
struct Seed {
    manifest: &'static str,
    cache: &'static str,
    part: &'static str,
    /// Whether the tool rewrites these files in place, so that links would not do.
    is_copied: bool,
}

const SEEDS: &[Seed] = &[
    Seed { manifest: "Cargo.toml", cache: ".cargo/registry", part: "index", is_copied: true },
    Seed { manifest: "Cargo.toml", cache: ".cargo/registry", part: "cache", is_copied: false },
    Seed { manifest: "Cargo.toml", cache: ".cargo/git", part: "db", is_copied: false },
    Seed { manifest: "pom.xml", cache: ".m2/repository", part: ".", is_copied: false },
];

impl Builder<'_> {
    pub(super) fn add_caches(&mut self) -> Result<()> {
        let roots = self.inputs.workspace.roots();
        for cache in CACHES {
            let folder = self.inputs.store.cache_folder(roots, &flat(cache))?;
            self.lend_to_home(cache, folder.as_str())?;
        }
        self.set("XDG_CACHE_HOME", &joined(&self.home.at, GENERAL));
        for seed in SEEDS {
            self.add_seed(seed);
        }
        self.add_go_modules();
        Ok(())
    }

    /// The links are made inside the sandbox, since an earlier command has had its way with the cache.
    fn add_seed(&mut self, Seed { manifest, cache, part, is_copied }: &Seed) {
        let Some(manifests) = self.fingerprint_of_all(manifest) else { return };
        let name = flat(&joined(cache, part));
        let users = joined(&self.users_cache(cache), part);
        let Some(source) = self.show_users_cache(&users, &name) else { return };

        let host = self.disk.host;
        let inner = host.list(&users).unwrap_or_default().into_iter().map(|(name, _)| name);
        let stats = inner.filter_map(|name| host.stat(&joined(&users, &name)).ok()?);
        let parts = stats.map(|stat| stat.fingerprint()).chain([host.now() / REFILL_MS]);
        let roots = self.inputs.workspace.roots();
        if self.inputs.store.note_cache_source(roots, &name, parts.fold(manifests, mixed)) {
            // Copy what is newer, link what is missing, or on macOS clone what is missing.
            let flags = match (self.can_mount(), is_copied) {
                (true, true) => "-Ru",
                (true, false) => "-Rsn",
                (false, _) => "-Rcn",
            };
            let target = joined(&joined(&self.home.at, cache), part);
            self.policy.preparations.push(vec!["cp".into(), flags.into(), source + "/.", target]);
        }
    }

    /// Go reads a folder of downloads as it does a proxy.
    fn add_go_modules(&mut self) {
        let account = self.inputs.account;
        let in_home = || joined(&self.home.real, "go/pkg/mod");
        let modules = account.variable("GOMODCACHE").map_or_else(in_home, str::to_owned);
        if self.fingerprint_of_all("go.mod").is_some()
            && let Some(source) = self.show_users_cache(&joined(&modules, "cache/download"), "go")
        {
            let settings = self.harmless_part(&self.users_file(".config/go/env"));
            let in_environment = self.policy.environment.get("GOPROXY").map(String::as_str);
            let chosen = in_environment.or(go_proxies_in(&settings));
            let further = chosen.map(str::to_owned).or_else(|| self.default_go_proxies());
            let proxies = format!("file://{source},{}", further.as_deref().unwrap_or("direct"));
            self.set("GOPROXY", &proxies);
        }
    }

    /// What the installation of Go on the search path comes with.
    fn default_go_proxies(&self) -> Option<String> {
        let mut programs = self.inputs.account.search_path().map(|folder| joined(folder, "go"));
        let go = programs.find_map(|program| real_path(self.disk.host, &program).ok())?;
        let defaults = self.read_settings(&joined(go.strip_suffix("/bin/go")?, "go.env"));
        go_proxies_in(&defaults).map(str::to_owned)
    }

    fn users_cache(&self, cache: &str) -> String {
        let moved = self.inputs.account.variable("CARGO_HOME").zip(cache.strip_prefix(".cargo/"));
        let (folder, name) = moved.unwrap_or((&self.home.real, cache));
        joined(folder, name)
    }

    /// Shows a cache of the user's read-only, and gives where the command finds it.
    fn show_users_cache(&mut self, path: &str, name: &str) -> Option<String> {
        let real = real_path(self.disk.host, path).ok()?;
        let at = if self.can_mount() { format!("{OWN}/caches/{name}") } else { real.clone() };
        if self.is_in_workspace(&real) {
            return None;
        }
        self.policy.mount(&at, Shows::Readable(real));
        Some(at)
    }

    /// One fingerprint for all of the workspace's files of this name, if it has any.
    fn fingerprint_of_all(&self, name: &str) -> Option<u64> {
        let ending = format!("/{name}");
        let files =
            self.inputs.surveyed.findings.iter().filter(|(path, _)| path.ends_with(&ending));
        files.map(|(_, finding)| finding.stat.fingerprint()).reduce(mixed)
    }
}

fn flat(path: &str) -> String {
    path.replace('.', "").trim_end_matches('/').replace('/', "-")
}

fn go_proxies_in(settings: &str) -> Option<&str> {
    settings.lines().find_map(|line| line.strip_prefix("GOPROXY="))
}
