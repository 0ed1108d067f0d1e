//! Which of a project's changes the user has reviewed and kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Store;
use super::journal::Journal;
use super::state_file::StateFile;
use crate::host::Stat;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// The id of a change. It and all before it are kept, in every file.
    pub through: String,
    /// What has been kept since, by resolved path.
    pub files: BTreeMap<String, KeptFile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptFile {
    /// The id of the journal's newest change at the time.
    pub through: String,
    /// Absent if all of the file was kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Rest>,
}

/// A file's text without the hunks that are left to review, and with them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Rest {
    pub base: String,
    pub text: String,
}

impl StateFile for Kept {
    const NAME: &str = "review.json";
}

impl Store {
    /// Differs once any process has made or kept a change in these projects.
    pub fn review_revision(&self, projects: &[String]) -> String {
        let mut hasher = blake3::Hasher::new();
        for project in projects {
            let kept = self.host.stat(self.root_folder(project).join(Kept::NAME).as_str());
            let stamp = kept.ok().flatten().as_ref().map_or(0, Stat::fingerprint);
            hasher.update(&Journal::revision(self, project)).update(&stamp.to_le_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }
}
