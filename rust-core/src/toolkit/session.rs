//! What outlasts an agent's call: what it has read and been granted. A session that has ended gives
//! that back.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::guard::canary::Canary;
use crate::guard::grants::Given;
use crate::guard::outbound::Outbound;
use crate::guard::seen::Seen;
use crate::guard::taint::Taint;
use crate::host::{Host, random_hex};
use crate::web::fetch::Fetched;
use crate::workspace::AbsolutePath;

const ID_BYTES: usize = 4;

/// No borrow of a part is held while a call waits.
#[derive(Default)]
pub struct Session {
    name: String,
    id: OnceCell<String>,
    /// Milliseconds since 1970.
    last_used: Cell<u64>,
    /// The ids of the changes that it made.
    pub changes: RefCell<Vec<String>>,
    pub seen: RefCell<Seen>,
    pub given: RefCell<Given>,
    pub taint: RefCell<Taint>,
    /// Whether the taint that it had before a reload has been brought back.
    pub is_resumed: Cell<bool>,
    pub outbound: RefCell<Outbound>,
    /// Set once Cordon has made a system prompt for the session.
    pub canary: OnceCell<Canary>,
    /// The folder of each of its commands' logs, by the log's name.
    pub logs: RefCell<BTreeMap<String, AbsolutePath>>,
    pub last_page: RefCell<Option<Rc<Fetched>>>,
}

/// An engine's sessions. The one without a name is the process's own, and ends with it.
#[derive(Default)]
pub struct Sessions {
    by_name: RefCell<BTreeMap<String, Rc<Session>>>,
    /// Set in an engine that took the place of a failed one.
    pub start_tainted: Cell<bool>,
}

impl Session {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Tells its records from others' in the audit log.
    pub fn id(&self, host: &dyn Host) -> &str {
        self.id.get_or_init(|| match self.name.split_once(':') {
            Some((kind, _)) => format!("{kind}-{}", random_hex(host, ID_BYTES)),
            None => random_hex(host, ID_BYTES),
        })
    }

    pub fn touch(&self, now: u64) {
        self.last_used.set(now);
    }

    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Only the user lifts a taint, so its sources outlast the session's end.
    fn remains(&self, now: u64) -> Option<Self> {
        let sources = self.taint.borrow().sources.clone();
        if sources.is_empty() {
            return None;
        }
        let remains = Self::named(&self.name);
        remains.taint.borrow_mut().sources = sources;
        remains.touch(now);
        Some(remains)
    }
}

impl Sessions {
    /// Starts the session if there is none of that name.
    pub fn open(&self, name: &str) -> Rc<Session> {
        let start = || {
            let session = Session::named(name);
            if self.start_tainted.get() {
                session.taint.borrow_mut().add("whatever it read before the engine restarted");
            }
            Rc::new(session)
        };
        self.by_name.borrow_mut().entry(name.to_owned()).or_insert_with(start).clone()
    }

    pub fn all(&self) -> Vec<Rc<Session>> {
        self.by_name.borrow().values().cloned().collect()
    }

    /// Ends the sessions that have made no call for so long, and have none under way.
    pub fn end_idle(&self, now: u64, idle_ms: u64) {
        self.by_name.borrow_mut().retain(|name, session| {
            // If the clock has been set back, the idle time counts from now.
            session.touch(session.last_used.get().min(now));
            let is_in_use = name.is_empty() || Rc::strong_count(session) > 1;
            if is_in_use || now - session.last_used.get() < idle_ms {
                return true;
            }
            let Some(remains) = session.remains(now) else { return false };
            *session = Rc::new(remains);
            true
        });
    }
}
