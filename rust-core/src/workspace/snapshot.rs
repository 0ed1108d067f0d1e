//! All that a workspace is made from, and the workspaces that are derived from another.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{AbsolutePath, RootConfig, Roots, Workspace};
use crate::error::Result;
use crate::settings::Settings;
use crate::text::placeholder::MaskKey;

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub roots: Roots,
    pub settings: Settings,
    /// Cordon's own folders, which are denied wherever they lie.
    pub state: Vec<AbsolutePath>,
    pub trusted: bool,
    pub mask_key: MaskKey,
    /// For a downloaded repository, the name of its files' folder among the indexes.
    pub repository: Option<String>,
}

/// A snapshot as workers are sent it. A process that serves one call mostly starts no worker, so
/// the JSON is only made when it is asked for.
pub struct SnapshotText {
    pub(super) snapshot: Snapshot,
    json: OnceCell<String>,
}

impl From<Snapshot> for SnapshotText {
    fn from(snapshot: Snapshot) -> Self {
        Self { snapshot, json: OnceCell::new() }
    }
}

impl AsRef<str> for SnapshotText {
    fn as_ref(&self) -> &str {
        self.json.get_or_init(|| serde_json::to_string(&self.snapshot).unwrap_or_default())
    }
}

impl Workspace {
    pub fn snapshot(&self) -> &SnapshotText {
        &self.made_from
    }

    /// For a downloaded repository, the name of its files' folder among the indexes.
    pub fn repository(&self) -> Option<&str> {
        self.made_from.snapshot.repository.as_deref()
    }

    /// The same settings over other folders.
    pub fn with_roots(&self, paths: &[String]) -> Result<Self> {
        let config = |path: &String| RootConfig { path: path.clone(), ..RootConfig::default() };
        let configs: Vec<RootConfig> = paths.iter().map(config).collect();
        let (roots, _) = Roots::open(&*self.host, self.roots.platform, &configs);
        let snapshot = Snapshot { roots, ..self.made_from.snapshot.clone() };
        Self::new(self.host.clone(), snapshot, self.documents.clone())
    }

    /// A folder of a command's log, to which none of the user's patterns applies.
    pub fn for_log(&self, folder: &AbsolutePath) -> Result<Self> {
        let settings = Settings { deny: vec![], editor_rules: vec![], ..self.settings.clone() };
        self.detached(folder, settings, None)
    }

    pub fn for_repository(&self, name: &str, folder: &AbsolutePath) -> Result<Self> {
        self.detached(folder, self.settings.clone(), Some(name.to_owned()))
    }

    /// A workspace of its own: untrusted, in no project, and with no rule lifted.
    fn detached(
        &self,
        folder: &AbsolutePath,
        settings: Settings,
        repository: Option<String>,
    ) -> Result<Self> {
        let settings = Settings { allow: vec![], encoding: String::new(), ..settings };
        let snapshot = Snapshot {
            roots: Roots::detached(&*self.host, self.roots.platform, folder)?,
            settings,
            state: vec![],
            trusted: false,
            mask_key: self.mask_key,
            repository,
        };
        Self::new(self.host.clone(), snapshot, Rc::default())
    }

    /// The same workspace with more folders, which agents could at most read. The user's own undo
    /// takes it, for the part of a change that lies outside the roots.
    pub fn reaching(self: &Rc<Self>, folders: &[String]) -> Result<Rc<Self>> {
        if folders.is_empty() {
            return Ok(self.clone());
        }
        let mut snapshot = self.made_from.snapshot.clone();
        for folder in folders {
            // A folder that has gone only matters if a path of the change lies in it.
            _ = snapshot.roots.grant(&*self.host, folder, None);
        }
        Self::new(self.host.clone(), snapshot, self.documents.clone()).map(Rc::new)
    }
}
