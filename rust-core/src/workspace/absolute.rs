//! An absolute path of the host, compared by components and never by text prefix.

use serde::{Deserialize, Serialize};

use crate::host::{Host, HostError, HostResult, Platform};

/// `/a/b`, `C:/a/b` or `//server/share/a/b`: an anchor that ends in `/`, then names. It holds no
/// `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AbsolutePath {
    text: String,
    anchor_length: usize,
}

impl AbsolutePath {
    pub(super) fn at_anchor(anchor: String) -> Self {
        Self { anchor_length: anchor.len(), text: anchor }
    }

    /// Reads a path that the host or the user gave. `..` is applied as text.
    pub fn parse(text: &str, platform: Platform) -> Option<Self> {
        let (anchor, names) = super::spelling::split(text, platform).ok()?;
        let mut path = anchor?;
        for name in names {
            if name == ".." { path.pop() } else { path.push(&name) }
        }
        Some(path)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn anchor(&self) -> &str {
        &self.text[..self.anchor_length]
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text[self.anchor_length..].split_terminator('/')
    }

    /// The last name, or nothing for an anchor.
    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn push(&mut self, names: &str) {
        if self.text.len() > self.anchor_length && !names.is_empty() {
            self.text.push('/');
        }
        self.text.push_str(names);
    }

    pub fn pop(&mut self) {
        self.text.truncate(self.text.rfind('/').unwrap_or(0).max(self.anchor_length));
    }

    pub fn join(&self, names: &str) -> Self {
        let mut path = self.clone();
        path.push(names);
        path
    }

    pub fn parent(&self) -> Self {
        let mut path = self.clone();
        path.pop();
        path
    }

    /// The path itself, and then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        let above = |path: &Self| (!path.name().is_empty()).then(|| path.parent());
        std::iter::successors(Some(self.clone()), above)
    }

    /// Follows the links in as much of the path as exists.
    pub fn resolved(self, host: &dyn Host, platform: Platform) -> Self {
        let real = host.real_path(self.as_str()).ok();
        match real.and_then(|real| Self::parse(&real, platform)) {
            Some(real) => real,
            None if self.name().is_empty() => self,
            None => self.parent().resolved(host, platform).join(self.name()),
        }
    }

    /// What follows `folder` in this path, if this is `folder` or lies under it.
    pub fn under(&self, folder: &Self, platform: Platform) -> Option<&str> {
        let same = |a: &str, b: &str| {
            a == b || platform == Platform::Windows && a.to_uppercase() == b.to_uppercase()
        };
        if !same(self.anchor(), folder.anchor()) {
            return None;
        }
        folder.names().try_fold(&self.text[self.anchor_length..], |rest, expected| {
            let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
            same(name, expected).then_some(rest)
        })
    }
}

/// A path after all links, as text, on a system with one tree of files.
pub fn real_path(host: &dyn Host, path: &str) -> HostResult<String> {
    let real = AbsolutePath::parse(&host.real_path(path)?, Platform::Linux);
    real.map(|real| real.text).ok_or(HostError::BadName)
}
