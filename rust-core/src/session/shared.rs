//! All that an engine's calls share.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::Config;
use super::logging::RefusalCount;
use super::setup::Setup;
use super::user_settings::StoredSettings;
use crate::error::Result;
use crate::guard::rates::Usage;
use crate::host::Host;
use crate::index::OpenIndexes;
use crate::review::Replay;
use crate::sandbox::machine::Programs;
use crate::sandbox::others::EditorActs;
use crate::sandbox::policy::system::PrivateSettings;
use crate::store::{Store, StoreConfig};
use crate::toolkit::Registry;
use crate::toolkit::session::Sessions;
use crate::workspace::survey::Survey;
use crate::workspace::{AbsolutePath, Documents};

/// No borrow of a part is held while a call waits.
pub struct Shared {
    pub host: Rc<dyn Host>,
    config: RefCell<Rc<Config>>,
    pub tools: Registry,
    pub commands: Registry,
    store: RefCell<Rc<Store>>,
    setup: RefCell<Option<Rc<Setup>>>,
    pub sessions: Sessions,
    /// By client.
    pub usage: RefCell<BTreeMap<String, Usage>>,
    pub open_indexes: OpenIndexes,
    pub replay: RefCell<Replay>,
    pub documents: Rc<RefCell<Documents>>,
    pub refusals: RefCell<RefusalCount>,
    /// The sandbox that has held on decoys.
    pub proved: RefCell<Option<Programs>>,
    pub private_settings: PrivateSettings,
    /// What the next command's survey builds on.
    pub last_survey: RefCell<Option<Survey>>,
    /// One for each command that is running.
    editor_acts: RefCell<Vec<Weak<EditorActs>>>,
}

impl Shared {
    pub fn new(host: Rc<dyn Host>, config: Config) -> Result<Self> {
        let sessions = Sessions::default();
        sessions.start_tainted.set(config.is_restart);
        Ok(Self {
            store: RefCell::new(open_store(&host, &config)?),
            host,
            config: RefCell::new(Rc::new(config)),
            tools: crate::tools::registry(),
            commands: crate::commands::registry(),
            setup: RefCell::default(),
            sessions,
            documents: Rc::default(),
            open_indexes: OpenIndexes::default(),
            replay: RefCell::default(),
            usage: RefCell::default(),
            refusals: RefCell::default(),
            proved: RefCell::default(),
            private_settings: PrivateSettings::default(),
            last_survey: RefCell::default(),
            editor_acts: RefCell::default(),
        })
    }

    pub fn configure(&self, config: Config) -> Result<()> {
        self.store.replace(open_store(&self.host, &config)?);
        self.config.replace(Rc::new(config));
        self.setup.take();
        self.replay.take();
        self.last_survey.take();
        Ok(())
    }

    pub fn config(&self) -> Rc<Config> {
        self.config.borrow().clone()
    }

    pub fn store(&self) -> Rc<Store> {
        self.store.borrow().clone()
    }

    /// Gathers what the user does in the editor, until the returned value is dropped.
    pub fn heed_editor(&self) -> Rc<EditorActs> {
        let acts = Rc::default();
        let mut all = self.editor_acts.borrow_mut();
        all.retain(|acts| acts.strong_count() > 0);
        all.push(Rc::downgrade(&acts));
        acts
    }

    pub fn note_user_acts(&self, paths: &[String]) {
        let store = self.store();
        let platform = self.config().platform;
        for acts in self.editor_acts.borrow().iter().filter_map(Weak::upgrade) {
            for path in paths.iter().filter_map(|path| AbsolutePath::parse(path, platform)) {
                acts.note(store.disk(), path.resolved(&*self.host, platform).as_str());
            }
        }
    }

    /// The stored settings are read each time, so a saved one binds the next call.
    pub fn setup(&self) -> Result<Rc<Setup>> {
        let store = self.store();
        let config = self.config();
        let stored = StoredSettings::load(&store, &config)?;
        let setup = match self.setup.take() {
            Some(setup) if setup.is_current(&stored) => setup,
            _ => Rc::new(Setup::new(
                &self.host,
                &config,
                &store,
                &self.documents,
                &self.tools,
                stored,
            )?),
        };
        self.setup.replace(Some(setup.clone()));
        Ok(setup)
    }
}

fn open_store(host: &Rc<dyn Host>, config: &Config) -> Result<Rc<Store>> {
    let config = StoreConfig {
        platform: config.platform,
        home: &config.home,
        index_folder: config.index_folder.as_deref(),
        process: config.process.as_deref().unwrap_or("another Cordon process"),
    };
    Store::new(host.clone(), config).map(Rc::new)
}
