//! Opens env files, which the rule on secret files otherwise keeps from every tool.

use std::rc::Rc;

use super::rules::Access;
use super::{AbsolutePath, CheckedPath, Intent, Place, ResolveOptions, Workspace, not_text};
use crate::error::{Code, Result, Tier, quoted};
use crate::host::Stat;
use crate::text::dotenv::is_env_file;
use crate::text::env_file::EnvFile;
use crate::text::kind::{self, FileType};

impl Workspace {
    /// Resolves the path of an env file, secret or not. Every other rule binds.
    pub fn resolve_env_file(&self, sent: &str, intent: Intent) -> Result<CheckedPath> {
        let options = ResolveOptions { opens_env_file: true, ..ResolveOptions::default() };
        let path = self.resolve_as(sent, intent, options)?;
        if !is_env_file(self.spell(path.requested()).name()) || !is_env_file(path.real().name()) {
            return Err(Code::InvalidArguments.because(format!(
                "{} is not an env file such as .env, .env.local or prod.env. \
                 Use read and edit for other files, and for templates such as .env.example.",
                quoted(path.shown())
            )));
        }
        Ok(path)
    }

    pub fn env_file(&self, path: &CheckedPath, bytes: Vec<u8>) -> Result<EnvFile> {
        let encoding = self.charset(path.place().root, None)?.encoding;
        if kind::of(path.real().name(), &bytes, encoding).0 != FileType::Text {
            return Err(not_text(path));
        }
        Ok(EnvFile::new(Rc::new(bytes), encoding))
    }

    /// Whether it is an env file that agents cannot read.
    pub fn is_hidden_env_file(&self, path: &CheckedPath) -> bool {
        let tier = || self.access_to(path.requested(), path.real(), path.stat()).tier();
        is_env_file(path.real().name()) && matches!(tier(), Some(Tier::Secret | Tier::Denied))
    }

    /// Whether an env file in the folder of this one has any of the names, or may have because it
    /// cannot be read. A denied one counts too, since a program loads it all the same.
    pub fn is_set_beside(&self, path: &CheckedPath, names: &[&str]) -> bool {
        let mut folders = path.places().into_iter().filter_map(|place| Some(place.split()?.0));
        folders.any(|folder| self.is_set_in(&folder, names).unwrap_or(true))
    }

    /// What the rules say of an env file once its being secret is set aside.
    pub(super) fn opened(
        &self,
        access: Access,
        requested: &Place,
        real: &AbsolutePath,
        stat: Option<&Stat>,
    ) -> Access {
        let spelled = self.spell(requested);
        let are_env_files = is_env_file(spelled.name()) && is_env_file(real.name());
        if access.tier() != Some(Tier::Secret) || !are_env_files {
            return access;
        }
        let guard = |path| self.rules.write_guard(&*self.host, &self.roots, path);
        let access = guard(&spelled).and(guard(real));
        let is_linked = stat.is_some_and(|stat| stat.hard_links > 1);
        if is_linked { access.and(Access::hard_linked()) } else { access }
    }

    fn is_set_in(&self, place: &Place, names: &[&str]) -> Result<bool> {
        let folder = self.check(place, Intent::User)?;
        if folder.stat().is_none() {
            return Ok(false);
        }
        for name in self.names_in(&folder)?.filter(|name| is_env_file(name)) {
            let path = self.check(&place.join(&name), Intent::User)?;
            if path.is_folder() {
                continue;
            }
            // An encrypted copy, such as `.env.gpg`, sets nothing.
            let Ok(file) = self.env_file(&path, self.load(&path)?.unwrap_or_default()) else {
                continue;
            };
            if names.iter().any(|name| file.may_have(name)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
