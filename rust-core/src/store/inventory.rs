//! What the state folder holds for each project, and its removal. Nothing here runs unasked: a
//! project whose folder is missing may only be on a drive that is unplugged.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::indexes::index_files;
use super::lock::{ChangeLock, RecordsLock};
use super::project::ProjectFile;
use super::recovery::PENDING_FILE;
use super::{Store, id_of};
use crate::error::Result;
use crate::workspace::AbsolutePath;

const SHORT_ID_DIGITS: usize = 12;

#[derive(Serialize, JsonSchema)]
pub struct StoredProject {
    pub id: String,
    /// Its top. Absent if nothing that is stored names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Whether that folder is there now.
    pub exists: bool,
    pub bytes: u64,
    /// Whether a change to it is under way, or was interrupted and waits for recovery.
    pub has_pending_change: bool,
    #[serde(skip)]
    parts: Vec<AbsolutePath>,
}

impl Store {
    pub fn inventory(&self) -> Vec<StoredProject> {
        let mut by_id = BTreeMap::new();
        for id in self.names_in(&self.home.join("projects")) {
            let folder = self.home.join(&format!("projects/{id}"));
            let file: ProjectFile = self.load_from(&folder).unwrap_or_default();
            let path = Some(file.top.clone()).filter(|top| !top.is_empty());
            let mut project = StoredProject::new(id.clone(), path);
            project.has_pending_change = self.host.exists(folder.join(PENDING_FILE).as_str());
            project.add([folder]);
            for root in file.roots.iter().chain([&file.top]) {
                project.add([self.root_folder(root)]);
            }
            for index in &file.indexes {
                project.add(self.index_paths(index));
            }
            by_id.insert(id, project);
        }
        for id in self.names_in(&self.home.join("workspaces")) {
            self.add_root_folder(&mut by_id, id);
        }
        let mut projects: Vec<StoredProject> = by_id.into_values().collect();
        for project in &mut projects {
            project.bytes = project.parts.iter().map(|part| self.size_of(part)).sum();
            project.exists = project.path.as_ref().is_some_and(|path| self.host.exists(path));
        }
        projects.sort_by(|a, b| a.path.cmp(&b.path));
        projects
    }

    /// Finds a project by its id, in full or as it is listed, or by the path of its top.
    pub fn stored_project(&self, sent: &str) -> Option<StoredProject> {
        let path = AbsolutePath::parse(sent, self.platform);
        let real = path.map(|path| path.resolved(&*self.host, self.platform));
        let is_meant = |project: &StoredProject| match &real {
            Some(real) => project.path.as_deref() == Some(real.as_str()),
            None => project.id == sent || project.short_id() == sent,
        };
        self.inventory().into_iter().find(is_meant)
    }

    /// Only release 0.1.0 has used a root that no project claims. Its journal may tell its path.
    fn add_root_folder(&self, by_id: &mut BTreeMap<String, StoredProject>, id: String) {
        let folder = self.home.join(&format!("workspaces/{id}"));
        if by_id.values().any(|project| project.parts.contains(&folder)) {
            return;
        }
        let top = self.earlier_root(&id).and_then(|root| self.project_of(&root));
        let project_id = top.as_deref().map_or(id.clone(), id_of);
        let project =
            by_id.entry(project_id.clone()).or_insert_with(|| StoredProject::new(project_id, top));
        project.add([folder]);
        project.add(self.index_paths(&format!("workspaces/{id}")));
    }

    fn index_paths(&self, name: &str) -> [AbsolutePath; 2] {
        index_files(name).map(|file| self.indexes.join(&file))
    }
}

impl StoredProject {
    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_ID_DIGITS).unwrap_or(&self.id)
    }

    /// Both locks are the project's, so no call of another process is in the middle of its state.
    pub fn remove(&self, ChangeLock { store, .. }: &ChangeLock, _: &RecordsLock) -> Result<()> {
        store.forget();
        // The folder that names the others goes last, so that a removal can be tried again.
        for part in self.parts.iter().rev() {
            store.remove_all(part).map_err(|error| store.cannot_use(part, error))?;
        }
        Ok(())
    }

    fn new(id: String, path: Option<String>) -> Self {
        Self { id, path, exists: false, bytes: 0, has_pending_change: false, parts: vec![] }
    }

    fn add(&mut self, parts: impl IntoIterator<Item = AbsolutePath>) {
        for part in parts {
            if !self.parts.contains(&part) {
                self.parts.push(part);
            }
        }
    }
}
