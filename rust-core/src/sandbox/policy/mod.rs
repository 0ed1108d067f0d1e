//! All that a command can see, change and reach, on any platform. Whatever it does not list is not
//! there.

mod caches;
mod environment;
mod git;
mod guards;
mod home;
mod settings_files;
pub mod system;
mod toolchains;

use std::collections::{BTreeMap, BTreeSet};

use super::Places;
use super::gateway::Openings;
use super::git_mirror::Mirror;
use super::machine::Account;
use super::process::Forward;
use crate::error::Result;
use crate::host::Platform;
use crate::store::Store;
use crate::store::anchor::Disk;
use crate::store::runs::RunFolder;
use crate::workspace::survey::upwards;
use crate::workspace::{Workspace, is_within};
pub use guards::{Guard, Surveyed};
use home::Home;

#[derive(Default)]
pub struct Policy {
    mounts: BTreeMap<String, Mount>,
    /// The folders above what is guarded. Renaming one would take that out of its rule.
    pub pinned: BTreeSet<String>,
    /// Where nothing can be mounted, the git folders in which git's state may be written.
    pub open_git_folders: Vec<String>,
    /// Where the command shares the machine's loopback, the ports of it that are open.
    pub loopback_ports: Vec<u16>,
    /// Where the command has a loopback of its own, the ports of it that lead out.
    pub forwards: Vec<Forward>,
    pub environment: BTreeMap<String, String>,
    /// Programs that run inside first, each with its arguments.
    pub preparations: Vec<Vec<String>>,
    pub cwd: String,
}

pub struct Mount {
    pub at: String,
    pub shows: Shows,
}

#[derive(Clone, PartialEq)]
pub enum Shows {
    Readable(String),
    Writable(String),
    EmptyFile,
    EmptyFolder,
    /// An empty folder that can be written, and ends with the command.
    Scratch,
    Link(String),
}

/// What a policy is made from.
pub struct Inputs<'a> {
    pub workspace: &'a Workspace,
    pub store: &'a Store,
    pub folder: &'a RunFolder,
    pub account: &'a Account,
    pub private_settings: &'a system::PrivateSettings,
    /// The workspace's own folders, and those that `read:DIR` opens.
    pub surveyed: &'a Surveyed,
    pub granted: &'a [Surveyed],
    pub places: &'a Places,
    pub openings: &'a Openings,
    pub may_write_git: bool,
}

/// A policy, and what has to be remembered of its making.
pub struct Confinement {
    pub policy: Policy,
    pub guards: Vec<Guard>,
    pub mirrors: Vec<Mirror>,
    /// Why git's history is out of sight, if it is.
    pub hidden_history: Option<&'static str>,
    pub may_write_git: bool,
}

struct Builder<'a> {
    inputs: &'a Inputs<'a>,
    disk: Disk<'a>,
    home: Home,
    policy: Policy,
}

impl Confinement {
    pub fn new(inputs: &Inputs) -> Result<Self> {
        let disk = inputs.store.disk();
        let mut policy = Policy::starting_in(&inputs.places.cwd);
        system::show_programs(disk, &mut policy);
        let mut builder = Builder { inputs, disk, home: Home::new(inputs)?, policy };
        let guards = builder.add_workspace();
        builder.add_home()?;
        builder.add_environment();
        builder.add_toolchains()?;
        builder.add_settings_files()?;
        let git = builder.add_git()?;
        builder.end_links_to_env_files(&guards);
        builder.add_caches()?;
        builder.add_network();
        builder.hide_what_is_private();
        builder.fence_roots();
        let Builder { policy, .. } = builder;
        Ok(Self {
            policy,
            guards,
            mirrors: git.mirrors,
            hidden_history: git.hidden_history,
            may_write_git: inputs.may_write_git,
        })
    }
}

impl Policy {
    pub fn starting_in(cwd: &str) -> Self {
        Self { cwd: cwd.to_owned(), ..Self::default() }
    }

    /// Takes the place of an earlier mount at the same path.
    pub fn mount(&mut self, at: &str, shows: Shows) {
        self.mounts.insert(at.to_owned(), Mount { at: at.to_owned(), shows });
    }

    /// The mounts, each folder before all in it.
    pub fn in_order(&self) -> Vec<&Mount> {
        self.mounts.values().collect()
    }

    /// Whether the command finds at `path` what the user does.
    pub fn shows(&self, path: &str) -> bool {
        self.covering(path).is_some_and(|Mount { at, shows }| match shows {
            Shows::Readable(source) | Shows::Writable(source) => source == at,
            Shows::Link(_) => true,
            _ => false,
        })
    }

    /// The mount that decides what is at `path`.
    fn covering(&self, path: &str) -> Option<&Mount> {
        upwards(path).find_map(|folder| self.mounts.get(folder))
    }

    fn has_mount_within(&self, folder: &str) -> bool {
        self.mounts.keys().any(|at| is_within(at, folder))
    }

    fn show(&mut self, path: &str) {
        self.mount(path, Shows::Readable(path.to_owned()));
    }

    /// Mounts at `at`, and drops all that was mounted under it.
    fn replace(&mut self, at: &str, shows: Shows) {
        self.mounts.retain(|other, _| !is_within(other, at));
        self.mount(at, shows);
    }
}

impl Builder<'_> {
    fn can_mount(&self) -> bool {
        self.disk.platform == Platform::Linux
    }

    fn is_in_workspace(&self, path: &str) -> bool {
        let roots = &self.inputs.workspace.roots().all;
        roots.iter().any(|root| is_within(path, root.real.as_str()))
    }

    /// Whether what is written under this mount ends with the command.
    fn is_scratch(&self, mount: &Mount) -> bool {
        mount.shows == Shows::Scratch || mount.at == self.home.at
    }

    fn set(&mut self, variable: &str, value: &str) {
        self.policy.environment.insert(variable.to_owned(), value.to_owned());
    }
}
