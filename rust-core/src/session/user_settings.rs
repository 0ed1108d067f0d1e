//! Brings the user's settings together: `settings.json`, the door's own, and the editors' rules.

use super::Config;
use super::config::{Assignment, Editor};
use crate::error::Result;
use crate::settings::{self, EditorRules, Layer, Place, Settings};
use crate::store::Store;
use crate::toolkit::Registry;

/// What the state folder holds of the user's settings. It is read before each call.
#[derive(PartialEq)]
pub struct StoredSettings {
    file: Vec<u8>,
    /// The rules of other editors. Those of the door's own are in its config.
    editor_rules: Vec<EditorRules>,
}

pub struct UserSettings {
    pub settings: Settings,
    /// What the user wrote that has no effect.
    pub notices: Vec<String>,
}

impl StoredSettings {
    pub fn load(store: &Store, config: &Config) -> Result<Self> {
        let own_editor = config.editor.as_ref().map(|editor| editor.id.as_str());
        Ok(Self { file: store.settings_file()?, editor_rules: store.editor_rules(own_editor)? })
    }
}

impl UserSettings {
    pub fn new(stored: &StoredSettings, config: &Config, tools: &Registry) -> Result<Self> {
        let layer = Layer::of_file(&stored.file)?.under(own_layer(config)?);
        let mut settings = Settings::new(&layer)?;
        check_tools(&settings.disabled_tools, tools)?;
        // An editor has checked its own tools' names, and may be of a release with more tools.
        for rules in &stored.editor_rules {
            rules.check_known()?;
            settings.disabled_tools.extend_from_slice(&rules.disabled_tools);
        }
        settings.editor_rules = stored.editor_rules.clone();
        Ok(Self { settings, notices: layer.notices })
    }
}

/// What the other doors are to be told by a door that is in an editor.
pub fn rules_to_share(editor: &Editor, config: &Config, tools: &Registry) -> EditorRules {
    let checked = || -> Result<EditorRules> {
        let rules = EditorRules::new(&editor.name, own_layer(config)?)?;
        check_tools(&rules.disabled_tools, tools)?;
        Ok(rules)
    };
    checked().unwrap_or_else(|error| EditorRules::unknown(&editor.name, error.to_string()))
}

fn own_layer(config: &Config) -> Result<Layer> {
    let place = if config.editor.is_some() { Place::Editor } else { Place::CommandLine };
    let assigned = config.assignments.iter().cloned().map(|Assignment { key, value }| (key, value));
    Layer::new(place, config.settings.clone().into_iter().chain(assigned))
}

fn check_tools(names: &[String], tools: &Registry) -> Result<()> {
    for name in names {
        if let Err(unknown) = tools.find(name) {
            let reason = unknown.to_string();
            return Err(settings::invalid("disabledTools", reason.trim_end_matches('.')));
        }
    }
    Ok(())
}
