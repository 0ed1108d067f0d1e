//! Where something is in the workspace, before any link is followed.

use serde::{Deserialize, Serialize};

use super::joined;

/// A root, by its index, and the names under it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub root: usize,
    pub relative: String,
}

impl Place {
    pub fn join(&self, name: &str) -> Self {
        Self { root: self.root, relative: joined(&self.relative, name) }
    }

    pub fn depth(&self) -> usize {
        let slashes = self.relative.bytes().filter(|byte| *byte == b'/').count();
        if self.relative.is_empty() { 0 } else { slashes + 1 }
    }

    /// The parent and the last name. A root has neither.
    pub fn split(&self) -> Option<(Self, &str)> {
        let (parent, name) = self.relative.rsplit_once('/').unwrap_or(("", &self.relative));
        if name.is_empty() {
            return None;
        }
        Some((Self { root: self.root, relative: parent.to_owned() }, name))
    }
}
