//! The taint of sessions whose conversation outlasts the engine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state_file::StateFile;

const MOST_KEPT: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
pub struct KeptTaint {
    /// Where the untrusted content came from, by the session's name.
    pub sessions: BTreeMap<String, Vec<String>>,
}

impl StateFile for KeptTaint {
    const NAME: &str = "taint.json";
}

impl KeptTaint {
    pub fn set(&mut self, name: &str, sources: &[String]) {
        self.sessions.insert(name.to_owned(), sources.to_vec());
        self.sessions.retain(|_, sources| !sources.is_empty());
        // A chat's name starts with the time that it began.
        if self.sessions.len() > MOST_KEPT
            && let Some(oldest) = self.sessions.keys().find(|name| !name.is_empty()).cloned()
        {
            self.sessions.remove(&oldest);
        }
    }
}
