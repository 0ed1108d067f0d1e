//! What a door tells a session about its surroundings, and what the session makes of it.

use std::cell::{Cell, LazyCell, RefCell};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Shared;
use crate::error::{Code, Error, Result};
use crate::guard::grants::{Scope, Standing};
use crate::host::{Host, Platform};
use crate::index::github::Repository;
use crate::search::sketches::Sketches;
use crate::settings::Settings;
use crate::store::Store;
use crate::workspace::{Documents, RootConfig, Roots, Snapshot, Workspace};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Config {
    pub platform: Platform,
    /// The absolute path of Cordon's state folder.
    pub home: String,
    /// Where indexes go, if not into that folder.
    pub index_folder: Option<String>,
    pub roots: Vec<RootConfig>,
    /// Laid over the user's `settings.json`.
    pub settings: Map<String, Value>,
    /// Standing scopes, as for `--allow`.
    pub grants: Vec<String>,
    /// An untrusted workspace is read-only.
    pub trusted: bool,
    /// Whether there is a person to ask.
    pub can_ask: bool,
    /// Whether there is an editor that reports errors and has models.
    #[serde(default)]
    pub has_editor: bool,
    /// Whether a session's conversation outlasts the engine, so that its taint has to as well.
    #[serde(default)]
    pub keeps_sessions: bool,
    /// Whether this engine takes the place of one that failed, and so cannot know what its sessions had taken in.
    #[serde(default)]
    pub is_restart: bool,
    /// How many workers there are for long work.
    #[serde(default)]
    pub workers: usize,
    /// What a relative `read:DIR` starts from.
    pub current_folder: Option<String>,
}

/// Everything that follows from a config and the user's `settings.json`.
pub struct Setup {
    pub settings: Settings,
    pub workspace: Workspace,
    /// What workers make the same workspace from.
    pub snapshot: LazyCell<String, Box<dyn FnOnce() -> String>>,
    pub standing: Standing,
    /// Why roots were left out.
    pub root_problems: Vec<Error>,
    /// The bytes that it was made from.
    pub settings_file: Vec<u8>,
    /// Set if the workspace is a downloaded repository.
    pub repository: Option<Repository>,
    pub sketches: RefCell<Sketches>,
    /// Whether the whole workspace has been listed once.
    pub is_listed: Cell<bool>,
}

impl Setup {
    pub fn new(
        host: &Rc<dyn Host>,
        config: &Config,
        store: &Store,
        documents: &Rc<RefCell<Documents>>,
        settings_file: Vec<u8>,
    ) -> Result<Self> {
        let settings = Settings::layered(&settings_file, &config.settings)?;
        let (mut roots, mut root_problems) = Roots::open(&**host, config.platform, &config.roots);
        let scopes = config
            .grants
            .iter()
            .chain(&settings.grants)
            .map(|scope| Scope::parse(scope))
            .collect::<Result<Vec<_>>>()?;
        for scope in &scopes {
            if let Scope::Read(folder) = scope {
                root_problems.extend(roots.grant(&**host, folder, config.current_folder.as_deref()).err());
            }
        }
        let standing = Standing::new(&scopes, &roots)?;
        let (state, mask_key) = (store.own_folders(), store.mask_key());
        let snapshot = Snapshot { roots, settings: settings.clone(), state, trusted: config.trusted, mask_key };
        let (workspace, snapshot) =
            (Workspace::new(host.clone(), snapshot.clone(), documents.clone())?, lazy_json(snapshot));
        Ok(Self {
            settings,
            workspace,
            snapshot,
            standing,
            root_problems,
            settings_file,
            repository: None,
            sketches: RefCell::default(),
            is_listed: Cell::default(),
        })
    }

    /// A repository is a workspace of its own: untrusted, without grants, and with no rule lifted.
    pub fn for_repository(&self, shared: &Shared, repository: Repository) -> Result<Self> {
        let (store, platform) = (shared.store(), self.workspace.roots().platform);
        let root =
            RootConfig { path: store.index_path(&repository.files).as_str().to_owned(), ..RootConfig::default() };
        let (roots, mut root_problems) = Roots::open(&*shared.host, platform, &[root]);
        root_problems.pop().map_or(Ok(()), Err)?;
        let (settings, standing) =
            (Settings { allow: vec![], encoding: String::new(), ..self.settings.clone() }, Standing::new(&[], &roots)?);
        let snapshot =
            Snapshot { roots, settings: settings.clone(), state: vec![], trusted: false, mask_key: store.mask_key() };
        let (workspace, snapshot) =
            (Workspace::new(shared.host.clone(), snapshot.clone(), Rc::default())?, lazy_json(snapshot));
        Ok(Self {
            settings,
            workspace,
            snapshot,
            standing,
            root_problems,
            settings_file: vec![],
            repository: Some(repository),
            sketches: RefCell::default(),
            is_listed: Cell::default(),
        })
    }
}

/// A process that serves one call mostly starts no worker.
fn lazy_json(snapshot: Snapshot) -> LazyCell<String, Box<dyn FnOnce() -> String>> {
    LazyCell::new(Box::new(move || serde_json::to_string(&snapshot).unwrap_or_default()))
}

/// With settings that cannot be read, the user's rules are unknown, so nothing is served.
pub fn unusable(error: Error) -> Error {
    Code::Unavailable.because(format!("{error} Cordon serves no calls until the user mends this."))
}
