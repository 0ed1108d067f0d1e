//! What a door knows of the user's account, and the programs that a sandbox is made with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::host::{Host, Kind, Platform};
use crate::question::Question;
use crate::workspace::{Roots, is_within, joined, real_path};

const SYSTEM_PATH: &str = "/usr/bin:/bin";
const SEATBELT: &str = "/usr/bin/sandbox-exec";
const INSTALL: &str = "The user can install it with `sudo apt install bubblewrap`, \
    `sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`.";

/// Describe the account that Cordon runs under.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Describe {}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Account {
    pub environment: BTreeMap<String, String>,
    pub home: String,
    /// The program that runs Cordon, and the script with which it opens ports inside a sandbox.
    pub node: String,
    pub listener: String,
}

impl Question for Describe {
    type Answer = Account;
}

/// The programs that run outside the sandbox, or make it.
#[derive(Clone, PartialEq)]
pub struct Programs {
    pub sandbox: String,
    /// Stands for that program's file, so that a proof holds for no other.
    fingerprint: u64,
    /// What a command is given to.
    pub shell: String,
    /// A search path with no folder that a command can write in.
    pub path: String,
}

impl Account {
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The absolute folders of the search path.
    pub fn search_path(&self) -> impl Iterator<Item = &str> {
        let folders = self.variable("PATH").unwrap_or(SYSTEM_PATH).split(':');
        folders.filter(|folder| folder.starts_with('/'))
    }
}

impl Programs {
    pub fn find(host: &dyn Host, roots: &Roots, account: &Account) -> Result<Self> {
        let outside_roots = |path: &str| {
            let real = real_path(host, path).ok()?;
            let is_inside = roots.real_paths().iter().any(|root| is_within(&real, root));
            (!is_inside).then_some(real)
        };
        let folders: Vec<String> = account.search_path().filter_map(outside_roots).collect();
        let program = |path: &str| {
            let real = outside_roots(path)?;
            let stat = host.stat(&real).ok()??;
            (stat.kind == Kind::File && stat.mode & 0o111 != 0).then(|| (real, stat.fingerprint()))
        };
        let (sandbox, fingerprint) = match roots.platform {
            Platform::Linux => {
                let found = folders.iter().find_map(|folder| program(&joined(folder, "bwrap")));
                let cause = "bubblewrap (`bwrap`) is not on the path";
                found.ok_or_else(|| unavailable(cause, INSTALL))?
            }
            Platform::Macos => {
                let remedy = "The user can open the project in a Linux container.";
                program(SEATBELT).ok_or_else(|| unavailable("sandbox-exec is missing", remedy))?
            }
            Platform::Windows => {
                let remedy = "The user can open the project in WSL 2, and run Cordon there.";
                return Err(unavailable("Windows has none that Cordon can use", remedy));
            }
        };
        let shell = if host.exists("/bin/bash") { "/bin/bash" } else { "/bin/sh" };
        let path = format!("{SYSTEM_PATH}:{}", folders.join(":")).trim_end_matches(':').to_owned();
        Ok(Self { sandbox, fingerprint, shell: shell.to_owned(), path })
    }
}

/// What mends a sandbox that has said this and not started.
pub fn remedy_for(complaint: &str) -> String {
    if complaint.contains("Unknown option") {
        return format!("Cordon needs bubblewrap 0.8 or later. {INSTALL}");
    }
    if complaint.contains("sandbox_apply") {
        return "Seatbelt cannot nest: the user can start Cordon outside the other sandbox.".into();
    }
    "The system may forbid user namespaces. On Ubuntu the user can allow them for bubblewrap with \
     `sudo apt install apparmor-profiles && sudo install -m 644 \
     /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo \
     apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`. Elsewhere `sudo sysctl \
     user.max_user_namespaces=15000` may do, and Docker needs `--security-opt seccomp=unconfined \
     --security-opt apparmor=unconfined --security-opt systempaths=unconfined`."
        .into()
}

pub fn unavailable(cause: &str, remedy: &str) -> Error {
    Code::Unavailable.because(format!("No command runs without a sandbox, and {cause}. {remedy}"))
}
