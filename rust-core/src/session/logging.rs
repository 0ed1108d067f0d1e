//! What the audit log is told of a call.

use serde_json::{Map, Value, json};

use super::Call;
use crate::error::{Code, Error, Result};
use crate::guard::redact;
use crate::store::{Lock, unusable};
use crate::text::clean::Clean;

const REFUSALS_A_MINUTE: usize = 120;

/// What is known of a call so far.
#[derive(Default)]
pub struct Trace {
    pub tool: Option<&'static str>,
    pub explanation: Option<Clean>,
    /// Redacted.
    pub args: Value,
    /// The resolved root whose log it goes to.
    pub root: String,
    /// A change is logged before it is made, and only again if it then fails.
    pub change_id: Option<String>,
    /// Whether it is its client's first call in this process.
    pub is_first: bool,
}

impl Call {
    pub fn session_id(&self) -> &str {
        self.session.id(&self.caller.session, &*self.shared.host)
    }

    pub fn log(&self, event: Value) -> Result<()> {
        let store = self.shared.store();
        let mut lock = store.lock_patiently()?;
        self.shared.notices.borrow_mut().append(&mut lock.notices);
        self.log_under(&lock, event)
    }

    /// Anyone on the machine can cause one of these, so a flood of them is counted rather than let push the log's
    /// history out. The refusal stands whether or not it can be logged.
    pub fn log_refusal(&self, mut event: Value) {
        let minute = self.shared.host.now() / 60_000;
        let (counted_in, count) = self.shared.refusals.get();
        self.shared.refusals.set((minute, if counted_in == minute { count + 1 } else { 1 }));
        if counted_in != minute && count > REFUSALS_A_MINUTE {
            event["unlogged_before"] = (count - REFUSALS_A_MINUTE).into();
        }
        if counted_in != minute || count < REFUSALS_A_MINUTE {
            _ = self.log(event);
        }
    }

    pub fn log_under(&self, lock: &Lock, event: Value) -> Result<()> {
        let trace = self.trace.borrow();
        let who = if self.is_user { "user" } else { self.session_id() };
        let mut record = Map::from_iter([
            ("event".to_owned(), Value::Null),
            ("session".into(), who.into()),
            ("tool".into(), trace.tool.into()),
        ]);
        record.extend(self.caller.token.as_deref().map(|id| ("token".to_owned(), id.into())));
        record.extend(super::fields_of(&event).into_iter().filter(|(_, value)| !value.is_null()));
        lock.audit(&trace.root).and_then(|audit| audit.append(record)).map_err(unusable)
    }

    /// An error's message can quote a file, so only its code and rule are kept.
    pub fn call_event(&self, failure: Option<&Error>) -> Value {
        let trace = self.trace.borrow();
        json!({
            "event": "call",
            // What was refused for holding workspace text is not kept either.
            "args": Some(&trace.args).filter(|_| failure.is_none_or(|error| error.code() != Code::Exfiltration)),
            "explanation": trace.explanation.as_deref().map(redact::text),
            "outcome": failure.map_or(json!("ok"), |error| json!(error.code())),
            "rule": failure.map(|error| &error.0.details.rule),
            "change_id": trace.change_id,
        })
    }
}
