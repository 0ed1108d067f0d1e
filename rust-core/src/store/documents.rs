//! Small stored things that are read and replaced whole, each a JSON object with its format's version.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Lock, Store, unusable};
use crate::error::{Code, Result};
use crate::host::{HostError, read_unchecked};
use crate::workspace::AbsolutePath;

pub trait Stored: Default + Serialize + DeserializeOwned {
    const NAME: &str;
    const VERSION: u64 = 1;
    /// Whether losing its latest state to a power cut matters.
    const IS_FLUSHED: bool = true;
}

impl Store {
    /// `root` is `None` for what belongs to no workspace. What cannot be read is an error, and is never replaced.
    pub fn load<T: Stored>(&self, root: Option<&str>) -> Result<T> {
        let bytes = match read_unchecked(&*self.host, self.path_of::<T>(root).as_str(), 64 << 20) {
            Err(HostError::NotFound) => return Ok(T::default()),
            read => read.map_err(unusable)?,
        };
        let value: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let problem = if value["version"].as_u64() > Some(T::VERSION) { "is of a later release" } else { "is damaged" };
        let loaded = Some(value)
            .filter(|value| value["version"] == T::VERSION)
            .and_then(|value| serde_json::from_value(value).ok());
        loaded.or((!T::IS_FLUSHED).then(T::default)).ok_or_else(|| {
            Code::Io
                .because(format!("{} in Cordon's state folder {problem}. Ask the user to mend or remove it.", T::NAME))
        })
    }

    fn path_of<T: Stored>(&self, root: Option<&str>) -> AbsolutePath {
        root.map_or(self.home.clone(), |root| self.folder_of(root)).join(T::NAME)
    }
}

impl Lock<'_> {
    pub fn update<T: Stored, R>(&self, root: Option<&str>, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let (store, mut stored) = (self.store, self.store.load::<T>(root)?);
        let outcome = change(&mut stored)?;
        let mut fields = serde_json::Map::from_iter([("version".to_owned(), T::VERSION.into())]);
        fields.extend(crate::session::fields_of(&stored));
        let (path, text) = (store.path_of::<T>(root), serde_json::Value::from(fields).to_string());
        if T::IS_FLUSHED {
            store.put_file(&path, [text])
        } else {
            store.overwrite(&path, format!("{text:4096}").as_bytes())
        }
        .map_err(unusable)?;
        Ok(outcome)
    }
}
