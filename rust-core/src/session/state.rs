//! What outlasts a call: all that an engine's sessions share, and what each has of its own.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use url::Url;

use super::{Config, Setup};
use crate::error::Result;
use crate::guard::canary::Canary;
use crate::guard::grants::Given;
use crate::guard::outbound::Outbound;
use crate::guard::rates::Usage;
use crate::guard::seen::Seen;
use crate::guard::taint::Taint;
use crate::host::{Host, random_hex};
use crate::index::Index;
use crate::store::Store;
use crate::tools::Registry;
use crate::web::page::Page;
use crate::workspace::Documents;

/// No borrow of a part is held while a call waits.
pub struct Shared {
    pub host: Rc<dyn Host>,
    pub config: RefCell<Config>,
    pub tools: Registry,
    pub commands: Registry,
    store: RefCell<Rc<Store>>,
    setup: RefCell<Option<Rc<Setup>>>,
    pub sessions: RefCell<BTreeMap<String, Rc<Session>>>,
    /// By client.
    pub usage: RefCell<BTreeMap<String, Usage>>,
    /// Those that have been opened, by their name in the store.
    pub indexes: RefCell<BTreeMap<String, Rc<RefCell<Index>>>>,
    pub documents: Rc<RefCell<Documents>>,
    /// The minute of the latest refusal of a stranger, and how many it has had.
    pub refusals: Cell<(u64, usize)>,
    /// What recovery has to report, with the next result.
    pub notices: RefCell<Vec<String>>,
}

/// What one agent has read, and what it has been granted.
#[derive(Default)]
pub struct Session {
    id: OnceCell<String>,
    /// The ids of the changes that it made.
    pub changes: RefCell<Vec<String>>,
    pub seen: RefCell<Seen>,
    pub given: RefCell<Given>,
    pub taint: RefCell<Taint>,
    pub is_resumed: Cell<bool>,
    pub outbound: RefCell<Outbound>,
    /// Set once Cordon has made a system prompt for the session.
    pub canary: OnceCell<Canary>,
    /// The last page that it fetched: the URL asked for, the one that it led to, and the page.
    pub page: RefCell<Option<Rc<(Url, Url, Page)>>>,
}

impl Session {
    /// Tells its records from others' in the audit log.
    pub fn id(&self, name: &str, host: &dyn Host) -> &str {
        self.id.get_or_init(|| {
            name.split_once(':').map_or(String::new(), |(kind, _)| format!("{kind}-")) + &random_hex(host, 4)
        })
    }
}

impl Shared {
    pub fn new(host: Rc<dyn Host>, config: Config) -> Result<Self> {
        Ok(Self {
            store: Rc::new(Store::new(host.clone(), &config)?).into(),
            host,
            config: config.into(),
            tools: crate::tools::registry(),
            commands: crate::commands::registry(),
            setup: RefCell::default(),
            sessions: RefCell::default(),
            documents: Rc::default(),
            indexes: RefCell::default(),
            usage: RefCell::default(),
            refusals: Cell::default(),
            notices: RefCell::default(),
        })
    }

    pub fn configure(&self, config: Config) -> Result<()> {
        self.store.replace(Rc::new(Store::new(self.host.clone(), &config)?));
        self.config.replace(config);
        self.setup.take();
        Ok(())
    }

    pub fn store(&self) -> Rc<Store> {
        self.store.borrow().clone()
    }

    /// The user's `settings.json` is read each time, so a saved setting binds the next call.
    pub fn setup(&self) -> Result<Rc<Setup>> {
        let (store, mut setup) = (self.store(), self.setup.borrow_mut());
        let file = store.settings_file()?;
        let current = setup.take().filter(|setup| setup.settings_file == file);
        let new = || Setup::new(&self.host, &self.config.borrow(), &store, &self.documents, file).map(Rc::new);
        Ok(setup.insert(current.map_or_else(new, Ok)?).clone())
    }

    pub fn session(&self, name: &str) -> Rc<Session> {
        let new = || {
            let session = Session::default();
            if self.config.borrow().is_restart {
                session.taint.borrow_mut().add("whatever it read before the engine restarted");
            }
            session.into()
        };
        self.sessions.borrow_mut().entry(name.to_owned()).or_insert_with(new).clone()
    }
}
