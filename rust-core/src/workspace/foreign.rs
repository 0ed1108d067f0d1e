//! The rules for a path that another agent's own tool is about to open. Such a tool takes `..`, and
//! may leave the workspace, so what counts is where the path leads.

use std::collections::VecDeque;

use super::rules::Access;
use super::{AbsolutePath, CheckedPath, Intent, Workspace, built_in, spelling};
use crate::error::{Code, Result};
use crate::host::Kind;
use crate::text::fold;

/// Gemini CLI gives up after 50, but passes over what git ignores.
const MOST_SEARCHED_FOLDERS: usize = 3_000;

impl Workspace {
    /// Refuses what the rules forbid, and gives the path if a write to it has to ask. `folder` is
    /// the tool's own.
    pub fn check_foreign(
        &self,
        sent: &str,
        folder: &str,
        intent: Intent,
    ) -> Result<Option<CheckedPath>> {
        let platform = self.roots.platform;
        let sent = spelling::from_uri(sent, platform)?;
        let whole = if spelling::split(&sent, platform)?.0.is_some() {
            sent.into()
        } else {
            format!("{folder}/{sent}")
        };
        let as_text =
            AbsolutePath::parse(&whole, platform).ok_or_else(|| super::roots::outside(&whole))?;
        // A tool may apply `..` to the text, or leave it to the system, which follows the link
        // before it.
        let is_share = as_text.anchor().starts_with("//");
        let on_disk = if is_share { None } else { self.as_the_system_reads(&whole) };
        let mut protected = None;
        for path in
            std::iter::once(&as_text).chain(on_disk.as_ref().filter(|path| **path != as_text))
        {
            if self.roots.spelled_from(path).is_none() {
                self.access_outside(path).permit(intent, path.as_str())?;
                continue;
            }
            match self.resolve(path.as_str(), intent) {
                Ok(path) => {
                    if protected.is_none() && path.protection().is_some() {
                        protected = Some(path);
                    }
                }
                // The tool will fail by itself.
                Err(error) if matches!(error.code(), Code::NotADirectory | Code::OsDenied) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(protected)
    }

    pub fn has_foreign(&self, sent: &str, folder: &str) -> bool {
        let path = self.absolute(sent).or_else(|| self.absolute(&format!("{folder}/{sent}")));
        // Merely looking at a network share sends it the user's credentials.
        path.is_some_and(|path| !path.anchor().starts_with("//") && self.host.exists(path.as_str()))
    }

    /// The files near the top of the roots whose paths end in one of these, whatever the rules say.
    pub fn files_ending_in(&self, endings: &[String]) -> Vec<String> {
        let endings: Vec<String> = endings.iter().map(|ending| ending.replace('\\', "/")).collect();
        let mut folders: VecDeque<AbsolutePath> =
            self.roots.own().iter().map(|root| root.real.clone()).collect();
        let mut found = vec![];
        for _ in 0..MOST_SEARCHED_FOLDERS {
            let Some(folder) = folders.pop_front() else { break };
            for (name, kind) in self.host.list(folder.as_str()).unwrap_or_default() {
                let path = folder.join(&name);
                if kind == Kind::Folder && name != "node_modules" {
                    folders.push_back(path);
                } else if endings.iter().any(|ending| {
                    path.as_str().ends_with(ending) && ending.rsplit('/').next() == Some(&name)
                }) {
                    found.push(path.as_str().to_owned());
                }
            }
        }
        found
    }

    fn as_the_system_reads(&self, path: &str) -> Option<AbsolutePath> {
        let is_separator = |letter| {
            letter == '/' || letter == '\\' && self.roots.platform == crate::host::Platform::Windows
        };
        let mut ends = std::iter::once(path.len())
            .chain(path.rmatch_indices(is_separator).map(|(at, _)| at + 1));
        let whole = ends.find_map(|end| {
            Some(format!("{}/{}", self.host.real_path(&path[..end]).ok()?, &path[end..]))
        });
        AbsolutePath::parse(&whole?, self.roots.platform)
    }

    /// Outside the roots only the built-in secret names and Cordon's own state are known.
    fn access_outside(&self, path: &AbsolutePath) -> Access {
        let names: Vec<String> = path.names().rev().map(fold::case).collect();
        let name = |index| names.get(index).map_or("", String::as_str);
        let secret_folder =
            built_in::SECRET_FOLDERS.iter().copied().find(|folder| name(1) == *folder);
        let is_folder =
            matches!(self.host.stat(path.as_str()), Ok(Some(stat)) if stat.kind == Kind::Folder);
        let folder = super::joined(name(2), name(1));
        let secret =
            if is_folder { None } else { built_in::secret(&folder, name(0), secret_folder) };
        self.rules.own_state(&self.roots, path).and(Access(secret))
    }
}
