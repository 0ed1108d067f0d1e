//! What the audit log is told of a call.

use serde_json::{Map, Value, json};

use super::MINUTE_MS;
use super::pipeline::Call;
use crate::change::ChangedFile;
use crate::error::{Code, Error, Result};
use crate::field::fields_of;
use crate::guard::redact;
use crate::text::clean::Clean;
use crate::workspace::Roots;

const MOST_LOGGED_FILES: usize = 200;
const REFUSALS_A_MINUTE: usize = 120;

/// What is known of a call so far.
#[derive(Default)]
pub struct Trace {
    pub tool: Option<&'static str>,
    pub explanation: Option<Clean>,
    /// The arguments, as the log may keep them.
    pub args: Value,
    /// The projects whose logs it goes to. Until they are known, it goes to all of the workspace's.
    pub projects: Vec<String>,
    pub change_id: Option<String>,
    /// A change or an effect is logged before it is made, and only again if it then fails.
    pub is_announced: bool,
    /// Whether it is its client's first call in this process.
    pub is_first: bool,
    pub is_in_repository: bool,
    /// The warnings that come from the pipeline and not the tool.
    pub warnings: Vec<String>,
    /// What recovery has to report. Unlike a warning, it still holds when the call starts over.
    pub notices: Vec<String>,
}

/// How many refusals strangers have caused in one minute.
#[derive(Default)]
pub struct RefusalCount {
    minute: u64,
    count: usize,
}

impl Trace {
    /// The change that was announced has been taken back, and the call goes on.
    pub fn withdraw(&mut self) {
        self.change_id = None;
        self.is_announced = false;
    }
}

impl Call {
    /// Logs the call, unless it was announced and went well. Gives the warnings that the result
    /// has to carry.
    pub async fn record(&self, failure: Option<&Error>) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.trace.borrow_mut().notices);
        warnings.append(&mut self.trace.borrow_mut().warnings);
        // The user's looking at things is not the log's business.
        if self.only_looks() && failure.is_none_or(|error| error.code() != Code::CanaryLeak) {
            return warnings;
        }
        let is_logged = failure.is_none() && self.trace.borrow().is_announced;
        if !is_logged && let Err(error) = self.log(self.call_event(failure)).await {
            warnings.push(format!("This call is not in the audit log. {error}"));
        }
        warnings
    }

    /// Logs the call before it changes anything.
    pub async fn announce(&self, event: Value) -> Result<()> {
        self.log(event).await?;
        self.trace.borrow_mut().is_announced = true;
        Ok(())
    }

    pub async fn log(&self, event: Value) -> Result<()> {
        let projects = self.trace.borrow().projects.clone();
        self.log_in(&projects, event).await
    }

    /// With no `projects`, the event goes to the logs of all of the workspace's.
    pub async fn log_in(&self, projects: &[String], event: Value) -> Result<()> {
        let roots = self.roots_for_log();
        let all = roots.projects_or_none();
        let projects = if projects.is_empty() { &all } else { projects };
        let lock = self.store.lock_records(projects, &*self.mailbox).await?;
        let logged = lock.log(&self.record_of(event));
        // Only `cordon state` needs this, and the call's record counts for more.
        _ = lock.register(&roots);
        logged
    }

    /// Anyone on the machine can cause a refusal. A flood of them is only counted, so that it does
    /// not push the log's history out.
    pub async fn log_refusal(&self, mut event: Value, path: Option<&str>) {
        let minute = self.shared.host.now() / MINUTE_MS;
        let Some(unlogged) = self.shared.refusals.borrow_mut().count_one(minute) else { return };
        if unlogged > 0 {
            event["unlogged_before"] = unlogged.into();
        }
        let Some(setup) = self.last_setup() else { return };
        _ = self.log_in(&setup.workspace.projects_named(path.as_slice()), event).await;
    }

    /// An error's message can quote a file, so only its code and rule are kept.
    pub fn call_event(&self, failure: Option<&Error>) -> Value {
        let trace = self.trace.borrow();
        let code = failure.map(Error::code);
        // What was refused for holding workspace text is not kept either.
        let args = if code == Some(Code::Exfiltration) { &Value::Null } else { &trace.args };
        json!({
            "event": "call",
            "args": args,
            "explanation": trace.explanation.as_deref().map(redact::text),
            "outcome": code.map_or(json!("ok"), |code| json!(code)),
            "rule": failure.map(|error| &error.0.details.rule),
            "change_id": trace.change_id,
        })
    }

    /// An event's own fields outrank the call's, and one that is null is left out.
    fn record_of(&self, event: Value) -> Map<String, Value> {
        let who = if self.is_user() { "user" } else { self.session.id(&*self.shared.host) };
        let tool = self.trace.borrow().tool;
        let mut record = fields_of(&json!({ "event": null, "session": who, "tool": tool }));
        if let Some(id) = &self.caller.token {
            record.insert("token".to_owned(), id.as_str().into());
        }
        record.extend(fields_of(&event).into_iter().filter(|(_, value)| !value.is_null()));
        record
    }

    /// A call that the settings have stopped is still logged in its projects.
    fn roots_for_log(&self) -> Roots {
        match self.last_setup() {
            Some(setup) => setup.workspace.roots().clone(),
            None => Roots::open(&*self.shared.host, self.config.platform, &self.config.roots).0,
        }
    }
}

/// A change's files, as an event lists them.
pub fn files_for_log(files: &[ChangedFile]) -> Value {
    files.iter().take(MOST_LOGGED_FILES).map(|file| redact::text(&file.to_string())).collect()
}

impl RefusalCount {
    /// If this refusal is to be logged, gives how many before it were not.
    fn count_one(&mut self, minute: u64) -> Option<usize> {
        if minute != self.minute {
            let unlogged = self.count.saturating_sub(REFUSALS_A_MINUTE);
            *self = Self { minute, count: 1 };
            return Some(unlogged);
        }
        self.count += 1;
        (self.count <= REFUSALS_A_MINUTE).then_some(0)
    }
}
