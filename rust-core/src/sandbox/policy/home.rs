//! The command's own home and temporary folder, both new for each command. Where it can be, the home
//! is at the path of the user's, so that builds find their paths unchanged.

use super::{Builder, Inputs, Shows};
use crate::error::Result;
use crate::host::Platform;
use crate::workspace::{is_within, joined, real_path};

/// Where the sandbox has what belongs to Cordon.
pub const OWN: &str = "/run/cordon";
const SCRATCH: &[&str] = &["/tmp", "/var/tmp"];

pub struct Home {
    /// The user's, after links.
    pub real: String,
    /// Where the command finds its own.
    pub at: String,
    source: String,
}

impl Home {
    pub fn new(inputs: &Inputs) -> Result<Self> {
        let disk = inputs.store.disk();
        let given = &inputs.account.home;
        let real = real_path(disk.host, given).unwrap_or(given.clone());
        let source = inputs.folder.make_folder("home")?;
        let mut roots = inputs.workspace.roots().all.iter();
        let is_opened = roots.any(|root| is_within(&real, root.real.as_str()));
        let is_no_folder_of_its_own =
            !real.starts_with('/') || real == "/" || !disk.host.exists(&real);
        let at = match disk.platform {
            Platform::Linux if is_opened || is_no_folder_of_its_own => joined(OWN, "home"),
            Platform::Linux => real.clone(),
            _ => source.clone(),
        };
        Ok(Self { real, at, source })
    }
}

impl Builder<'_> {
    pub(super) fn add_home(&mut self) -> Result<()> {
        let at = self.home.at.clone();
        let given = &self.inputs.account.home;
        if self.can_mount() {
            for folder in SCRATCH {
                if !self.is_in_workspace(folder) {
                    self.policy.mount(folder, Shows::Scratch);
                }
            }
        } else {
            let scratch = self.inputs.folder.make_folder("tmp")?;
            self.policy.mount(&scratch, Shows::Writable(scratch.clone()));
            self.set("TMPDIR", &scratch);
        }
        self.policy.mount(&at, Shows::Writable(self.home.source.clone()));
        let is_by_link = at == self.home.real && given.trim_end_matches('/') != at;
        if is_by_link && !self.policy.shows(given) && !self.policy.has_mount_within(given) {
            self.policy.mount(given, Shows::Link(at.clone()));
        }
        self.set("HOME", &at);
        Ok(())
    }

    /// Has a folder of the user's home, which the policy shows, appear in the command's too.
    pub(super) fn link_into_home(&mut self, relative: &str) -> Result<()> {
        let target = joined(&self.home.real, relative);
        if self.home.at == self.home.real || !self.policy.shows(&target) {
            return Ok(());
        }
        self.inputs.folder.make_link(&joined("home", relative), &target)
    }

    /// Has a folder of Cordon's appear in the command's home, where it can be written.
    pub(super) fn lend_to_home(&mut self, relative: &str, source: &str) -> Result<()> {
        let shows = Shows::Writable(source.to_owned());
        let at = joined(&self.home.at, relative);
        if !self.can_mount() {
            self.policy.mount(source, shows);
            return self.inputs.folder.make_link(&joined("home", relative), source);
        }
        // An earlier command may have left a link in it, which a mount would follow.
        let is_in_own_home =
            self.policy.covering(&at).is_some_and(|mount| mount.at == self.home.at);
        if is_in_own_home && !self.policy.has_mount_within(&at) {
            self.policy.mount(&at, shows);
        }
        Ok(())
    }

    /// Gives the file's path as the command finds it.
    pub(super) fn put_in_home(&self, relative: &str, text: &str) -> Result<String> {
        self.inputs.folder.put(&joined("home", relative), text.as_bytes())?;
        Ok(joined(&self.home.at, relative))
    }
}
